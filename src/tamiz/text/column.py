"""Whatever column of texts a caller holds, checked and as UTF-8 buffers."""

import os
from collections.abc import Iterable, Mapping, Set
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from tamiz.errors import TamizError
from tamiz.text.compiled import Array

MAX_TEXT_BYTES = 2_000_000
_MOST_BYTES = 2_000_000_000  # positions are 32 bits wide
_ROW_BYTES = 16  # an empty text still takes work
_LEAST_BLOCK_BYTES = 100_000
_FEW_TEXTS = 500  # Python joins this many in the time that Polars takes to plan a query


class TextTooLongError(TamizError):
    def __init__(self, row: int, size: int) -> None:
        super().__init__(row, size)
        self.row, self.size = row, size

    def __str__(self) -> str:
        return (
            f"The text in row {self.row + 1} has {self.size:,} bytes, and the limit is "
            f"{MAX_TEXT_BYTES:,}. Split it into parts."
        )


def as_texts(texts: Any) -> pl.Series:
    """A list, or a NumPy, pandas, Polars or Arrow column, as Polars strings."""
    if isinstance(texts, str | bytes | os.PathLike):
        raise TamizError("Expected a list of texts and found a single value. Pass [text].")
    if len(getattr(texts, "shape", [0])) != 1:
        raise TamizError("Expected one column of texts and found a table. Pass table['texto'].")
    if isinstance(texts, Mapping | Set) or not isinstance(texts, Iterable):
        raise TamizError(f"Expected a list of texts and found {type(texts).__name__}.")
    column = _strings(texts)
    if column.estimated_size() > MAX_TEXT_BYTES:
        sizes = column.str.len_bytes().to_numpy()
        for row in np.flatnonzero(sizes > MAX_TEXT_BYTES)[:1]:
            raise TextTooLongError(int(row), int(sizes[row]))
    return column


def _strings(texts: Any) -> pl.Series:
    if type(texts).__module__.startswith("pyarrow"):  # importing it takes 30 MB
        texts = pl.Series(texts)
    if isinstance(texts, pl.Series):
        if texts.dtype in (pl.String, pl.Categorical, pl.Enum) or texts.is_null().all():
            return texts.cast(pl.String)
    elif not isinstance(texts, list):
        texts = texts.tolist() if hasattr(texts, "tolist") else list(texts)
    try:
        column = pl.Series(texts, dtype=pl.String)
        if isinstance(texts, list) and not column.has_nulls():
            return column
    except (TypeError, ValueError, pl.exceptions.PolarsError):
        pass
    return pl.Series([_text(row, value) for row, value in enumerate(texts)], dtype=pl.String)


def _text(row: int, value: object) -> str | None:
    if isinstance(value, str):
        # Half an emoji, as a cut tweet has, cannot be encoded. It becomes one question mark.
        return value.encode("utf-8", "replace").decode("utf-8")
    if value is None or str(value) in ("nan", "<NA>"):
        return None
    raise TamizError(
        f"Row {row + 1} holds {type(value).__name__} {str(value)[:40]!r}, not text. "
        "Pass a column of strings."
    )


def blocks(texts: pl.Series, most_bytes: int, workers: int) -> list[pl.Series]:
    """Consecutive parts of like size, as many for each worker, where there is enough to share."""
    if len(texts) <= 1 or texts.estimated_size() + _ROW_BYTES * len(texts) < _LEAST_BLOCK_BYTES:
        return [texts]
    ends = np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy() + _ROW_BYTES, dtype=np.int64)
    count = -(-ends[-1] // (most_bytes * workers)) * workers
    count = min(count, max(1, ends[-1] // _LEAST_BLOCK_BYTES))
    cuts = np.unique(np.searchsorted(ends, np.arange(count + 1) * ends[-1] // count, "right"))
    return [texts[start:end] for start, end in pairwise(cuts.tolist())]


def utf8_buffers(texts: pl.Series) -> tuple[Array, Array]:
    """The texts' bytes end to end, and where each starts. A null is an empty text."""
    texts = texts.fill_null("") if texts.has_nulls() else texts
    few = texts.cast(pl.Binary).to_list() if len(texts) <= _FEW_TEXTS else None
    sizes = texts.str.len_bytes().to_numpy() if few is None else [len(text) for text in few]
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(sizes, dtype=np.int64, out=offsets[1:])
    if offsets[-1] > _MOST_BYTES:
        raise TamizError(
            f"The texts hold {offsets[-1]:,} bytes. Use at most {_MOST_BYTES:,} at once."
        )
    data = texts.str.join().cast(pl.Binary).item() if few is None else b"".join(few)
    return np.frombuffer(data, np.uint8), offsets
