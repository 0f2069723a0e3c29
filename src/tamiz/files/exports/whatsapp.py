"""A WhatsApp chat, exported on iOS or Android in Spanish or English."""

import re

import polars as pl

from tamiz.errors import TamizError
from tamiz.files.source import Source
from tamiz.files.table import Table

_STAMP = (
    "^[\u200e\u200f]*"
    r"\[?(?P<first>[0-9]{1,4})[/.-](?P<second>[0-9]{1,2})[/.-](?P<third>[0-9]{1,4}),?\s"
    r"(?P<hour>[0-9]{1,2})[:.](?P<minute>[0-9]{2})(?:[:.](?P<seconds>[0-9]{2}))?"
    r"(?:\s?(?P<half>[aApP])\.?\s?[mM]\.?)?(?:\]|\s[-–])\s"
)
_MEDIA = (
    "imagen|v[ií]deo|audio|sticker|gif|documento|tarjeta de contacto|nota de v[ií]deo|multimedia"
    "|image|document|contact card|video note|media|archivo|mensaje de voz|voice message"
)
_NOT_A_POST = "|".join(
    [
        f"<?(?:{_MEDIA}) (?:omitid[oa]|omitted)>?",
        r"<(?:adjunto|attached): [^>]*>",
        r".*\.\w{2,5} \((?:archivo adjunto|file attached)\)",
        r"(?:se eliminó|eliminaste) este mensaje\.?|este mensaje fue eliminado\.?",
        r"(?:this message was deleted|you deleted this message)\.?",
        r"(?:video)?llamada(?: de voz)? perdida|missed (?:voice|video) call",
        r"(?:ubicación|location): https://\S+|null",
    ]
)
_EDITED = "\\s*\u200e?<(?:Se editó este mensaje|This message was edited)\\.?>$"
# Android's notices have no author, but may quote a group's name that has a colon in it.
_NOTICE = r"(?i)\b(?:cambió|cambiaste|creó|creaste|changed|created) (?:el|la|the|this|group)\b"
# iOS puts a left-to-right mark before whatever it wrote itself.
_IOS_NOTICE = "(?s)^\u200e.*"
_IOS_POLL = "^\u200e(ENCUESTA|POLL):"
_IOS_DOCUMENT = "^.*(?:\\.\\w{2,5} • .*| • \u200e?[0-9]+ .*)"
_IOS_MEDIA = (
    f"(?i)(?:{_IOS_DOCUMENT})?"
    f"\u200e(?:(?:{_MEDIA}) (?:omitid[oa]|omitted)|<(?:adjunto|attached): [^>]*>)$"
)
_MENTION = "\\B@(?:\u2068[^\u2069]+\u2069|\\w+)"
_MARKS = "\u200e\u200f\u202a\u202c\u2068\u2069"
_DATE_ORDERS = {
    "dmy": ("third", "second", "first"),
    "mdy": ("third", "first", "second"),
    "ymd": ("first", "second", "third"),
}


def recognises(head: str) -> bool:
    return bool(re.match(_STAMP, re.split(r"[\r\n]", head.lstrip(), maxsplit=1)[0]))


def open_chat(source: Source, date_order: str | None) -> Table:
    if date_order not in (None, *_DATE_ORDERS):
        raise TamizError(f"There is no date order {date_order!r}. Choose dmy, mdy or ymd.")
    lines = pl.Series(re.split(r"\r\n?|\n", source.read_text().lstrip()))
    messages = (
        lines.to_frame("line")
        .group_by(_starts(lines).cum_sum().alias("id"), maintain_order=True)
        .agg(pl.col("line").str.join("\n"))
        .select(
            "id",
            pl.col("line").str.extract_groups(_STAMP).struct.unnest(),
            body=pl.col("line").str.replace(_STAMP, ""),
            on_ios=pl.col("line").str.strip_chars_start(_MARKS).str.starts_with("["),
        )
    )
    parts = pl.col("body").str.extract_groups(r"(?s)^(?P<author>[^\n]+?):(?: |$)(?P<text>.*)")
    written = pl.when(~parts.struct["author"].str.contains(_NOTICE)).then(parts)
    text = _own_words(written.struct["text"])
    frame = messages.select(
        pl.col("id").cast(pl.String),
        text=text,
        author=written.struct["author"].str.strip_chars(_MARKS + "~ \u202f\xa0"),
        time=settled_times(messages, source.name, date_order, in_sequence=True),
        mentions=text.str.extract_all(_MENTION)
        .list.eval(pl.element().str.strip_chars(_MARKS + "@~"))
        .list.unique(maintain_order=True)
        .fill_null([]),
    )
    return Table.of(source.name, frame)


def _starts(lines: pl.Series) -> pl.Series:
    """The lines that start a message. One with no author, dated as no message is, was typed."""
    styles = lines.str.extract(_STAMP, 0).str.strip_chars(_MARKS).str.to_lowercase()
    styles = styles.str.replace_all("[0-9]{1,2}|[ap]", "0").str.replace_all(r"\s", "")
    used = [styles[0], *styles.filter(lines.str.contains(_STAMP + ".+?: ")).unique()]
    return styles.is_in(used).fill_null(False)


def _own_words(text: pl.Expr) -> pl.Expr:
    """What the author typed, without WhatsApp's placeholders and notices. A caption stays."""
    text = text.str.strip_chars()
    placeholder = f"(?i)^\u200e?(?:{_NOT_A_POST})[ ]*(?:\n|$)"
    for pattern in (_EDITED, _IOS_MEDIA, placeholder):
        text = text.str.replace(pattern, "")
    typed = text.str.replace(_IOS_POLL, "$1:").str.replace(_IOS_NOTICE, "")
    text = pl.when("on_ios").then(typed).otherwise(text)
    return text.str.strip_chars().replace("", None)


def settled_times(
    messages: pl.DataFrame, name: str, date_order: str | None, *, in_sequence: bool = False
) -> pl.Series:
    """Settle day and month: by which reading gives real dates, then by which is `in_sequence`."""
    usual = ["ymd"] if len(messages["first"][0]) == 4 else ["dmy", "mdy"]
    readings = [_read_times(messages, order) for order in ([date_order] if date_order else usual)]
    real = [times for times in readings if not times.has_nulls()]
    if not real:
        row = min(readings, key=pl.Series.null_count).is_null().arg_true()[0]
        date = "/".join(messages.select("first", "second", "third").row(row))
        raise TamizError(
            f"Message {row + 1} of {name} has an impossible date or time, on {date}. "
            "Mend it, or check --date-order (in Python, date_order=)."
        )
    in_order = [times for times in real if in_sequence and times.dt.date().is_sorted()] or real
    if not in_order[0].equals(in_order[-1]):
        raise TamizError(
            f"The dates in {name} could have the day or the month first: it starts on "
            f"{'/'.join(messages.select('first', 'second', 'third').row(0))}. Say which with "
            "--date-order dmy or --date-order mdy (in Python, date_order=)."
        )
    return in_order[0]


def _read_times(messages: pl.DataFrame, order: str) -> pl.Series:
    year, month, day, hour = (
        pl.col(part).cast(pl.Int32) for part in (*_DATE_ORDERS[order], "hour")
    )
    half = pl.col("half").str.to_lowercase()
    written = pl.format(
        "{}-{}-{} {}:{}:{}",
        pl.when(year < 100).then(year + 2000).otherwise(year),
        month,
        day,
        pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p")),
        "minute",
        pl.col("seconds").fill_null("00"),
    )
    times = written.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False)
    return messages.select(times).to_series()
