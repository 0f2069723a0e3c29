"""`tamiz.vote`: one run out of several, in batches while their rows come in the same order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, zip_longest
from typing import Any

import numpy as np
import polars as pl

from tamiz.errors import TamizError, listed
from tamiz.evaluation.answers import likeliest
from tamiz.evaluation.majority import majority
from tamiz.evaluation.matching import ids_of, matched, optional_column
from tamiz.evaluation.metrics import Array
from tamiz.evaluation.runs import answer_column, is_path, is_table_file, load, named
from tamiz.files import TableWriter, column, read_batches
from tamiz.files.atomic import PathLike, check_output
from tamiz.labels import NO, Labels, label_key, label_keys

BATCH_ROWS = 100_000
_OFTEN_ROWS, _OFTEN_SHARE = 10, 0.1


@dataclass(frozen=True)
class Vote:
    rows: int
    kept: int
    frame: pl.DataFrame | None
    """The rows kept, unless they went to a file."""

    @property
    def share_kept(self) -> float:
        return self.kept / max(self.rows, 1)


def vote(
    runs: Any,
    *,
    label: str,
    output: PathLike | None = None,
    min_agreement: float = 0.0,
    weights: Sequence[float] | None = None,
    pred: str | None = None,
    id: str | None = None,
    none: Any = None,
    raw: bool = False,
) -> Vote:
    """Give each item the answer of most runs, as `X_pred`, and their share, as `X_agreement`.

    A tie goes to the earlier run, and a blank answer abstains or, given `none`, votes for that
    class. The other columns are the first run's. Items with less than `min_agreement` of the
    runs (or weights) behind them are dropped.
    """
    sources = named(runs)
    if not 0 <= min_agreement <= 1:
        raise TamizError(f"--min-agreement is {min_agreement}. Give a share from 0 to 1, like 0.8.")
    shares = np.asarray([1.0] * len(sources) if weights is None else weights, float)
    if shares.shape != (len(sources),) or not (np.isfinite(shares) & (shares > 0)).all():
        raise TamizError(
            f"The weights are {listed(shares.tolist())}, for {len(sources)} runs. "
            "Give each run one weight above 0."
        )

    def count(parts: Iterable[Sequence[pl.DataFrame]]) -> Vote:
        ballot = _Ballot(list(sources), label, pred, none, shares, min_agreement)
        if output is None:
            frame = pl.concat(ballot.results(parts))
            return Vote(ballot.rows, ballot.kept, frame)
        with TableWriter(output, raw=raw) as writer:
            for batch in ballot.results(parts):
                writer.write(batch)
        return Vote(ballot.rows, ballot.kept, None)

    if output is not None:
        check_output(output, filter(is_path, sources.values()))
        if all(map(is_table_file, sources.values())):
            with suppress(_OutOfStepError):
                return count(_in_step(sources, id))
    return count([_matched(list(sources), list(map(load, sources.values())), id)])


class _OutOfStepError(Exception):
    """The files must be matched whole, which either succeeds or names what is wrong."""


def _matched(names: list[str], tables: Sequence[Any], id: str | None) -> list[pl.DataFrame]:
    if id:
        column(tables[0], id)
    others = dict(zip(names[1:], tables[1:], strict=True))
    return [tables[0], *matched(others, tables[0], f"run {names[0]!r}", id).values()]


def _in_step(paths: dict[str, PathLike], id: str | None) -> Iterator[list[pl.DataFrame]]:
    hashes = []
    for batches in zip_longest(*(read_batches(path, rows=BATCH_ROWS) for path in paths.values())):
        if any(batch is None for batch in batches):
            raise _OutOfStepError
        try:
            tables = _matched(list(paths), batches, id)
        except TamizError as error:
            raise _OutOfStepError from error
        if (ids := ids_of(optional_column(tables[0], id, "id"))) is not None:
            hashes.append(ids.hash())
        yield tables
    if hashes and pl.concat(hashes).n_unique() < sum(map(len, hashes)):
        raise _OutOfStepError


@dataclass
class _Ballot:
    names: list[str]
    label: str
    pred: str | None
    none: Any
    weights: Array
    min_agreement: float
    rows: int = 0
    kept: int = 0

    def results(self, parts: Iterable[Sequence[pl.DataFrame]]) -> Iterator[pl.DataFrame]:
        spellings: dict[str | None, Any] = {}
        used = [Counter[str | None]() for _ in self.names]
        for tables in parts:
            answers = [
                likeliest(answer_column(table, self.label, self.pred, name))
                for name, table in zip(self.names, tables, strict=True)
            ]
            if self.none is not None:
                blanks = [label_keys(answer).is_null() for answer in answers]
                answers = [
                    answer.cast(pl.String).set(blank, str(self.none))
                    for answer, blank in zip(answers, blanks, strict=True)
                ]
            alike = len({answer.dtype for answer in answers}) == 1
            labels = [Labels.of(each if alike else each.cast(pl.String)) for each in answers]
            for run, keys in zip(labels, used, strict=True):
                for value, count in zip(run.classes, run.counts.tolist(), strict=True):
                    spellings.setdefault(label_key(value), value)
                    keys[label_key(value)] += count
            order = {key: code for code, key in enumerate(spellings)}
            codes = [
                np.array([*(order[label_key(value)] for value in run.classes), -1])[run.codes]
                for run in labels
            ]
            winner, agreement = majority(np.stack(codes), self.weights[:, None])
            dtype = answers[0].dtype if alike else pl.String
            chosen = pl.Series([*spellings.values(), None], dtype=dtype).gather(winner)
            yield self._batch(tables[0], answers[0].name, chosen, agreement)
        self._check_same_labels(used)

    def _batch(
        self, first: pl.DataFrame, answer: str, chosen: pl.Series, agreement: Array
    ) -> pl.DataFrame:
        own = [f"{self.label}_{suffix}" for suffix in ("score", "words")]
        stale = [answer, *own, *(c for c in first.columns if c.startswith(f"{self.label}_p_"))]
        added = {f"{self.label}_pred": chosen, f"{self.label}_agreement": pl.Series(agreement)}
        batch = pl.DataFrame([*first.drop(*stale, *added, strict=False), *pl.DataFrame(added)])
        batch = batch.filter(agreement >= self.min_agreement - 1e-9)
        self.rows += len(first)
        self.kept += len(batch)
        return batch

    def _check_same_labels(self, used: list[Counter[str | None]]) -> None:
        """With no gold to list the classes, and a weak run may never give a rare one."""
        often = max(_OFTEN_ROWS, self.rows * _OFTEN_SHARE)
        for (first, a), (second, b) in combinations(enumerate(used), 2):
            # `NO` beside `OFF` is also the no of a yes/no run.
            apart = first == 0 and min(len(a), len(b)) > 1 and a.keys() & b.keys() <= {NO}
            only_a, only_b = (
                {k for k in x if x[k] >= often and k not in y} for x, y in [(a, b), (b, a)]
            )
            together = any(only_a & run.keys() and only_b & run.keys() for run in used)
            if apart or (only_a and only_b and not together):
                raise TamizError(
                    f"Run {self.names[second]!r} answers {listed(sorted(map(str, b)))}, and run "
                    f"{self.names[first]!r} answers {listed(sorted(map(str, a)))}. "
                    "Give every run the same labels."
                )
