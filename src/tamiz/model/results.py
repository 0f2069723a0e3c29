"""The columns that a prediction adds, as a table or as plain values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tamiz.model.explanation import DrivingWords
from tamiz.model.outputs import Output
from tamiz.text.compiled import Array


class Answer(NamedTuple):
    """What one output says of each text."""

    output: Output
    chances: Array
    codes: Array
    answered: Array
    words: DrivingWords | None = None


def as_table(answers: Sequence[Answer], *, probabilities: bool) -> pl.DataFrame:
    columns = []
    for answer in answers:
        name, (codes, scores) = answer.output.name, _values(answer, probabilities)
        classes = pl.Series(f"{name}_pred", [*answer.output.classes, None])
        # Indexing, unlike `gather`, plans no query, which would cost more than scoring a post.
        columns.append(classes[pl.Series(codes.astype(np.uint32))])
        columns += [pl.Series(key, values, nan_to_null=True) for key, values in scores.items()]
        if answer.words:
            columns.append(answer.words.column().alias(f"{name}_words"))
    return pl.DataFrame(columns)


def as_records(answers: Sequence[Answer], *, probabilities: bool) -> list[dict[str, Any]]:
    """The rows of `as_table`. For a few texts, the table would cost more than the scoring."""
    columns: dict[str, list[Any]] = {}
    for answer in answers:
        name, (codes, scores) = answer.output.name, _values(answer, probabilities)
        classes = [*answer.output.classes, None]
        columns[f"{name}_pred"] = [classes[code] for code in codes.tolist()]
        for key, values in scores.items():
            columns[key] = [None if value != value else value for value in values.tolist()]
        if answer.words:
            columns[f"{name}_words"] = answer.words.lists()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _values(answer: Answer, probabilities: bool) -> tuple[Array, dict[str, Array]]:
    """Class codes, `X_score` and any `X_p_<class>`: past the last class, and NaN, if unanswered."""
    output, chances, codes, answered, _ = answer
    if not answered.all():
        chances = np.where(answered[:, None], chances, np.nan)
        codes = np.where(answered, codes, len(output.classes))
    if output.positive is None:
        scores = chances[np.arange(len(codes)), codes % len(output.classes)]
    else:
        scores = chances[:, 0]
    columns = {f"{output.name}_score": scores}
    for code, value in enumerate(output.classes if probabilities else ()):
        if output.positive is None:
            shares = chances[:, code]
        else:
            shares = scores if code == output.positive else (1 - scores).round(6)
        label = str(value).lower() if isinstance(value, bool) else value
        columns[f"{output.name}_p_{label}"] = shares
    return codes, columns
