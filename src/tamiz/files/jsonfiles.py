"""JSON and JSON Lines."""

import json
import re
from itertools import islice
from typing import Any

import polars as pl

from tamiz.errors import TamizError, listed
from tamiz.files.columns import is_text_name
from tamiz.files.exports import telegram, twitter
from tamiz.files.exports.long_posts import with_whole_posts
from tamiz.files.records import frame_of, parse_lines
from tamiz.files.schemas import common_schema, conform
from tamiz.files.source import Source
from tamiz.files.table import Batches, Table

ARCHIVE_PREFIX = re.compile(r"\s*window\.YTD\.[\w.]+\s*=")
_WRAPPED = "data datos items records rows results resultados posts publicaciones".split()
_RECORD_A_LINE = re.compile(r"\}[ \t]*[\r\n]\s*\{")


def open_json(source: Source) -> Table:
    start = source.head.lstrip()
    if not start.startswith("[") and (
        source.suffix in (".jsonl", ".ndjson") or _RECORD_A_LINE.search(start)
    ):
        return _open_lines(source)
    try:
        document = _document(source)
    except TamizError as error:
        if getattr(error.__cause__, "msg", "") == "Extra data" and start.startswith("{"):
            return _open_lines(source)
        raise
    if telegram.recognises(document):
        return telegram.open_chats(source.name, document)
    items = document.get("statuses", document) if isinstance(document, dict) else document
    items = items if isinstance(items, list) else [items]
    if any(map(twitter.recognises, items[:20])):
        tweets, notes = twitter.read_items(source.name, items)
        if ARCHIVE_PREFIX.match(start):
            for path in sorted(source.path.parent.glob("note-tweet*.js")):
                tweets = with_whole_posts(tweets, _document(Source(path)))
        return Table.of(source.name, tweets, notes)
    notes = []
    if _is_post(document) and (lists := _lists_of_posts(document)):
        # A wrapper's own `message` is no post, and an article has `comments`.
        notes = [f"Read the list {listed(lists)} of {source.name}, and not the text beside it."]
        document = {key: document[key] for key in lists}
    return Table.of(source.name, frame_of(_records(document, source.name)), notes)


def _is_post(item: Any) -> bool:
    return isinstance(item, dict) and any(
        isinstance(value, str) and is_text_name(key) for key, value in item.items()
    )


def _lists_of_posts(document: dict[str, Any]) -> list[str]:
    lists = (key for key, value in document.items() if _is_list_of(dict, value))
    named = (key for key in lists if is_text_name(key, _WRAPPED))  # not its hashtags or images
    return [key for key in named if any(map(_is_post, document[key]))]


def _document(source: Source) -> Any:
    text = source.read_text()
    if prefix := ARCHIVE_PREFIX.match(text):
        text = re.sub(r"[^\n]", " ", prefix[0]) + text[prefix.end() :].rstrip().removesuffix(";")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise TamizError(
            f"Line {error.lineno}, column {error.colno} of {source.name} is not valid JSON "
            f"({error.msg}). Mend it or export the file again."
        ) from error
    except (ValueError, RecursionError) as error:
        raise source.damaged("JSON", error) from error


def _records(document: Any, name: str) -> list[Any]:
    """The rows of a document: a list, a list under some key, or pandas' columns."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or not document:
        raise TamizError(f"{name} holds no records. Give a JSON list with an object per post.")
    values = list(document.values())
    if isinstance(document.get("columns"), list) and _is_list_of(list, document.get("data")):
        names = list(map(str, document["columns"]))
        if all(len(row) == len(names) for row in document["data"]):
            return [dict(zip(names, row, strict=True)) for row in document["data"]]
    if _is_post(document):
        return [document]
    if lists := [key for key, value in document.items() if _is_list_of(dict, value)]:
        if len(lists) > 1:
            raise TamizError(
                f"{name} holds several lists of records: {listed(lists)}. "
                "Save the one with the posts as its own file."
            )
        return document[lists[0]]
    if _is_list_of(list, values) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if _is_list_of(dict, values):
        if len(values) == 1 and not all(map(str.isdigit, values[0])):
            return _records(values[0], name)
        if any(is_text_name(key) for key in values[0]):
            return [{"id": key} | value for key, value in document.items()]
        rows = dict.fromkeys(row for value in values for row in value)
        return [{key: value.get(row) for key, value in document.items()} for row in rows]
    return [document]


def _is_list_of(kind: type, value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, kind) for v in value)


def _open_lines(source: Source) -> Table:
    first, _ = next(source.blocks())
    if any(twitter.recognises(item) for _, item in islice(parse_lines(first), 20)):
        return twitter.open_stream(source)
    # A key may first appear on the last line, so the columns take a pass of their own.
    parts: list[pl.Schema | None] = []
    schema = pl.Schema()
    for number, (block, _) in enumerate(source.blocks()):
        frame = _read_fast(block)
        parts.append(None if frame is None else frame.schema)
        frame = _read_carefully(source, block, number) if frame is None else frame
        schema = common_schema([schema, frame.schema])

    def batches() -> Batches:
        for number, ((block, done), part) in enumerate(zip(source.blocks(), parts, strict=False)):
            if part is None:
                yield conform(_read_carefully(source, block, number), schema), done
            else:
                yield conform(pl.read_ndjson(block, schema=part), schema), done

    return Table(source.name, schema, batches)


def _read_fast(block: bytes) -> pl.DataFrame | None:
    """Polars' reading of a block, unless it fails or may have changed a value."""
    try:
        frame = pl.read_ndjson(block, infer_schema_length=None)
    except pl.exceptions.PolarsError:
        return None
    for values in (values.alias("v") for values in frame):
        if values.dtype == pl.String and values.str.contains("\0", literal=True).any():
            return None  # Polars reads half an emoji as a NUL
        if values.dtype.is_float() and (values.abs() >= 2**53).any():
            return None  # a rounded id
    # Polars shuffles the keys of a wide record.
    _, first = next(parse_lines(block.lstrip().partition(b"\n")[0]), (0, None))
    place = {name: at for at, name in enumerate(first if isinstance(first, dict) else ())}
    return pl.DataFrame(sorted(frame, key=lambda values: place.get(values.name, len(place))))


def _read_carefully(source: Source, block: bytes, number: int) -> pl.DataFrame:
    records = []
    for index, record in parse_lines(block):
        if isinstance(record, ValueError):
            before = sum(len(lines.splitlines()) for lines, _ in islice(source.blocks(), number))
            raise TamizError(
                f"Line {before + index + 1} of {source.name} is not valid JSON ({record}). "
                "Mend or remove that line: each must hold one whole record."
            )
        records.append(record)
    return frame_of(records)
