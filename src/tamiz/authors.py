"""From a table of posts to a row per author."""

from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from tamiz.errors import TamizError, listed
from tamiz.files import column, text_of
from tamiz.labels import label_keys


def author_names(posts: pl.DataFrame, author: str) -> pl.Series:
    """Each row's author, or null. A stray space or a decomposed accent makes no other person."""
    names = column(posts, author).alias(author)
    if names.dtype.is_nested():
        raise TamizError(f"Column {author!r} holds lists or records. Give one author's name a row.")
    if names.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return names
    names = names.cast(pl.String)
    written = names.unique()
    tidy = written.str.strip_chars().str.normalize("NFC").replace("", None)
    untidy = written.ne_missing(tidy)
    return names.replace(written.filter(untidy), tidy.filter(untidy)) if untidy.any() else names


def author_labels(
    posts: pl.DataFrame,
    authors: pl.Series,
    labels: Sequence[str],
    text: str | Sequence[str] | None = None,
) -> pl.DataFrame:
    """A row per author, in order of first appearance: the name in `authors`, then each label.

    A label written on any one of an author's posts counts for the author. Two different labels
    for one author, or a post with no author, are an error. A chat's service lines have neither
    author nor text, and are left out.
    """
    author, nameless = authors.name, authors.is_null()
    if nameless.any():
        with suppress(TamizError):  # a table of labels may have no text
            nameless &= text_of(posts, text).str.contains(r"\S").fill_null(False)
    if nameless.any():
        raise TamizError(
            f"Column {author!r} names no author in row {listed(nameless.arg_true() + 1)}. "
            "Fill in or remove those rows."
        )
    names = authors.drop_nulls().unique(maintain_order=True)
    table = names.to_frame()
    for label in dict.fromkeys(labels):
        if label != author:
            stated = _label_of_each(authors, column(posts, label).alias(label))
            table = table.join(stated, on=author, how="left", maintain_order="left")
    return table


def _label_of_each(authors: pl.Series, values: pl.Series) -> pl.DataFrame:
    pairs = pl.DataFrame({"author": authors, "value": values}).unique(maintain_order=True)
    pairs = pairs.with_columns(key=label_keys(pairs["value"].alias(values.name)))
    pairs = pairs.drop_nulls(["author", "key"]).unique(
        ["author", "key"], keep="first", maintain_order=True
    )
    torn = pairs.filter(pl.col("author").is_duplicated())
    if len(torn):
        first = torn["author"][0]
        others = torn["author"].unique(maintain_order=True)[1:]
        raise TamizError(
            f"Author {first!r} has conflicting labels in column {values.name!r}: "
            f"{listed(torn.filter(pl.col('author') == first)['value'])}. "
            + (f"The same goes for {listed(others)}. " if len(others) else "")
            + "Give each author one label, or leave it blank."
        )
    return pairs.select(pl.col("author").alias(authors.name), pl.col("value").alias(values.name))
