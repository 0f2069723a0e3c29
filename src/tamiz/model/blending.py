"""Blending encoders with the n-gram model, on rows that none of them learnt from."""

from dataclasses import replace

import numpy as np

from tamiz.model.calibration import calibrate, held_out_scores, with_decision_rule
from tamiz.model.gate import fit_gate, warning_signs
from tamiz.model.model import Model
from tamiz.model.outputs import Output, probabilities
from tamiz.text.compiled import Array

# They sum to more than 1, since two sources that agree are surer than either.
_NGRAM_SHARE, _ENCODERS_SHARE = 0.4, 0.7
_BLEND_PULL = 15.0  # a few hundred rows tell little about the blend, so it stays near the prior


def blended(model: Model, margins: list[Array], codes: Array, window_counts: Array) -> Model:
    outputs, reports = [], dict(model.card["outputs"])
    for output, column in zip(model.outputs, codes.T, strict=True):
        known = column >= 0
        sources = [part[known, output.span] for part in margins]
        output, chances = blend(
            output, sources, output.targets(column[known]), window_counts[known]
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
    output: Output, sources: list[Array], targets: Array, window_counts: Array
) -> tuple[Output, Array]:
    """The output with its `best` calibration and rule, and the probabilities that they give."""
    alone = [output.calibrations["fast"], *(calibrate([part], targets)[0] for part in sources[1:])]
    shares = [_NGRAM_SHARE] + [_ENCODERS_SHARE / len(sources[1:])] * len(sources[1:])
    prior = [share * fitted.weights[0] for share, fitted in zip(shares, alone, strict=True)]
    penalties = output.penalty(window_counts)
    calibration, _ = calibrate(sources, targets, prior, _BLEND_PULL, -penalties)
    chances = probabilities(calibration.logits(sources) - penalties)
    output = replace(output, calibrations=output.calibrations | {"best": calibration})
    return with_decision_rule(output, chances, targets), chances
