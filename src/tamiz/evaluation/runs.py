"""Name runs, read them, and find their answers."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tamiz.errors import TamizError, listed
from tamiz.evaluation.evall import is_evall, read_evall
from tamiz.evaluation.matching import EVALL_FIELDS, is_id_name, optional_column, with_ids_from_index
from tamiz.files import as_frame, column
from tamiz.files.columns import name_key

_BARE = "value"


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def named(runs: Any) -> dict[str, Any]:
    """Runs by name. A file is named after its stem, or its whole path if stems repeat."""
    if not isinstance(runs, Mapping):
        sources = list(runs) if isinstance(runs, list | tuple) else [runs]
        stems = [Path(run).stem if is_path(run) else f"run {n}" for n, run in enumerate(sources, 1)]
        shared = {stem for stem, count in Counter(stems).items() if count > 1}
        runs = {}
        for number, (stem, source) in enumerate(zip(stems, sources, strict=True), 1):
            name = str(source) if stem in shared else stem
            runs[f"{name} ({number})" if name in runs else name] = source
    if not runs:
        raise TamizError("There are no runs. Give at least one file or table of predictions.")
    return {str(name): source for name, source in runs.items()}


def is_table_file(source: Any) -> bool:
    """Whether this is a file that the general reader takes as it stands."""
    return is_path(source) and not is_evall(source) and Path(source).suffix.lower() != ".txt"


def load(source: Any) -> pl.DataFrame:
    """A file, a table or a bare sequence of labels, as a table."""
    if is_path(source) and is_evall(source):
        return read_evall(source)
    source = with_ids_from_index(source)
    records = isinstance(source, list) and source and isinstance(source[0], Mapping)
    if not records and (isinstance(source, list | tuple) or len(getattr(source, "shape", ())) == 1):
        values = source.tolist() if isinstance(source, np.ndarray) else source
        if isinstance(values, list | tuple):
            values = [each if isinstance(each, str | int) else _plain(each) for each in values]
        return pl.Series(_BARE, values, strict=False).to_frame()
    frame = as_frame(source)
    if is_path(source) and not is_table_file(source) and frame.width == 1:
        return frame.rename({frame.columns[0]: _BARE})
    return frame


def _plain(label: Any) -> Any:
    """Polars would take pandas' blanks for words, and a set for no list."""
    if isinstance(label, set | frozenset):
        return sorted(label)
    return None if str(label) in ("nan", "<NA>") else label


def _unnamed_labels(frame: pl.DataFrame) -> pl.Series | None:
    is_bare = [name for name in frame.columns if not is_id_name(name)] == [_BARE]
    return frame[_BARE] if is_bare or set(frame.columns) == set(EVALL_FIELDS) else None


def one_column_each(
    frame: pl.DataFrame, labels: list[str], where: str, *, is_gold: bool = False
) -> pl.DataFrame:
    """A submission's lists, or their probabilities, as a yes/no column for each label."""
    values = _unnamed_labels(frame)
    if values is None:
        return frame
    if isinstance(values.dtype, pl.List):
        lists = values.cast(pl.List(pl.String))
        used = lists.explode(empty_as_null=False).drop_nulls().unique().sort()
        spellings = [[name for name in used if name_key(name) == name_key(x)] for x in labels]
        if is_gold and not all(spellings):
            raise TamizError(
                f"No list in the gold has {labels[spellings.index([])]!r}. "
                f"Choose from: {listed(used, 30)}."
            )
        found = [lists.list.eval(pl.element().is_in(names)).list.any() for names in spellings]
    elif isinstance(values.dtype, pl.Struct):
        found = [column(values.struct.unnest(), label) >= 0.5 for label in labels]
    else:
        raise TamizError(
            f"There is one label an item in {where}, which cannot answer for {listed(labels)}. "
            "Give one --label at a time."
        )
    return frame.with_columns(map(pl.Series.alias, found, labels))


def gold_column(frame: pl.DataFrame, label: str) -> pl.Series:
    found = optional_column(frame, label)
    found = _unnamed_labels(frame) if found is None else found
    if found is None:
        raise TamizError(
            f"The gold has no column {label!r}. Choose one of: {listed(frame.columns, 30)}."
        )
    return found.alias(label)


def answer_column(frame: pl.DataFrame, label: str, pred: str | None, run: str) -> pl.Series:
    """`pred`, else `X_pred`. A plain `X` beside any `*_pred` column is the gold, copied through."""
    predictions = [name for name in frame.columns if name.lower().endswith("_pred")]
    wanted = pred or f"{label}_pred"
    found = optional_column(frame, wanted, None if pred or predictions else label)
    found = _unnamed_labels(frame) if found is None else found
    if found is None:
        raise TamizError(
            f"Run {run!r} has no column {wanted!r}. Name its predictions with --pred, "
            f"one of: {listed(predictions or frame.columns, 30)}."
        )
    return found
