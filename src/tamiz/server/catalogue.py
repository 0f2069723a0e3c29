"""The models that a service offers, by name. A request can choose among them and no further."""

import asyncio
import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tamiz.errors import TamizError, listed
from tamiz.model.archive import open_archive
from tamiz.model.loading import BUNDLED, load, locate
from tamiz.model.model import MODES, Model
from tamiz.model.outputs import Output
from tamiz.model.saving import read_output
from tamiz.server.batching import Question
from tamiz.server.memory import give_back_freed
from tamiz.server.replies import Refusal
from tamiz.text.windows import sentence_spans

Source = Model | str | os.PathLike[str]
# A short text and a long one take different paths through the kernels.
_WARM_UP = ["Gracias por venir 😂", "Mañana votamos, ¿no? Qué pendejada. " * 12]


class Served:
    """A bundled model is only described until it is first used."""

    def __init__(self, source: Source) -> None:
        self._lock = threading.Lock()
        self._model: Model | None = None
        self.name = source.name if isinstance(source, Model) else Path(source).stem
        self.source: Model | str
        if isinstance(source, str) and source in BUNDLED:
            with open_archive(locate(source)) as archive:
                manifest = archive.manifest
            self.source, self.card = source, manifest["card"]
            self.outputs = tuple(map(read_output, manifest["outputs"]))
            self.has_encoder = bool(manifest["encoders"])
        else:
            self.source = model = source if isinstance(source, Model) else load(source)
            self.card, self.outputs, self.has_encoder = model.card, model.outputs, model.has_encoder

    def warm(self) -> Model:
        """Load it and compile its kernels, so that no later request waits for either."""
        with self._lock:
            if self._model is None:
                model = self.source
                if isinstance(model, str):
                    model = load(locate(model))  # by name, `load` would keep it
                    lean = tuple(encoder.for_predicting() for encoder in model.encoders)
                    model = replace(model, encoders=lean)
                for mode in MODES:
                    Question(model, mode, explain=True).answer(_WARM_UP)
                sentence_spans(_WARM_UP[1])
                self._model = model
                give_back_freed()
        return self._model

    async def model(self) -> Model:
        return self._model or await asyncio.to_thread(self.warm)

    def description(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "has_encoder": self.has_encoder,
            "outputs": list(map(_described, self.outputs)),
            "card": self.card,
        }


def _described(output: Output) -> dict[str, Any]:
    return {
        "name": output.name,
        "classes": output.classes,
        "positive": None if output.positive is None else output.classes[output.positive],
        "threshold": None if output.positive is None else output.threshold,
        "requires": output.requires,
        "fewest_words": output.fewest_words,
    }


class Catalogue:
    """The first model is the default.

    Models that were asked for are warmed at once. With none asked for, `abuse` is, and the other
    bundled ones take no memory unless they are used.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        self.models: dict[str, Served] = {}
        for served in map(Served, sources or BUNDLED):
            if self.models.setdefault(served.name, served) is not served:
                raise TamizError(
                    f"Two models are called {served.name!r}. Give each once, and rename a file "
                    "that has the name of another model."
                )
        self.default = next(iter(self.models.values()))
        for served in self.models.values() if sources else [self.default]:
            served.warm()

    def find(self, name: str | None) -> Served:
        if name is None:
            return self.default
        if name not in self.models:
            raise Refusal(
                404, f"There is no model {listed([name])}. Choose one of: {listed(self.models)}."
            )
        return self.models[name]
