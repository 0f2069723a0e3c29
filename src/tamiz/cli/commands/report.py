from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tamiz.cli.console import err, plain
from tamiz.cli.evaluation import Language, LanguageOption
from tamiz.errors import TamizError


def command(
    results: Annotated[Path, Argument(help="What `tamiz classify` wrote.")],
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    by: Annotated[list[str] | None, Option(help="A column to break the shares down by.")] = None,
    time: Annotated[str | None, Option(help="The column of dates.")] = None,
    checked: Annotated[
        Path | None, Option(help="A sheet from `tamiz sample`, filled in, to correct the shares.")
    ] = None,
    examples: Annotated[
        bool, Option("--examples", help="Quote the top posts and the unsure ones.")
    ] = False,
    figures: Annotated[
        Path | None, Option(help="Also write the figures, as .xlsx or .csv.")
    ] = None,
    lang: LanguageOption = Language.ES,
    title: Annotated[str | None, Option(help="The page's title.")] = None,
    label: Annotated[
        list[str] | None, Option(help="An output to report, the main one first. By default, all.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="The text column.")] = None,
    model: Annotated[
        list[str] | None, Option("--model", "-m", help="Your own model, for its card.")
    ] = None,
    timezone: Annotated[str | None, Option(help="By default, America/Mexico_City.")] = None,
    every: Annotated[str | None, Option(help="hour, day, week, month or year.")] = None,
    date_order: Annotated[str | None, Option(help="dmy or mdy, if dates could be either.")] = None,
    name_authors: Annotated[
        bool, Option("--name-authors", help="With --by on the author, show names, not numbers.")
    ] = False,
) -> None:
    """Write a page with each label's share: overall, over time and by group."""
    from tamiz.files import write
    from tamiz.files.atomic import check_output
    from tamiz.report.building import build_report
    from tamiz.report.page import check_page, percent
    from tamiz.report.sections import headline

    inputs = [results, *filter(None, [checked, *(model or ())])]
    check_page(output, inputs)
    if figures:
        check_output(figures, inputs)
        if figures.resolve() == output.resolve():
            raise TamizError(f"The page and the figures are both {output}. Name two files.")
    report = build_report(
        results,
        by=by,
        time=time,
        checked=checked,
        examples=examples,
        label=label,
        text=text,
        model=model or None,
        timezone=timezone,
        every=every,
        date_order=date_order,
        name_authors=name_authors,
    )
    if figures:
        write(report.figures, figures)
    report.save(output, lang=lang, title=title)
    lead = headline(report)
    basis = f"corrected with {lead['checked']} checked posts"
    if lead["basis"] == "model":
        basis = "the model's estimate; `tamiz sample` is the way to correct it"
    name = " ".join(filter(None, (lead["label"], lead["class"])))
    if parent := report.conditions.get(lead["label"]):
        name += f", among {parent}"
    low, high = percent(lead["share_low"]), percent(lead["share_high"])
    err.print(plain(f"{name}: {percent(lead['share'])} ({low} to {high}), {basis}."))
    if report.all_flagged:
        err.print(
            "Every row is flagged. If others were filtered out, this is no share of the whole."
        )
    err.print(plain(f"Wrote {output}."))
