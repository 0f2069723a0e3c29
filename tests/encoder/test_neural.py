import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import torch
import transformers
from safetensors.numpy import load, save

import tamiz
from tamiz.encoder import checkpoints, finetuning, fitting
from tamiz.encoder.export import export, restore
from tamiz.encoder.network import Network
from tamiz.model.backbones import MULTILINGUAL, default_backbone, origins
from tamiz.model.examples import Examples
from tamiz.model.finetuned import one_fold
from tamiz.model.folds import stratified_folds
from tamiz.text.tokens import tokenise
from tamiz.text.windows import Windows


@pytest.fixture(autouse=True)
def short_schedule(monkeypatch):
    monkeypatch.setattr(finetuning, "default_schedule", lambda *_: fitting.Schedule(12, 16, 5e-3))
    monkeypatch.setattr(finetuning, "_HEAD_RATE", 2e-2)  # an untrained encoder, and few steps


def test_an_ensemble_saves_and_answers_in_every_mode(posts, tiny_backbone, tmp_path, monkeypatch):
    # An untrained encoder needs more steps to learn against the adversary.
    monkeypatch.setattr(finetuning, "default_schedule", lambda *_: fitting.Schedule(36, 16, 5e-3))
    backbones = [tiny_backbone, f"{tiny_backbone}/"]
    model = tamiz.train(posts[:200], label=["odio", "tema"], backbone=backbones, dev=posts[200:])
    model.save(tmp_path / "m")
    loaded = tamiz.load(tmp_path / "m")
    assert len(loaded.encoders) == 2
    assert loaded.card["outputs"]["odio"]["held_out"]["rows"] == len(posts) - 200
    assert str(tmp_path.parent).encode() not in (tmp_path / "m").read_bytes()
    for mode in ("best", "balanced", "fast"):
        found = loaded.predict(posts["texto"], mode=mode)
        assert found.equals(model.predict(posts["texto"], mode=mode))
        assert (found["odio_pred"] == posts["odio"]).mean() > 0.95
    tokens = tokenise(posts["texto"])
    alone = loaded.encoders[0].margins(tokens, Windows.whole(tokens))[:, 0] > 0
    assert (alone == (posts["odio"] == "Sí").to_numpy()).mean() > 0.9


def test_an_interrupted_run_resumes_to_the_same_model(posts, tiny_backbone, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS", 0)
    options, steps = {"label": "odio", "backbone": tiny_backbone, "checkpoints": tmp_path}, []

    def interrupt(stage, done, total):
        if done == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tamiz.train(posts, progress=interrupt, **options)
    resumed = tamiz.train(posts, progress=lambda *step: steps.append(step), **options)
    assert next(done for stage, done, _ in steps if stage.startswith("Fine")) == 21
    shutil.rmtree(tmp_path)
    assert resumed.predict(posts["texto"]).equals(
        tamiz.train(posts, **options).predict(posts["texto"])
    )


@pytest.mark.parametrize(("kind", "width"), [("xlm-roberta", 448), ("mpnet", 32)])
def test_other_architectures_export_and_load_back(kind, width, tiny_backbone):
    splitter = Network.pretrained(tiny_backbone, 1).splitter
    sizes = {"hidden_size": width, "intermediate_size": 64, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 1, "vocab_size": splitter.tokenizer.get_vocab_size()}
    torch.manual_seed(0)
    backbone = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes))
    network, texts = Network(backbone, splitter, 1), ["hola", "eres un idiota y tonto " * 90]
    encoder, tokens = export(network), tokenise(pl.Series(texts))
    expected = network.vectors(texts)
    for found in (encoder.vectors(tokens, Windows.whole(tokens)), restore(encoder).vectors(texts)):
        assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)


def test_the_default_backbone_follows_the_language(posts):
    english = posts.with_columns(texto=pl.lit("this is what you get for the ") + pl.col("tema"))
    assert default_backbone(Examples.read(english, "odio", None), frozen=False) == MULTILINGUAL
    assert default_backbone(Examples.read(posts, "odio", None), frozen=False) == "abuse"


def test_a_folder_with_no_encoder_is_named(posts, tmp_path):
    with pytest.raises(tamiz.TamizError, match="could not be loaded"):
        tamiz.train(posts, label="odio", backbone=str(tmp_path))


def test_a_mistyped_second_backbone_is_named_before_any_fine_tuning(posts, tiny_backbone, tmp_path):
    stages = []
    with pytest.raises(tamiz.TamizError, match="could not be loaded"):
        backbones = [tiny_backbone, str(tmp_path)]
        tamiz.train(
            posts, label="odio", backbone=backbones, progress=lambda *s: stages.append(s[0])
        )
    assert not any(stage.startswith("Fine") for stage in stages)


def test_a_backbone_that_cannot_be_exported_is_named_before_any_fine_tuning(
    posts, tiny_backbone, tmp_path, capfd
):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_backbone)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1}
    config = transformers.LongformerConfig(vocab_size=len(tokenizer), attention_window=8, **sizes)
    for part in (tokenizer, transformers.LongformerModel(config)):
        part.save_pretrained(tmp_path)
    capfd.readouterr()
    stages = []
    with pytest.raises(tamiz.TamizError, match="'longformer' cannot be exported"):
        tamiz.train(
            posts, label="odio", backbone=str(tmp_path), progress=lambda *s: stages.append(s[0])
        )
    assert not any(stage.startswith("Fine") for stage in stages)
    assert capfd.readouterr() == ("", "")


def test_the_held_out_part_has_both_classes_when_each_source_has_one():
    groups = np.arange(800) // 100
    codes = groups[:, None] // 4
    folds = stratified_folds(codes[:, 0], groups, 5, seed=0)
    assert set(codes[one_fold(codes, folds), 0]) == {0, 1}


def test_a_used_splitter_is_the_same_after_pickling(tiny_backbone):
    splitter, texts = Network.pretrained(tiny_backbone, 1).splitter, ["hoy [SEP] tonto"]
    expected = splitter.split(texts).ids
    assert pickle.loads(pickle.dumps(splitter)).split(texts).ids == expected


def test_a_damaged_checkpoint_is_named(posts, tiny_backbone, tmp_path):
    options = {"label": "odio", "backbone": tiny_backbone, "checkpoints": tmp_path}
    tamiz.train(posts[:40], **options)
    for checkpoint in tmp_path.rglob("*.pt"):
        checkpoint.write_bytes(checkpoint.read_bytes()[:100])
    with pytest.raises(tamiz.TamizError, match="is damaged"):
        tamiz.train(posts[:40], **options)


def test_the_last_fine_tuning_keeps_the_schedule_that_was_validated(
    posts, tiny_backbone, monkeypatch
):
    def by_size(network, lengths):
        return fitting.Schedule(3 if len(lengths) < 40 else 1, batch=50)

    monkeypatch.setattr(finetuning, "default_schedule", by_size)
    steps = {}
    tamiz.train(
        posts[:40],
        label="odio",
        backbone=tiny_backbone,
        progress=lambda stage, _, total: steps.update({stage.partition(":")[0]: total}),
    )
    assert steps["Fine-tuning on all rows"] == steps["Fine-tuning"] == 3


def test_a_class_that_only_the_dev_file_has_is_named(posts, tiny_backbone):
    dev = posts[200:].with_columns(odio=pl.col("odio").replace("Sí", "Sip"))
    with pytest.raises(tamiz.TamizError, match="the --dev file has 'Sip'"):
        tamiz.train(posts[:200], label="odio", backbone=tiny_backbone, dev=dev)


def test_the_dev_file_changes_no_class_and_holds_out_no_training_text(posts, tiny_backbone):
    rows = posts.with_columns(odio=pl.col("odio") == "Sí").unique("texto", maintain_order=True)
    dev = rows[150:].with_columns(pl.col("odio").cast(pl.Float64))
    options = {"label": "odio", "backbone": Path(tiny_backbone), "frozen": True}
    model = tamiz.train(rows[:200], dev=dev, **options)
    assert model.predict(["idiota"])["odio_pred"].dtype == pl.Boolean
    assert model.card["outputs"]["odio"]["held_out"]["rows"] == len(rows) - 200
    for unfit, says in ((dev[:50], "no text that is not"), (dev.drop("odio"), "In the --dev file")):
        with pytest.raises(tamiz.TamizError, match=says):
            tamiz.train(rows[:200], dev=unfit, **options)


@pytest.mark.parametrize(
    ("damage", "says"),
    [("tokenizer", "no tokenizer"), ("names", "no weights named"), ("cut", "could not be loaded")],
)
def test_a_backbone_that_is_not_whole_is_refused(tiny_backbone, tmp_path, damage, says):
    folder = shutil.copytree(tiny_backbone, tmp_path / "backbone")
    weights = folder / "model.safetensors"
    if damage == "tokenizer":
        for path in (*folder.glob("tokenizer*"), *folder.glob("vocab*")):
            path.unlink()
    elif damage == "names":
        renamed = {f"module.{name}": values for name, values in load(weights.read_bytes()).items()}
        weights.write_bytes(save(renamed))
    else:
        weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(tamiz.TamizError, match=says):
        Network.pretrained(str(folder), 1)


def test_checkpoints_are_not_taken_up_with_other_weights(posts, tiny_backbone, tmp_path):
    folder, steps = shutil.copytree(tiny_backbone, tmp_path / "backbone"), []
    options = {"label": "odio", "backbone": folder, "checkpoints": tmp_path / "saved"}
    model = tamiz.train(posts[:40], **options)
    os.utime(folder / "model.safetensors", (0, 0))
    tamiz.train(posts[:40], progress=lambda stage, *_: steps.append(stage), **options)
    assert any(stage.startswith("Fine") for stage in steps)
    model.save(tmp_path / "first.tamiz")
    assert origins([str(tmp_path / "first.tamiz")]) == ["first.tamiz", "backbone"]


def test_a_cut_backbone_keeps_a_sound_configuration(tiny_backbone, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_backbone)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 3}
    config = transformers.ModernBertConfig(vocab_size=len(tokenizer), pad_token_id=0, **sizes)
    for part in (tokenizer, transformers.ModernBertModel(config)):
        part.save_pretrained(tmp_path)
    encoder = export(Network.pretrained(str(tmp_path), 1, depth=2 / 3))
    assert len(restore(encoder).backbone.layers) == 2
