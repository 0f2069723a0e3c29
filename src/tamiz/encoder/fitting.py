"""The one PyTorch training loop: batched by length, resumable, on a GPU where there is one."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tamiz.encoder.checkpoints import Checkpoint
from tamiz.progress import Progress, silent
from tamiz.text.compiled import Array

_BATCHES_PER_SORT = 16


@dataclass(frozen=True)
class Schedule:
    epochs: int = 4
    batch: int = 32
    rate: float = 5e-5
    warmup: float = 0.1
    """The share of steps over which the rate rises; it then falls to zero. 0 keeps it constant."""
    weight_decay: float = 0.01


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(False))
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast("cpu", torch.bfloat16, native)


def padded(
    sequences: list[list[int]], device: torch.device, value: int = 0
) -> tuple[Tensor, Tensor]:
    """Sequences as one matrix, and the mask of what is not padding."""
    lengths = np.array([len(sequence) for sequence in sequences])
    # Few distinct shapes let the libraries reuse their plans.
    mask = np.arange(-(-max(lengths.max(), 1) // 4) * 4) < lengths[:, None]
    ids = np.full(mask.shape, value, np.int64)
    ids[mask] = np.concatenate(sequences)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def shuffled_batches(lengths: Array, size: int, random: np.random.Generator) -> list[Array]:
    """Batches in random order, each of rows of like length."""
    order, batches = random.permutation(len(lengths)), []
    for first in range(0, len(order), size * _BATCHES_PER_SORT):
        rows = order[first : first + size * _BATCHES_PER_SORT]
        rows = rows[np.argsort(lengths[rows], kind="stable")]
        batches += np.array_split(rows, math.ceil(len(rows) / size))
    return [batches[index] for index in random.permutation(len(batches))]


def fit(
    module: nn.Module,
    loss_of: Callable[[Array], Tensor],
    lengths: Array,
    schedule: Schedule,
    *,
    seed: int = 0,
    optimiser: Callable[[nn.Module, Schedule], torch.optim.Optimizer] | None = None,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    stage: str = "Training",
) -> None:
    """Minimise `loss_of(row numbers)`. The module stays on the device that it is on.

    The state is saved to `checkpoint` every minute and at the end, and is taken up if found there.
    """
    device = next(module.parameters()).device
    random = np.random.default_rng(seed)
    batches = [
        rows
        for _ in range(schedule.epochs)
        for rows in shuffled_batches(lengths, schedule.batch, random)
    ]
    stepper = optimiser(module, schedule) if optimiser else adamw(module.parameters(), schedule)
    rates = [group["lr"] for group in stepper.param_groups]
    done, kept = 0, Checkpoint(checkpoint)
    if state := kept.load(device):
        module.load_state_dict(state["weights"], strict=False)
        done = state["done"]
        if done < len(batches):
            stepper.load_state_dict(state["optimiser"])
    module.train()
    for step in range(done, len(batches)):
        _seed_dropout(device, seed * 1_000_003 + step)
        share = (step + 0.5) / len(batches)
        warmup = schedule.warmup
        factor = min(share / warmup, (1 - share) / (1 - warmup)) if warmup else 1
        for group, rate in zip(stepper.param_groups, rates, strict=True):
            group["lr"] = rate * factor
        with mixed_precision(device):
            loss = loss_of(batches[step])
        loss.backward()
        nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        stepper.step()
        stepper.zero_grad()
        last = step + 1 == len(batches)
        if kept.is_due(last=last):
            moments = None if last else stepper.state_dict()
            kept.save(weights=_changing(module), optimiser=moments, done=step + 1)
        progress(stage, step + 1, len(batches))
    module.eval()


def adamw(parameters: Iterable[Any], schedule: Schedule) -> torch.optim.Optimizer:
    return torch.optim.AdamW(
        parameters, schedule.rate, weight_decay=schedule.weight_decay, fused=True
    )


def _seed_dropout(device: torch.device, seed: int) -> None:
    """Seeding each step makes a resumed run equal to an unbroken one."""
    generator = torch.default_generator
    (generator if device.type == "cpu" else torch.get_device_module(device)).manual_seed(seed)


def _changing(module: nn.Module) -> dict[str, Tensor]:
    trained = {name: value for name, value in module.named_parameters() if value.requires_grad}
    return trained | dict(module.named_buffers())
