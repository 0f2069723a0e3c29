"""The words that drove an n-gram score, as spans of the original text."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from tamiz.text.compiled import Array
from tamiz.text.tokens import Tokens

_MOST_WORDS = 5
_LEAST_WEIGHT = 0.1  # in log odds
_LEAST_SHARE = 0.25  # of the strongest word's weight


@dataclass(frozen=True)
class DrivingWords:
    """Each text's strongest tokens first. `owners`, `spans` and `weights` have a row per token."""

    texts: pl.Series
    answered: Array
    owners: Array
    spans: Array
    weights: Array

    @classmethod
    def of(cls, texts: pl.Series, tokens: Tokens, shares: Array, answered: Array) -> "DrivingWords":
        owners = np.repeat(np.arange(len(tokens)), np.diff(tokens.bounds))
        strong = np.flatnonzero((shares >= _LEAST_WEIGHT) & answered[owners])
        strong = strong[np.lexsort((-shares[strong], owners[strong]))]
        strongest = np.searchsorted(owners[strong], owners[strong])
        ranks = np.arange(len(strong)) - strongest
        kept = strong[
            (ranks < _MOST_WORDS) & (shares[strong] >= _LEAST_SHARE * shares[strong[strongest]])
        ]
        spans = tokens.character_spans[kept]
        return cls(texts, answered, owners[kept], spans, shares[kept].round(3))

    def column(self) -> pl.Series:
        import pyarrow as pa

        (starts, ends), texts = self.spans.T, self.texts.gather(self.owners)
        words = pl.DataFrame({"start": starts, "end": ends, "text": texts, "weight": self.weights})
        words = words.with_columns(
            pl.col("text").str.slice(pl.col("start"), pl.col("end") - pl.col("start"))
        )
        bounds = np.searchsorted(self.owners, np.arange(len(self.texts) + 1))
        records = words.to_struct().rechunk().to_arrow()
        # From buffers, since Arrow imports pandas to convert a NumPy array.
        buffers = [
            pa.py_buffer(np.packbits(self.answered, bitorder="little")),
            pa.py_buffer(bounds),
        ]
        kind = pa.large_list(records.type)
        return pl.Series(pa.Array.from_buffers(kind, len(self.texts), buffers, children=[records]))

    def lists(self) -> list[Any]:
        texts = self.texts.to_list()
        found: list[Any] = [[] if answered else None for answered in self.answered]
        words = zip(self.owners.tolist(), self.spans.tolist(), self.weights.tolist(), strict=True)
        for owner, (start, end), weight in words:
            word = {"start": start, "end": end, "text": texts[owner][start:end], "weight": weight}
            found[owner].append(word)
        return found
