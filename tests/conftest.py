import shutil
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

import tamiz
from tamiz.cli.app import main


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Finished(stopped.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def posts():
    """Invented posts in which a few words decide `odio` and `tema`."""
    random = np.random.default_rng(0)
    filler = "hoy ayer el la de y con un eres que en al fuimos centro familia parque por".split()
    tones = {"Sí": "idiota basura imbécil tonto", "No": "gracias amigo saludos excelente"}
    topics = {"deporte": "gol liga", "salud": "vacuna hospital", "dinero": "precio banco"}
    rows = []
    for row in range(300):
        tone, topic = "No" if row % 3 else "Sí", str(random.choice(list(topics)))
        words = [random.choice(tones[tone].split()), random.choice(topics[topic].split())]
        words += list(random.choice(filler, random.integers(2, 9)))
        rows.append((" ".join(random.permutation(words)), tone, topic))
    return pl.DataFrame(rows, ["texto", "odio", "tema"], orient="row")


@pytest.fixture(scope="session")
def model(posts):
    return tamiz.train(posts, label=["odio", "tema"])


@pytest.fixture(scope="session")
def new_backbone(tmp_path_factory):
    """Makes a folder with an untrained BERT that knows these words."""
    import transformers

    def make(words, width, layers=1):
        folder = tmp_path_factory.mktemp("backbone")
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
        vocabulary = {piece: number for number, piece in enumerate(pieces)}
        transformers.BertTokenizer(vocabulary, strip_accents=False).save_pretrained(folder)
        sizes = {"hidden_size": width, "intermediate_size": 32, "num_attention_heads": 2}
        transformers.set_seed(0)
        config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=layers, **sizes)
        encoder = transformers.BertModel(config)
        # As in a trained encoder, which word it is outweighs where it stands.
        encoder.get_input_embeddings().weight.data.normal_()
        encoder.save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny_backbone(posts, new_backbone):
    return new_backbone(sorted({*" ".join(posts["texto"]).split()}), width=32)


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium that can reach only this machine."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)
