"""One set of columns for parts that differ: the blocks of a JSON file, or several files."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from tamiz.files.values import as_text


def common_schema(schemas: Iterable[Mapping[str, Any]]) -> pl.Schema:
    """Every column of every part, in a type that holds all its values."""
    common: dict[str, Any] = {}
    for schema in schemas:
        for name, dtype in schema.items():
            common[name] = _common_type(common.get(name, pl.Null()), dtype)
    return pl.Schema(common)


def _common_type(one: Any, other: Any) -> Any:
    if one == other or other == pl.Null:
        return one
    if one == pl.Null:
        return other
    if not _nested_alike(one, other):
        return pl.String()
    if one.is_integer() and other.is_integer():
        return pl.Int128() if {one, other} & {pl.Int128(), pl.UInt64()} else pl.Int64()
    if one.is_float() and other.is_float():
        return pl.Float64()
    if one == pl.List and other == pl.List:
        return pl.List(_common_type(one.inner, other.inner))
    if one == pl.Struct and other == pl.Struct:
        return pl.Struct(common_schema([one.to_schema(), other.to_schema()]))
    # Text holds anything, and unlike a float it keeps a 19-digit id.
    return pl.String()


def _nested_alike(one: Any, other: Any) -> bool:
    """Whether lists and records stand in the same places, at every depth."""
    if one == pl.List and other == pl.List:
        return _nested_alike(one.inner, other.inner)
    if one == pl.Struct and other == pl.Struct:
        fields = other.to_schema()
        return all(_nested_alike(f.dtype, fields.get(f.name, pl.Null())) for f in one.fields)
    return pl.Null in (one, other) or not (one.is_nested() or other.is_nested())


def conform(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """A part with the columns of the whole."""
    if frame.schema == schema:
        return frame
    parts = {values.name: values for values in frame}
    blank = pl.repeat(None, frame.height, eager=True)
    return pl.DataFrame(
        {name: _as_type(parts.get(name, blank), dtype) for name, dtype in schema.items()}
    )


def _as_type(values: pl.Series, dtype: Any) -> pl.Series:
    if (
        values.dtype == dtype
        or values.dtype == pl.Null
        or not (dtype == pl.String or dtype.is_nested())
    ):
        return values.cast(dtype)
    text = as_text(values.alias("v"))
    return text if dtype == pl.String else text.str.json_decode(dtype)
