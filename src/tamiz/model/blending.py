"""Blending encoders with the n-gram model, on rows that none of them learnt from."""

from dataclasses import replace

import numpy as np

from tamiz.model.calibration import calibrate, held_out_scores, with_decision_rule
from tamiz.model.gate import fit_gate, warning_signs
from tamiz.model.model import Model
from tamiz.model.outputs import Calibration, Output, probabilities
from tamiz.text.compiled import Array

# They sum to more than 1, since two sources that agree are surer than either.
_NGRAM_SHARE, _ENCODERS_SHARE = 0.4, 0.7
_BLEND_PULL = 15.0  # a few hundred rows tell little about the blend, so it stays near the prior
_FEWEST_ROWS, _LEAST_OF_USUAL = 3, 0.1  # held out of a class, to learn its bias from


def blended(
    model: Model,
    margins: list[Array],
    codes: Array,
    window_counts: Array,
    *,
    typical: bool,
    of_dev: bool = False,
) -> Model:
    outputs, reports = [], dict(model.card["outputs"])
    for output, column in zip(model.outputs, codes.T, strict=True):
        known = column >= 0
        sources = [part[known, output.span] for part in margins]
        learnt = np.array(list(reports[output.name]["classes"].values()))
        usual = learnt / learnt.sum()
        output, chances = blend(
            output,
            sources,
            column[known],
            window_counts[known],
            usual,
            typical=typical,
            of_dev=of_dev,
        )
        scores = held_out_scores(output, chances, column[known]) | {"rows": int(known.sum())}
        reports[output.name] = reports[output.name] | {"held_out": scores}
        outputs.append(output)
    model = replace(model, outputs=tuple(outputs), card=model.card | {"outputs": reports})
    fast, best = (model.chances(part, window_counts) for part in (margins[:1], margins))
    overruled = [o.decide(fast[o.name]) != o.decide(best[o.name]) for o in model.outputs]
    signs = warning_signs(model.outputs, fast, margins[0])
    return replace(model, gate=fit_gate(signs, np.any(overruled, axis=0)))


def blend(
    output: Output,
    sources: list[Array],
    codes: Array,
    window_counts: Array,
    usual: Array,
    *,
    typical: bool,
    of_dev: bool = False,
) -> tuple[Output, Array]:
    """The output with its `best` calibration and rule, and the probabilities that they give.

    `usual` is each class's share in training. It stands in for the held-out rows' own share where
    they are not `typical` of new texts, or have too few of the class. Rows `of_dev` bring a mix
    of their own, which `fast` must expect too, since every mode shares the rule.
    """
    targets, penalties = output.targets(codes), output.penalty(window_counts)
    counts = np.bincount(codes, minlength=len(usual))
    enough = counts >= np.maximum(_FEWEST_ROWS, _LEAST_OF_USUAL * usual * len(codes))
    enough = enough if enough.sum() >= 2 else counts > 0
    found = (counts + 1) / len(codes)
    shares = np.where(enough & typical, found, usual)
    columns = enough if output.positive is None else np.array([True])
    excess = _as_biases(output, found / shares)[columns]
    part = np.ix_(enough[codes], columns)
    fast = output.calibrations["fast"]
    calibration = _weighed(
        fast, [each[part] for each in sources], targets[part], excess - penalties[enough[codes]]
    )
    if not columns.all():
        calibration = _with_scarce_classes(calibration, enough, fast, usual)
    chances = probabilities(calibration.logits(sources) - penalties)
    if of_dev:
        fast = fast._replace(biases=(fast.biases + _as_biases(output, shares / usual)).tolist())
    output = replace(output, calibrations={"fast": fast, "best": calibration})
    return with_decision_rule(output, chances, targets, shares), chances


def _as_biases(output: Output, factors: Array) -> Array:
    """What makes each class this many times likelier."""
    logs = np.log(factors)
    return logs if output.positive is None else logs[[output.positive]] - logs[1 - output.positive]


def _weighed(
    fast: Calibration, sources: list[Array], targets: Array, offsets: Array
) -> Calibration:
    alone = [fast, *(calibrate([part], targets)[0] for part in sources[1:])]
    shares = [_NGRAM_SHARE] + [_ENCODERS_SHARE / len(sources[1:])] * len(sources[1:])
    prior = [share * fitted.weights[0] for share, fitted in zip(shares, alone, strict=True)]
    return calibrate(sources, targets, prior, _BLEND_PULL, offsets)[0]


def _with_scarce_classes(
    fitted: Calibration, is_fitted: Array, fast: Calibration, usual: Array
) -> Calibration:
    """Each keeps the n-gram model's bias, less what `Lessons.weights` gave it for being rare."""
    ngram, *encoders = fitted.weights
    biases = np.multiply(fast.biases, ngram / fast.weights[0]) + sum(encoders) * np.log(usual) / 2
    biases += np.mean(fitted.biases - biases[is_fitted])
    biases[is_fitted] = fitted.biases
    return Calibration(fitted.weights, biases.tolist())
