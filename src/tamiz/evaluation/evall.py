"""The run formats of EvALL (three tab-separated columns) and PyEvALL (a JSON array)."""

import csv
import io
import json
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from tamiz.errors import TamizError, listed
from tamiz.evaluation.answers import NO_LABEL, keys_in
from tamiz.evaluation.matching import (
    EVALL_FIELDS,
    check_ids,
    ids_of,
    optional_column,
    with_ids_from_index,
)
from tamiz.evaluation.outputs import condition, outputs_of
from tamiz.files import as_frame, atomic_path, column
from tamiz.files.atomic import PathLike
from tamiz.files.columns import is_text_name, name_key
from tamiz.files.source import Source
from tamiz.labels import NO, YES, label_key, label_keys


def is_evall(path: PathLike) -> bool:
    """Whether a file starts like a run in either format."""
    if not Path(path).is_file():
        return False
    try:
        start = Source(path).head[:8192]
    except TamizError:  # not text
        return False
    if start.lstrip().startswith("["):
        return all(f'"{field}"' in start for field in EVALL_FIELDS)
    rows = [line.split("\t") for line in islice(filter(None, start.splitlines()), 20)]
    if not rows or len(rows[0]) != 3 or name_key(rows[0][1]) == "id" or is_text_name(rows[0][1]):
        return False
    # A header's first name does not come back as a value; a test case does.
    return rows[0][0] in [row[0] for row in rows[1:]]


def read_evall(path: PathLike) -> pl.DataFrame:
    """The columns `test_case`, `id` and `value`: a label, a list of labels or probabilities."""
    text = Source(path).read_text()
    try:
        rows = _json_rows(text) if text.lstrip().startswith("[") else _tab_rows(text)
        cases, ids, values = zip(*rows, strict=True)
        return pl.DataFrame([_text(cases), _text(ids), _values(values)], schema=EVALL_FIELDS)
    except (ValueError, TypeError, csv.Error, pl.exceptions.PolarsError) as error:
        raise TamizError(
            f"Cannot read {path} as an EvALL run: {error}. Give a test_case, an id and a value "
            "for each item."
        ) from error


def _json_rows(text: str) -> list[list[Any]]:
    records = json.loads(text)
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict) or not record.keys() >= set(EVALL_FIELDS):
            raise ValueError(f"item {number} lacks one of the three fields")
    return [[record[field] for field in EVALL_FIELDS] for record in records]


def _tab_rows(text: str) -> list[list[Any]]:
    rows: list[list[Any]] = []
    for number, row in enumerate(csv.reader(io.StringIO(text, newline=None), delimiter="\t"), 1):
        if len(row) == 3:
            rows.append([*row[:2], _parsed(row[2])])
        elif "".join(row).strip():
            raise ValueError(f"line {number} has {len(row)} columns")
    return rows


def _parsed(cell: str) -> Any:
    """A list or probabilities, in JSON, or a label, which may itself be in brackets."""
    try:
        return json.loads(cell) if cell[:1] in ("[", "{") else cell
    except ValueError:
        if re.search("[\"',:]", cell):
            raise
        return cell


def _text(values: Sequence[Any]) -> pl.Series:
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _values(values: Sequence[Any]) -> pl.Series:
    if any(isinstance(value, dict) for value in values):
        if not all(isinstance(value, dict) for value in values):
            raise ValueError("some values are probabilities and some are labels")
        if not any(values):
            raise ValueError("no value names a class")
        return pl.from_dicts(values, infer_schema_length=None).cast(pl.Float64).to_struct()
    if any(isinstance(value, list) for value in values):
        lists = [value if isinstance(value, list | None) else [value] for value in values]
        return pl.Series(lists, dtype=pl.List(pl.String), strict=False)
    return _text(values)


def write_submission(
    results: Any,
    path: PathLike,
    *,
    test_case: str,
    label: str | Sequence[str] | None = None,
    id: str | None = None,
    soft: bool = False,
) -> None:
    """Write results as a PyEvALL run if `path` ends in `.json`, else as an EvALL run.

    One `label` gives a class an item. Several yes/no labels give the list of those that apply,
    or `["NO"]`. `soft` gives probabilities instead, from the `X_p_<class>` columns.
    With no id column, items are numbered from 1.
    """
    frame = as_frame(with_ids_from_index(results))
    outputs = [name.removesuffix("_pred") for name in frame.columns if name.endswith("_pred")]
    labels = submitted(outputs, [label] if isinstance(label, str) else label or ())
    ids = ids_of(column(frame, id) if id else optional_column(frame, "id"))
    if ids is None:
        ids = pl.int_range(1, len(frame) + 1, eager=True).cast(pl.String)
    check_ids(ids, "the results")
    frame = _with_not_applying(frame, labels[0])
    unscored = ids.filter(column(frame, f"{labels[0]}_pred").is_null())
    if len(unscored):
        raise TamizError(
            f"A submission needs a value for every item, and {labels[0]!r} has none for id "
            f"{listed(unscored)}. Give those rows enough text, or remove them."
        )
    values = _one_label(frame, labels[0], soft) if len(labels) == 1 else _many(frame, labels, soft)
    rows = [(test_case, *pair) for pair in zip(ids, values, strict=True)]
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        if Path(path).suffix.lower() == ".json":
            # ASCII, so that it reads the same under any platform's default encoding.
            json.dump([dict(zip(EVALL_FIELDS, row, strict=True)) for row in rows], file, indent=1)
        else:
            writer = csv.writer(file, delimiter="\t", quoting=csv.QUOTE_ALL, lineterminator="\n")
            writer.writerows((*row[:2], _cell(row[2])) for row in rows)


def submitted(outputs: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The outputs named, or the only one."""
    if not set(labels) <= set(outputs) or (not labels and len(outputs) != 1):
        raise TamizError(f"Name what to submit with --label. Choose from: {listed(outputs)}.")
    return list(dict.fromkeys(labels or outputs))


def _with_not_applying(frame: pl.DataFrame, label: str) -> pl.DataFrame:
    """As in AMI, a post that is not misogynous has the behaviour `0`."""
    answers = column(frame, f"{label}_pred")
    is_a_class = NO in keys_in(answers) or f"{label}_p_{NO}" in frame.columns
    if answers.dtype == pl.Boolean or is_a_class or not answers.has_nulls():
        return frame
    if (parent := condition(outputs_of(frame), label)) is None:
        return frame
    unasked = answers.is_null() & frame[f"{parent}_pred"].is_not_null()
    shares = [values.fill_null(0) for values in frame if values.name.startswith(f"{label}_p_")]
    if shares:
        shares.append(unasked.cast(pl.Float64).alias(f"{label}_p_{NO}"))
    return frame.with_columns(answers.cast(pl.String).set(unasked, NO), *shares)


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _one_label(frame: pl.DataFrame, label: str, soft: bool) -> list[Any]:
    answers = column(frame, f"{label}_pred")
    boolean = answers.dtype == pl.Boolean
    if not soft:
        return (label_keys(answers) if boolean else answers.cast(pl.String)).to_list()
    prefix = f"{label}_p_"
    names = {name: name.removeprefix(prefix) for name in frame.columns if name.startswith(prefix)}
    if not names:
        raise TamizError(f"There are no {prefix}<class> columns. Classify with --probabilities.")
    if boolean:
        names = {name: str(label_key(value)) for name, value in names.items()}
    return frame.select(*names).rename(names).to_dicts()


def _many(frame: pl.DataFrame, labels: list[str], soft: bool) -> list[Any]:
    keys = pl.DataFrame({label: label_keys(column(frame, f"{label}_pred")) for label in labels})
    if others := [values.name for values in keys if not values.is_in(["0", "1"]).all()]:
        raise TamizError(
            f"Only yes/no outputs go in one list, unlike {listed(others)}. Submit that one alone."
        )
    if soft:
        scores = pl.DataFrame({name: column(frame, f"{name}_score") for name in labels})
        return scores.with_columns(
            (1 - scores.max_horizontal()).round(6).alias(NO_LABEL)
        ).to_dicts()
    return [
        [label for label, key in row.items() if key == YES] or [NO_LABEL]
        for row in keys.iter_rows(named=True)
    ]
