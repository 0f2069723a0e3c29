"""Which of the gold's two classes a yes/no model's true stands for."""

from typing import Any

import numpy as np
import polars as pl

from tamiz.errors import TamizError
from tamiz.evaluation.answers import Task, keys_in
from tamiz.files.columns import name_key
from tamiz.labels import NO, YES, label_key, label_keys

_STANDARD_ERRORS = 3


def as_classes(
    values: pl.Series, truth: pl.Series, task: Task, where: str, *, positive: Any, true_means: Any
) -> pl.Series:
    """A run of true and false, in the gold's words. Any other run stays as it is."""
    known = list(map(label_key, task.classes))
    if values.dtype not in (pl.Boolean, pl.String) or len(known) != 2 or task.positive is None:
        return values
    words = values.cast(pl.String).str.to_lowercase()
    if not words.is_in(["true", "false"]).all():
        return values
    meant = label_key(true_means)
    if meant not in known:
        meant, output = label_key(positive), values.name.removesuffix("_pred")
        if set(known) == {YES, NO}:
            # As in FakeDeS, the gold's true may be the opposite of `fake_pred`'s.
            of_another_label = output != values.name and name_key(output) != name_key(task.label)
            if of_another_label and (meant == NO or _are_opposed(words, truth)):
                raise TamizError(
                    f"In {where}, true in {values.name!r} could mean the gold's true or its false. "
                    "Say which with --true-means (in Python, true_means=)."
                )
            return values
        if meant not in known or (values.dtype == pl.String and keys_in(values) <= set(known)):
            return values
    yes = known.index(meant)
    named = {"true": str(task.classes[yes]), "false": str(task.classes[1 - yes])}
    return words.replace_strict(named, return_dtype=pl.String)


def _are_opposed(words: pl.Series, truth: pl.Series) -> bool:
    """Whether they disagree far more than chance would have them."""
    pairs = pl.DataFrame({"said": words == "true", "true": label_keys(truth) == YES}).drop_nulls()
    correlation = pairs.cast(pl.Float64).select(pl.corr("said", "true")).item() or 0
    return bool(correlation * np.sqrt(len(pairs)) < -_STANDARD_ERRORS)
