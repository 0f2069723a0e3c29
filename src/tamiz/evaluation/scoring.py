"""`tamiz.evaluate`: match runs to the gold, and score them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tamiz.authors import author_labels, author_names
from tamiz.errors import TamizError, listed
from tamiz.evaluation.answers import Task, is_labelled, keys_in
from tamiz.evaluation.contest import Answers, Contest
from tamiz.evaluation.matching import matched, optional_column
from tamiz.evaluation.metrics import Array, Tally
from tamiz.evaluation.resampling import Patterns, interval, p_value
from tamiz.evaluation.result import Evaluation, MeanScore
from tamiz.evaluation.runs import answer_column, gold_column, load, named, one_column_each
from tamiz.evaluation.yes_no import as_classes
from tamiz.files import column
from tamiz.labels import NO, YES, label_key


def evaluate(
    gold: Any,
    runs: Any,
    *,
    label: str | Sequence[str],
    pred: str | Sequence[str] | None = None,
    id: str | None = None,
    positive: Any = None,
    by: str | None = None,
    author: str | None = None,
    families: Mapping[str, str] | None = None,
    classes: Sequence[Any] | Mapping[str, Sequence[Any]] = (),
    none: Any = None,
    true_means: Any = None,
    rank_by: str | None = None,
    seed: int = 0,
) -> Evaluation:
    """Score runs against the gold.

    Args:
        gold: A file, a table or a sequence of labels. Rows with a blank label are left out.
        runs: A file or table, a list of them, or a dict of them (or of label sequences) by name.
        label: The gold column, or several.
        pred: The runs' column for each label, if it is not `X_pred`.
        id: The column that matches rows, if it is not `id`.
        positive: The positive class. By default 1, true, yes or sí, else the rarer of two.
        by: A gold column to break the scores down by.
        author: Score authors rather than posts. Runs then have a row per author.
        families: Each run's family of approach, by the run's name.
        classes: Classes that runs may predict although the gold has none, or a dict by label.
        none: A class meaning "does not apply". A blank answer equals it; macro scores omit it.
        true_means: The gold class that a run's true stands for. By default, a named `positive`.
        rank_by: `accuracy`, `macro_f1` or `positive_f1`.
    """
    labels = [label] if isinstance(label, str) else list(label)
    preds = [pred] if isinstance(pred, str) else list(pred or ())
    if not labels or len(preds) not in (0, len(labels)):
        raise TamizError("Give at least one --label, and either no --pred or one for each label.")
    sources, families = named(runs), dict(families or {})
    if strangers := [name for name in families if name not in sources]:
        raise TamizError(f"There is no run {listed(strangers)}. The runs are: {listed(sources)}.")
    rows = load(gold)
    if author:
        names = author_names(rows, author)
        rows, id = author_labels(rows, names, [*labels, by] if by else labels), author
    ids = column(rows, id) if id else optional_column(rows, "id")
    tables = matched({name: load(source) for name, source in sources.items()}, rows, "the gold", id)
    if len(labels) > 1:
        rows = one_column_each(rows, labels, "the gold", is_gold=True)
        tables = {run: one_column_each(t, labels, f"run {run!r}") for run, t in tables.items()}
    contests, none_is_used = [], False
    named_classes = {"positive": positive, "true_means": true_means}
    spared = [] if none is None else _yes_no_among_others(rows, labels)
    for name, wanted in zip(labels, preds or [None] * len(labels), strict=True):  # type: ignore[list-item]
        truth = gold_column(rows, name)
        more = classes.get(name, ()) if isinstance(classes, Mapping) else classes
        omitted = None if name in spared else none
        task = Task.of(truth, positive=positive, none=omitted, more=more)
        labelled = is_labelled(truth)
        if omitted is not None:
            given = (answer_column(table, name, wanted, run) for run, table in tables.items())
            used = set(map(label_key, more)).union(*map(keys_in, [truth, *given]))
            none_is_used |= label_key(none) in used
        truth = truth.filter(labelled)
        answers = {
            run: _answers(task, truth, table.filter(labelled), wanted, run, named_classes)
            for run, table in tables.items()
        }
        expected = Answers(task.marks(truth, "the gold"), task.shares(truth, "the gold"))
        contests.append(Contest(task, labelled, expected, answers, rank_by))
    known = [value for contest in contests for value in contest.task.classes]
    for role, value in (("positive class", positive), ("--true-means class", true_means)):
        if value is not None and label_key(value) not in map(label_key, known):
            raise TamizError(
                f"The {role} {value!r} is not in the gold. Choose one of: {listed(known)}."
            )
    if label_key(none) is not None and not none_is_used:
        raise TamizError(
            f"--none names {none!r}, which is in neither the gold nor a run. "
            f"Choose one of: {listed(known)}."
        )
    patterns = Patterns([matrix for contest in contests for matrix in contest.matrices()], seed)
    groups, rows = column(rows, by) if by else None, _ids_first(rows, ids)
    return Evaluation(
        {c.task.label: c.scores(patterns, rows, groups, families) for c in contests},
        _means(contests, patterns, families) if len(contests) > 1 else [],
    )


def _yes_no_among_others(gold: pl.DataFrame, labels: list[str]) -> list[str]:
    """AMI's 0 is "no behaviour" in one column, and a plain no in the column beside it."""
    found = [name for name in labels if keys_in(gold_column(gold, name)) == {YES, NO}]
    return found if found != labels else []


def _answers(
    task: Task,
    truth: pl.Series,
    table: pl.DataFrame,
    pred: str | None,
    run: str,
    named_classes: dict[str, Any],
) -> Answers:
    values, where = answer_column(table, task.label, pred, run), f"run {run!r}"
    scores = optional_column(table, values.name.removesuffix("_pred") + "_score")
    values = as_classes(values, truth, task, where, **named_classes)
    return Answers(
        task.marks(values, where),
        task.shares(values, where),
        None if scores is None or scores.dtype.is_nested() else _numbers(scores),
    )


def _numbers(values: pl.Series) -> Array:
    return values.cast(pl.Float64, strict=False).to_numpy()


def _ids_first(rows: pl.DataFrame, ids: pl.Series | None) -> pl.DataFrame:
    if ids is None:
        name = "row" if "row" not in rows.columns else "row_number"
        ids = pl.int_range(1, len(rows) + 1, eager=True).alias(name)
    elif not ids.dtype.is_integer():
        ids = ids.cast(pl.String)
    return rows.drop(ids.name, strict=False).insert_column(0, ids)


def _means(
    contests: list[Contest], patterns: Patterns, families: Mapping[str, str]
) -> list[MeanScore]:
    names = list(contests[0].runs)
    counts = [contest.counts(patterns)[: len(names)] for contest in contests]

    def mean(totals: Any) -> Array:
        return np.mean([Tally(total).macro_f1 for total in totals], axis=0)

    observed, resampled = mean(map(patterns.total, counts)), mean(map(patterns.bootstrap, counts))
    order = np.argsort(-observed, kind="stable")
    first, second = zip(*(patterns.swapped(each, order[0]) for each in counts), strict=True)
    gaps, by_chance = observed - observed.max(), mean(first) - mean(second)
    return [
        MeanScore(
            names[run],
            families.get(names[run]),
            float(observed[run]),
            {"mean_macro_f1": interval(resampled[run])},
            None if run == order[0] else p_value(gaps[run], by_chance[run]),
        )
        for run in order
    ]
