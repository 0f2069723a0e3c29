"""`tamiz.inspect`: classes, lengths, vocabulary, duplicates, conflicts and leaks."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from tamiz.authors import author_labels, author_names
from tamiz.errors import TamizError
from tamiz.files import as_frame, column, text_of
from tamiz.files.columns import name_key
from tamiz.files.roles import AUTHOR_NAMES, TIME_NAMES
from tamiz.inspection.leaks import leaks
from tamiz.labels import Labels
from tamiz.text.column import as_texts
from tamiz.text.language import foreign_share
from tamiz.text.tokens import tokenise

_MOST_CLASSES = 20
_EXAMPLES = 10
_BATCH_ROWS = 200_000
_NOT_LABELS = set(map(name_key, ("id", "is_retweet", "reply_to", *AUTHOR_NAMES, *TIME_NAMES)))


def inspect(
    data: Any,
    *,
    label: str | Sequence[str] | None = None,
    text: str | Sequence[str] | None = None,
    author: str | None = None,
) -> dict[str, Any]:
    """Describe a file or table of posts. This is what `tamiz inspect --json` prints.

    Args:
        label: The label columns. By default, every column that has few different values.
        author: Count classes by author rather than by post.
    """
    posts = as_frame(data)
    texts = as_texts(text_of(posts, text))
    used = [text] if isinstance(text, str) else list(text or [texts.name])
    others = posts.drop(name for name in posts.columns if name_key(name) in map(name_key, used))
    names = [label] if isinstance(label, str) else list(label or ())
    lengths, copies = _text_summary(texts)
    found: dict[str, Any] = {"rows": len(posts), "columns": posts.columns, "text": lengths}
    found["duplicates"] = _duplicates(copies)
    if author:
        authors = author_names(posts, author)
        others = _by_author(posts, others, authors, names, used)
        sizes = authors.drop_nulls().unique_counts().to_numpy()
        found["authors"] = {"column": author, "count": len(sizes), "posts": _spread(sizes)}
    found["labels"] = [
        _label_summary(others, name, None if author else copies)
        for name in names or _likely_labels(others)
    ]
    return found


def _spread(values: Any) -> dict[str, float]:
    values = values if len(values) else np.zeros(1)
    found = (values.mean(), values.std(), values.min(), np.median(values), values.max())
    return dict(zip(("mean", "sd", "min", "median", "max"), map(float, found), strict=True))


def _text_summary(texts: pl.Series) -> tuple[dict[str, Any], pl.DataFrame]:
    """Also gives the rows whose text is repeated, apart from case, spacing, mentions and links."""
    rows = (texts.str.strip_chars().str.len_bytes() > 0).arg_true()
    written = texts.gather(rows)
    terms, counts, hashes = [], [], []
    for start in range(0, max(len(written), 1), _BATCH_ROWS):
        tokens = tokenise(written.slice(start, _BATCH_ROWS))
        words = tokens.vocabulary.strings
        terms.append(np.diff(tokens.bounds))
        counts.append(pl.DataFrame({"term": words, "n": np.bincount(tokens.ids, None, len(words))}))
        hashes.append(tokens.words.list.join(" ").hash())
    vocabulary = pl.concat(counts).group_by("term").sum()["n"]
    lengths = np.concatenate(terms)
    keys = pl.DataFrame({"row": rows, "key": pl.concat(hashes)})
    return {
        "column": texts.name,
        "blank": len(texts) - len(written),
        "characters": _spread(written.str.len_chars().to_numpy()),
        "terms_per_text": _spread(lengths),
        "terms": int(lengths.sum()),
        "vocabulary": len(vocabulary),
        "seen_once": int((vocabulary == 1).sum()),
        "lexical_diversity": len(vocabulary) / max(int(lengths.sum()), 1),
        "not_spanish": foreign_share(written.gather_every(len(written) // _BATCH_ROWS + 1)),
    }, keys.filter(pl.col("key").is_duplicated())


def _sets_of_rows(copies: pl.DataFrame) -> list[list[int]]:
    sets = copies.group_by("key", maintain_order=True).agg(pl.col("row").head(_EXAMPLES) + 1)
    return sets["row"].head(_EXAMPLES).to_list()


def _duplicates(copies: pl.DataFrame) -> dict[str, Any]:
    texts = copies["key"].n_unique()
    return {"texts": texts, "extra_rows": len(copies) - texts, "examples": _sets_of_rows(copies)}


def _by_author(
    posts: pl.DataFrame,
    others: pl.DataFrame,
    authors: pl.Series,
    labels: list[str],
    text: list[str],
) -> pl.DataFrame:
    """A row per author, with the named labels and every other column that is theirs."""
    flat = others.select(n for n, dtype in others.schema.items() if not dtype.is_nested())
    taken = set(map(name_key, [authors.name, *labels]))
    table = author_labels(posts, authors, labels, text)
    for values in flat:
        pairs = pl.DataFrame({"author": authors, "value": values}).drop_nulls().unique()
        # Spellings of one label may differ, so only a clear excess rules a column out unread.
        if name_key(values.name) not in taken and len(pairs) <= 2 * len(table):
            with suppress(TamizError):
                stated = author_labels(posts, authors, [values.name], text)
                table = table.hstack([stated[values.name]])
    return table.drop(authors.name)


def _likely_labels(table: pl.DataFrame) -> list[str]:
    def is_likely(values: pl.Series) -> bool:
        if values.dtype.is_nested() or values.dtype.is_temporal() or values.dtype == pl.Binary:
            return False
        if name_key(values.name) in _NOT_LABELS or values.name.endswith("_score"):
            return False
        if values.n_unique() > 5 * _MOST_CLASSES:
            return False
        counts = Labels.of(values).counts
        return 2 <= len(counts) <= _MOST_CLASSES and len(counts) <= max(2, counts.sum() / 2)

    return [values.name for values in table if is_likely(values)]


def _label_summary(table: pl.DataFrame, name: str, copies: pl.DataFrame | None) -> dict[str, Any]:
    labels = Labels.of(column(table, name))
    counts = labels.counts
    summary = {
        "name": name,
        "classes": [
            {"class": labels.classes[code], "count": int(counts[code])}
            | {"share": float(counts[code] / counts.sum())}
            for code in np.argsort(-counts, kind="stable")
        ],
        "blank": int((labels.codes < 0).sum()),
        "imbalance": _spread(counts)["sd"],
        "leaks": leaks(
            table.drop(c for c in table.columns if name_key(c) == name_key(name)), labels
        ),
    }
    if copies is not None:
        labelled = copies.with_columns(code=labels.codes[copies["row"].to_numpy()])
        torn = labelled.filter(pl.col("code") >= 0).filter(
            pl.col("code").n_unique().over("key") > 1
        )
        summary["conflicts"] = {"texts": torn["key"].n_unique(), "examples": _sets_of_rows(torn)}
    return summary
