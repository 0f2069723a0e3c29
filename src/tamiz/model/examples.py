"""A user's labelled table, checked and ready to learn from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from tamiz.errors import TamizError, listed
from tamiz.files import as_frame, column, text_of
from tamiz.labels import Labels, label_keys
from tamiz.model.outputs import Output, laid_out
from tamiz.text.column import as_texts
from tamiz.text.compiled import Array
from tamiz.text.tokens import Tokens, tokenise

MOST_CLASSES = 500
Names = str | Sequence[str]


def as_names(names: Names | None) -> list[str]:
    given = [names] if isinstance(names, str | os.PathLike) else names or ()
    return list(dict.fromkeys(map(str, given)))


@dataclass(frozen=True)
class Examples:
    texts: pl.Series
    tokens: Tokens
    labels: list[Labels]
    """A row with no text counts as blank."""
    groups: Array
    """Rows that must share a fold: those of one source if named, else copies of one text."""
    is_dev: Array

    @classmethod
    def read(
        cls, data: Any, label: Names, text: Names | None, group: str | None = None, dev: Any = None
    ) -> "Examples":
        names = as_names(label)
        if not names:
            raise TamizError("No label column is named. Name one with --label (in Python, label=).")
        frame = as_frame(data)
        texts = as_texts(text_of(frame, text))
        if texts.name in names:
            raise TamizError(
                f"Column {texts.name!r} would be both the text and the label. "
                "Name the text column with --text (in Python, text=)."
            )
        keys = column(frame, group).cast(pl.String) if group else texts
        held = None if dev is None else _dev_columns(as_frame(dev), text, names, texts)
        texts = texts if held is None else pl.concat([texts, held[0]])
        tokens = tokenise(texts)
        has_text, is_dev = np.diff(tokens.bounds) > 0, np.arange(len(texts)) >= len(frame)
        labels = []
        for number, name in enumerate(names, 1):
            with_text = pl.when(pl.Series(has_text[~is_dev])).then(column(frame, name)).alias(name)
            found = Labels.of(pl.select(with_text).to_series())
            if held is not None:
                found = _extended(found, held[number]).without(~has_text)
            labels.append(found)
        ranks = keys.rank("dense").cast(pl.Int64).fill_null(-1).to_numpy()
        groups = np.concatenate([ranks, np.full(is_dev.sum(), -1)])
        groups[groups < 0] = len(groups) + 1 + np.arange((groups < 0).sum())
        return cls(texts, tokens, labels, groups, is_dev)


def _dev_columns(
    frame: pl.DataFrame, text: Names | None, labels: list[str], learnt: pl.Series
) -> list[pl.Series]:
    """Its texts, then its labels. A copy of a training text is not held out, so it is left out."""
    try:
        texts = as_texts(text_of(frame, text))
        columns = [texts, *(column(frame, name) for name in labels)]
    except TamizError as error:
        raise TamizError(f"In the --dev file: {error}") from error
    new = ~texts.is_in(learnt.implode())
    if not new.any():
        raise TamizError("The --dev file has no text that is not in training. Give other rows.")
    return [values.filter(new) for values in columns]


def _extended(labels: Labels, dev: pl.Series) -> Labels:
    """With the dev file's rows too. The classes stay as the training file writes them."""
    codes = labels.codes_of(dev)
    if len(unseen := dev.filter(label_keys(dev).is_not_null() & pl.Series(codes < 0))):
        raise TamizError(
            f"In column {labels.name!r}, the --dev file has {listed(unseen.unique().sort())}, and "
            "the training file does not. Write the classes the same way in both, or move some of "
            "those rows."
        )
    return replace(labels, codes=np.concatenate([labels.codes, codes]))


def check_learnable(labels: Labels, groups: Array) -> None:
    name, classes = labels.name, labels.classes
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no labels beside a text"
        raise TamizError(f"Column {name!r} has {found}. Label examples of at least two classes.")
    if len(classes) > min(MOST_CLASSES, max(2, labels.counts.sum() // 2)):
        raise TamizError(
            f"Column {name!r} has {len(classes):,} different values in {labels.counts.sum():,} "
            f"rows, such as {listed(classes, 3)}. Give a column of at most {MOST_CLASSES} classes, "
            "with several rows each."
        )
    sources = [len(np.unique(groups[labels.codes == code])) for code in range(len(classes))]
    lone = [value for value, count in zip(classes, sources, strict=True) if count < 2]
    if len(classes) - len(lone) < 2:
        raise TamizError(
            f"In column {name!r}, {listed(lone)} comes from one text or group only, so it cannot "
            "be validated. Label more different examples, or group by another column."
        )


def outputs_for(columns: Sequence[Labels], positive: object) -> list[Output]:
    """An output for each label column. `positive` counts in every two-class column that has it."""
    outputs = [
        Output(labels.name, labels.classes, labels.positive() if len(labels.classes) == 2 else None)
        for labels in columns
    ]
    if positive is not None:
        binary = [index for index, output in enumerate(outputs) if output.positive is not None]
        if not binary:
            raise TamizError("--positive needs a label column with two classes. Leave it out.")
        having = [index for index in binary if columns[index].has(positive)]
        for index in having or binary:
            outputs[index] = replace(outputs[index], positive=columns[index].positive(positive))
    return laid_out(outputs)
