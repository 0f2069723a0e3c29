"""A table of posts, gathered by author."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from tamiz.authors import author_labels, author_names
from tamiz.files import text_of
from tamiz.files.columns import unused_name
from tamiz.model.examples import Names
from tamiz.text.column import as_texts
from tamiz.text.compiled import Array

_BLOCK_BYTES = 3_000_000


@dataclass(frozen=True)
class Timelines:
    """Author i wrote `texts[rows[bounds[i]:bounds[i + 1]]]`. Blank posts are left out."""

    table: pl.DataFrame
    """A row per author: the name, then any labels."""
    texts: pl.Series
    rows: Array
    bounds: Array

    @classmethod
    def read(
        cls, posts: pl.DataFrame, author: str, text: Names | None, labels: Sequence[str] = ()
    ) -> "Timelines":
        """Authors come in order of first appearance; their posts, shuffled by their hash."""
        names = author_names(posts, author)
        table, texts = author_labels(posts, names, labels, text), as_texts(text_of(posts, text))
        keys = {"author": row_numbers(table[author], names), "hash": texts.hash()}
        kept = pl.DataFrame(keys).with_row_index().filter(texts.str.contains(r"\S"))
        rows = kept.sort("author", "hash")["index"].to_numpy()
        sizes = np.bincount(kept["author"].to_numpy(), minlength=table.height)
        return cls(table, texts, rows, np.concatenate([[0], np.cumsum(sizes)]))

    def __len__(self) -> int:
        return self.table.height

    @property
    def names(self) -> pl.Series:
        return self.table.to_series()

    @property
    def sizes(self) -> Array:
        return np.diff(self.bounds)

    @property
    def posts(self) -> pl.Series:
        return self.texts.gather(self.rows)

    @property
    def distinct_posts(self) -> pl.Series:
        """With an author's repeats blank: saying one thing a hundred times is no more evidence."""
        posts = self.posts
        repeats = posts.eq_missing(posts.shift()).scatter(self.bounds[:-1][self.sizes > 0], False)
        return posts.set(repeats, "")

    def heading(self) -> pl.DataFrame:
        """How a result starts: each author, and the number of posts behind the answer."""
        sizes = pl.Series(unused_name("posts", self.table.columns), self.sizes)
        return pl.DataFrame([self.names, sizes])

    def take(
        self, authors: Array, sizes: Array | None = None, skipped: Array | int = 0
    ) -> "Timelines":
        """These authors, whole, or with `sizes` posts each after the `skipped` ones."""
        sizes = self.sizes[authors] if sizes is None else sizes
        bounds = np.concatenate([[0], np.cumsum(sizes)])
        shifts = np.repeat(self.bounds[authors] + skipped - bounds[:-1], sizes)
        rows = self.rows[np.arange(bounds[-1]) + shifts]
        return Timelines(self.table[authors], self.texts, rows, bounds)

    def blocks(self) -> list[Array]:
        """Consecutive authors, a few megabytes of text at a time."""
        lengths = self.texts.str.len_bytes().fill_null(0).to_numpy()[self.rows]
        before = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])[self.bounds[:-1]]
        cuts = np.flatnonzero(np.diff(before // _BLOCK_BYTES)) + 1
        return [np.arange(start, end) for start, end in pairwise([0, *cuts, len(self)])]


def row_numbers(names: pl.Series, authors: pl.Series) -> pl.Series:
    """Where each of the `authors` is among the distinct `names`."""
    numbered = names.to_frame("name").with_row_index()
    return authors.to_frame("name").join(numbered, "name", "left", maintain_order="left")["index"]
