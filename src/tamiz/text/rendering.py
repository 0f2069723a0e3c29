"""Windows of tokens as text again, for an encoder: masked, and with disguises undone."""

from itertools import pairwise

import numpy as np

from tamiz.text.compiled import Array, kernel
from tamiz.text.tokens import ATTACHED, REPAIRED, Tokens
from tamiz.text.windows import Windows

# More of a flood tells an encoder nothing new, and costs as much as words do.
_MOST_REPEATS = 2
_MOST_SYMBOLS_IN_A_ROW = 8
_LONGEST_WORD_BYTES = 200


def render(tokens: Tokens, windows: Windows, *, folded: bool) -> list[str]:
    """Folded text is the normalised tokens between spaces. Otherwise case and accents stay."""
    encoded = [name.encode() for name in tokens.vocabulary.names]
    names, edges = np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)])
    spans = np.column_stack([edges[:-1], edges[1:]])[tokens.ids]
    spaced = np.ones(len(tokens.ids), np.bool_)
    if not folded:
        as_written = (tokens.traits & REPAIRED == 0)[:, None]
        spans = np.where(as_written, tokens.spans + len(names), spans)
        spaced = tokens.traits & ATTACHED == 0
    source = np.concatenate([names, tokens.data])
    is_symbol = ~tokens.vocabulary.is_word
    data, offsets = _join(
        source, spans, spaced, tokens.ids, is_symbol, windows.starts, windows.ends
    )
    joined = data.tobytes()
    return [joined[start:end].decode() for start, end in pairwise(offsets.tolist())]


@kernel
def _join(
    source: Array,
    spans: Array,
    spaced: Array,
    ids: Array,
    is_symbol: Array,
    starts: Array,
    ends: Array,
) -> tuple[Array, Array]:
    most = 0
    for window in range(len(starts)):
        for token in range(starts[window], ends[window]):
            most += spans[token, 1] - spans[token, 0] + 1
    data, offsets = np.empty(most, np.uint8), np.zeros(len(starts) + 1, np.int64)
    used = 0
    for window in range(len(starts)):
        repeats = symbols = 0
        for token in range(starts[window], ends[window]):
            follows = token > starts[window]
            repeats = repeats + 1 if follows and ids[token] == ids[token - 1] else 1
            symbols = symbols + (repeats <= _MOST_REPEATS) if is_symbol[ids[token]] else 0
            if repeats > _MOST_REPEATS or symbols > _MOST_SYMBOLS_IN_A_ROW:
                continue
            if follows and spaced[token]:
                data[used] = ord(" ")
                used += 1
            for at in range(spans[token, 0], spans[token, 1]):
                if at - spans[token, 0] >= _LONGEST_WORD_BYTES and source[at] & 0xC0 != 0x80:
                    break
                data[used] = source[at]
                used += 1
        offsets[window + 1] = used
    return data[:used], offsets
