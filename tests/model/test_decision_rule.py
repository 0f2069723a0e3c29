import numpy as np
import pytest

from tamiz.model.calibration import with_decision_rule
from tamiz.model.outputs import Output, sigmoid


def threshold_for(centre, seed):
    random = np.random.default_rng(seed)
    chances = sigmoid(random.normal(centre, 3, (300, 1)))
    labels = (random.random(chances.shape) < chances).astype(float)
    return with_decision_rule(Output("x", [0, 1], 1), chances, labels).threshold


@pytest.mark.parametrize("seed", range(10))
def test_a_threshold_does_not_follow_the_noise_of_a_few_hundred_labels(seed):
    assert threshold_for(0, seed) == pytest.approx(0.45, abs=0.03)


def test_a_rare_class_gets_a_lower_threshold():
    assert 0.25 < threshold_for(-5, seed=0) < 0.4
