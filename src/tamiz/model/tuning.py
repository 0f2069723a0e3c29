"""`tamiz.tune`: recalibrating one output on the user's own decisions."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from tamiz.errors import TamizError, listed
from tamiz.evaluation.metrics import Tally, ratio
from tamiz.labels import NO, YES, Labels
from tamiz.model.calibration import calibrate, sweep
from tamiz.model.examples import Examples, Names
from tamiz.model.loading import load
from tamiz.model.model import Model
from tamiz.model.outputs import Calibration, Output, logit, sigmoid
from tamiz.text.compiled import Array

_FEWEST_OF_EACH = 3


def tune(
    data: Any,
    model: Model | str = "abuse",
    *,
    label: str,
    output: str | None = None,
    text: Names | None = None,
    positive: object = None,
    precision: float | None = None,
) -> Model:
    """A copy of `model` whose two-class `output` is calibrated to the `label` column of `data`.

    Its threshold gives the best F1 there or, with `precision`, the most recall at that precision.
    """
    model = model if isinstance(model, Model) else load(model)
    tuned = model.output(output or (model.outputs[0].name if len(model.outputs) == 1 else label))
    if tuned.positive is None:
        raise TamizError(f"{tuned.name!r} has many classes. Only two classes can be tuned.")
    if precision is not None and not 0 < precision <= 1:
        raise TamizError(f"The precision is {precision}. Give a share above 0 and up to 1.")
    examples = Examples.read(data, label, text)
    labels = examples.labels[0]
    decided = labels.codes >= 0
    plain, texts = model.with_outputs(replace(tuned, tuning={})), examples.texts.filter(decided)

    @cache
    def scores_in(mode: str) -> Array:
        return plain.predict(texts, mode=mode)[f"{tuned.name}_score"].to_numpy()

    code = _positive_code(labels, tuned, positive, scores_in("fast"))
    truth = labels.codes[decided] == code
    tuning: dict[str, Calibration] = {}
    for tier in sorted(tuned.calibrations, reverse=True):  # `best`, if any, last: it is the default
        scores = scores_in(tier)
        logits, targets = logit(scores[~np.isnan(scores), None]), truth[~np.isnan(scores)]
        if min(targets.sum(), (~targets).sum()) < _FEWEST_OF_EACH:
            raise TamizError(
                f"Column {label!r} has {targets.sum()} positive and {(~targets).sum()} negative "
                f"rows that the model answers. Give at least {_FEWEST_OF_EACH} of each."
            )
        tuning[tier], _ = calibrate([logits], targets[:, None].astype(float), pull=1)
    chances = sigmoid(tuning[tier].logits([logits]))[:, 0].round(6)
    threshold = _threshold(chances, targets, precision)
    tally = Tally.of(targets, chances >= threshold)
    report = {
        "positive": str(labels.classes[code]),
        "rows": len(targets),
        "positives": int(targets.sum()),
        "threshold": threshold,
        **{
            name: round(float(getattr(tally, name)[1]), 4) for name in ("precision", "recall", "f1")
        },
    }
    card = model.card | {"tuned": model.card.get("tuned", {}) | {tuned.name: report}}
    return replace(
        model.with_outputs(replace(tuned, threshold=threshold, tuning=tuning)), card=card
    )


def _positive_code(labels: Labels, output: Output, named: object, scores: Array) -> int:
    """The class named, else the output's own or a yes, else the one that the model scores higher.

    It is not the rarer one, as in training: most of a moderation queue may be abuse.
    """
    if len(labels.classes) != 2:
        raise TamizError(
            f"Column {labels.name!r} has the classes {listed(labels.classes) or 'none'}. "
            "Tuning needs two: a yes and a no."
        )
    codes, answered = labels.codes[labels.codes >= 0], ~np.isnan(scores)
    counts, totals = (np.bincount(codes[answered], each, 2) for each in (None, scores[answered]))
    means, code = ratio(totals, counts), _stated_code(labels, output, named)
    if code is None:
        return int(means.argmax())
    if counts.all() and means[code] < means[1 - code]:
        raise TamizError(
            f"In column {labels.name!r}, {labels.classes[code]!r} is taken as positive, but "
            f"{output.name!r} scores {labels.classes[1 - code]!r} higher. If that is the class to "
            "flag, name it with --positive. If not, train on these rows instead."
        )
    return code


def _stated_code(labels: Labels, output: Output, named: object) -> int | None:
    if named is not None:
        return labels.positive(named)
    for value in (output.classes[output.positive or 0], YES):
        if labels.has(value):
            return labels.positive(value)
    return 1 - labels.positive(NO) if labels.has(NO) else None


def _threshold(chances: Array, targets: Array, precision: float | None) -> float:
    thresholds, flagged, hits = sweep(chances, targets)
    if precision is None:
        return float(thresholds[ratio(2 * hits, flagged + targets.sum()).argmax()])
    enough = hits / flagged >= precision
    if not enough.any():
        raise TamizError(
            f"No threshold reaches a precision of {precision} on these rows: the highest is "
            f"{(hits / flagged).max():.2f}. Ask for less, or train on them instead."
        )
    return float(thresholds[(hits * enough).argmax()])
