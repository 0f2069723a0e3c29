"""A PAN author-profiling folder: an XML file per author, and their traits in `truth.txt`."""

import re
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from tamiz.errors import TamizError, listed
from tamiz.files.columns import unused_name
from tamiz.files.source import Source
from tamiz.files.table import Table

TRUTH = "truth.txt"
# It has no header, so a trait is named after its values.
_TRAITS = {
    "gender": r"male|female|m|f|bot|hombre|mujer",
    "age": r"(?:\d\d|xx)-(?:\d\d|xx)|\d0s",
    "country": r"argentina|chile|colombia|mexico|peru|spain|venezuela|brazil|portugal|australia"
    r"|canada|great britain|ireland|new zealand|united states",
    "kind": r"bot|human",
    "label": r"0|1|i|ni",
}


def author_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() == ".xml" and not path.name.startswith(".")
    )


def open_pan(folder: Path) -> Table:
    """A row per post. An author who wrote nothing has one row with no text."""
    authors = [_posts(path) for path in author_files(folder)]
    posts = pl.concat(authors, rechunk=True)
    if not (folder / TRUTH).is_file():
        return Table.of(str(folder), posts)
    truth = _truth(Source(folder / TRUTH))
    absent = truth.join(posts, on="author", how="anti")["author"]
    notes = [f"{folder} has no XML file for these authors in truth.txt: {listed(absent)}."]
    posts = posts.join(truth, on="author", how="left", maintain_order="left")
    return Table.of(str(folder), posts, notes if len(absent) else [])


def _posts(path: Path) -> pl.DataFrame:
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise TamizError(f"{path} is not valid XML ({error}). Mend it or copy it again.") from error
    texts = [document.text for document in root.iter("document")] or [None]
    if texts == [None] and root.tag != "author":
        raise TamizError(f"{path} is not a PAN author file: it has no <document>. Move it away.")
    return pl.DataFrame(
        {"author": [path.stem] * len(texts), "text": pl.Series(texts, dtype=pl.String)}
    )


def _truth(source: Source) -> pl.DataFrame:
    rows: dict[str, list[str]] = {}
    width = 0
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if line.strip():
            author, *traits = (field.strip() for field in re.split(":::|;", line))
            width = width or len(traits)
            if not traits or len(traits) != width or rows.setdefault(author, traits) != traits:
                raise TamizError(
                    f"Line {number} of {source.name} has other fields than the first line, or "
                    "repeats an author. Give each author one line: id:::trait:::trait."
                )
    columns = {"author": pl.Series(list(rows), dtype=pl.String)}
    for position, values in enumerate(zip(*rows.values(), strict=True), 1):
        seen = set(filter(None, values))
        names = (
            name
            for name, pattern in _TRAITS.items()
            if all(re.fullmatch(pattern, value, re.IGNORECASE) for value in seen)
        )
        name = unused_name(next(names, f"trait_{position}"), columns)
        columns[name] = pl.Series(values).replace("", None)
    return pl.DataFrame(columns)
