"""A trained model, and how it answers in each mode."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tamiz.encoder.runtime import Encoder
from tamiz.errors import TamizError, listed
from tamiz.model.agreement import raise_implied, reconcile
from tamiz.model.explanation import DrivingWords
from tamiz.model.gate import Gate, warning_signs
from tamiz.model.outputs import Output, logit, output_named, probabilities, with_thresholds
from tamiz.model.pooling import Reading
from tamiz.model.results import Answer, as_table
from tamiz.ngram.scoring import NgramModel
from tamiz.parallel import parallel_map, thread_count
from tamiz.text.column import as_texts, blocks
from tamiz.text.compiled import Array
from tamiz.text.spelling import Spelling, default_spelling
from tamiz.text.tokens import Tokens
from tamiz.text.windows import WindowRule

MODES = ("best", "balanced", "fast")
# Large blocks share more of their words; the encoder's are smaller, since it keeps more per text.
_KERNEL_BLOCK_BYTES, _ENCODER_BLOCK_BYTES = 6_000_000, 400_000


def check_mode(mode: str) -> None:
    if mode not in MODES:
        raise TamizError(f"There is no mode {mode!r}. Choose one of: {listed(MODES)}.")


@dataclass(frozen=True, eq=False)
class Model:
    """Get one from `tamiz.load` or `tamiz.train`. It never changes, so threads can share it."""

    name: str
    outputs: tuple[Output, ...]
    ngram: NgramModel
    card: dict[str, Any]
    encoders: tuple[Encoder, ...] = ()
    gate: Gate | None = None
    spelling: Spelling = field(default_factory=default_spelling)
    window_rule: WindowRule = field(default_factory=WindowRule)

    def __repr__(self) -> str:
        return f"Model({self.name!r}, outputs={[output.name for output in self.outputs]})"

    @property
    def has_encoder(self) -> bool:
        return bool(self.encoders)

    def output(self, name: str) -> Output:
        return output_named(self.name, self.outputs, name)

    def with_outputs(self, *changed: Output) -> "Model":
        by_name = {output.name: output for output in (*self.outputs, *changed)}
        return replace(self, outputs=tuple(by_name.values()))

    def save(self, path: str | os.PathLike[str]) -> None:
        from tamiz.model.saving import save

        save(self, path)

    def predict(
        self,
        texts: Any,
        *,
        mode: str = "best",
        threads: int | None = None,
        probabilities: bool = False,
        explain: bool = False,
        thresholds: Mapping[str, float] | None = None,
        gpu: bool = False,
    ) -> pl.DataFrame:
        """A row per text, with `X_pred` and `X_score` for each output `X`.

        `texts` is a list, or a pandas, Polars or Arrow column. `probabilities` adds `X_p_<class>`,
        and `explain` adds `X_words`. `gpu` runs the encoder in PyTorch, on a GPU if there is one.
        """
        check_mode(mode)
        column, threads = as_texts(texts), thread_count(threads)

        def table(block: pl.Series) -> pl.DataFrame:
            answers = self.answers(block, mode, thresholds or {}, explain, threads, gpu)
            return as_table(answers, probabilities=probabilities)

        if mode == "fast" or not self.encoders:
            frames = parallel_map(table, blocks(column, _KERNEL_BLOCK_BYTES, threads), threads)
        else:
            frames = [table(block) for block in blocks(column, _ENCODER_BLOCK_BYTES, 1)]
        return frames[0] if len(frames) == 1 else pl.concat(frames)

    def read(self, texts: pl.Series) -> Reading:
        return Reading(Tokens(texts, self.spelling), self.outputs, self.window_rule)

    def chances(self, margins: list[Array], window_counts: Array) -> dict[str, Array]:
        """Each output's probabilities, from the n-gram model's margins and any encoders' too."""
        tier = "fast" if len(margins) == 1 else "best"
        long = np.flatnonzero(window_counts > 1)
        chances = {}
        for output in self.outputs:
            logits = output.calibrations[tier].logits([part[:, output.span] for part in margins])
            if len(long):
                logits[long] -= output.penalty(window_counts[long])
            chances[output.name] = probabilities(logits)
        raise_implied(self.outputs, chances)
        for output in self.outputs:
            if output.tuning:
                logits = output.tuning[tier].logits([logit(chances[output.name])])
                chances[output.name] = probabilities(logits)
        return {name: values.round(6) for name, values in chances.items()}

    def answers(
        self,
        texts: pl.Series,
        mode: str,
        thresholds: Mapping[str, float],
        explain: bool,
        threads: int = 1,
        gpu: bool = False,
    ) -> list[Answer]:
        """What `predict` finds in one block of texts, before it is laid out as a table."""
        outputs = self.outputs
        if thresholds:
            outputs = with_thresholds(self.name, outputs, thresholds)
        reading = self.read(texts)
        pooled = reading.pool(self.ngram.margins)

        def blended(part: Reading, margins: Array) -> dict[str, Array]:
            runs = [partial(encoder.margins, threads=threads, gpu=gpu) for encoder in self.encoders]
            sources = [margins, *(part.pool(run).margins for run in runs)]
            return self.chances(sources, part.window_counts)

        if mode == "best" and self.encoders:
            chances = blended(reading, pooled.margins)
        else:
            chances = self.chances([pooled.margins], reading.window_counts)
        if mode == "balanced" and self.encoders and self.gate:
            signs = warning_signs(outputs, chances, pooled.margins)
            # Pooling hides what the gate would see in each window of a long text.
            rows = np.flatnonzero(self.gate.opens(signs) | (reading.window_counts > 2))
            if len(rows):
                for name, values in blended(self.read(texts[rows]), pooled.margins[rows]).items():
                    chances[name][rows] = values

        codes = {output.name: output.decide(chances[output.name]) for output in outputs}
        reconcile(outputs, codes, pinned={*thresholds, *(o.name for o in outputs if o.tuning)})
        answers, has_text = [], np.diff(reading.tokens.bounds) > 0
        for output in outputs:
            name, words = output.name, None
            answered = has_text & self._applies(output, reading.tokens, codes)
            if explain:
                toward = output.column + codes[name] * (output.positive is None)
                windows = reading.deciding_windows(pooled, output)
                shares = self.ngram.shares(reading.tokens, windows, toward)
                shares *= output.calibrations["fast"].weights[0]
                words = DrivingWords.of(texts, reading.tokens, shares, answered)
            answers.append(Answer(output, chances[name], codes[name], answered, words))
        return answers

    def _applies(self, output: Output, tokens: Tokens, codes: dict[str, Array]) -> Array | bool:
        applies: Array | bool = True
        if output.fewest_words:
            applies &= tokens.sum_per_text(tokens.vocabulary.is_word) >= output.fewest_words
        if output.requires:
            applies &= codes[output.requires] == self.output(output.requires).positive
        return applies
