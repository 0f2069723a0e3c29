"""How `classify` shows its results and its summary."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from rich.text import Text

from tamiz.batch import Summary
from tamiz.cli.console import err, out, plain, table
from tamiz.errors import TamizError
from tamiz.files.columns import text_of

_SHOWN_ROWS = 200
_SHOWN_CHARACTERS = 300


class Screen:
    """Keeps the first rows of a run to show in a terminal."""

    def __init__(self, text: Sequence[str]) -> None:
        self._text = text
        self._batches: list[pl.DataFrame] = []

    def write(self, batch: pl.DataFrame) -> None:
        if room := _SHOWN_ROWS - sum(map(len, self._batches)):
            self._batches.append(batch.head(room))

    def show(self, summary: Summary) -> None:
        if summary.unit == "authors":
            out.print(table(self._batches[0].columns, rows := self._batches[0].rows()))
        else:
            rows = [
                (_shortened(text), _answers(row, summary))
                for batch in filter(len, self._batches)
                for text, row in zip(self._texts(batch), batch.iter_rows(named=True), strict=True)
            ]
            shown = table(["text", "result"], rows)
            shown.columns[0].ratio, shown.columns[1].ratio, shown.expand = 3, 2, True
            out.print(shown)
        if summary.written > len(rows):
            err.print(f"These are the first {len(rows)} rows. Add -o FILE to keep them all.")

    def _texts(self, batch: pl.DataFrame) -> pl.Series:
        if self._text:
            return text_of(batch, self._text)
        try:  # among several files' text columns, the one that this batch fills
            return text_of(pl.DataFrame([values for values in batch if values.count()]))
        except TamizError:
            return text_of(batch, batch.columns[0])


def _shortened(text: str | None) -> str | None:
    return f"{text[:_SHOWN_CHARACTERS]}…" if text and len(text) > _SHOWN_CHARACTERS else text


def _answers(row: dict[str, Any], summary: Summary) -> Text:
    """A line per answer. Of several yes/no outputs, only those that say yes."""
    lines = []
    for name in (*summary.flagged, *summary.classes):
        answer = row[f"{name}_pred"]
        if answer is None or (answer is False and len(summary.flagged) > 1):
            continue
        label = name if answer is True else f"{name}: {'no' if answer is False else answer}"
        words = ", ".join(word["text"] for word in row.get(f"{name}_words") or [])
        lines.append(plain(f"{label} {row[f'{name}_score']:.2f}{f' ({words})' if words else ''}"))
    return Text("\n").join(lines) or Text("-")


def show_summary(summary: Summary, output: object) -> None:
    written = f" {summary.written:,} written to {output}." if output else ""
    done = f"{summary.rows:,} {summary.unit} classified in {summary.seconds:.1f} s."
    err.print(plain(done + written))
    if summary.resumed:
        err.print(f"Resumed: {summary.resumed:,} rows had been scored by an interrupted run.")
    if summary.without_text:
        err.print(
            f"{summary.unit.title()} with no text, and so no result: {summary.without_text:,}."
        )
    judged = max(1, summary.rows - summary.without_text)
    for name, count in summary.flagged.items():
        err.print(plain(f"  {name}: {count:,} flagged ({count / judged:.1%})"))
    for name, counts in summary.classes.items():
        if counts:
            commonest = ", ".join(f"{value} {count:,}" for value, count in counts.most_common(6))
            err.print(plain(f"  {name}: {commonest}{', ...' if len(counts) > 6 else ''}"))
