"""A trained encoder, run in int8 by ONNX Runtime."""

import hashlib
import os
import threading
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from tamiz.encoder.pieces import Splitter
from tamiz.errors import TamizError, needs_extra
from tamiz.parallel import parallel_map
from tamiz.text.compiled import Array
from tamiz.text.rendering import render
from tamiz.text.tokens import Tokens
from tamiz.text.windows import Windows

_PARTS_PER_TASK = 4
_LOADING = threading.Lock()
# By the graph's digest: models that hold the same encoder, as `abuse` and `topic` do, share it.
_SESSIONS: WeakValueDictionary[bytes, Any] = WeakValueDictionary()
# Fused, a sum and its normalisation take five times as long: a fifth of a small encoder's time.
_SLOW_FUSIONS = ["SkipLayerNormFusion"]
# Without this, importing ONNX Runtime saves a device id and starts an uploader to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def open_session(graph: bytes) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # threads take a part each, which wastes less
    options.enable_mem_pattern = False  # it would keep a plan for every length
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS
        )
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise TamizError(f"The model's encoder is damaged: {error}") from error


@dataclass(frozen=True)
class Encoder:
    graph: bytes
    """ONNX, from one part's piece ids to the mean of their vectors."""
    splitter: Splitter
    head: Array
    """From that vector to the model's margins; the last row is the intercept."""
    config: dict[str, Any]
    """With `leftovers`, the weights that the graph does not name, what PyTorch needs to load it."""
    leftovers: dict[str, Array]

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _session(self) -> Any:
        digest = hashlib.sha256(self.graph).digest()
        with _LOADING:
            session = _SESSIONS[digest] = _SESSIONS.get(digest) or open_session(self.graph)
        return session

    def for_predicting(self) -> "Encoder":
        """A copy that cannot be saved, and so need not hold its weights twice."""
        lean = replace(self, graph=b"")
        self._session._model_bytes = None  # ONNX Runtime keeps them in case its providers change
        vars(lean)["_session"] = self._session
        return lean

    @cached_property
    def _network(self) -> Any:
        with needs_extra("neural"):
            from tamiz.encoder.export import restore
        return restore(self)

    def vectors(
        self, tokens: Tokens, windows: Windows, *, threads: int | None = None, gpu: bool = False
    ) -> Array:
        """A vector for each window."""
        texts = render(tokens, windows, folded=self.splitter.folded)
        return self.read(texts, threads=threads, gpu=gpu)

    def read(self, texts: list[str], *, threads: int | None = None, gpu: bool = False) -> Array:
        """A vector for each text that is already rendered."""
        distinct = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        if not distinct:
            return np.empty((0, len(self.head) - 1), np.float32)
        parts = self.splitter.split(list(distinct))
        vectors = self._network.embed(parts.ids) if gpu else self._run(parts.ids, threads)
        return parts.average(vectors)[[distinct[text] for text in texts]]

    def margins(
        self, tokens: Tokens, windows: Windows, *, threads: int | None = None, gpu: bool = False
    ) -> Array:
        vectors = self.vectors(tokens, windows, threads=threads, gpu=gpu)
        return np.einsum("wv,vm->wm", vectors, self.head[:-1]) + self.head[-1]

    def _run(self, ids: list[list[int]], threads: int | None) -> Array:
        session = self._session

        # One part a call: int8 scales are then a post's own, so no neighbour can move its score,
        # and there is no padding, which costs more than batching saves.
        def run(first: int) -> list[Array]:
            return [
                session.run(None, {"ids": np.array([part], np.int64)})[0]
                for part in ids[first : first + _PARTS_PER_TASK]
            ]

        done = parallel_map(run, range(0, len(ids), _PARTS_PER_TASK), threads)
        return np.concatenate([vector for vectors in done for vector in vectors])
