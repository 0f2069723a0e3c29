"""Read a file, a folder or a table in memory."""

import os
import re
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from tamiz.errors import TamizError, TamizWarning, listed
from tamiz.files.atomic import PathLike, check_output
from tamiz.files.columns import is_text_name, unused_name
from tamiz.files.formats import EXTENSIONS, open_source
from tamiz.files.lines import open_lines
from tamiz.files.pairing import labels_beside, with_labels
from tamiz.files.pan import TRUTH, author_files, open_pan
from tamiz.files.records import series_of
from tamiz.files.schemas import common_schema, conform
from tamiz.files.source import Source, extension
from tamiz.files.table import BATCH_ROWS, Batches, ReadOptions, Table

_ARCHIVE_TWEETS = re.compile(r"tweets?(-part\d+)?\.js")


def read(
    path: PathLike,
    *,
    labels: PathLike | None = None,
    text: str | Sequence[str] | None = None,
    sheet: str | None = None,
    date_order: str | None = None,
) -> pl.DataFrame:
    """Read a table, a platform's export, or a folder of either. `-` is the standard input.

    A column of a CSV file becomes numbers or booleans only if that changes no value. Whatever is
    left out, such as a broken line in a stream of tweets, is reported as a `TamizWarning`.

    Args:
        labels: A second file with a label per text, if its name does not show the pairing.
        text: The text column's name, if unusual. It helps to find a header below a title.
        sheet: The spreadsheet's sheet. By default, the first with a text column.
        date_order: `dmy` or `mdy`, for a WhatsApp chat whose dates could be either.
    """
    table = joined(open_tables([path], ReadOptions.of(text, sheet, date_order), labels=labels))
    frame = table.collect()
    _warn(table)
    return frame


def read_batches(path: PathLike, *, rows: int = BATCH_ROWS) -> Iterator[pl.DataFrame]:
    """Read `rows` rows at a time, so that two files can be read in step.

    All batches have the same columns and types; those of a CSV file are text. A file with no rows
    gives one empty batch.
    """
    table = joined(open_tables([path], ReadOptions()))
    held, started = table.empty, False
    for batch, _ in table.batches():
        held = pl.concat([held, batch])
        while held.height >= rows:
            yield held.head(rows)
            held, started = held.slice(rows), True
    if held.height or not started:
        yield held
    _warn(table)


def as_frame(data: Any) -> pl.DataFrame:
    """A file's path, or a Polars, pandas or Arrow table, as a Polars table."""
    if isinstance(data, str | os.PathLike):
        return read(data)
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.collect() if isinstance(data, pl.LazyFrame) else data
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        columns: dict[str, pl.Series] = {}
        for name, values in data.items():
            columns[unused_name(str(name), columns)] = _from_pandas(values)
        return pl.DataFrame(columns)
    records = isinstance(data, list) and all(isinstance(row, Mapping) for row in data)
    if not (records or isinstance(data, Mapping) or hasattr(data, "__arrow_c_stream__")):
        raise TamizError(
            f"Expected a table and found {type(data).__name__}. "
            "Pass a file's path, or a Polars, pandas or Arrow table."
        )
    try:
        return pl.DataFrame(data, infer_schema_length=None)
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise TamizError(
            f"Cannot make a table of this ({error}). Give columns of one length and one type each."
        ) from error


def _from_pandas(values: Any) -> pl.Series:
    try:
        return pl.Series(values, nan_to_null=True)
    except (TypeError, ValueError):
        # A column of objects, such as texts with a number among them.
        blanks = values.isna()
        return series_of([None if b else str(v) for v, b in zip(values, blanks, strict=True)])


def _warn(table: Table) -> None:
    for note in table.notes:
        warnings.warn(note, TamizWarning, stacklevel=3)


def open_tables(
    paths: Sequence[PathLike],
    options: ReadOptions,
    *,
    labels: PathLike | None = None,
    output: Path | None = None,
) -> list[Table]:
    """A table per file, for files and the files in folders. None may be the `output`."""
    tables = []
    if output and output.is_file():
        check_output(output, paths)
    for path in paths:
        if path == "-" or not Path(path).is_dir():
            tables.append(_open_file(path, options, labels, output)[0])
        elif author_files(Path(path)):
            tables.append(open_pan(Path(path)))
        else:
            tables += _open_folder(Path(path), options, output)
    return tables


def _open_folder(folder: Path, options: ReadOptions, output: Path | None) -> list[Table]:
    """A file that has given another its labels is no table of its own."""
    files, tables, paired = files_in(folder), {}, set()
    partners = set(map(labels_beside, files))
    for file in sorted(files, key=partners.__contains__):
        if file not in paired:
            tables[file], labels = _open_file(file, options, None, output)
            paired.add(labels)
    results = [file.name for file, table in tables.items() if _holds_results(table)]
    if 0 < len(results) < len(tables):
        raise TamizError(
            f"The folder {folder} has results ({listed(results)}) beside files without any, so its "
            "posts could count twice. Move the results away, or name the files to read."
        )
    return [tables[file] for file in files if file in tables]


def _holds_results(table: Table) -> bool:
    outputs = (name.removesuffix("_pred") for name in table.schema if name.endswith("_pred"))
    return any(f"{output}_score" in table.schema for output in outputs)


def files_in(folder: Path) -> list[Path]:
    """The data files directly in a folder, a PAN corpus, or the tweets of an unzipped X archive."""
    if authors := author_files(folder):
        return [*authors, *folder.glob(TRUTH)]
    files = sorted(
        path
        for path in folder.iterdir()
        if path.is_file() and not path.name.startswith((".", "~$"))
    )
    archive = [
        path
        for path in (*files, *sorted(folder.glob("data/*.js")))
        if _ARCHIVE_TWEETS.fullmatch(path.name)
    ]
    found = [path for path in files if extension(path) in EXTENSIONS]
    found = [path for path in found if not (archive and path.name == "README.txt")]
    if not archive + found:
        raise TamizError(
            f"The folder {folder} has no data file. Give one of: {', '.join(EXTENSIONS)}."
        )
    return archive + found


def _open_file(
    path: PathLike, options: ReadOptions, labels: PathLike | None, output: Path | None
) -> tuple[Table, PathLike | None]:
    """With the file that its labels came from, if any."""
    source = Source(path)
    table = open_source(source, options)
    others = [name for name in table.schema if name != "id"]
    if labels is None and len(others) == 1 and is_text_name(others[0]):
        labels = labels_beside(source.path)
    if labels is None:
        return table, None
    if output and output.is_file():
        check_output(output, [labels])
    answers = Source(labels)
    one_a_line = answers.suffix == ".txt" and not re.search("[\t,;]", answers.head)
    answered = open_lines(answers) if one_a_line else open_source(answers, options)
    return with_labels(table, answered), labels


def joined(tables: Sequence[Table]) -> Table:
    """Several tables as one, with every column of each, and `file` to say where a row is from."""
    if len(tables) == 1:
        return tables[0]
    schema = common_schema(table.schema for table in tables)
    origin = unused_name("file", schema)
    notes: list[str] = []

    def batches() -> Batches:
        for number, table in enumerate(tables):
            name = pl.lit(table.name).alias(origin)
            for batch, done in table.batches():
                yield conform(batch, schema).with_columns(name), (number + done) / len(tables)
        notes[:] = [note for table in tables for note in table.notes]

    untyped = all(table.untyped for table in tables)
    return Table("the inputs", pl.Schema({**schema, origin: pl.String()}), batches, untyped, notes)
