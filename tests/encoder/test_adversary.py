import numpy as np
import pytest
import torch

from tamiz.encoder.adversary import with_adversary


def test_each_text_is_nudged_as_far_towards_a_higher_loss():
    embeddings = torch.nn.Embedding.from_pretrained(torch.eye(2))
    head = torch.tensor([3.0, 4.0], requires_grad=True)
    ids, signs = torch.tensor([[0], [1]]), torch.tensor([1.0, -10.0])

    def loss_of(rows):
        return (embeddings(ids[rows])[:, 0] @ head * signs[rows]).sum()

    rows = np.arange(2)
    plain = loss_of(rows).item()
    nudged = with_adversary(loss_of, embeddings)(rows)
    # A step of 0.12 along a slope of 5, for each text and times its weight.
    assert 2 * nudged.item() == pytest.approx(plain + 0.12 * 5 * (1 + 10))
    assert head.grad.tolist() == [0.5, -5]
    assert loss_of(rows).item() == plain
