"""`tamiz.sample`: a sheet of posts to label by hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np
import polars as pl

from tamiz.errors import TamizError
from tamiz.evaluation.groups import Groups
from tamiz.evaluation.matching import optional_column
from tamiz.evaluation.metrics import Array
from tamiz.evaluation.outputs import Predictions, chosen, fingerprint, outputs_of
from tamiz.evaluation.strata import Strata
from tamiz.files import as_frame, column, text_of
from tamiz.files.columns import name_key, unused_name

ROW, DESIGN = "tamiz_row", "tamiz_design"
SMALLEST, LARGEST = 10, 50_000


@dataclass(frozen=True)
class Design:
    """How a sample was drawn. With the same results, it gives the same strata again.

    Every row of the sheet carries it as text, so the sheet can be sorted or saved as CSV, and no
    cell hints at what the model answered.
    """

    label: str
    by: str
    size: int
    results: str

    def __str__(self) -> str:
        return urlencode(vars(self))

    @classmethod
    def parse(cls, text: str) -> "Design":
        fields = dict(parse_qsl(text, keep_blank_values=True))
        return cls(fields["label"], fields["by"], int(fields["size"]), fields["results"])


def group_codes(results: pl.DataFrame, by: str | None) -> Array:
    groups = Groups.of(column(results, by)) if by else Groups.whole(len(results))
    return groups.one_each(len(results))


def strata_of(output: Predictions, groups: Array, size: int) -> Strata:
    chances = np.nan_to_num(output.scores, nan=0.5)
    if output.positive is None:
        chances = 1 - chances  # The score is the predicted class's, so a low one needs checking.
    return Strata.plan(output.codes, chances, groups, size)


def sample(
    results: Any,
    n: int = 300,
    *,
    label: str | Sequence[str] | None = None,
    by: str | None = None,
    text: str | Sequence[str] | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """Draw `n` posts to label by hand, for `build_report(checked=...)`, `train` or `tune`.

    Args:
        results: What `classify` wrote, as a file or a table.
        label: The outputs that get an empty column; by default, all. The sample is most precise
            for the first.
        by: A column whose groups should each get enough rows.
    """
    if not SMALLEST <= n <= LARGEST:
        raise TamizError(f"Cannot draw {n:,} posts. Give -n from {SMALLEST} to {LARGEST:,}.")
    frame = as_frame(results)
    outputs = outputs_of(frame)
    asked = chosen(outputs, [label] if isinstance(label, str) else label or ())
    names = [output.name for output in asked]
    if by and by.endswith(("_pred", "_score")):
        raise TamizError(
            f"--by {by} would show the model's answers on the sheet. Leave it out: the sample is "
            "always spread over the predictions and scores."
        )
    groups = group_codes(frame, by)
    design = Design(names[0], by or "", n, fingerprint(outputs, groups))
    # Other results get another draw, so a model is not checked on the rows it was tuned on.
    rng = np.random.default_rng([abs(seed), int(design.results, 16)])
    rows = strata_of(asked[0], groups, n).draw(rng)
    drawn = frame[rows]
    texts = text_of(drawn, text)
    if text and not isinstance(text, str) and len(text) > 1:
        # Under the name of one of its parts, it would be checked against that part alone.
        texts = texts.alias(unused_name(texts.name, frame.columns))
    shown = [optional_column(drawn, "id"), optional_column(drawn, by), texts]
    sheet = {values.name: values for values in shown if values is not None}
    # Under an output's name, a column would be read back as checked labels.
    taken = set(map(name_key, outputs))
    sheet = {name: values for name, values in sheet.items() if name_key(name) not in taken}
    sheet |= {name: pl.Series([None] * len(rows), dtype=pl.String) for name in names}
    sheet |= {ROW: pl.Series(rows + 1), DESIGN: pl.Series([str(design)] * len(rows))}
    return pl.DataFrame(sheet)
