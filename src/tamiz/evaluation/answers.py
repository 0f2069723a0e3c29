"""Labels of every shape (one class, a list, probabilities) as matrices of items by classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from tamiz.errors import TamizError, listed
from tamiz.evaluation.metrics import Array
from tamiz.labels import NO, YES, Labels, coded, label_key, label_keys, usual_positive

MAX_CLASSES = 1000
NO_LABEL = "NO"
"""In a submission's list of labels, that none of them applies."""


@dataclass(frozen=True)
class Task:
    """The classes of one label."""

    label: str
    classes: list[Any]
    positive: int | None
    none: str | None
    """The key of a class that means "does not apply", and equals a blank answer."""
    multi_label: bool

    @classmethod
    def of(cls, gold: pl.Series, *, positive: Any, none: Any, more: Sequence[Any]) -> "Task":
        multi_label = _is_multi_label(gold)
        labels = Labels.of(_long(gold, multi_label)[1])
        classes = {label_key(value): value for value in labels.classes}
        if not classes:
            raise TamizError(f"The gold column {gold.name!r} is empty. Name another with --label.")
        if len(classes) > MAX_CLASSES:
            raise TamizError(
                f"The gold column {gold.name!r} has {len(classes):,} different values, and the "
                f"limit is {MAX_CLASSES:,} classes. Name the column of labels with --label."
            )
        if isinstance(gold.dtype, pl.Struct):
            more = [*gold.struct.fields, *more]
        if len(classes) == 1 and classes.keys() <= {YES, NO}:
            more = [*more, 0, 1]
        for value in more:
            classes.setdefault(label_key(value), value)
        classes.pop(label_key(none), None)
        if not classes:
            raise TamizError(f"The gold column {gold.name!r} has only {none!r}. Leave --none out.")
        keys = list(classes)
        if label_key(positive) in keys:
            chosen = keys.index(label_key(positive))
        elif len(keys) == 2 and none is None and not multi_label:
            chosen = usual_positive(keys, [*labels.counts, 0][:2])
        else:
            chosen = None
        return cls(gold.name, list(classes.values()), chosen, label_key(none), multi_label)

    @property
    def blank_is_an_answer(self) -> bool:
        return self.multi_label or self.none is not None

    def marks(self, values: pl.Series, where: str) -> Array:
        """Booleans, items by classes. A blank has no class; an unknown class is an error."""
        rows, labels = _long(values, self.multi_label)
        codes = self._codes(labels, where)
        marks = np.zeros((len(values), len(self.classes)), bool)
        marks[rows[codes >= 0], codes[codes >= 0]] = True
        return marks

    def shares(self, values: pl.Series, where: str) -> Array | None:
        """Probabilities, items by classes, if the values are soft."""
        if not isinstance(values.dtype, pl.Struct):
            return None
        codes = self._codes(pl.Series(values.struct.fields), where)
        shares = np.zeros((len(values), len(self.classes)))
        shares[:, codes[codes >= 0]] = _probabilities(values)[:, codes >= 0]
        return shares

    def _codes(self, labels: pl.Series, where: str) -> Array:
        keys = label_keys(labels)
        codes = coded(keys, map(label_key, self.classes))
        unknown = labels.filter(
            keys.is_not_null() & keys.ne_missing(self.none) & pl.Series(codes < 0)
        )
        if self.multi_label:
            unknown = unknown.filter(unknown.cast(pl.String) != NO_LABEL)
        if len(unknown):
            fix = "Correct the run, or name a class that the gold happens to lack with --class."
            if labels.dtype == pl.Boolean and len(self.classes) == 2:
                fix = "Say which class true means with --positive or --true-means."
            raise TamizError(
                f"In {where}, these labels are unknown: {listed(unknown.unique().sort())}. The "
                f"classes of {self.label!r} in the gold are {listed(self.classes)}. {fix}"
            )
        return codes


def keys_in(values: pl.Series) -> set[str | None]:
    """Of every class that the values name."""
    if isinstance(values.dtype, pl.Struct):
        return set(map(label_key, values.struct.fields))
    return set(label_keys(_long(values, multi_label=True)[1]).drop_nulls().unique())


def is_labelled(values: pl.Series) -> Array:
    return (values if values.dtype.is_nested() else label_keys(values)).is_not_null().to_numpy()


def codes_of(marks: Array) -> Array:
    """Each item's one class, or -1 for none."""
    return np.where(marks.any(axis=1), marks.argmax(axis=1), -1)


def likeliest(values: pl.Series) -> pl.Series:
    """Each row's one class, if the values are lists of one or probabilities that sum to 1."""
    if isinstance(values.dtype, pl.List) and (values.list.len() == 1).all():
        return values.list.first()
    if not isinstance(values.dtype, pl.Struct) or _is_multi_label(values):
        return values
    rows, labels = _long(values, multi_label=False)
    return labels.clear(len(values)).scatter(rows, labels)


def _probabilities(values: pl.Series) -> Array:
    if not all(field.dtype.is_numeric() for field in values.struct.unnest()):
        raise TamizError(f"Column {values.name!r} holds records that are not probabilities.")
    return values.struct.unnest().cast(pl.Float64).fill_null(0).to_numpy()


def _is_multi_label(values: pl.Series) -> bool:
    if isinstance(values.dtype, pl.Struct):
        # One label's shares may miss 1 by rounding, but only a little and in a few rows.
        gaps = abs(_probabilities(values.drop_nulls()).sum(axis=1) - 1)
        return bool((gaps > 0.11).any() or (gaps > 0.02).sum() > len(gaps) / 2)
    return values.dtype.is_nested()


def _long(values: pl.Series, multi_label: bool) -> tuple[Array, pl.Series]:
    """Every label given, with its row. Probabilities give the likeliest, or each from 0.5 up."""
    if isinstance(values.dtype, pl.Struct):
        shares = _probabilities(values)
        if multi_label:
            rows, places = np.nonzero(shares >= 0.5)
        else:
            rows = np.flatnonzero(shares.any(axis=1))
            places = shares[rows].argmax(axis=1)
        return rows, pl.Series(values.name, values.struct.fields).gather(places)
    long = values.alias("label").to_frame().with_row_index()
    if values.dtype.is_nested():
        long = long.explode("label", empty_as_null=False)
    return long["index"].to_numpy(), long["label"].alias(values.name)
