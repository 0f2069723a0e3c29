import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tamiz.cli.options import (
    Author,
    DateOrder,
    Images,
    Mode,
    Models,
    Sheet,
    TextColumns,
    Thresholds,
    parse_thresholds,
)
from tamiz.cli.submission import IdColumn, Submitted, TestCase, submitter


def command(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Files or folders; - is the standard input.")
    ],
    output: Annotated[
        Path | None, Option("--out", "--output", "-o", help="The extension names the format.")
    ] = None,
    model: Models = None,
    mode: Mode = "best",
    text: TextColumns = None,
    author: Author = None,
    images: Images = None,
    threshold: Thresholds = None,
    only_flagged: Annotated[
        bool, Option("--only-flagged", help="Keep only rows that a yes/no output flags.")
    ] = False,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add the probability of every class.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Add the words that drove each score.")
    ] = False,
    raw: Annotated[
        bool, Option("--raw", help="Write CSV exactly: no BOM, no guard against formulas.")
    ] = False,
    threads: Annotated[
        int | None, Option(min=1, help="Threads that score. Default: every core.")
    ] = None,
    gpu: Annotated[
        bool, Option("--gpu", help="Run the encoder on a GPU (needs the neural extra).")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Score on this Dask cluster.")
    ] = None,
    sheet: Sheet = None,
    date_order: DateOrder = None,
    evall: TestCase = None,
    label: Submitted = None,
    id: IdColumn = None,
) -> None:
    """Classify every post in files or exports. An interrupted run resumes."""
    from tamiz.cli.console import err, plain, progress_bar
    from tamiz.cli.results import Screen, show_summary
    from tamiz.dispatch import classify
    from tamiz.files.sinks import DelimitedSink

    output = None if output == Path("-") else output
    screen = Screen(text or ()) if output is None and sys.stdout.isatty() else None
    target: Any = output or (screen or DelimitedSink(sys.stdout.buffer)).write
    submit = None
    if evall is not None:
        how: dict[str, Any] = {
            "id": id or author,
            "soft": probabilities,
            "only_flagged": only_flagged,
        }
        submit = submitter(evall, output, inputs, model or ["abuse"], label or (), **how)
    with progress_bar() as progress:
        summary = classify(
            inputs,
            None if submit else target,
            model=model or "abuse",
            mode=mode,
            text=text,
            author=author,
            images=images,
            thresholds=parse_thresholds(threshold),
            only_flagged=only_flagged,
            probabilities=probabilities,
            explain=explain,
            raw=raw,
            threads=threads,
            gpu=gpu,
            scheduler=scheduler,
            sheet=sheet,
            date_order=date_order,
            progress=progress,
            notify=lambda note: err.print(plain(note)),
        )
    if submit:
        submit(summary.results)
    if screen:
        screen.show(summary)
    sys.stdout.flush()
    show_summary(summary, output)
