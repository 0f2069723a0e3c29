"""`tamiz.build_report`: from a table of results to the figures and page of a report."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from tamiz.errors import TamizError, TamizWarning
from tamiz.evaluation.checked import read_checked
from tamiz.evaluation.groups import Groups
from tamiz.evaluation.matching import optional_column, optional_text
from tamiz.evaluation.metrics import Array
from tamiz.evaluation.outputs import Predictions, chosen, condition, outputs_of
from tamiz.files import as_frame, column, text_of
from tamiz.files.atomic import PathLike
from tamiz.files.columns import name_key
from tamiz.files.roles import AUTHOR_NAMES, TIME_NAMES
from tamiz.labels import YES, label_keys
from tamiz.report import words
from tamiz.report.examples import Example, examples_of
from tamiz.report.figures import Breakdown, figures
from tamiz.report.models import models_behind
from tamiz.report.page import render, save
from tamiz.report.sections import sections
from tamiz.report.times import Timeline, check_options

MOST_GROUPS, MOST_CLASSES = 500, 100


@dataclass(frozen=True, repr=False)
class Report:
    figures: pl.DataFrame
    """Every share, with its interval: a row per label, class and group."""
    words: pl.DataFrame
    rows: int
    retweets: int
    conditions: dict[str, str]
    """Outputs given only where another is positive, such as `behaviour`, with that other."""
    group_counts: dict[str, int]
    numbered: list[str]
    """The columns whose groups are authors, and so are numbered."""
    of_authors: bool
    """Whether each row is an author's profile, and not a post."""
    all_flagged: bool
    """Whether the results look filtered by `--only-flagged`, which inflates every share."""
    timeline: Timeline | None
    cards: dict[str, Any]
    bundled: bool
    """Whether the models were recognised by their outputs, rather than named."""
    examples: list[Example]

    def to_html(self, *, lang: str = "es", title: str | None = None) -> str:
        """The page, in Spanish (`es`) or English (`en`)."""
        return render("report.html", lang, lambda say: sections(self, say) | {"title": title})

    def save(self, path: PathLike, *, lang: str = "es", title: str | None = None) -> None:
        save(self.to_html(lang=lang, title=title), path)


def build_report(
    results: Any,
    *,
    by: str | Sequence[str] | None = None,
    time: str | None = None,
    checked: Any = None,
    examples: bool = False,
    label: str | Sequence[str] | None = None,
    text: str | Sequence[str] | None = None,
    model: Any = None,
    timezone: str | None = None,
    every: str | None = None,
    date_order: str | None = None,
    name_authors: bool = False,
) -> Report:
    """Work out each label's share: overall, over time and by group.

    Args:
        results: What `classify` wrote, as a file or a table.
        by: Columns to break the shares down by. They may hold lists, as `mentions` does.
        time: The column of dates. By default, one with a usual name.
        checked: A sheet from `sample` with labels filled in, to correct the shares.
        examples: Quote the top posts and the unsure ones.
        label: The outputs to report, the main one first. By default, all.
        model: The models that made the results, for their cards. Bundled ones are recognised.
        timezone: Where times that carry a zone are shown. By default, Mexico City.
        every: `hour`, `day`, `week`, `month` or `year`. By default, what fits.
        date_order: `dmy` or `mdy`, for dates that could be either.
        name_authors: Show names when `by` is the author, rather than numbers.
    """
    check_options(timezone, every, date_order)
    frame = as_frame(results)
    outputs = outputs_of(frame)
    of_authors = _are_of_authors(frame, outputs)
    samples = {} if checked is None else read_checked(checked, frame, outputs)
    shown = [samples[o.name].output if o.name in samples else o for o in _shown(outputs, label)]
    # A corrected share leads, unless the user has put the labels in order.
    shown.sort(key=lambda output: not label and output.name not in samples)
    conditions = {o.name: parent for o in shown if (parent := condition(outputs, o.name))}
    general = [output for output in shown if output.name not in conditions]
    texts = text_of(frame, text) if text or examples else optional_text(frame)
    timeline = _timeline(frame, time, timezone, every, date_order)
    retweets, models = _retweets(frame), models_behind(outputs, model)

    whole = Breakdown("all", None, Groups.whole(len(frame)))
    breakdowns, counts, numbered = [whole], {}, []
    if timeline:
        breakdowns.append(Breakdown("period", timeline.column, timeline.periods()))
        if halves := timeline.halves():
            breakdowns.append(Breakdown("half", timeline.column, halves))
    for name in dict.fromkeys([by] if isinstance(by, str) else by or ()):
        groups = _groups(frame, name, None if examples else texts)
        counts[name], groups = len(groups.names), groups.first(MOST_GROUPS)
        if _is_author(name) and not name_authors:
            numbered.append(name)
            numbers = [who and f"#{n}" for n, who in enumerate(groups.names, 1)]
            groups = replace(groups, names=numbers)
        breakdowns.append(Breakdown("group", name, groups))

    tables = []
    for output in shown:
        views = breakdowns
        if parent := conditions.get(output.name):
            siblings = [
                n for n, other in conditions.items() if other == parent and n != output.name
            ]
            views = [
                whole,
                *(Breakdown("cross", n, Groups.of(frame[f"{n}_pred"])) for n in siblings),
            ]
            output = replace(output, positive=None)  # Of two kinds, both are worth stating.
        tables.append(figures(output, views, retweets, samples.get(output.name)))
    marks, quoted = pl.DataFrame(schema=words.SCHEMA), []
    if texts is not None:
        authors = [frame[name].cast(pl.String) for name in _author_columns(frame)]
        marks = words.marking_words(texts, general, pl.concat(authors) if authors else None)
        if examples:
            quoted = [each for o in general for each in examples_of(frame, texts, o, models)]
    return Report(
        figures=pl.concat(tables),
        words=marks,
        rows=len(frame),
        retweets=0 if retweets is None else int(retweets.sum()),
        conditions=conditions,
        group_counts=counts,
        numbered=numbered,
        of_authors=of_authors,
        all_flagged=_all_flagged(outputs, models),
        timeline=timeline,
        cards={model.name: model.card for model in models},
        bundled=model is None,
        examples=quoted,
    )


def _shown(outputs: dict[str, Predictions], label: str | Sequence[str] | None) -> list[Predictions]:
    names = [label] if isinstance(label, str) else label
    shown = chosen(outputs, names or [name for name, output in outputs.items() if output.scored])
    for output in shown:
        if len(output.classes) > MOST_CLASSES:
            raise TamizError(
                f"Output {output.name!r} has {len(output.classes):,} classes, and a report shows "
                f"{MOST_CLASSES}. Name the others with --label."
            )
    return shown


def _are_of_authors(frame: pl.DataFrame, outputs: dict[str, Predictions]) -> bool:
    if frame.columns[1:2] != ["posts"] or optional_text(frame) is not None:
        return False
    if any(f"{name}_share" in frame.columns for name in outputs):
        raise TamizError(
            "These results have each author's commonest answer, which says little of the posts. "
            f"Classify without --author, and report with --by {frame.columns[0]}."
        )
    return frame["posts"].dtype.is_integer()


def _all_flagged(outputs: dict[str, Predictions], models: list[Any]) -> bool:
    many = {each.name for model in models for each in model.outputs if each.positive is None}
    flags = [o.codes == o.positive for o in outputs.values() if o.is_yes_no]
    # Of two classes with other names, the filter leaves the one that the score is of.
    lone = (o for o in outputs.values() if len(o.classes) == 1 and o.name not in many)
    flags += [o.codes == 0 for o in lone if o.scores[o.codes == 0].mean() > 0.5]
    return bool(flags and np.any(flags, axis=0).all())


def _timeline(
    frame: pl.DataFrame, time: str | None, zone: str | None, every: str | None, order: str | None
) -> Timeline | None:
    if time:
        return Timeline.of(column(frame, time), zone, every, order)
    errors = []
    for name in TIME_NAMES:  # `time` may hold the hour alone, beside a `date`
        values = optional_column(frame, name)
        if values is not None and values.count():
            try:
                return Timeline.of(values, zone, every, order)
            except TamizError as error:
                errors.append(error)
    if errors:
        warnings.warn(f"The report leaves out time. {errors[-1]}", TamizWarning, stacklevel=3)
    return None


def _retweets(frame: pl.DataFrame) -> Array | None:
    values = optional_column(frame, "is_retweet")
    if values is None:
        return None
    retweets = label_keys(values).eq_missing(YES)
    return retweets.to_numpy() if retweets.any() else None


def _groups(frame: pl.DataFrame, name: str, unquotable: pl.Series | None) -> Groups:
    if unquotable is not None and name_key(name) == name_key(unquotable.name):
        raise TamizError(f"--by {name} would quote the posts. Add --examples if you mean to.")
    values = column(frame, name)
    is_mentions = name_key(name) == "mentions" and values.dtype == pl.List(pl.String)
    return Groups.of(_in_one_case(values) if is_mentions else values)


def _in_one_case(mentions: pl.Series) -> pl.Series:
    """Each account as it is most often typed: its name ignores case."""
    typed = mentions.explode(empty_as_null=False).alias("name").value_counts()
    name = pl.col("name")
    usual = typed.sort("count", "name", descending=True).select(
        name, usual=name.first().over(name.str.to_lowercase())
    )
    others = usual.filter(name != pl.col("usual"))
    return mentions.list.eval(pl.element().replace(dict(others.rows())))


def _is_author(name: str) -> bool:
    return name_key(name) in map(name_key, AUTHOR_NAMES)


def _author_columns(frame: pl.DataFrame) -> list[str]:
    return [n for n, dtype in frame.schema.items() if _is_author(n) and not dtype.is_nested()]
