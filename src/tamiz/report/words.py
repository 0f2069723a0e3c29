"""The common words that mark each label. None is rare enough to point to a post or a person."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from tamiz.evaluation.metrics import Array
from tamiz.evaluation.outputs import Predictions
from tamiz.text.tokens import MASK_NAMES, Tokens, tokenise

FEWEST_POSTS = 5
_MOST_BYTES = 20_000_000
_SHOWN = 15
# Wider than the models' mask, which takes X's names alone: WhatsApp's have spaces, others dots.
_MENTION = r"\B@(?:\u2068[^\u2069]*\u2069|\w+(?:[.@-]\w+)*)"
SCHEMA = {"label": pl.String, "class": pl.String, "word": pl.String, "posts": pl.Int64}


def marking_words(
    texts: pl.Series, outputs: Sequence[Predictions], authors: pl.Series | None
) -> pl.DataFrame:
    """Words at least twice as common in a class as outside it, by the z-score of their log-odds."""
    rows = _distinct_rows(texts)
    tokens = tokenise(texts.gather(rows).str.replace_all(_MENTION, " "))
    uses, words = _uses(tokens), tokens.vocabulary.strings
    # Posts with the same set of words, such as copies sent to different accounts, count once.
    signatures = uses @ np.random.default_rng(0).integers(2**48, size=len(words))
    first = pl.Series(signatures).is_first_distinct().to_numpy()
    allowed = (
        words.str.len_chars().is_between(3, 24) & ~words.is_in(MASK_NAMES.values())
    ).to_numpy()
    allowed = allowed & tokens.vocabulary.is_word
    if authors is not None:
        allowed &= ~words.is_in(_parts_of_names(authors).implode()).to_numpy()
    found = []
    for output in outputs:
        codes = np.where(first, output.codes[rows], -1)
        for code in output.reported:
            inside, outside = codes == code, (codes >= 0) & (codes != code)
            counts = inside.astype(np.int32) @ uses
            z = _z_scores(counts, inside.sum(), outside.astype(np.int32) @ uses, outside.sum())
            marks = np.flatnonzero(allowed & (counts >= FEWEST_POSTS) & (z > 2))
            name = None if output.is_yes_no else str(output.classes[code])
            for word in marks[np.argsort(-z[marks], kind="stable")[:_SHOWN]]:
                found.append((output.name, name, words[int(word)], int(counts[word])))
    return pl.DataFrame(found, schema=SCHEMA, orient="row")


def _distinct_rows(texts: pl.Series) -> Array:
    """Of a very large file, a random part."""
    rows = (texts.hash().is_first_distinct() & texts.is_not_null()).arg_true().to_numpy()
    size = int(texts.str.len_bytes().cast(pl.Int64).gather(rows).sum())
    return rows[np.random.default_rng(0).random(len(rows)) * size <= _MOST_BYTES]


def _uses(tokens: Tokens) -> csr_array:
    """Texts by words: 1 where the text has the word."""
    shape = (len(tokens), len(tokens.vocabulary))
    uses = csr_array(
        (np.ones(len(tokens.ids), np.int32), tokens.ids.copy(), tokens.bounds.copy()), shape
    )
    uses.sum_duplicates()
    uses.data[:] = 1
    return uses


def _parts_of_names(authors: pl.Series) -> pl.Series:
    """Words that single out an author. One found in many names singles out nobody."""
    names = authors.drop_nulls().unique().cast(pl.String).str.strip_chars("@")
    tokens = tokenise(names)
    return tokens.vocabulary.strings.filter(_uses(tokens).sum(axis=0) < 20)


def _z_scores(inside: Array, insiders: int, outside: Array, outsiders: int) -> Array:
    cells = np.stack([inside, insiders - inside, outside, outsiders - outside]) + 0.5
    log_odds = np.log(cells[0] * cells[3] / (cells[1] * cells[2]))
    # Without this, the commonest function words win on a slight difference.
    twice = inside * float(outsiders) >= 2 * outside * float(insiders)
    return np.where(twice, log_odds / np.sqrt((1 / cells).sum(axis=0)), 0)
