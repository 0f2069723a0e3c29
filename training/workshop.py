"""The long build's options, its saved stages, and its log."""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tamiz.files.atomic import atomic_path
from tamiz.model.backbones import MULTILINGUAL
from tamiz.text.compiled import Array
from training.corpora import arguments

_LOG_SECONDS = 20


@dataclass
class Workshop:
    corpora: Path
    work: Path
    teacher: str
    student: str
    teacher_epochs: int
    transfer: int
    taught: int
    passes: int
    batch: int
    _logged: float = 0.0

    @classmethod
    def from_arguments(cls, description: str | None) -> "Workshop":
        parser: argparse.ArgumentParser = arguments(description)
        parser.add_argument("--work", type=Path, required=True, help="keeps the finished stages")
        parser.add_argument("--teacher", default="FacebookAI/xlm-roberta-large")
        parser.add_argument("--student", default=MULTILINGUAL)
        parser.add_argument("--teacher-epochs", type=int, default=2)
        parser.add_argument("--transfer", type=int, default=500_000, help="texts for the teacher")
        parser.add_argument("--taught", type=int, default=195_000, help="of them, for the student")
        parser.add_argument("--passes", type=int, default=1, help="of the student over them")
        parser.add_argument("--batch", type=int, default=128, help="the teacher's; 32 suits a CPU")
        return cls(**vars(parser.parse_args()))

    def stage(self, name: str, make: Callable[[], dict[str, Array]]) -> dict[str, Array]:
        """A stage's arrays: those that an earlier run saved, or else new ones."""
        path = self.work / f"{name}.npz"
        if not path.exists():
            self.work.mkdir(parents=True, exist_ok=True)
            arrays = make()
            with atomic_path(path) as temporary:
                np.savez(temporary, allow_pickle=False, **arrays)
        with np.load(path) as saved:
            return dict(saved)

    def log(self, stage: str, done: float, total: float | None) -> None:
        if time.monotonic() - self._logged > _LOG_SECONDS or done == total:
            self._logged = time.monotonic()
            print(f"{time.strftime('%X')} {stage}: {done:,} of {total:,}", flush=True)
