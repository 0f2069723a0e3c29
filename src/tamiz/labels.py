"""What a label is: which spellings mean the same class, and which class is the positive one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from tamiz.errors import TamizError, listed

YES, NO = "1", "0"
_SYNONYMS = dict.fromkeys(["true", "yes", "si", "verdadero"], YES) | dict.fromkeys(
    ["false", "no", "falso"], NO
)
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")
_ACCENTS = re.compile("[\u0300\u0301\u0308]")


def label_key(value: object) -> str | None:
    """The form in which labels are compared: `Sí`, `SI `, `true` and `1.0` all give `1`.

    A blank has no key.
    """
    if value is None or value != value:
        return None
    key = " ".join(_ACCENTS.sub("", unicodedata.normalize("NFKD", str(value))).casefold().split())
    if whole := _WHOLE_NUMBER.fullmatch(key):
        key = whole[1]
    return _SYNONYMS.get(key, key) or None


def label_keys(column: pl.Series) -> pl.Series:
    """`label_key` of every row."""
    if column.dtype.is_nested() or column.dtype == pl.Object:
        raise TamizError(f"Column {column.name!r} holds lists or records. Give one label a row.")
    text = column.cast(pl.String)
    keys = {value: label_key(value) for value in text.drop_nulls().unique()}
    if column.dtype.is_float():
        keys["NaN"] = None
    return text.replace_strict(keys, default=None, return_dtype=pl.String)


def coded(keys: pl.Series, known: Iterable[str | None]) -> NDArray[np.int64]:
    """Each key's place among the `known` ones, or -1."""
    order = {key: code for code, key in enumerate(known)}
    return keys.replace_strict(order, default=-1, return_dtype=pl.Int64).to_numpy()


def usual_positive(keys: Sequence[str | None], counts: ArrayLike) -> int:
    """The place of 1, true, yes or sí, else of the rarer class."""
    return keys.index(YES) if YES in keys else int(np.argmin(counts))


@dataclass(frozen=True)
class Labels:
    """A label column as classes, each in its commonest spelling, and a code a row (-1: blank)."""

    name: str
    classes: list[Any]
    codes: NDArray[np.int64]

    @classmethod
    def of(cls, column: pl.Series) -> "Labels":
        keys = label_keys(column)
        if not (column.dtype.is_integer() or column.dtype.is_float() or column.dtype == pl.Boolean):
            column = column.cast(pl.String).str.strip_chars()
        spellings = (
            pl.DataFrame({"key": keys, "value": column})
            .drop_nulls("key")
            .group_by("key", "value")
            .len()
            .sort("len", "value", descending=[True, False])
            .unique("key", keep="first")
            .sort("value")
        )
        return cls(column.name, spellings["value"].to_list(), coded(keys, spellings["key"]))

    @property
    def counts(self) -> NDArray[np.int64]:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.classes))

    def codes_of(self, column: pl.Series) -> NDArray[np.int64]:
        """Of another column, among these classes: -1 for a blank or any other."""
        return coded(label_keys(column), map(label_key, self.classes))

    def has(self, value: object) -> bool:
        return label_key(value) in map(label_key, self.classes)

    def without(self, rows: NDArray[np.bool_]) -> "Labels":
        """The same classes, with these rows blank."""
        return Labels(self.name, self.classes, np.where(rows, -1, self.codes))

    def positive(self, named: object = None) -> int:
        """The positive class's code: the one named, else the usual one."""
        keys = [label_key(value) for value in self.classes]
        if named is None:
            return usual_positive(keys, self.counts)
        if label_key(named) not in keys:
            raise TamizError(
                f"The positive class {named!r} is not in column {self.name!r}. "
                f"Choose one of: {listed(self.classes)}."
            )
        return keys.index(label_key(named))
