"""What a model answers, and how margins become probabilities and decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from tamiz.errors import TamizError, listed
from tamiz.text.compiled import Array

Pooling = Literal["max", "whole"]
_SURE = 1e-6
_MOST_PENALISED_WINDOWS = 64


def sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(np.minimum(-logits, 50)))


def logit(chances: Array | float) -> Array:
    chances = np.clip(chances, _SURE, 1 - _SURE)
    return np.log(chances / (1 - chances))


def probabilities(logits: Array) -> Array:
    """One column is the positive class of two; several are a class each."""
    if logits.shape[1] == 1:
        return sigmoid(logits)
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


class Calibration(NamedTuple):
    weights: list[float]
    """For the n-gram model's margins, then each encoder's."""
    biases: list[float]
    """For each of the output's columns."""

    def logits(self, margins: list[Array]) -> Array:
        weighted = zip(self.weights, margins, strict=True)
        return sum((weight * values for weight, values in weighted), np.array(self.biases))


@dataclass(frozen=True)
class Output:
    name: str
    classes: list[Any]
    positive: int | None
    """The positive class's index where there are two classes, which share one column."""
    column: int = 0
    """The first of its columns among the model's margins."""
    calibrations: dict[str, Calibration] = field(default_factory=dict)
    """For `fast` and, in a model with an encoder, `best`."""
    threshold: float = 0.5
    priorities: list[float] | None = None
    """With many classes, the one predicted has the highest probability times priority."""
    pooling: Pooling = "whole"
    length_penalty: float = 0.0
    """Taken off the logit for each doubling of the windows: a maximum rises with their number."""
    fewest_words: int = 0
    requires: str | None = None
    """An output that must be positive for this one to be answered."""
    implied_by: list[list[str]] = field(default_factory=list)
    """Groups of outputs that, all positive, make this one positive."""
    tuning: dict[str, Calibration] = field(default_factory=dict)
    """The user's own recalibration of the final score."""

    @property
    def span(self) -> slice:
        width = len(self.classes) if self.positive is None else 1
        return slice(self.column, self.column + width)

    def targets(self, codes: Array) -> Array:
        """Class codes as this output's columns of 0 and 1."""
        wanted = np.arange(len(self.classes)) if self.positive is None else [self.positive]
        return (codes[:, None] == wanted).astype(np.float64)

    def penalty(self, window_counts: Array) -> Array:
        doublings = np.log2(np.minimum(window_counts, _MOST_PENALISED_WINDOWS))
        return self.length_penalty * doublings[:, None]

    def decide(self, chances: Array) -> Array:
        """Class codes."""
        if self.positive is None:
            return (chances * (self.priorities or 1)).argmax(1)
        return np.where(chances[:, 0] >= self.threshold, self.positive, 1 - self.positive)

    def doubt(self, chances: Array) -> Array:
        """1 where the decision could go either way, falling towards 0 as it gets surer."""
        if self.positive is None:
            second, first = np.sort(chances * (self.priorities or 1))[:, -2:].T
            return (second / first) ** 0.5
        return np.exp(-np.abs(logit(chances[:, 0]) - logit(self.threshold)) / 2)


def output_named(model: str, outputs: Sequence[Output], name: str) -> Output:
    for output in outputs:
        if output.name == name:
            return output
    raise TamizError(
        f"The model {model!r} has no output {name!r}. "
        f"Choose one of: {listed(output.name for output in outputs)}."
    )


def with_thresholds(
    model: str, outputs: Sequence[Output], thresholds: Mapping[str, float]
) -> tuple[Output, ...]:
    for name, value in thresholds.items():
        if output_named(model, outputs, name).positive is None:
            raise TamizError(f"{name!r} has many classes. Only two classes take a threshold.")
        if not 0 <= value <= 1:
            raise TamizError(f"The threshold for {name!r} is {value}. Give one from 0 to 1.")
    return tuple(replace(o, threshold=thresholds.get(o.name, o.threshold)) for o in outputs)


def laid_out(outputs: list[Output]) -> list[Output]:
    """The outputs with their columns side by side."""
    placed: list[Output] = []
    for output in outputs:
        placed.append(replace(output, column=placed[-1].span.stop if placed else 0))
    return placed
