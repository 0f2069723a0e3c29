"""Adversarial training by the fast gradient method (Miyato, Dai and Goodfellow, 2017)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from tamiz.text.compiled import Array

Loss = Callable[[Array], Tensor]
_NUDGE = 0.12  # the length of a whole text's change, as a share of one piece's embedding


def with_adversary(loss_of: Loss, embeddings: nn.Module) -> Loss:
    """Each batch is learnt as it is, and with its embeddings nudged the way that hurts most.

    The first half's gradients are added at once, since the nudge is made from them.
    """

    def loss_with(change: Callable[[Tensor], Tensor], rows: Array) -> Tensor:
        with embeddings.register_forward_hook(lambda _, __, vectors: change(vectors)):
            return loss_of(rows) / 2

    def both(rows: Array) -> Tensor:
        seen: list[Tensor] = []

        def watched(vectors: Tensor) -> Tensor:
            seen.append(vectors.detach().requires_grad_())
            return seen[0]

        loss = loss_with(watched, rows)
        with torch.autocast(loss.device.type, enabled=False):
            loss.backward()
        (vectors,) = seen
        assert vectors.grad is not None
        length = _NUDGE * vectors.detach().norm(dim=2).mean()
        worst = nn.functional.normalize(vectors.grad.flatten(1), eps=1e-20).view_as(vectors)
        return loss_with(lambda vectors: vectors + length * worst, rows)

    return both
