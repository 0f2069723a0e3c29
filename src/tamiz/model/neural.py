"""Adding encoders to an n-gram model."""

import os
from dataclasses import replace

import numpy as np

from tamiz.encoder.export import check_exportable
from tamiz.errors import TamizError
from tamiz.model.backbones import are_articles, default_backbone, origins, starting_network
from tamiz.model.blending import blended
from tamiz.model.examples import Examples
from tamiz.model.finetuned import finetuned_encoder, one_fold
from tamiz.model.frozen import frozen_encoder
from tamiz.model.lessons import Lessons
from tamiz.model.model import Model
from tamiz.progress import Progress
from tamiz.text.compiled import Array


def add_encoders(
    model: Model,
    examples: Examples,
    out_of_fold: Array,
    backbones: list[str],
    frozen: bool,
    checkpoints: str | os.PathLike[str] | None,
    progress: Progress,
) -> Model:
    """`out_of_fold` has the n-gram model's margins for the rows that it learnt from."""
    if not backbones:
        frozen = frozen or are_articles(examples)
        backbones = [default_backbone(examples, frozen=frozen)]
    lessons = Lessons(model, examples, backbones, checkpoints, progress)
    if has_dev := bool(examples.is_dev.any()):
        held = lessons.dev
    else:
        held = lessons.learnt if frozen else one_fold(lessons.codes, lessons.folds)
    for output, column in zip(model.outputs, lessons.codes[held].T, strict=True):
        if len(np.unique(column[column >= 0])) < 2:
            raise TamizError(
                f"The held-out rows have fewer than two classes of {output.name!r}, so the blend "
                "cannot be learnt. Label more rows, or give a --dev file that has them in texts "
                "that are not in training."
            )
    for name in backbones:  # a bad one shows now, not after hours of training
        check_exportable(starting_network(name, 1))

    learn = frozen_encoder if frozen else finetuned_encoder
    encoders, margins = zip(*(learn(lessons, n, held) for n in range(len(backbones))), strict=True)
    reading = model.read(examples.texts.filter(held))
    ngram_margins = reading.pool(model.ngram.margins).margins if has_dev else out_of_fold[held]
    card = model.card | {"started_from": origins(backbones), "frozen": frozen}
    model = replace(model, encoders=encoders, card=card)
    # One fold of whole groups has whatever mix of classes those groups have.
    typical = has_dev or frozen or not model.card["group"]
    sources, codes = [ngram_margins, *margins], lessons.codes[held]
    return blended(model, sources, codes, reading.window_counts, typical=typical, of_dev=has_dev)
