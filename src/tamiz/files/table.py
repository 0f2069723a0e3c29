"""An opened input: its columns are known, and its rows come in batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from tamiz.files.columns import is_plain, text_finder, text_of, usual_names
from tamiz.files.values import with_exact_types

Batches = Iterator[tuple[pl.DataFrame, float]]
"""Rows, each lot with the share of the input read so far."""

BATCH_ROWS = 100_000


@dataclass(frozen=True)
class ReadOptions:
    """What a file may not say about itself. See `read`."""

    text: Sequence[str] = ()
    sheet: str | None = None
    date_order: str | None = None

    @classmethod
    def of(
        cls, text: str | Sequence[str] | None, sheet: str | None, date_order: str | None
    ) -> "ReadOptions":
        return cls([text] if isinstance(text, str) else text or (), sheet, date_order)


@dataclass
class Table:
    name: str
    schema: pl.Schema
    batches: Callable[[], Batches]
    """Starts again from the first row on each call."""
    untyped: bool = False
    """The format has only text, as CSV does."""
    notes: list[str] = field(default_factory=list)
    """What was in the file and is not in the rows."""

    @classmethod
    def of(cls, name: str, frame: pl.DataFrame, notes: Sequence[str] = ()) -> "Table":
        def batches() -> Batches:
            for start in range(0, frame.height, BATCH_ROWS):
                yield frame.slice(start, BATCH_ROWS), min(1, (start + BATCH_ROWS) / frame.height)

        return cls(name, frame.schema, batches, notes=list(notes))

    @property
    def empty(self) -> pl.DataFrame:
        return pl.DataFrame(schema=self.schema)

    def collect(self) -> pl.DataFrame:
        frame = pl.concat([batch for batch, _ in self.batches()] or [self.empty])
        return with_exact_types(frame) if self.untyped else frame

    def text_finder(self, names: Sequence[str]) -> Callable[[pl.DataFrame], pl.Series]:
        """What gives each batch's texts. Without `names`, the first rows settle the column."""
        sample = self.empty
        if not names and not is_plain(usual_names(sample)):
            sample = next((rows for rows, _ in self.batches() if len(rows)), sample)
        find = partial(text_of, names=names) if names else text_finder(sample)
        find(self.empty)  # a missing column is an error now
        return find
