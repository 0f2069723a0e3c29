"""What every encoder of a model learns from, and where its work is saved."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tamiz.model.examples import Examples
from tamiz.model.folds import stratified_folds
from tamiz.model.loading import BUNDLED, locate
from tamiz.model.model import Model
from tamiz.progress import Progress
from tamiz.text.compiled import Array

FOLDS = 5
_SAVED = ("*.json", "*.safetensors", "*.bin")  # of a backbone in a folder


@dataclass(frozen=True)
class Lessons:
    """Its arrays have a row for each example."""

    model: Model
    examples: Examples
    backbones: list[str]
    checkpoints: str | os.PathLike[str] | None
    progress: Progress

    @cached_property
    def codes(self) -> Array:
        return np.column_stack([labels.codes for labels in self.examples.labels])

    @cached_property
    def targets(self) -> Array:
        outputs = zip(self.model.outputs, self.codes.T, strict=True)
        return np.hstack([output.targets(column) for output, column in outputs])

    @cached_property
    def weights(self) -> Array:
        """A column for each output."""
        return np.column_stack([_row_weights(column) for column in self.codes.T])

    @cached_property
    def learnt(self) -> Array:
        return (self.codes.max(1) >= 0) & ~self.examples.is_dev

    @cached_property
    def dev(self) -> Array:
        return (self.codes.max(1) >= 0) & self.examples.is_dev

    @cached_property
    def folds(self) -> Array:
        """-1 for the rows that are not learnt."""
        strata = np.where(self.learnt, np.unique(self.codes, axis=0, return_inverse=True)[1], -1)
        return stratified_folds(strata, self.examples.groups, FOLDS, self.model.card["seed"])

    def stage(self, doing: str, number: int) -> str:
        name = Path(self.backbones[number]).name
        return f"{doing}: {name} ({number + 1} of {len(self.backbones)})"

    def checkpoint(self, name: str) -> Path | None:
        return Path(self.checkpoints, self._fingerprint, f"{name}.pt") if self.checkpoints else None

    @cached_property
    def _fingerprint(self) -> str:
        """Names a run, so that a checkpoint is never taken up with other data or settings."""
        paths = [locate(name) if name in BUNDLED else Path(name) for name in self.backbones]
        inside = sorted(file for path in paths for kind in _SAVED for file in path.glob(kind))
        changed = [path.stat().st_mtime_ns for path in (*paths, *inside) if path.is_file()]
        digest = hashlib.sha256(repr((self.backbones, changed, self.model.card["seed"])).encode())
        tokens = self.examples.tokens
        for array in (tokens.data, tokens.offsets, self.codes, self.targets, self.folds):
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]


def _row_weights(codes: Array) -> Array:
    """Rare classes count for more, by the square root of their rarity; blanks, for nothing."""
    known = codes >= 0
    weights = np.zeros(len(codes))
    weights[known] = np.bincount(codes[known])[codes[known]] ** -0.5
    return weights / weights[known].mean()
