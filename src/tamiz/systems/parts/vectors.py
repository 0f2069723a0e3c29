"""Word vectors, from a `.vec` file or an encoder's embedding table. Neither needs PyTorch."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError, safe_open
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer

from tamiz.errors import TamizError, TamizWarning
from tamiz.systems.parts.base import Matrix
from tamiz.systems.parts.grams import Grams

_TABLE_NAMES = ("word_embeddings.weight", "tok_embeddings.weight", "embed_tokens.weight")
_MANY_WORDS = 50

WordVectors = Callable[[Sequence[str]], Matrix]
"""Gives a row of length 1 for each word, or of zeros where the word is unknown."""


def word_vectors(path: str | Path | None, encoder: str) -> WordVectors:
    return partial(from_file, Path(path)) if path else partial(from_encoder, encoder)


def from_file(path: Path, words: Sequence[str]) -> Matrix:
    """Only the wanted lines are parsed: fastText's files hold millions."""
    try:
        status = path.stat()
        places = _places(path.resolve(), (status.st_mtime_ns, status.st_size))
        found: dict[str, Matrix] = {}
        with path.open("rb") as lines:
            for word in {*words, *islice(places, 1)} & places.keys():
                lines.seek(places[word])
                found[word] = np.array(lines.readline().split()[1:], dtype=np.float32)
        unknown = np.zeros_like(np.stack(list(found.values()))[0])
    except ValueError as error:
        raise TamizError(
            f"{path} is not a file of word vectors in UTF-8 ({error}). Each line needs a word and "
            "its numbers, separated by spaces, as in fastText's .vec files."
        ) from error
    if len(words) >= _MANY_WORDS and found.keys().isdisjoint(words):
        warnings.warn(f"{path} has none of the texts' words.", TamizWarning, stacklevel=2)
    return normalize(np.array([found.get(word, unknown) for word in words]))


@lru_cache(maxsize=1)
def _places(path: Path, version: tuple[int, int]) -> dict[str, int]:
    """Where each word's line starts. Every fold of every system asks, of a file of gigabytes."""
    places: dict[str, int] = {}
    start = 0
    with path.open("rb") as lines:
        for line in lines:
            word, _, numbers = line.rstrip().replace(b"\t", b" ").partition(b" ")
            # The optional first line, "count size", has a single number after its first word.
            if b" " in numbers:
                places.setdefault(word.decode("utf-8" if start else "utf-8-sig"), start)
            start += len(line)
    return places


def from_encoder(name: str, words: Sequence[str]) -> Matrix:
    """A word is the sum of its pieces."""
    tokenizer, table = _embedding_table(name)
    pieces = tokenizer.encode_batch(list(words), add_special_tokens=False)
    return normalize(np.array([table[each.ids].sum(axis=0) for each in pieces]))


@lru_cache(maxsize=1)
def _embedding_table(name: str) -> tuple[Tokenizer, Matrix]:
    tokenizer = Tokenizer.from_file(_encoder_file(name, "tokenizer.json"))
    tokenizer.no_padding()
    try:
        file = safe_open(_encoder_file(name, "model.safetensors"), "numpy")
    except SafetensorError as error:
        raise TamizError(f"The weights of {name!r} are damaged. Copy them again.") from error
    with file as weights:
        tables = [
            key
            for key in weights.keys()  # noqa: SIM118 (not a dict)
            if key.endswith(_TABLE_NAMES) and weights.get_slice(key).get_dtype() in ("F16", "F32")
        ]
        if not tables:
            raise TamizError(f"{name} has no float16 or float32 embedding table. Give --vectors.")
        table = weights.get_tensor(tables[0]).astype(np.float32, copy=False)
    # The direction that all pieces share says nothing about any of them.
    return tokenizer, table - table.mean(axis=0)


def _encoder_file(name: str, file: str) -> str:
    if (Path(name) / file).is_file():
        return str(Path(name) / file)
    try:
        return hf_hub_download(name, file)
    except (OSError, ValueError) as error:
        raise TamizError(
            f"Could not get {file} of {name!r}, which gives the word vectors. Connect once to "
            "download it, or give a folder as --sentence-encoder or a .vec file as --vectors."
        ) from error


def mean_vectors(texts: Iterable[str], vectors: WordVectors) -> Matrix:
    grams = Grams()
    counts = grams.fit_transform(texts)
    return normalize(counts @ vectors(grams.counter_.get_feature_names_out().tolist()))
