"""Learning an output's calibration and decision rule from held-out margins."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from tamiz.evaluation.calibration import calibration_error
from tamiz.evaluation.metrics import Tally, ratio
from tamiz.model.outputs import Calibration, Output, probabilities
from tamiz.text.compiled import Array

_PRIORITY_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)


def calibrate(
    margins: list[Array],
    targets: Array,
    prior: list[float] | None = None,
    pull: float = 0.05,
    offsets: Array | float = 0.0,
) -> tuple[Calibration, float]:
    """A weight for each source of margins, drawn towards `prior`, and the mean loss."""
    sources, (rows, width) = np.stack(margins).astype(np.float64), targets.shape
    start = np.array(prior or [1.0] * len(margins))
    # Platt's smoothing: a few rows, all right, are no ground for certainty.
    smoothing = 1 / (rows + 2)
    targets = targets * (1 - smoothing) + smoothing / max(width, 2)

    def loss(parameters: Array) -> tuple[float, Array]:
        weights, biases = np.split(parameters, [len(start)])
        chances = probabilities(np.einsum("s,srw->rw", weights, sources) + biases + offsets)
        value = -(targets * np.log(chances + 1e-12)).sum()
        if width == 1:
            value -= ((1 - targets) * np.log(1 - chances + 1e-12)).sum()
        errors = chances - targets
        slopes = np.einsum("srw,rw->s", sources, errors) + 2 * pull * (weights - start)
        value += pull * ((weights - start) ** 2).sum()
        return value / rows, np.concatenate([slopes, errors.sum(0)]) / rows

    bounds = [(0.01, None)] * len(start) + [(None, None)] * width
    initial = np.concatenate([start, np.zeros(width)])
    found = minimize(loss, initial, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-7)
    return Calibration(found.x[: len(start)].tolist(), found.x[len(start) :].tolist()), found.fun


def sweep(scores: Array, targets: Array) -> tuple[Array, Array, Array]:
    """Each useful threshold, highest first, with the rows that it flags and the hits among them."""
    order = np.argsort(-scores, kind="stable")
    ranked = np.append(scores[order], 0.0)
    last = np.flatnonzero(np.diff(ranked) < 0)
    return (ranked[last] + ranked[last + 1]) / 2, last + 1, np.cumsum(targets[order])[last]


def with_decision_rule(
    output: Output, chances: Array, targets: Array, shares: Array | None = None
) -> Output:
    """The threshold or the priorities that serve F1 best.

    A threshold fitted to the labels themselves follows their noise, so each row counts as its
    calibrated probability. Among five sets of priorities, it counts half as its label.
    """
    if output.positive is None:
        expected = (targets + chances) / 2
        shares = (targets.sum(0) + 1) / len(targets) if shares is None else shares
        options = [replace(output, priorities=(shares**-p).tolist()) for p in _PRIORITY_POWERS]

        def macro_f1(option: Output) -> float:
            chosen = output.targets(option.decide(chances))
            return ratio(2 * (chosen * expected).sum(0), (chosen + expected).sum(0)).mean()

        return max(options, key=macro_f1)
    thresholds, flagged, hits = sweep(chances[:, 0], chances[:, 0])
    positives, rows = chances.sum(), len(chances)
    positive_f1 = ratio(2 * hits, flagged + positives)
    negative_f1 = ratio(2 * (rows - flagged - positives + hits), 2 * rows - flagged - positives)
    # Midway between the positive class's F1 and macro-F1: tasks are ranked by either.
    return replace(output, threshold=float(thresholds[(3 * positive_f1 + negative_f1).argmax()]))


def held_out_scores(output: Output, chances: Array, codes: Array) -> dict[str, float]:
    tally = Tally.of(codes, output.decide(chances))
    scores = {"accuracy": tally.accuracy, "macro_f1": tally.macro_f1}
    if output.positive is not None:
        scores["positive_f1"] = tally.f1[output.positive]
    error = calibration_error(chances, output.targets(codes))
    return {k: round(float(v), 4) for k, v in (scores | {"calibration_error": error}).items()}
