from dataclasses import replace
from typing import Annotated

import typer

import tamiz
from tamiz.cli import options
from tamiz.cli.cards import show_tuning
from tamiz.cli.console import err
from tamiz.files.atomic import check_output


def command(
    data: Annotated[str, typer.Argument(help="A table of posts with your own decisions.")],
    label: Annotated[str, typer.Option(metavar="COL", help="The column of your decisions.")],
    path: options.ModelFile,
    model: Annotated[str, typer.Option("--model", "-m", help="The model to tune.")] = "abuse",
    output: Annotated[
        str | None, typer.Option(metavar="X", help="The model's output. Default: as --label.")
    ] = None,
    text: options.TextColumns = None,
    positive: options.Positive = None,
    precision: Annotated[
        float | None, typer.Option(help="Reach this precision, instead of the best F1.")
    ] = None,
    sheet: options.Sheet = None,
    date_order: options.DateOrder = None,
) -> None:
    """Recalibrate one output, and its threshold, on your own decisions."""
    check_output(path, [data])
    posts = tamiz.read(data, text=text, sheet=sheet, date_order=date_order)
    tuned = tamiz.tune(
        posts, model, label=label, output=output, text=text, positive=positive, precision=precision
    )
    replace(tuned, name=path.stem).save(path)
    show_tuning(tuned.card)
    err.print(f"Saved {path}")
