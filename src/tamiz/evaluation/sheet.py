"""The file that a sample is labelled in."""

import io
from pathlib import Path

import polars as pl
from xlsxwriter import Workbook

from tamiz.errors import TamizError
from tamiz.evaluation.sampling import DESIGN, ROW, Design
from tamiz.files import as_frame, atomic_path, write
from tamiz.files.columns import name_key
from tamiz.files.values import as_text
from tamiz.files.workbook import check_fits


def label_columns(sheet: pl.DataFrame) -> list[str]:
    """The columns to fill in: from the main label up to those that tamiz keeps for itself."""
    first = sheet.columns.index(Design.parse(sheet[DESIGN][0]).label)
    return sheet.columns[first : sheet.columns.index(ROW)]


def has_labels(path: Path) -> bool:
    """Whether a file is a sample in which someone's work would be lost."""
    try:
        sheet = as_frame(path)
    except TamizError:
        return False
    try:
        design = Design.parse(str(sheet[DESIGN][0]))
    except (LookupError, ValueError, pl.exceptions.PolarsError):
        return ROW in sheet or DESIGN in sheet  # a sample that has been rearranged
    drawn = set(map(name_key, ("id", design.by, ROW, DESIGN)))
    # One other column was drawn too: the texts.
    return sum(values.count() > 0 for values in sheet if name_key(values.name) not in drawn) > 1


def write_sheet(sheet: pl.DataFrame, path: Path) -> None:
    """In a spreadsheet, each post is wrapped so that all of it shows beside the cells to fill."""
    if path.suffix.lower() != ".xlsx":
        write(sheet, path)
        return
    check_fits(sheet)
    first, own = sheet.columns.index(label_columns(sheet)[0]), sheet.columns.index(ROW)
    with Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        page = book.add_worksheet()
        for at, values in enumerate(sheet):
            for row, text in enumerate([values.name, *as_text(values)]):
                # Without the space, XlsxWriter would take <r>...</r> for its own markup.
                if text is not None:
                    page.write_string(row, at, text + " " * text.endswith("</r>"))
        page.set_row(0, None, book.add_format({"bold": True}))
        page.freeze_panes(1, 0)
        for at in range(first - 1):
            page.set_column(at, at, 20)
        page.set_column(first - 1, first - 1, 80, book.add_format({"text_wrap": True}))
        page.set_column(first, own - 1, 16, book.add_format({"bg_color": "#fff8dc", "border": 4}))
        page.set_column(own, own + 1, 12, book.add_format({"font_color": "#999999"}))
    with atomic_path(path) as temporary:
        temporary.write_bytes(packed.getbuffer())
