"""Put one table's rows in the order of another's: by id, else by position."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import product, starmap
from typing import Any

import polars as pl
import polars.selectors as cs

from tamiz.errors import TamizError, listed
from tamiz.files import column, text_of
from tamiz.files.columns import name_key

EVALL_FIELDS = ("test_case", "id", "value")
_ID_NAME = re.compile(r"(?i:(?<![a-z])id(?![a-z]))|[a-z]I[dD]$")


def optional_column(frame: pl.DataFrame, *names: str | None) -> pl.Series | None:
    """The first of the named columns that the table has."""
    for name in filter(None, names):
        with suppress(TamizError):
            return column(frame, name)
    return None


def optional_text(frame: pl.DataFrame) -> pl.Series | None:
    """The posts, where the table has them beside something else."""
    if frame.width > 1 and set(frame.columns) != set(EVALL_FIELDS):
        with suppress(TamizError):
            return text_of(frame)
    return None


def is_id_name(name: Any) -> bool:
    return isinstance(name, str) and bool(_ID_NAME.search(name))


def with_ids_from_index(data: Any) -> Any:
    """A pandas table or column may keep its ids in its index. A column's labels become `value`."""
    index: Any = getattr(data, "index", None)
    name = getattr(index, "name", None)
    if not is_id_name(name) or not index.is_unique or name in getattr(data, "columns", ()):
        return data
    return data.reset_index(name=EVALL_FIELDS[-1]) if data.ndim == 1 else data.reset_index()


def ids_of(values: pl.Series | None) -> pl.Series | None:
    """Ids in the form in which they are compared: 7, 7.0 and "7" are one id."""
    if values is None:
        return None
    if values.dtype.is_nested():
        raise TamizError(f"Column {values.name!r} holds lists or records. Name the ids with --id.")
    return values.cast(pl.String).str.strip_chars().replace("", None).str.strip_suffix(".0")


def check_ids(ids: pl.Series, where: str) -> None:
    if ids.has_nulls():
        raise TamizError(
            f"In {where}, row {listed(ids.is_null().arg_true() + 1)} has no id. "
            "Fill it in, or name another column with --id."
        )
    if ids.n_unique() < len(ids):
        repeated = ids.filter(ids.is_duplicated()).unique(maintain_order=True)
        raise TamizError(
            f"In {where}, these ids are repeated: {listed(repeated)}. "
            "Keep one row for each, or name another column with --id."
        )


def matched(
    runs: Mapping[str, pl.DataFrame], reference: pl.DataFrame, called: str, id: str | None
) -> dict[str, pl.DataFrame]:
    """Each run in the order of `reference`. A message names that one as it is `called`."""
    wanted = ids_of(optional_column(reference, id, "id"))
    ordered, unchecked = dict(runs), {called: reference}
    for run, rows in runs.items():
        name = f"run {run!r}"
        if wanted is not None and (ids := ids_of(optional_column(rows, id, "id"))) is not None:
            ordered[run] = _by_id(rows, reference, ids, wanted, name, called)
        elif not _checked_by_text(rows, reference, name, called):
            unchecked[name] = rows
    if len(unchecked) > 1:
        _check_other_ids(unchecked)
    return ordered


def _by_id(
    rows: pl.DataFrame,
    reference: pl.DataFrame,
    ids: pl.Series,
    wanted: pl.Series,
    name: str,
    reference_name: str,
) -> pl.DataFrame:
    if _have_several_test_cases(rows, reference):
        # In EvALL, an id is unique only within its test case.
        ids = rows["test_case"].cast(pl.String) + ":" + ids
        wanted = reference["test_case"].cast(pl.String) + ":" + wanted
    check_ids(wanted, reference_name)
    if ids.equals(wanted):
        return rows
    check_ids(ids, name)
    missing = wanted.filter(~wanted.is_in(ids.implode()))
    extra = ids.filter(~ids.is_in(wanted.implode()))
    if len(missing) or len(extra):
        raise TamizError(
            f"The ids in {name} differ from those in {reference_name}. "
            + (f"Missing ({len(missing):,}): {listed(missing)}. " if len(missing) else "")
            + (f"Extra ({len(extra):,}): {listed(extra)}. " if len(extra) else "")
            + "A run needs exactly one row for each item."
        )
    places = ids.alias("id").to_frame().with_row_index()
    return rows[wanted.alias("id").to_frame().join(places, "id", maintain_order="left")["index"]]


def _have_several_test_cases(*frames: pl.DataFrame) -> bool:
    is_evall = any(set(frame.columns) == set(EVALL_FIELDS) for frame in frames)
    return is_evall and all("test_case" in f and f["test_case"].n_unique() > 1 for f in frames)


def _checked_by_text(rows: pl.DataFrame, reference: pl.DataFrame, name: str, other: str) -> bool:
    """Whether both have texts. Rows that cannot match by position are an error."""
    fix = "With no id column in both, rows match by position. Name the ids with --id."
    if len(rows) != len(reference):
        raise TamizError(
            f"There are {len(rows):,} rows in {name} and {len(reference):,} in {other}. {fix}"
        )
    texts, wanted = optional_text(rows), optional_text(reference)
    if texts is None or wanted is None:
        return False
    if texts.equals(wanted):
        return True
    differing = (_squeezed(texts) != _squeezed(wanted)).arg_true()
    if len(differing):
        first = differing[0]
        raise TamizError(
            f"The text in row {listed(differing + 1, 5)} differs: {name} has "
            f"{listed([texts[first]])} where {other} has {listed([wanted[first]])}. {fix}"
        )
    return True


def _check_other_ids(tables: Mapping[str, pl.DataFrame]) -> None:
    """Tables that match by position alone must not have ids that show another order."""
    found = [(name, own) for name, table in tables.items() if (own := _possible_ids(table))]
    for name, own in found[1:]:
        first, earlier = found[0]
        if any(starmap(pl.Series.equals, product(own, earlier))):
            continue
        for ids, wanted in product(own, earlier):
            moved = (ids != wanted) & ids.is_in(wanted.implode())
            alike = name_key(ids.name) == name_key(wanted.name) or (moved | (ids == wanted)).all()
            if alike and moved.any():
                raise TamizError(
                    f"Column {ids.name!r} of {name} and {wanted.name!r} of {first} differ in row "
                    f"{listed(moved.arg_true() + 1, 5)}, so the rows cannot match by position. "
                    "Give every file its ids under one name, and name it with --id."
                )


def _possible_ids(table: pl.DataFrame) -> list[pl.Series]:
    plain = table.select(cs.numeric() | cs.string())
    named = (ids_of(values) for values in plain if is_id_name(values.name) and _is_key(values))
    return [ids for ids in named if ids is not None]


def _is_key(values: pl.Series) -> bool:
    return values.drop_nulls().n_unique() == len(values) > 1


def _squeezed(texts: pl.Series) -> pl.Series:
    """Without white space, which a trip through a spreadsheet changes."""
    return texts.fill_null("").str.replace_all(r"\s+", "")
