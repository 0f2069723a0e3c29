"""`tamiz.train`: from a labelled table to a model, with nothing to choose."""

import os
from typing import Any

import numpy as np

from tamiz.errors import TamizError, needs_extra
from tamiz.model.examples import Examples, Names, as_names, check_learnable, outputs_for
from tamiz.model.folds import stratified_folds
from tamiz.model.model import Model
from tamiz.model.validation import FOLDS, Validated, Validation
from tamiz.ngram.features import FeatureSettings
from tamiz.ngram.matrix import Design
from tamiz.ngram.training import as_model, fit_columns, table_bits
from tamiz.progress import Progress, silent
from tamiz.text.windows import WindowRule, Windows


def train(
    data: Any,
    *,
    label: Names,
    text: Names | None = None,
    positive: object = None,
    group: str | None = None,
    seed: int = 0,
    neural: bool = False,
    backbone: Names | None = None,
    frozen: bool = False,
    dev: Any = None,
    checkpoints: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn each label column of `data`, a table or a file's path.

    `group` keeps the rows of one source or author in one fold. `neural` adds an encoder, or one
    for each `backbone`, which `frozen` leaves as it was pretrained. `dev` is then the table on
    which they are blended, and `checkpoints` a folder from which an interrupted run resumes.
    """
    neural = neural or frozen or bool(backbone)
    if neural:
        with needs_extra("neural"):
            from tamiz.model.neural import add_encoders
    elif dev is not None:
        raise TamizError("--dev is for --neural. The n-gram model alone is cross-validated.")
    if seed < 0:
        raise TamizError(f"The seed is {seed}. Give 0 or more.")
    examples = Examples.read(data, label, text, group, dev)
    for labels in examples.labels:
        check_learnable(labels.without(examples.is_dev), examples.groups)
    outputs = outputs_for(examples.labels, positive)

    design = Design.of(examples.tokens, FeatureSettings(table_bits(outputs[-1].span.stop)))
    windows = Windows.cut(examples.tokens, WindowRule())
    any_long = len(windows.starts) > len(examples.tokens)
    by_window = design.over(examples.tokens, windows) if any_long else None
    validated: list[Validated] = []
    for output, labels in zip(outputs, examples.labels, strict=True):
        progress("Cross-validating", len(validated), len(outputs))
        codes = labels.without(examples.is_dev).codes
        folds = stratified_folds(codes, examples.groups, FOLDS, seed)
        validated.append(Validation(design, output, codes, folds, seed).run(windows, by_window))
    columns = [column for found in validated for column in found.columns]

    used = np.any([labels.codes >= 0 for labels in examples.labels], axis=0) & ~examples.is_dev
    card = {
        "rows": int(used.sum()),
        "rows_without_text_or_label": int((~used & ~examples.is_dev).sum()),
        "text": as_names(text),
        "group": group,
        "seed": seed,
        "started_from": [],
        "outputs": {found.output.name: found.report for found in validated},
    }
    model = Model(
        "+".join(output.name for output in outputs),
        tuple(found.output for found in validated),
        as_model(design, fit_columns(design, columns, seed)),
        card,
    )
    if not neural:
        return model
    out_of_fold = np.hstack([found.margins for found in validated])
    return add_encoders(
        model, examples, out_of_fold, as_names(backbone), frozen, checkpoints, progress
    )
