"""XLSX, and the XLS and ODS files that the same library reads."""

from contextlib import suppress

import fastexcel
import polars as pl

from tamiz.errors import TamizError, listed
from tamiz.files.header import SAMPLE_ROWS, Header, find_header
from tamiz.files.source import Source
from tamiz.files.table import ReadOptions, Table
from tamiz.files.values import EXACT_BELOW, exact

_NUMBER_OR_DATE = r"^-?\d+(?:\.\d+)?$|^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"


def open_spreadsheet(source: Source, options: ReadOptions) -> Table:
    """Read the sheet named, else the first with a text column, else the longest."""
    try:
        book = fastexcel.read_excel(source.read_bytes())
        sheets = _sheets(book, source, options)
        with_text = [name for name, (_, header) in sheets.items() if header.names_text]
        name = with_text[0] if with_text else max(sheets, key=lambda name: sheets[name][0].height)
        cells, header = sheets[name]
        frame = _typed(book, name, cells, header)
    except fastexcel.FastExcelError as error:
        raise source.damaged("unencrypted spreadsheet", error) from error
    notes = header.notes(source.name)
    if others := [other for other in with_text or sheets if other != name]:
        notes.append(
            f"Read sheet {name!r} of {source.name} and not {listed(others)}. "
            "Choose with --sheet (in Python, sheet=), or save the one you want as its own file."
        )
    notes += [
        f"Column {values.name!r} of {source.name} holds numbers of 16 digits or more, which a "
        "spreadsheet rounds. If they are ids, export them again as text."
        for values in frame
        if values.dtype.is_numeric() and (values.alias("v").abs() >= EXACT_BELOW).any()
    ]
    return Table.of(source.name, frame, notes)


def _sheets(
    book: fastexcel.ExcelReader, source: Source, options: ReadOptions
) -> dict[str, tuple[pl.DataFrame, Header]]:
    """The sheets that have cells, all as text."""
    if options.sheet is not None and options.sheet not in book.sheet_names:
        raise TamizError(
            f"{source.name} has no sheet {options.sheet!r}. "
            f"Choose one of: {listed(book.sheet_names)}."
        )
    sheets = {}
    for name in book.sheet_names if options.sheet is None else [options.sheet]:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if sheet.visible != "visible" and options.sheet is None:
            continue
        cells = sheet.to_polars()
        rows = cells.head(SAMPLE_ROWS).fill_null("").rows()
        if any(cell.strip() for row in rows for cell in row):
            sheets[name] = cells, find_header(rows, options.text)
    if not sheets:
        raise TamizError(f"{source.name} is empty. Export it again.")
    return sheets


def _typed(
    book: fastexcel.ExcelReader, name: str, cells: pl.DataFrame, header: Header
) -> pl.DataFrame:
    """The data rows, with numbers and dates where a whole column has them.

    Left to choose types, the library turns the text `NA` into a blank, so it is asked only about
    columns that hold nothing but numbers or dates.
    """
    columns = [values.replace("", None) for values in cells.slice(header.start)]
    numeric = [
        at
        for at, values in enumerate(columns)
        if values.count() and values.str.contains(_NUMBER_OR_DATE).all()
    ]
    if numeric:
        with suppress(fastexcel.UnsupportedColumnTypeCombinationError):
            typed = book.load_sheet(
                name,
                header_row=None,
                skip_rows=header.start,
                schema_sample_rows=None,
                use_columns=lambda column: column.index in numeric,
            )
            for at, values in zip(numeric, typed.to_polars(), strict=True):
                columns[at] = _narrowed(values)
    frame = pl.DataFrame(
        [
            exact(values).alias(unique)
            for values, given, unique in zip(
                columns, header.names, header.unique_names(), strict=True
            )
            if given or values.count()
        ]
    )
    return frame.filter(pl.any_horizontal(pl.all().is_not_null()))


def _narrowed(values: pl.Series) -> pl.Series:
    """A spreadsheet has only floats and moments: give back whole numbers, days and times."""
    if values.dtype.is_float() and ((values % 1 == 0) & (values.abs() < 2.0**63)).all():
        return values.cast(pl.Int64)
    if values.dtype == pl.Datetime and (values.dt.truncate("1d") == values).all():
        return values.dt.date()
    if values.dtype == pl.Datetime and (values.dt.year() < 1900).all():
        return values.dt.time()  # a time alone is kept as a moment of the day before the first
    return values
