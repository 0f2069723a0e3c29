"""Fine-tuning a network on texts, with hard or soft targets for several outputs at once."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tamiz.encoder.adversary import with_adversary
from tamiz.encoder.fitting import Schedule, adamw, best_device, fit
from tamiz.encoder.network import Network
from tamiz.progress import Progress, silent
from tamiz.text.compiled import Array

_MOST_PARTS = 4  # of one text, in training: a long article should not outvote the rest
_FEWEST_STEPS = 200
_USUAL_PIECES = 400_000  # read in a whole fine-tuning
_LOWEST_LAYER_RATE = 0.3
_HEAD_RATE = 1e-3


def default_rate(network: Network) -> float:
    """Narrow encoders bear a higher one."""
    return 1.2e-4 if network.is_narrow else 4e-5 if network.width <= 768 else 2e-5


def default_schedule(network: Network, lengths: Array) -> Schedule:
    """Small sets need more passes, and large ones fewer."""
    batch = 16 if len(lengths) < 4000 else 32
    epochs = int(np.clip(round(_USUAL_PIECES / lengths.sum()), 2, 4))
    epochs = min(max(epochs, _FEWEST_STEPS * batch // len(lengths)), 20)
    return Schedule(epochs, batch, default_rate(network))


def task_loss(margins: Tensor, targets: Tensor, weights: Tensor, spans: Sequence[slice]) -> Tensor:
    """Cross-entropy for each output's columns. `weights` has a column for each output."""
    losses = [
        functional.binary_cross_entropy_with_logits(
            margins[:, span.start], targets[:, span.start], reduction="none"
        )
        if span.stop - span.start == 1
        else functional.cross_entropy(margins[:, span], targets[:, span], reduction="none")
        for span in spans
    ]
    return (torch.stack(losses, 1) * weights).sum(1).mean()


def layered_adamw(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    """Lower layers, which know the language, move less than the top, and the new head most."""
    trained = [(name, value) for name, value in network.named_parameters() if value.requires_grad]
    found = {name: re.search(r"\.(\d+)\.", name) for name, _ in trained}
    depths = {name: int(match[1]) + 1 if match else 0 for name, match in found.items()}
    groups: dict[float, list[Tensor]] = {}
    for name, value in trained:
        rate = schedule.rate * _LOWEST_LAYER_RATE ** (1 - depths[name] / max(*depths.values(), 1))
        groups.setdefault(rate if name.startswith("backbone") else _HEAD_RATE, []).append(value)
    return adamw([{"params": values, "lr": rate} for rate, values in groups.items()], schedule)


def finetune(
    network: Network,
    texts: list[str],
    targets: Array,
    weights: Array,
    spans: Sequence[slice],
    *,
    schedule: Schedule | None = None,
    adversarial: bool = False,
    seed: int = 0,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    stage: str = "Fine-tuning",
) -> Schedule:
    """Returns the schedule that it followed."""
    device = best_device()
    network.to(device)
    # The embedding table is most of a multilingual encoder: updating it costs much and adds little.
    embeddings = network.backbone.get_input_embeddings().requires_grad_(False)
    nn.init.zeros_(network.head.bias)
    parts = network.splitter.split(texts)
    place = np.arange(len(parts.owners)) - np.searchsorted(parts.owners, parts.owners)
    kept = np.flatnonzero(place < _MOST_PARTS)
    all_targets, all_weights = (
        torch.tensor(values[parts.owners[kept]], dtype=torch.float32, device=device)
        for values in (targets, weights)
    )

    def loss_of(rows: Array) -> Tensor:
        margins = network([parts.ids[part] for part in kept[rows]])
        return task_loss(margins, all_targets[rows], all_weights[rows], spans)

    schedule = schedule or default_schedule(network, parts.lengths[kept])
    fit(
        network,
        with_adversary(loss_of, embeddings) if adversarial else loss_of,
        parts.lengths[kept],
        schedule,
        seed=seed,
        optimiser=layered_adamw,
        checkpoint=checkpoint,
        progress=progress,
        stage=stage,
    )
    return schedule
