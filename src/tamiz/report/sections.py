"""Arrange a report's figures for the page."""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import polars as pl

from tamiz.evaluation.prevalence import Share, difference
from tamiz.evaluation.strata import ENOUGH_CHECKED
from tamiz.report import charts
from tamiz.report.page import Language, percent
from tamiz.report.words import FEWEST_POSTS

if TYPE_CHECKING:
    from tamiz.report.building import Report

_MOST_CHARTS, _CHART_GROUPS, _TABLE_GROUPS = 12, 12, 50
_LONGEST_NAME = 80
_EXPORT_COLUMNS = {"mentions": "account mentioned", "author": "author", "lang": "language"}
Row = dict[str, Any]


@dataclass(frozen=True)
class Series:
    """One label, or one class of a label."""

    label: str
    name: str
    figures: pl.DataFrame
    words: list[Row]

    def rows(self, view: str, by: str | None = None) -> list[Row]:
        """Those with retweets, each holding its counterpart without them as `originals`."""
        found = self.figures.filter(pl.col("view") == view)
        found = found if by is None else found.filter(pl.col("by") == by)
        originals = {row["group"]: row for row in found.filter(~pl.col("with_retweets")).to_dicts()}
        rows = found.filter("with_retweets").to_dicts()
        return [row | {"originals": originals.get(row["group"])} for row in rows]

    @property
    def overall(self) -> Row:
        return self.rows("all")[0]


def sections(report: "Report", say: Language) -> dict[str, Any]:
    everything = _series(report, say)
    general = _general(report, everything)
    charted, lead = general[:_MOST_CHARTS], general[0]
    return {
        "report": report,
        "lead": lead,
        "trend": _trend(lead),
        "overall": general,
        "overall_rows": [(series.name, series.overall) for series in general],
        "over_time": _over_time(report, charted, say),
        "diamonds": any(row["too_few_checked"] is False for row in lead.rows("period")),
        "by": [_by(report, name, charted, say) for name in report.group_counts],
        "kinds": [_kinds(*pair, everything, say) for pair in report.conditions.items()],
        "checked": [series for series in everything if series.overall["basis"] == "checked"],
        "enough_checked": ENOUGH_CHECKED,
        "fewest_posts": FEWEST_POSTS,
        "version": version("tamiz"),
    }


def headline(report: "Report") -> Row:
    """The row of the figures that the page leads with."""
    return _general(report, _series(report, Language("en")))[0].overall


def _general(report: "Report", everything: list[Series]) -> list[Series]:
    return [series for series in everything if series.label not in report.conditions] or everything


def _series(report: "Report", say: Language) -> list[Series]:
    found = []
    for (label,), of_label in report.figures.group_by("label", maintain_order=True):
        overall = of_label.filter(pl.col("view") == "all", "with_retweets")
        for value in overall.sort("share", descending=True, maintain_order=True)["class"]:
            name = say.label(label)
            if value is not None:
                shown = say.class_of(label, value)[:_LONGEST_NAME]
                name = shown if label in report.conditions else f"{name}: {shown}"
            mine = (pl.col("label") == label) & pl.col("class").eq_missing(value)
            words = report.words.filter(mine).to_dicts()
            found.append(Series(label, name, of_label.filter(mine), words))
    return found


def _trend(series: Series) -> Row | None:
    halves = series.rows("half")
    if len(halves) < 2 or any(half["share"] is None for half in halves):
        return None
    gap = difference(*(Share(h["share"], h["share_low"], h["share_high"]) for h in halves))
    return {"first": halves[0], "second": halves[1], "gap": gap}


def _over_time(report: "Report", charted: list[Series], say: Language) -> list[tuple[str, str]]:
    def points(series: Series) -> list[Row]:
        return [_point(row) for row in series.figures.filter(pl.col("view") == "period").to_dicts()]

    if report.timeline is None or len(charted[0].rows("period")) < 2:
        return []
    every = report.timeline.every
    drawn = [(s.name, charts.shares_over_time(points(s), every, say.code)) for s in charted]
    counts = points(charted[0])
    counts += [
        {"time": _milliseconds(start), "with_retweets": retweets, "posts": 0}
        for retweets in sorted({point["with_retweets"] for point in counts})
        for start in report.timeline.gap_edges()
    ]
    return [*drawn, (say("Posts"), charts.posts_over_time(counts, every, say.code))]


def _milliseconds(moment: datetime) -> float:
    return moment.replace(tzinfo=UTC).timestamp() * 1000


def _point(row: Row) -> Row:
    firm = row["basis"] == "checked" and row["with_retweets"] and not row["too_few_checked"]
    return {
        "time": _milliseconds(datetime.fromisoformat(row["group"])),
        "with_retweets": row["with_retweets"],
        "posts": row["posts"],
        "model": row["model_share"],
        "model_low": row["model_share_low"],
        "model_high": row["model_share_high"],
        "share": row["share"] if firm else None,
        "low": row["share_low"],
        "high": row["share_high"],
    }


def _by(report: "Report", by: str, charted: list[Series], say: Language) -> Row:
    def named(series: Series, most: int) -> list[tuple[str, Row]]:
        rows = series.rows("group", by)[:most]
        return [((row["group"] or say("(blank)"))[:_LONGEST_NAME], row) for row in rows]

    table = named(charted[0], _TABLE_GROUPS)
    return {
        "column": by,
        "name": say(_EXPORT_COLUMNS[by]) if by in _EXPORT_COLUMNS else by,
        "groups": report.group_counts[by],
        "in_charts": min(len(table), _CHART_GROUPS),
        "charts": [
            (series, _ranges(rows, say))
            for series in charted
            if (rows := named(series, _CHART_GROUPS))
        ],
        "table": table,
    }


def _kinds(label: str, parent: str, everything: list[Series], say: Language) -> Row:
    """An output such as `behaviour`: its classes' shares, and their counts within each sibling."""
    classes = [series for series in everything if series.label == label]
    columns = [(row["by"], row["group"]) for row in classes[0].rows("cross")]
    return {
        "label": label,
        "parent": parent,
        "posts": classes[0].overall["posts"],
        "chart": _ranges([(series.name, series.overall) for series in classes], say),
        "columns": [say.class_of(by, group or "–") for by, group in columns],
        "cross": [(series.name, series.rows("cross")) for series in classes],
    }


def _ranges(rows: list[tuple[str, Row]], say: Language) -> str:
    def mark(place: int, name: str, row: Row) -> Row:
        note = percent(row["share"])
        if row["share"] is not None:
            note += f" ({percent(row['share_low'])[:-1]}–{percent(row['share_high'])[:-1]})"
        return {
            "place": place,
            "name": name,
            "note": note + (" †" if row["too_few_checked"] else ""),
            "with_retweets": row["with_retweets"],
            "faint": bool(row["too_few_checked"]),
            "share": row["share"],
            "low": row["share_low"],
            "high": row["share_high"],
        }

    marks = [
        mark(place, name, each)
        for place, (name, row) in enumerate(rows)
        for each in filter(None, (row, row["originals"]))
    ]
    return charts.ranges(marks, say.code)
