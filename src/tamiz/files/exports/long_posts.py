"""X's archive has the start of a long post in `tweets.js`, and all of it in `note-tweet.js`."""

from typing import Any

import polars as pl

from tamiz.files.exports.posts import get, objects, posts_frame, word
from tamiz.files.exports.twitter import names_of, parsed

_REPLIED_TO = r"^(?:@\w+\s+)*"
_START_CHARACTERS = 30
_ROW = " row"  # not a name that a user has given a column


def with_whole_posts(tweets: pl.DataFrame, items: Any) -> pl.DataFrame:
    """The two files share no id, so a post is known by its time and its first words."""
    rows = [
        (
            word(get(note, "core", "text")),
            word(get(note, "createdAt")),
            names_of(get(note, "core", "mentions"), "screenName"),
        )
        for note in (item.get("noteTweet") for item in objects(items))
    ]
    notes = parsed(posts_frame(["text", "time", "mentions"], rows)).drop_nulls()
    text, mentions = pl.col("text"), pl.col("mentions")
    start = text.str.replace_all(rf"{_REPLIED_TO}|https?://\S+|\s", "").str.head(_START_CHARACTERS)
    short, long = (
        frame.with_columns(start=start).drop_nulls("time").sort("time")
        for frame in (tweets.select("text", "time", "mentions").with_row_index(_ROW), notes)
    )
    found = short.join_asof(
        long, on="time", by="start", strategy="nearest", tolerance="5s", check_sortedness=False
    ).drop_nulls("text_right")
    whole = found.select(
        _ROW,
        text.str.extract(_REPLIED_TO, 0) + pl.col("text_right").str.replace(_REPLIED_TO, ""),
        mentions.list.concat("mentions_right").list.unique(maintain_order=True),
    )
    return tweets.with_row_index(_ROW).update(whole, on=_ROW).drop(_ROW)
