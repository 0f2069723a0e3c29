import numpy as np
import pytest

from tamiz.model.blending import blend
from tamiz.model.outputs import Calibration, Output, probabilities


def margins(codes, classes, seed):
    """Two sources whose margins are the true log odds, among classes of one size."""
    noise = np.random.default_rng(seed).normal(size=(2, len(codes), classes))
    both = np.eye(classes)[codes] + noise
    return list(both if classes > 2 else both[..., 1:] - both[..., :1])


def answers(held, usual, *, typical=True, unseen=0.0):
    """Each class's share of the answers for new texts, which have the `usual` shares."""
    classes = len(usual)
    fast = Calibration([1.0], np.log(usual).tolist() if classes > 2 else [0.0])
    output = Output("x", list(range(classes)), 1 if classes == 2 else None, 0, {"fast": fast})
    codes = np.repeat(np.arange(classes), held)
    sources = margins(codes, classes, 0)
    sources[1][:, -1] -= unseen
    output, _ = blend(output, sources, codes, np.ones(len(codes)), np.array(usual), typical=typical)
    new = np.random.default_rng(1).choice(classes, 3000, p=usual)
    logits = output.calibrations["best"].logits(margins(new, classes, 2))
    return np.bincount(output.decide(probabilities(logits)), minlength=classes) / len(new)


def test_a_class_that_is_not_held_out_is_still_answered():
    assert answers([200, 200, 0], [1 / 3] * 3)[2] == pytest.approx(1 / 3, abs=0.08)


def test_a_lone_row_that_the_encoder_never_saw_does_not_raise_its_class():
    assert answers([100, 100, 1], [0.499, 0.5, 0.001], unseen=8)[2] < 0.03


@pytest.mark.parametrize("held", [[60, 60, 400], [60, 400]])
def test_the_mix_of_a_few_groups_is_not_taken_for_that_of_new_texts(held):
    usual = [1 / len(held)] * len(held)
    assert answers(held, usual, typical=False)[-1] == pytest.approx(usual[-1], abs=0.1)
    assert answers(held, usual)[-1] > usual[-1] + 0.1


@pytest.mark.parametrize("held", [[900, 100], [800, 100, 100]])
def test_the_fast_mode_expects_a_dev_files_mix_too(held):
    classes, codes = len(held), np.repeat(np.arange(len(held)), held)
    fast = Calibration([1.0], [0.0] * (classes if classes > 2 else 1))
    output = Output("x", list(range(classes)), 1 if classes == 2 else None, 0, {"fast": fast})
    sources, usual = margins(codes, classes, 0), np.full(classes, 1 / classes)
    output, _ = blend(output, sources, codes, np.ones(len(codes)), usual, typical=True, of_dev=True)
    chances = probabilities(output.calibrations["fast"].logits(sources[:1]))
    assert chances[:, -1].mean() == pytest.approx(0.1, abs=0.02)
