from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tamiz.cli.console import err, plain
from tamiz.errors import TamizError, listed


def command(
    results: Annotated[Path, Argument(help="What `tamiz classify` wrote.")],
    output: Annotated[Path, Option("--output", "-o", help="The sheet to write, usually .xlsx.")],
    n: Annotated[int, Option("-n", help="How many posts to draw.")] = 300,
    label: Annotated[
        list[str] | None, Option(help="An output to check, the main one first. By default, all.")
    ] = None,
    by: Annotated[str | None, Option(help="Give each group in this column enough rows.")] = None,
    text: Annotated[list[str] | None, Option(help="The text column.")] = None,
    seed: Annotated[int, Option(help="Another number gives another draw.")] = 0,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a sheet that has labels filled in.")
    ] = False,
) -> None:
    """Draw posts to label by hand, so that `report --checked` can correct the model's shares."""
    from tamiz.evaluation.outputs import Predictions
    from tamiz.evaluation.sampling import sample
    from tamiz.evaluation.sheet import has_labels, label_columns, write_sheet
    from tamiz.files import as_frame
    from tamiz.files.atomic import check_output

    check_output(output, [results])
    if not overwrite and has_labels(output):
        raise TamizError(
            f"{output} is a sample that has been filled in. Name another file, or add --overwrite."
        )
    frame = as_frame(results)
    sheet = sample(frame, n, label=label, by=by, text=text, seed=seed)
    write_sheet(sheet, output)
    names = label_columns(sheet)
    others = f" The others ({', '.join(names[1:])}) are optional." if names[1:] else ""
    main = Predictions.of(frame, names[0])
    answers = "sí or no" if main.is_yes_no else f"one of {listed(main.classes, 20)}"
    err.print(
        plain(
            f"Drew {len(sheet):,} posts into {output}. Fill in column {names[0]} from the top, "
            f"with {answers}.{others} Then give it to `tamiz report --checked`."
        )
    )
