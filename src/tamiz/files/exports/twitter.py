"""Tweets: X's archive, API v1.1, and API v2 as twarc saves it, in pages or flattened."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import polars as pl

from tamiz.errors import listed
from tamiz.files.exports.posts import get, objects, posts_frame, word
from tamiz.files.records import parse_lines
from tamiz.files.source import Source
from tamiz.files.table import Batches, Table

_COLUMNS = ("id", "text", "author", "time", "reply_to", "mentions", "is_retweet", "lang")
_V1_ONLY = {"id_str", "user", "tweet"}
_V2_ONLY = ("edit_history_tweet_ids", "referenced_tweets", "public_metrics", "__twarc")
# The platform's other plain values. Any key that is not among them is the user's, and is kept.
_PLAIN_FIELDS = """
    id_str full_text created_at source truncated in_reply_to_status_id in_reply_to_status_id_str
    in_reply_to_user_id in_reply_to_user_id_str in_reply_to_screen_name is_quote_status
    quoted_status_id quoted_status_id_str quote_count reply_count retweet_count favorite_count
    favorited retweeted possibly_sensitive possibly_sensitive_appealable filter_level timestamp_ms
    withheld_copyright withheld_scope author_id conversation_id reply_settings community_id
""".split()
Tweet = dict[str, Any]


def recognises(item: Any) -> bool:
    """Whether this has the platform's nesting. A user's flat table of tweets keeps its columns."""
    return (
        _is_v1(get(item, "tweet"), wrapped=True) or _is_v1(item) or _is_v2(item) or _is_page(item)
    )


def _is_v1(item: Any, *, wrapped: bool = False) -> bool:
    nested = wrapped or any(isinstance(get(item, key), dict) for key in ("user", "entities"))
    return (
        nested and _has_text(item) and ("id_str" in item or bool(get(item, "user", "screen_name")))
    )


def _is_v2(item: Any) -> bool:
    return (
        _has_text(item)
        and "id" in item
        and (
            any(isinstance(item.get(key), list | dict) for key in _V2_ONLY)
            or ("author_id" in item and bool(get(item, "author", "username")))
        )
    )


def _is_page(item: Any) -> bool:
    tweets = objects(data := get(item, "data"))
    # A user's own records may have an `author_id` too.
    is_flat_table = (
        isinstance(data, list) and _own_keys(tweets[:1]) and "created_at" not in tweets[0]
    )
    return (
        bool(tweets)
        and _has_text(tweets[0])
        and (
            any(key in item for key in ("includes", "__twarc", "matching_rules"))
            or get(item, "meta", "result_count") is not None
            or ("author_id" in tweets[0] and not is_flat_table)
            or _is_v2(tweets[0])
        )
    )


def _has_text(item: Any) -> bool:
    return isinstance(get(item, "full_text") or get(item, "text"), str)


def read_items(name: str, items: list[Any]) -> tuple[pl.DataFrame, list[str]]:
    """A JSON document's tweets or pages, and notes on what was skipped."""
    skipped: list[int] = []
    frame = _frame(enumerate(items, 1), skipped, _own_keys(items))
    notes = [f"Skipped items of {name} that hold no tweet: {listed(skipped)}."] if skipped else []
    return frame, notes


def open_stream(source: Source) -> Table:
    """A tweet or a page a line. Collectors get cut off, so a broken line is only reported."""
    notes: list[str] = []
    own = _own_keys(item for _, item in islice(parse_lines(next(source.blocks())[0]), 1000))

    def batches() -> Batches:
        broken: list[int] = []
        skipped: list[int] = []
        first = 1
        for block, done in source.blocks():
            items = ((first + index, item) for index, item in parse_lines(block))
            yield _frame(_whole(items, broken), skipped, own), done
            first += len(block.splitlines())
        notes[:] = [
            f"Skipped line{'s' * (len(lines) > 1)} {listed(lines, 50)} of {source.name}: {why}."
            for lines, why in ((broken, "broken JSON"), (skipped, "no tweet"))
            if lines
        ]

    return Table(source.name, _frame([], [], own).schema, batches, notes=notes)


def _whole(items: Iterable[tuple[int, Any]], broken: list[int]) -> Iterator[tuple[int, Any]]:
    for line, item in items:
        if isinstance(item, ValueError):
            broken.append(line)
        else:
            yield line, item


def _own_keys(items: Iterable[Any]) -> list[str]:
    """What the user has added to the tweets, such as a label."""
    keys = {
        key: None
        for item in items
        for tweet in _tweets_in(item)
        for key, value in tweet.items()
        if isinstance(value, str | int | float)
    }
    return [key for key in keys if key not in (*_COLUMNS, *_PLAIN_FIELDS)]


def _frame(items: Iterable[tuple[int, Any]], skipped: list[int], own: list[str]) -> pl.DataFrame:
    rows = []
    for number, item in items:
        found = _rows(item, own)
        rows += found
        if not found:
            skipped.append(number)
    return parsed(posts_frame([*_COLUMNS, *own], rows))


def parsed(posts: pl.DataFrame) -> pl.DataFrame:
    """With `text` unescaped, and `time` a time."""
    time = pl.col("time")
    formats = ("%a %b %d %H:%M:%S %z %Y", "%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%d %H:%M:%S %z")
    return posts.with_columns(
        pl.col("text").str.replace_many(["&lt;", "&gt;", "&amp;"], ["<", ">", "&"]),
        time=pl.coalesce(
            time.str.to_datetime(form, time_unit="us", strict=False) for form in formats
        ),
    )


def _tweets_in(item: Any) -> list[Tweet]:
    """Of a page, an archive's entry or a bare tweet."""
    if tweets := objects(get(item, "data")):
        return tweets
    if _has_text(get(item, "tweet")):
        return [item | item["tweet"]]
    return [item] if _has_text(item) else []


def _rows(item: Any, own: list[str]) -> list[tuple[Any, ...]]:
    tweets = _tweets_in(item)
    if objects(get(item, "data")):
        users = {word(user.get("id")): user for user in objects(get(item, "includes", "users"))}
        others = {
            word(other.get("id")): other for other in objects(get(item, "includes", "tweets"))
        }
        rows = [_v2_row(tweet, users, others) for tweet in tweets]
    else:
        rows = [_v1_row(t) if t.keys() & _V1_ONLY else _v2_row(t, {}, {}) for t in tweets]
    return [(*row, *map(tweet.get, own)) for row, tweet in zip(rows, tweets, strict=True)]


def _v1_row(tweet: Tweet) -> tuple[Any, ...]:
    # A retweet's own text is cut short.
    original = tweet.get("retweeted_status")
    content: Any = original if _has_text(original) else tweet
    content = content["extended_tweet"] if _has_text(get(content, "extended_tweet")) else content
    text = word(get(content, "full_text"), get(content, "text"))
    return (
        word(tweet.get("id_str"), tweet.get("id")),
        text,
        word(get(tweet, "user", "screen_name"), get(tweet, "user", "id_str")),
        word(tweet.get("created_at")),
        word(tweet.get("in_reply_to_status_id_str"), tweet.get("in_reply_to_status_id")),
        names_of(get(content, "entities", "user_mentions"), "screen_name"),
        bool(original) or (text or "").startswith("RT @"),
        word(tweet.get("lang")),
    )


def _v2_row(tweet: Tweet, users: dict[Any, Tweet], others: dict[Any, Tweet]) -> tuple[Any, ...]:
    references = {
        word(other.get("type")): other for other in objects(tweet.get("referenced_tweets"))
    }
    retweeted = references.get("retweeted")
    original = others.get(word(get(retweeted, "id")), retweeted)
    content = original if _has_text(original) else tweet
    long = get(content, "note_tweet")
    text = word(get(long, "text"), get(content, "text"))
    author = tweet.get("author") or users.get(word(tweet.get("author_id")))
    return (
        word(tweet.get("id")),
        text,
        word(get(author, "username"), tweet.get("author_id")),
        word(tweet.get("created_at")),
        word(get(references, "replied_to", "id")),
        names_of(
            get(long, "entities", "mentions") or get(content, "entities", "mentions"), "username"
        ),
        retweeted is not None or (text or "").startswith("RT @"),
        word(tweet.get("lang")),
    )


def names_of(mentions: Any, key: str) -> list[str]:
    return list(dict.fromkeys(name for user in objects(mentions) if (name := word(user.get(key)))))
