from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tamiz.cli.evaluation import (
    Format,
    FormatOption,
    HtmlOption,
    JsonOption,
    Language,
    LanguageOption,
    show,
)
from tamiz.errors import TamizError


def command(
    gold: Annotated[Path, Argument(help="The file with the right labels.")],
    runs: Annotated[list[Path], Argument(help="Files of predictions.")],
    label: Annotated[list[str], Option(help="The gold column X. Can be repeated.")],
    pred: Annotated[list[str] | None, Option(help="The runs' column, if not X_pred.")] = None,
    id: Annotated[str | None, Option(help="The column that matches rows, if not id.")] = None,
    positive: Annotated[str | None, Option(help="The positive class.")] = None,
    true_means: Annotated[
        str | None, Option(metavar="VALUE", help="The gold class that a run's true stands for.")
    ] = None,
    by: Annotated[str | None, Option(help="Also score within each value of this column.")] = None,
    author: Annotated[str | None, Option(help="Score the authors in this column.")] = None,
    family: Annotated[
        list[str] | None, Option(metavar="RUN=FAMILY", help="A run's family of approach.")
    ] = None,
    classes: Annotated[
        list[str] | None, Option("--class", help="A class that the gold happens to lack.")
    ] = None,
    none: Annotated[
        str | None, Option(help="A class meaning 'does not apply', left out of macro scores.")
    ] = None,
    rank_by: Annotated[str | None, Option(help="accuracy, macro_f1 or positive_f1.")] = None,
    missed: Annotated[Path | None, Option(help="Save the rows that every run gets wrong.")] = None,
    as_json: JsonOption = False,
    format: FormatOption = Format.TERMINAL,
    html: HtmlOption = None,
    lang: LanguageOption = Language.ES,
) -> None:
    """Score runs against the gold: leaderboard, intervals, confusion, diversity, ensembles."""
    from tamiz.evaluation.scoring import evaluate
    from tamiz.files import write
    from tamiz.files.atomic import check_output

    for output in filter(None, (missed, html)):
        check_output(output, [gold, *runs])
    if malformed := [pair for pair in family or () if "=" not in pair]:
        raise TamizError(f"--family {malformed[0]!r} names no run. Write it as RUN=FAMILY.")
    evaluation = evaluate(
        gold,
        runs,
        label=label,
        pred=pred,
        id=id,
        positive=positive,
        true_means=true_means,
        by=by,
        author=author,
        families=dict(pair.rsplit("=", 1) for pair in family or ()),
        classes=classes or (),
        none=none,
        rank_by=rank_by,
    )
    if missed:
        write(evaluation.missed, missed)
    show(evaluation, Format.JSON if as_json else format, html, lang)
