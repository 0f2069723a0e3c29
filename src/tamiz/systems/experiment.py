"""What every system in a comparison is given: the same tables and the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone

from tamiz.errors import TamizError
from tamiz.files import column, text_of
from tamiz.labels import Labels, label_key, label_keys
from tamiz.model.examples import check_learnable
from tamiz.model.folds import stratified_folds
from tamiz.progress import Progress
from tamiz.systems.parts.base import Codes
from tamiz.systems.system import System
from tamiz.text.column import as_texts


def text_keys(texts: pl.Series) -> pl.Series:
    """The form in which texts count as the same: without case, spacing, links or mentions."""
    lowered = texts.fill_null("").str.normalize("NFC").str.to_lowercase()
    return lowered.str.replace_all(r"https?://\S+|@\w+|\s", "").replace("", None)


def inputs_of(frame: pl.DataFrame, text: Any, columns: Sequence[str]) -> pl.DataFrame:
    """All that a system may see of a table: `text`, null where blank, and the named columns."""
    texts = as_texts(text_of(frame, text))
    texts = texts.set(texts.str.strip_chars().eq_missing(""), None).alias("text")
    return pl.DataFrame([texts, *(column(frame, name) for name in columns)])


@dataclass(frozen=True)
class Experiment:
    train: pl.DataFrame
    labels: list[Labels]
    """Of the training rows."""
    test: pl.DataFrame
    splits: list[tuple[Codes, Codes]]
    """Rows of `train` to learn from, and the rows of `test` to answer with what was learnt."""

    @classmethod
    def held_out(
        cls, train: pl.DataFrame, labels: list[Labels], test: pl.DataFrame
    ) -> "Experiment":
        return cls(train, labels, test, [(np.arange(train.height), np.arange(test.height))])

    @classmethod
    def cross_validated(
        cls,
        train: pl.DataFrame,
        labels: list[Labels],
        groups: pl.Series | None,
        folds: int,
        seed: int,
    ) -> "Experiment":
        """A group stays in one fold. Without groups, the copies of a text do."""
        keys = text_keys(train["text"]) if groups is None else label_keys(groups)
        alone = -np.arange(train.height)
        numbers = np.where(keys.is_null(), alone, keys.rank("dense").fill_null(0).to_numpy())
        most = min(len(np.unique(numbers)), int(labels[0].counts.max()))
        if min(folds, most) < 2:
            raise TamizError(
                f"Cross-validation needs two folds or more; {folds} were asked for and the data "
                f"allows {most}. Give more examples or groups, or a file as --test."
            )
        for label in labels:
            check_learnable(label, numbers)
        # A row whose first label is blank may have others.
        chosen = stratified_folds(labels[0].codes + 1, numbers, min(folds, most), seed)
        held = [chosen == fold for fold in np.unique(chosen)]
        return cls(train, labels, train, [(np.flatnonzero(~h), np.flatnonzero(h)) for h in held])

    def answers(self, system: System, name: str, progress: Progress) -> pl.DataFrame:
        """`X_pred` for each label and test row. A row with no text is not learnt or answered."""
        worded, asked = (each["text"].is_not_null().to_numpy() for each in (self.train, self.test))
        columns = []
        for done, label in enumerate(self.labels):
            # One --positive serves several labels, and may be a class of only some.
            applies = label_key(system.positive) in map(label_key, label.classes)
            untrained = clone(system).set_params(positive=system.positive if applies else None)
            codes = np.full(self.test.height, -1)
            for fold, (learnt, answered) in enumerate(self.splits):
                progress(name, done + fold / len(self.splits), len(self.labels))
                learnt, answered = learnt[worded[learnt]], answered[asked[answered]]
                y = _values(label, label.codes[learnt])
                try:
                    fitted = clone(untrained).fit(self.train[learnt], y)
                except TamizError as error:
                    part = " from one fold's rows" if len(self.splits) > 1 else ""
                    raise TamizError(
                        f"{name} cannot learn {label.name!r}{part}. {error}"
                    ) from error
                predicted = fitted.predict(self.test[answered])
                codes[answered] = [label.classes.index(value) for value in predicted.tolist()]
            columns.append(_values(label, codes).alias(f"{label.name}_pred"))
        return pl.DataFrame(columns)

    def restored(self, run: pl.DataFrame) -> pl.DataFrame:
        """The `answers` in a run that was saved, with the types that a CSV file loses."""
        pairs = ((label, run[f"{label.name}_pred"]) for label in self.labels)
        return pl.DataFrame([_values(x, x.codes_of(saved)).alias(saved.name) for x, saved in pairs])

    def seen_in_training(self) -> int:
        """How many test texts are also among those that their model learns from."""
        learnt_keys, keys = text_keys(self.train["text"]), text_keys(self.test["text"])
        return sum(
            int(keys[answered].is_in(learnt_keys[learnt].implode()).sum())
            for learnt, answered in self.splits
        )


def _values(label: Labels, codes: Codes) -> pl.Series:
    """The classes as the user wrote them; -1 gives null."""
    return pl.Series(label.name, [*label.classes, None]).gather(codes)
