"""Move columns between text and other types without changing a value."""

from collections.abc import Callable
from typing import Any

import polars as pl
from polars.datatypes import unpack_dtypes

from tamiz.errors import TamizError

# Spreadsheets and JavaScript round whole numbers from here on, so such ids stay text.
EXACT_BELOW = 10**15


def each_column(frame: pl.DataFrame, change: Callable[[pl.Series], pl.Series]) -> pl.DataFrame:
    # Under another name, since Polars takes a column called `*` or `^a$` for a pattern.
    return pl.DataFrame([change(values.alias("v")).alias(values.name) for values in frame])


def with_exact_types(frame: pl.DataFrame) -> pl.DataFrame:
    """Make each text column numbers, booleans or lists if it would be written back the same."""
    return each_column(frame, exact)


def exact(text: pl.Series) -> pl.Series:
    if text.dtype != pl.String or (present := text.drop_nulls()).is_empty():
        return text
    if present[0] in ("true", "false") and present.is_in(["true", "false"]).all():
        return text == "true"
    if present[0].startswith(('["', "[]")):
        try:
            lists = text.str.json_decode(pl.List(pl.String))
        except pl.exceptions.PolarsError:
            return text
        return lists if as_text(lists).equals(text) else text
    for dtype in (pl.Int64, pl.Float64):
        if present.head(1).cast(dtype, strict=False).has_nulls():
            continue
        numbers = text.cast(dtype, strict=False)
        small = numbers.is_between(-EXACT_BELOW, EXACT_BELOW, closed="none").all()
        if small and numbers.cast(pl.String).equals(text):
            return numbers
    return text


def as_text(values: pl.Series) -> pl.Series:
    """Any column as text: lists and records as JSON, bytes as hexadecimal."""
    values = without_bytes(values)
    if values.dtype.is_nested():
        wrapped = values.to_frame("v").select(pl.struct("v").struct.json_encode()).to_series()
        text = wrapped.str.strip_prefix('{"v":').str.strip_suffix("}")
        return text.replace("null", None).alias(values.name)
    if values.dtype == pl.Duration:
        return values.dt.to_string("iso")
    return values.cast(pl.String)


def without_bytes(values: pl.Series) -> pl.Series:
    """As a text format can hold them: bytes, at any depth, become hexadecimal."""
    if isinstance(values.dtype, pl.BaseExtension):
        if (stored := values.ext.storage()).dtype in (pl.String, pl.Binary):
            return without_bytes(stored)
        raise TamizError(
            f"A column has the type {values.dtype.ext_name()!r}, which only Parquet can hold. "
            "Write a .parquet file, or make that column text first."
        )
    if not _has_bytes(values.dtype):
        return values
    return pl.select(_in_hex(pl.lit(values), values.dtype)).to_series()


def _has_bytes(dtype: Any) -> bool:
    return pl.Binary in unpack_dtypes(dtype)


def _in_hex(values: pl.Expr, dtype: Any) -> pl.Expr:
    if dtype == pl.Struct:
        fields = (field for field in dtype.fields if _has_bytes(field.dtype))
        return values.struct.with_fields([_in_hex(pl.field(f.name), f.dtype) for f in fields])
    if dtype.is_nested():
        return values.cast(pl.List(dtype.inner)).list.eval(_in_hex(pl.element(), dtype.inner))
    return values.bin.encode("hex")
