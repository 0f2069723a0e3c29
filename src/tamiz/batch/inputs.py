"""The inputs of a run as one table, with each row's text found and checked."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tamiz.errors import TamizError
from tamiz.files.atomic import PathLike
from tamiz.files.reading import as_frame, joined, open_tables
from tamiz.files.table import Batches, ReadOptions, Table
from tamiz.files.values import with_exact_types
from tamiz.progress import Progress
from tamiz.text.column import TextTooLongError, as_texts

TEXT = "<text to score>"
"""Where the text to score travels: files may each have their own name for it."""


def _paths_in(data: Any) -> list[PathLike]:
    """The files and folders that `data` names; none if it is a table in memory."""
    items = list(data) if isinstance(data, list | tuple) else [data]
    return items if all(isinstance(item, str | os.PathLike) for item in items) else []


def open_inputs(data: Any, options: ReadOptions, output: PathLike | None) -> Table:
    if paths := _paths_in(data):
        tables = open_tables(paths, options, output=Path(output) if output else None)
    else:
        tables = [Table.of("the table", as_frame(data))]
    return joined([_with_text(table, options.text) for table in tables])


def _with_text(table: Table, names: Sequence[str]) -> Table:
    try:
        find_text = table.text_finder(names)
    except TamizError as error:
        raise TamizError(f"In {table.name}: {error}") from error

    def batches() -> Batches:
        before = 0
        for batch, done in table.batches():
            try:
                texts = as_texts(find_text(batch))
            except TextTooLongError as error:
                in_file = TextTooLongError(before + error.row, error.size)
                raise TamizError(f"In {table.name}: {in_file}") from error
            yield batch.with_columns(texts.alias(TEXT)), done
            before += batch.height

    return replace(table, schema=pl.Schema({**table.schema, TEXT: pl.String()}), batches=batches)


def check(table: Table, *, for_workbook: bool, progress: Progress) -> None:
    """Read the input through, so that a fault shows before the scoring and not an hour into it."""
    rows = 0
    for batch, done in table.batches():
        if for_workbook:
            from tamiz.files.workbook import check_fits

            check_fits(batch.drop(TEXT), rows)
        rows += batch.height
        progress("Checking", done, 1)


def typed(table: Table) -> Table:
    """In memory, with a CSV file's numbers as numbers."""
    if not table.untyped:
        return table
    frame = replace(table, untyped=False).collect()
    return Table.of(table.name, with_exact_types(frame).with_columns(frame[TEXT]), table.notes)
