"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from tamiz.errors import TamizError

Models = Annotated[
    list[str] | None,
    typer.Option("--model", "-m", help="A bundled model's name, or a file. Default: abuse."),
]
Mode = Annotated[str, typer.Option(help="best, balanced or fast.")]
TextColumns = Annotated[
    list[str] | None, typer.Option("--text", help="The text column; several are joined.")
]
Positive = Annotated[
    str | None,
    typer.Option(help="The positive class. Default: 1, true, yes or sí, else the rarer."),
]
Author = Annotated[
    str | None, typer.Option(metavar="COL", help="Work by the authors in this column, not by post.")
]
Images = Annotated[
    Path | None, typer.Option(metavar="DIR", help="With --author: a folder of images per author.")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a spreadsheet to read.")]
DateOrder = Annotated[
    str | None, typer.Option(help="dmy or mdy, for a WhatsApp chat whose dates could be either.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ModelFile = Annotated[Path, typer.Option("--out", "-o", help="The model file to write.")]
Thresholds = Annotated[
    list[str] | None,
    typer.Option("--threshold", metavar="X=V", help="Flag output X from the score V."),
]


def parse_thresholds(given: list[str] | None) -> dict[str, float]:
    thresholds = {}
    for item in given or ():
        name, _, value = item.rpartition("=")
        try:
            thresholds[name] = float(value.replace(",", "."))
        except ValueError:
            name = ""
        if not name:
            raise TamizError(f"--threshold {item} is not an output and a score: aggressive=0.7.")
    return thresholds
