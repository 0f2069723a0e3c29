"""Saving the state of long work, so that an interrupted run resumes."""

import pickle
import time
from pathlib import Path
from typing import Any

import torch

from tamiz.errors import TamizError
from tamiz.files.atomic import atomic_path

SECONDS = 60.0


class Checkpoint:
    """With no path, it holds nothing and is never due."""

    def __init__(self, path: Path | None) -> None:
        self.path, self._saved = path, time.monotonic()

    def load(self, device: torch.device | str = "cpu") -> dict[str, Any] | None:
        if not self.path or not self.path.exists():
            return None
        try:
            return torch.load(self.path, device, weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise TamizError(
                f"The checkpoint {self.path} is damaged. Delete it and run again."
            ) from error

    def is_due(self, *, last: bool) -> bool:
        return bool(self.path) and (last or time.monotonic() - self._saved > SECONDS)

    def save(self, **state: Any) -> None:
        assert self.path
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(self.path) as temporary:
                torch.save(state, temporary)
        except (OSError, RuntimeError) as error:  # PyTorch reports a full disk as the latter
            raise TamizError(
                f"Cannot write the checkpoint {self.path}. "
                "Free some disk space and run again to resume."
            ) from error
        self._saved = time.monotonic()
