"""What an encoder starts from."""

from pathlib import Path

import numpy as np

from tamiz.encoder.export import restore
from tamiz.encoder.network import Network
from tamiz.errors import TamizError
from tamiz.model.examples import Examples
from tamiz.model.loading import BUNDLED, load, models
from tamiz.text.language import foreign_share

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FOR_FREEZING = "FacebookAI/xlm-roberta-base"
_ARTICLE_TOKENS = 128


def are_articles(examples: Examples) -> bool:
    lengths = np.diff(examples.tokens.bounds)
    return bool(np.median(lengths[lengths > 0]) > _ARTICLE_TOKENS)


def default_backbone(examples: Examples, *, frozen: bool) -> str:
    if frozen:
        return FOR_FREEZING
    return MULTILINGUAL if foreign_share(examples.texts) > 0.3 else "abuse"


def starting_network(name: str, columns: int, depth: float = 1) -> Network:
    """From the encoder of a tamiz model, or this share of a Hugging Face model's layers."""
    if name not in BUNDLED and not Path(name).is_file():
        try:
            return Network.pretrained(name, columns, depth)
        except TamizError as error:
            raise TamizError(f"{error} With --backbone abuse, nothing is downloaded.") from error
    encoders = load(name).encoders
    if not encoders:
        raise TamizError(f"The model {name!r} has no encoder to start from. Name another backbone.")
    return Network(restore(encoders[0]).backbone, encoders[0].splitter, columns)


def origins(backbones: list[str]) -> list[str]:
    """Their names without this machine's folders, and what any model file itself started from."""
    names = [Path(name).name if Path(name).exists() else name for name in backbones]
    files = [models(name)[0] for name in backbones if name not in BUNDLED and Path(name).is_file()]
    return names + [name for about in files for name in about["card"].get("started_from", [])]
