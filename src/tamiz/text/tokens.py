"""The tokeniser that training, prediction and the encoder all share."""

import secrets
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from tamiz.text.chunks import mix, number_distinct, split_chunks
from tamiz.text.column import utf8_buffers
from tamiz.text.compiled import Array, kernel, u64
from tamiz.text.folding import fold_chunks
from tamiz.text.lexicon import Search
from tamiz.text.repairs import repair
from tamiz.text.spelling import (
    ADDRESS,
    ALTERED,
    CHUNK_END,
    CODE,
    DROPPED,
    LETTER,
    MENTION,
    SPACE,
    STARTS_WORD,
    UPPER,
    Spelling,
    default_spelling,
)

# A token's traits. The two lowest bits are its case.
LOWER_CASE, CAPITALISED, ALL_CAPITALS, CASE = 0, 1, 2, 3
WORD, ATTACHED, REPAIRED = 4, 8, 16
# The columns of a piece: a token of a distinct chunk.
_START, _END, _FIRST_LETTER, _LAST_LETTER, _TRAITS = range(5)

MASK_NAMES = {chr(MENTION): "@usuario", chr(ADDRESS): "http"}
# It only tells chunks apart within a call. Being random, no post can be made to pass for another.
_SALT = np.uint64(secrets.randbits(64))


@kernel
def _cut_pieces(
    chars: Array, positions: Array, chunk_count: int, salt: np.uint64
) -> tuple[Array, Array, Array, Array]:
    pieces = np.empty((len(positions), 5), np.int32)
    hashes, letters = np.empty(len(positions), np.uint64), np.empty(len(positions), np.int32)
    bounds = np.zeros(chunk_count + 1, np.int32)
    at = count = used = chunk = attached = 0
    while at < len(positions):
        char = chars[at]
        if char & (SPACE | DROPPED):
            attached = 0
            if char & CHUNK_END:
                chunk += 1
                bounds[chunk] = count
            at += 1
            continue
        pieces[count, _START], pieces[count, _FIRST_LETTER] = positions[at], used
        state, flags, capitals, following = salt, 0, 0, char
        joins = LETTER if char & LETTER else -1
        while True:
            flags |= following
            if not following & DROPPED:
                letters[u64(used)] = following & CODE
                state = mix(state, following & CODE)
                capitals += following & UPPER != 0
                used += 1
            at += 1
            following = chars[u64(at)]
            if following & (LETTER | STARTS_WORD) != joins and not following & DROPPED:
                break
        traits = attached * (not char & STARTS_WORD)
        traits |= WORD * (char & LETTER != 0) | REPAIRED * (flags & ALTERED != 0)
        if capitals:
            traits |= ALL_CAPITALS if capitals > 1 else CAPITALISED
        pieces[count, _END], pieces[count, _LAST_LETTER] = positions[at], used
        pieces[count, _TRAITS], hashes[count] = traits, state
        count += 1
        attached = ATTACHED
    return pieces[:count], hashes[:count], letters[:used], bounds


@kernel
def _expand(
    chunks: Array, chunk_bounds: Array, piece_bounds: Array, piece_codes: Array
) -> tuple[Array, Array]:
    """Replace each chunk by its pieces' codes."""
    # Rows: a chunk's length and first three codes, which are copied whether it has them or not.
    heads = np.zeros((len(piece_bounds) - 1, 4), np.int32)
    for chunk in range(len(heads)):
        heads[chunk, 0] = piece_bounds[chunk + 1] - piece_bounds[chunk]
        for place in range(min(3, len(piece_codes) - piece_bounds[chunk])):
            heads[chunk, place + 1] = piece_codes[u64(piece_bounds[chunk] + place)]
    total = 3
    for chunk in chunks:
        total += heads[np.uint32(chunk), 0]
    codes, bounds = np.empty(total, np.int32), np.zeros(len(chunk_bounds), np.int64)
    count = u64(0)
    for row in range(len(chunk_bounds) - 1):
        for at in range(u64(chunk_bounds[row]), u64(chunk_bounds[row + 1])):
            own = np.uint32(chunks[at])
            for place in range(3):
                codes[count + u64(place)] = heads[own, place + 1]
            for place in range(3, heads[own, 0]):
                codes[count + u64(place)] = piece_codes[piece_bounds[own] + place]
            count += u64(heads[own, 0])
        bounds[row + 1] = count
    return codes[:count], bounds


@dataclass(frozen=True)
class Vocabulary:
    """A batch's distinct tokens: entry i is the code points `letters[starts[i]:ends[i]]`."""

    letters: Array
    starts: Array
    ends: Array
    is_word: Array

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def initials(self) -> Array:
        return self.letters[self.starts]

    @cached_property
    def names(self) -> list[str]:
        text = self.letters.astype("<u4").tobytes().decode("utf-32-le")
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        words = (text[start:end] for start, end in spans)
        return [MASK_NAMES.get(word, word) for word in words]

    @cached_property
    def strings(self) -> pl.Series:
        return pl.Series(self.names, dtype=pl.String)


class Tokens:
    """The tokens of a batch of texts. Text i has those from `bounds[i]` to `bounds[i + 1]`."""

    def __init__(self, texts: pl.Series, spelling: Spelling) -> None:
        self.data, self.offsets = utf8_buffers(texts)
        edges, hashes, chunk_bounds = split_chunks(self.data, self.offsets, _SALT)
        chunks, firsts = number_distinct(hashes)
        chars, positions = fold_chunks(
            self.data, edges, firsts, spelling.alphabet, spelling.literals
        )
        repair(chars, Search.of(spelling.lexicon))
        pieces, hashes, letters, piece_bounds = _cut_pieces(chars, positions, len(firsts), _SALT)
        self._piece_ids, distinct = number_distinct(hashes)
        self._pieces, self._layout = pieces, (chunks, chunk_bounds, piece_bounds)
        self._chunk_starts, self._first_chunks = edges[:, 0], firsts
        self.ids, self.bounds = _expand(*self._layout, self._piece_ids)
        first, last, traits = pieces.take(distinct, axis=0).T[_FIRST_LETTER:].copy()
        self.vocabulary = Vocabulary(letters, first, last, traits & WORD != 0)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def sum_per_text(self, values: Array) -> Array:
        """For each text, the sum over its tokens of a value given per vocabulary entry."""
        return np.diff(np.concatenate([[0], np.cumsum(values[self.ids])])[self.bounds])

    @cached_property
    def traits(self) -> Array:
        return _expand(*self._layout, self._pieces[:, _TRAITS].copy())[0]

    @cached_property
    def spans(self) -> Array:
        """Each token's first byte in `data`, and the byte after its last."""
        chunks, _, piece_bounds = self._layout
        pieces, _ = _expand(*self._layout, np.arange(len(self._pieces), dtype=np.int32))
        shifts = self._chunk_starts - self._chunk_starts[self._first_chunks][chunks]
        shifts = np.repeat(shifts, np.diff(piece_bounds)[chunks])
        return self._pieces[pieces, _START : _END + 1] + shifts[:, None]

    @cached_property
    def character_spans(self) -> Array:
        """`spans` as Python would slice each token's own text."""
        characters = np.concatenate([[0], np.cumsum(self.data & 0xC0 != 0x80)])
        origins = np.repeat(characters[self.offsets[:-1]], np.diff(self.bounds))
        return characters[self.spans] - origins[:, None]

    @property
    def words(self) -> pl.Series:
        """Each text's normalised tokens, as a column of lists."""
        import pyarrow as pa

        strings = self.vocabulary.strings.gather(self.ids).to_arrow()
        return pl.Series("words", pa.LargeListArray.from_arrays(self.bounds, strings))


def tokenise(texts: pl.Series, spelling: Spelling | None = None) -> Tokens:
    return Tokens(texts, spelling or default_spelling())
