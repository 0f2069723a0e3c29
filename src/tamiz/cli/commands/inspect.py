from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tamiz
from tamiz.cli import options
from tamiz.cli.console import print_json
from tamiz.cli.inspection import show


def command(
    data: Annotated[Path, Argument(help="A file or folder of posts.")],
    label: Annotated[
        list[str] | None, Option(help="A label column. By default, those with few values.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="The text column.")] = None,
    author: Annotated[str | None, Option(help="Count classes by the authors here.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    sheet: options.Sheet = None,
    date_order: options.DateOrder = None,
) -> None:
    """Describe a file: classes, lengths, vocabulary, duplicates, conflicting labels and leaks."""
    from tamiz.inspection.summary import inspect

    posts = tamiz.read(data, text=text, sheet=sheet, date_order=date_order)
    (print_json if as_json else show)(inspect(posts, label=label, text=text, author=author))
