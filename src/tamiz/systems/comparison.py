"""`tamiz.compare`: train several systems on the same data and score them side by side."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from tamiz.errors import TamizError, TamizWarning, listed
from tamiz.evaluation.result import Evaluation
from tamiz.evaluation.runs import is_path
from tamiz.evaluation.scoring import evaluate
from tamiz.files import as_frame, column, read, text_of
from tamiz.files.atomic import PathLike
from tamiz.files.columns import name_key
from tamiz.labels import Labels, label_key, label_keys
from tamiz.progress import Progress, silent
from tamiz.systems import authors
from tamiz.systems.catalogue import SYSTEMS, system
from tamiz.systems.experiment import Experiment, inputs_of, text_keys
from tamiz.systems.finished import RunFolder, fingerprint
from tamiz.systems.resources import Resources
from tamiz.systems.system import System, trainable


@dataclass(frozen=True)
class Comparison(Evaluation):
    """An evaluation, and how its runs came about."""

    runs: dict[str, pl.DataFrame]
    """The scored rows with each system's `X_pred`."""
    seconds: dict[str, float]
    """CPU time to train and predict."""
    skipped: dict[str, str]
    """Why each system that `all` names could not run."""
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        extra = {"seconds": self.seconds, "skipped": self.skipped, "notes": self.notes}
        return super().to_dict() | extra


def _warn(note: str) -> None:
    warnings.warn(note, TamizWarning, stacklevel=2)


def compare(
    train: Any,
    test: Any = None,
    *,
    label: str | Sequence[str],
    systems: str | Sequence[str],
    output: PathLike | None = None,
    text: str | Sequence[str] | None = None,
    group: str | None = None,
    folds: int = 5,
    seed: int = 0,
    positive: Any = None,
    by: str | None = None,
    none: Any = None,
    rank_by: str | None = None,
    profiler: Any = None,
    profile_by: str | None = None,
    progress: Progress = silent,
    notify: Callable[[str], object] = _warn,
    **resources: Any,
) -> Comparison:
    """Train each system on `train` and score it on `test`, or by cross-validation without one.

    Args:
        systems: Names from `tamiz.list_systems()`, variants such as `ceatic.tree`, or `all`.
        output: A folder for each system's run. Runs that it already holds are not repeated.
        group: A column whose values each stay within one fold.
        positive, by, none, rank_by: As in `tamiz.evaluate`.
        profiler: A model of authors, or its file, whose answers join the `traits`.
        profile_by: The column of authors for `profiler`. Without it, each post is profiled alone.
        notify: Hears each note and skipped system at once. By default it is a `TamizWarning`.
        resources: The fields of `tamiz.systems.resources.Resources`. With `author`, labels
            are traits of the authors in that column, and the runs have a row per author.
    """
    notes: list[str] = []

    def note(message: str) -> None:
        notes.append(message)
        notify(message)

    if test is not None and group:
        raise TamizError("--group shapes the folds, and with --test there are none. Drop one.")
    given, names = Resources(**resources), _listed(label)
    asked = [name.strip().lower() for name in _listed(systems)]
    if not names or not asked:
        raise TamizError("Give at least one --label and one --system. `tamiz systems` lists them.")
    _check_no_leak(names, [*_listed(text or ()), *given.columns])
    tables = [_table(each, text) for each in (train, test) if each is not None]
    if profile_by and profiler is None:
        raise TamizError("--profile-by names the authors for a --profiler. Give one.")
    if profiler is not None:
        tables, inferred = authors.with_traits(tables, profiler, profile_by or given.author, text)
        resources["traits"] = [*given.traits, *inferred]
        given = Resources(**resources)
    if given.author:
        kept = [*names, *given.columns, *filter(None, [group, by])]
        tables, inputs = authors.by_author(tables, given.author, text, kept)
        inputs = [inputs_of(table, "text", given.columns) for table in inputs]
    else:
        inputs = [inputs_of(table, text, given.columns) for table in tables]
    rows, gold = tables[0], tables[-1]
    labels = [trainable(column(rows, name)) for name in names]
    if test is None:
        groups = column(rows, group) if group else None
        experiment = Experiment.cross_validated(inputs[0], labels, groups, folds, seed)
    else:
        experiment = Experiment.held_out(inputs[0], labels, inputs[1])
    score = partial(
        evaluate, gold, label=names, positive=positive, by=by, none=none, rank_by=rank_by, seed=seed
    )
    # Scoring the gold against itself finds a wrong column or option before hours of training.
    known = {each.name: _scored(each, [], [positive, none]) for each in labels}
    score({"gold": pl.DataFrame([column(gold, name) for name in names])}, classes=known)
    for message in _doubts(experiment, gold):
        note(message)
    if given.second_corpus is not None:
        resources["second_corpus"] = _unseen(as_frame(given.second_corpus), experiment, note)
        resources["second_label"] = given.second_label or names[0]
        trainable(column(resources["second_corpus"], resources["second_label"]))

    wanted = [each for name in asked for each in (SYSTEMS if name == "all" else [name])]
    chosen = {name: system(name, seed=seed, positive=positive, **resources) for name in wanted}
    for name in chosen.keys() & asked:
        chosen[name].check_installed()
    paths = [each for each in (train, test, given.second_corpus) if is_path(each)]
    folder = None if output is None else RunFolder(output, list(chosen), paths)

    runs, seconds, skipped = {}, {}, {}
    for name, each in chosen.items():
        try:
            runs[name], seconds[name] = _run(name, each, experiment, gold, folder, progress)
        except TamizError as error:
            if name in asked:
                raise
            skipped[name] = str(error)
            notify(f"Skipped {name}: {error}")
        else:
            if lacking := each.lacking():
                note(f"{name} ran without {lacking}.")
    answers = {
        name: run.select(column(run, f"{x}_pred") for x in names) for name, run in runs.items()
    }
    scored = score(
        answers,
        families={name: chosen[name].family for name in runs},
        classes={each.name: _scored(each, answers.values(), [positive, none]) for each in labels},
    )
    return Comparison(scored.labels, scored.means, runs, seconds, skipped, notes)


def _run(
    name: str,
    system: System,
    experiment: Experiment,
    gold: pl.DataFrame,
    folder: RunFolder | None,
    progress: Progress,
) -> tuple[pl.DataFrame, float]:
    # Another model's answers and scores, left in the file, would be read as this run's.
    stale = {name_key(f"{x.name}_{end}") for x in experiment.labels for end in ("pred", "score")}
    rows = pl.DataFrame([values for values in gold if name_key(values.name) not in stale])
    key = fingerprint(system, experiment, gold)
    if folder and (kept := folder.load(name, key)):
        return rows.with_columns(experiment.restored(kept[0])), kept[1]
    system.check_installed()
    started = time.process_time()
    run = rows.with_columns(experiment.answers(system, name, progress))
    seconds = round(time.process_time() - started, 2)
    if folder:
        folder.save(name, key, run, seconds)
    return run, seconds


def _table(data: Any, text: str | Sequence[str] | None) -> pl.DataFrame:
    return read(data, text=text) if is_path(data) else as_frame(data)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _check_no_leak(labels: list[str], inputs: list[str]) -> None:
    if both := [name for name in inputs if name_key(name) in map(name_key, labels)]:
        raise TamizError(
            f"Column {listed(both)} is both a label and an input, which gives the answer away. "
            "Take it out of --text, --trait and --metadata."
        )


def _scored(label: Labels, answers: Iterable[pl.DataFrame], named: list[Any]) -> list[Any]:
    """The gold may lack a class that is one of two, is named by an option, or is predicted."""
    keys = {key for run in answers for key in label_keys(run[f"{label.name}_pred"]).unique()}
    keys |= set(map(label_key, label.classes if len(label.classes) == 2 else named))
    return [value for value in label.classes if label_key(value) in keys]


def _doubts(experiment: Experiment, gold: pl.DataFrame) -> Iterator[str]:
    if seen := experiment.seen_in_training():
        yield (
            f"{seen:,} of the {gold.height:,} test texts also appear in training, "
            "so the scores may be too high."
        )
    for label in experiment.labels:
        known, tested = set(map(label_key, label.classes)), Labels.of(column(gold, label.name))
        unknown = [value for value in tested.classes if label_key(value) not in known]
        if unknown == tested.classes or (unknown and len(known) == len(tested.classes) == 2):
            raise TamizError(
                f"Column {label.name!r} has {listed(label.classes)} in training and "
                f"{listed(unknown)} in the test. Write the classes the same way in both."
            )
        if unknown:
            yield f"No system can predict {listed(unknown)}: training has no such {label.name!r}."


def _unseen(
    corpus: pl.DataFrame, experiment: Experiment, note: Callable[[str], None]
) -> pl.DataFrame:
    """A second corpus without the test's texts: the shared tasks' corpora overlap heavily."""
    tested = text_keys(experiment.test["text"]).implode()
    seen = text_keys(text_of(corpus)).is_in(tested).fill_null(False)
    if seen.any():
        note(f"{seen.sum():,} texts of the second corpus are test texts, and are left out of it.")
    return corpus.filter(~seen)
