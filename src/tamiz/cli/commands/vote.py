from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tamiz.cli.console import err
from tamiz.cli.submission import TestCase
from tamiz.files.atomic import check_output


def command(
    runs: Annotated[list[Path], Argument(help="Files of predictions. A tie goes to the earlier.")],
    label: Annotated[str, Option(help="The output X to vote on.")],
    output: Annotated[Path, Option("--output", "-o", help="The file to write.")],
    min_agreement: Annotated[
        float, Option(metavar="SHARE", help="Keep only rows on which this share of runs agrees.")
    ] = 0.0,
    weight: Annotated[list[float] | None, Option(help="One for each run, in order.")] = None,
    pred: Annotated[str | None, Option(help="The runs' column, if not X_pred.")] = None,
    id: Annotated[str | None, Option(help="The column that matches rows, if not id.")] = None,
    none: Annotated[
        str | None, Option(metavar="VALUE", help="The class that a blank answer votes for.")
    ] = None,
    raw: Annotated[bool, Option("--raw", help="Write a CSV with no spreadsheet guards.")] = False,
    evall: TestCase = None,
) -> None:
    """Combine runs by majority or weighted vote, or build a silver corpus from their agreement."""
    from tamiz.evaluation.evall import write_submission
    from tamiz.evaluation.voting import vote

    check_output(output, runs)
    done = vote(
        runs,
        label=label,
        output=output if evall is None else None,
        min_agreement=min_agreement,
        weights=weight or None,
        pred=pred,
        id=id,
        none=none,
        raw=raw,
    )
    if evall is not None:
        write_submission(done.frame, output, test_case=evall, label=label, id=id)
    err.print(f"Kept {done.kept:,} of {done.rows:,} rows ({done.share_kept:.1%}) in {output}.")
