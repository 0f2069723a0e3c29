"""Find a column by the name a user gives, and the text by its usual names."""

import re
import unicodedata
from collections.abc import Callable, Container, Sequence
from itertools import chain, count

import polars as pl

from tamiz.errors import TamizError, listed

# Most likely first: a file with `texto` and `descripcion` is about its `texto`.
TEXT_NAMES = (
    "full_text", "texto_completo", "text", "texto", "tweet_text", "comment_text", "tweet", "tuit",
    "comentario", "comment", "mensaje", "message", "textos", "texts", "tweets", "tuits",
    "comentarios", "comments", "mensajes", "messages", "contenido", "content", "raw_content",
    "text_original", "text_display", "post", "publicacion", "body", "cuerpo", "noticia",
    "articulo", "article", "frase", "oracion", "sentence", "caption", "test_case",
)  # fmt: skip


def name_key(name: str) -> str:
    """A column's name without its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


_TEXT_KEYS = frozenset(map(name_key, TEXT_NAMES))
_WHOLE_KEYS, _CUT_KEYS = ("fulltext", "textocompleto"), ("text", "texto")


def is_text_name(name: str, also: Sequence[str] = ()) -> bool:
    """Whether a header cell is a usual name for the text, or one of those the user gave."""
    return len(name) < 200 and name_key(name) in _TEXT_KEYS | set(map(name_key, also)) - {""}


def column(frame: pl.DataFrame, name: str) -> pl.Series:
    """The column called `name`, or the only one that differs from it in case, accents or spaces."""
    if name in frame.columns:
        return frame[name]
    alike = [found for found in frame.columns if name_key(found) == name_key(name)]
    if len(alike) != 1 or not name_key(name):
        raise TamizError(
            f"There is no column {name!r}. Choose one of: {listed(frame.columns, 30)}."
        )
    return frame[alike[0]].alias(name)


def _text_name(frame: pl.DataFrame, usual: list[str]) -> str:
    """The name of the column that holds the posts."""
    if is_plain(usual):
        return usual[0]
    if worded := [name for name in usual if _is_worded(frame[name])]:
        return worded[0]
    if not usual and frame.width != 1:
        fault = "No column has a usual name for the text, such as 'texto' or 'text'."
    elif usual and (_as_text(frame[usual[0]]) != "").any() and any(map(_has_sentences, frame)):
        fault = f"Column {usual[0]!r} holds numbers or links, so the text may be in another."
    else:
        return (usual or frame.columns)[0]
    raise TamizError(
        f"{fault} Name it with --text (in Python, text=). "
        f"The columns are: {listed(frame.columns, 30)}."
    )


def usual_names(frame: pl.DataFrame) -> list[str]:
    """Its columns that are named as texts are, the likeliest first."""
    keys = {name: name_key(name) for name in frame.columns}
    return [name for wanted in map(name_key, TEXT_NAMES) for name in keys if keys[name] == wanted]


def is_plain(usual: list[str]) -> bool:
    """Whether the header settles it: `comments` may count them, and `post` may link to one."""
    return len(usual) == 1 and "text" in name_key(usual[0])


def _is_worded(values: pl.Series) -> bool:
    """A CSV file's counts are text too, and platforms write them as `1,200` or `1.2K`."""
    return not _sample(values).str.contains(r"^(?:[\d\s.,]*[kKM]?|https?://\S+)$").all()


def _has_sentences(values: pl.Series) -> bool:
    return _sample(values).str.contains(r"\pL{2}\S*\s+\S*\pL\S*\s+\S*\pL{2}").any()


def _sample(values: pl.Series) -> pl.Series:
    """Its first texts, if it has any."""
    is_text = values.dtype in (pl.String, pl.Categorical, pl.Enum)
    return values.drop_nulls().head(100).cast(pl.String) if is_text else pl.Series(dtype=pl.String)


def text_finder(sample: pl.DataFrame) -> Callable[[pl.DataFrame], pl.Series]:
    """What gives the texts of this table, and of any later rows of it."""
    usual = usual_names(sample)
    name = _text_name(sample, usual)
    names = [name]
    # `full_text` may be filled only where `text` was cut short.
    if usual and name_key(usual[0]) in _WHOLE_KEYS and name_key(name) in _WHOLE_KEYS + _CUT_KEYS:
        names = [each for each in usual if name_key(each) in _WHOLE_KEYS + _CUT_KEYS]

    def find(frame: pl.DataFrame) -> pl.Series:
        parts = [_as_text(frame[each]) for each in names]
        if len(parts) == 1:
            return parts[0]
        return pl.select(pl.coalesce(part.replace("", None) for part in parts)).to_series()

    return find


def text_of(frame: pl.DataFrame, names: str | Sequence[str] | None = None) -> pl.Series:
    """The text of each row. Several columns are joined by a line break, skipping blanks."""
    if not names:
        return text_finder(frame)(frame)
    parts = [
        _as_text(column(frame, name)) for name in ([names] if isinstance(names, str) else names)
    ]
    if len(parts) == 1:
        return parts[0]
    joined = pl.concat_str(
        [pl.lit(part).replace("", None) for part in parts], separator="\n", ignore_nulls=True
    )
    return pl.select(joined.replace("", None).alias("text")).to_series()


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`... that is free."""
    candidates = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _as_text(values: pl.Series) -> pl.Series:
    if values.dtype.is_nested() or values.dtype in (pl.Binary, pl.Object):
        raise TamizError(
            f"Column {values.name!r} holds lists, records or bytes, not text. "
            "Name the text column with --text (in Python, text=)."
        )
    return (values.fill_nan(None) if values.dtype.is_float() else values).cast(pl.String)
