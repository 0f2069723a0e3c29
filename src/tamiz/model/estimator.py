"""A scikit-learn estimator over raw texts."""

from typing import Any

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from tamiz.errors import TamizError
from tamiz.model.examples import Names
from tamiz.model.training import train
from tamiz.text.column import as_texts
from tamiz.text.compiled import Array


class Classifier(ClassifierMixin, BaseEstimator):
    """`tamiz.train` behind `fit`; the fitted `tamiz.Model` is `model_`.

    scikit-learn has no place for a missing answer, so an empty text gets the classes' shares.
    """

    def __init__(
        self,
        *,
        neural: bool = False,
        backbone: Names | None = None,
        frozen: bool = False,
        positive: object = None,
        mode: str = "best",
        seed: int = 0,
    ) -> None:
        self.neural = neural
        self.backbone = backbone
        self.frozen = frozen
        self.positive = positive
        self.mode = mode
        self.seed = seed

    def fit(self, X: Any, y: Any, groups: Any = None) -> "Classifier":
        texts, labels = as_texts(X), column_or_1d(y)
        if len(texts) != len(labels):
            raise TamizError(f"There are {len(texts)} texts and {len(labels)} labels. Pair them.")
        if any(value is None or value != value for value in labels):
            raise TamizError("Some labels are missing. Drop those rows, or use tamiz.train.")
        self.classes_, counts = np.unique(labels, return_counts=True)
        self.shares_ = counts / counts.sum()
        frame = pl.DataFrame({"text": texts, "label": labels.tolist()})
        if groups is not None:
            frame = frame.with_columns(group=pl.Series(column_or_1d(groups).astype(str)))
        self.model_ = train(
            frame,
            label="label",
            positive=self.positive,
            group=None if groups is None else "group",
            seed=self.seed,
            neural=self.neural,
            backbone=self.backbone,
            frozen=self.frozen,
        )
        if len(self.model_.outputs[0].classes) != len(self.classes_):
            raise TamizError(
                "Some classes are blank, have no text, or differ only in case or accents. "
                "Clean the labels, or use tamiz.train."
            )
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        codes = {value: code for code, value in enumerate(self._model_classes())}
        answers = self.model_.predict(X, mode=self.mode)["label_pred"]
        return self.classes_[
            answers.replace_strict(codes, default=self.shares_.argmax()).to_numpy()
        ]

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        chances = self.model_.predict(X, mode=self.mode, probabilities=True)[:, 2:].to_numpy()
        order = [self.model_.outputs[0].classes.index(value) for value in self._model_classes()]
        chances = np.where(np.isnan(chances), self.shares_, chances[:, order])
        return chances / chances.sum(1, keepdims=True)

    def _model_classes(self) -> list[Any]:
        return [v.strip() if isinstance(v, str) else v for v in self.classes_.tolist()]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
