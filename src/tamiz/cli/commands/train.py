import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import tamiz
from tamiz.cli import options
from tamiz.cli.cards import show_images, show_training
from tamiz.cli.console import err, progress_bar
from tamiz.files.atomic import atomic_path, check_output


def command(
    data: Annotated[str, typer.Argument(help="A table of labelled posts.")],
    label: Annotated[list[str], typer.Option(metavar="COL", help="A label column; repeatable.")],
    path: options.ModelFile,
    text: options.TextColumns = None,
    positive: options.Positive = None,
    group: Annotated[
        str | None, typer.Option(metavar="COL", help="Keep each source or author in one fold.")
    ] = None,
    neural: Annotated[bool, typer.Option("--neural", help="Add an encoder.")] = False,
    backbone: Annotated[
        list[str] | None,
        typer.Option(
            help="A Hugging Face name or folder, or a tamiz model; repeat for an ensemble."
        ),
    ] = None,
    frozen: Annotated[
        bool, typer.Option("--frozen", help="Do not fine-tune it: the default for articles.")
    ] = False,
    dev: Annotated[str | None, typer.Option(help="With --neural: the table to blend on.")] = None,
    author: options.Author = None,
    images: options.Images = None,
    seed: int = 0,
    sheet: options.Sheet = None,
    date_order: options.DateOrder = None,
) -> None:
    """Train a model on your own labels."""
    check_output(path, [data, *filter(None, [dev])])
    checkpoints = Path(f"{path}.checkpoints")
    has_encoder = neural or backbone or frozen
    if has_encoder and checkpoints.is_dir():
        err.print(f"Resuming from {checkpoints}, if the data and settings are the same.")
    with atomic_path(path) as temporary, progress_bar() as progress:
        model = tamiz.train(
            tamiz.read(data, text=text, sheet=sheet, date_order=date_order),
            label=label,
            text=text,
            positive=positive,
            group=group,
            seed=seed,
            neural=neural,
            backbone=backbone,
            frozen=frozen,
            dev=dev,
            author=author,
            images=images,
            checkpoints=checkpoints,
            progress=progress,
        )
        replace(model, name=path.stem).save(temporary)
    if has_encoder:  # only now, so that a model that cannot be saved is not lost
        shutil.rmtree(checkpoints, ignore_errors=True)
    show_training(model.card)
    if images:
        show_images(model.card, model.held_out)
    err.print(f"Saved {path}")
