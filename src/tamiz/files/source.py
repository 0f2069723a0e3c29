"""The bytes of one input: a file or a pipe, gzipped or not, given out as UTF-8."""

import codecs
import gzip
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from tamiz.errors import TamizError
from tamiz.files.atomic import PathLike

BLOCK_BYTES = 8 << 20
HEAD_BYTES = 256 << 10
MAX_ROW_BYTES = 64 << 20
_UNICODE = ["utf_8", "utf_16"]
# Excel's three kinds of CSV, likeliest first. The library cannot tell them apart; Spanish can.
_CODE_PAGES = ["cp1252", "mac_roman", "cp850"]
_SPANISH = re.compile(r"(?<=[a-z])(?:[áéíóú](?:[a-z]|\b)|ñ[aeiou])")
_SIGNS_OF_UTF8 = re.compile(rb"^\xef\xbb\xbf|[A-Za-z]\xc3[\xa1\xa9\xad\xb1\xb3\xba]")
_RESAVE = "Save it again as UTF-8 (in Excel, 'CSV UTF-8') or as XLSX."


class Source:
    """An input that can be read more than once. `-` is the standard input."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.name = "the standard input" if path == "-" else str(path)
        self.suffix = extension(self.path)
        if path == "-":
            self._keep(sys.stdin.buffer)
        elif not self.path.exists():
            raise TamizError(f"There is no file {path}. Check the name and the folder.")
        try:
            if not self.path.is_file():
                with self.path.open("rb") as pipe:
                    self._keep(pipe)
            with self.path.open("rb") as file:
                self.gzipped = file.read(2) == b"\x1f\x8b"
        except OSError as error:
            raise TamizError(
                f"Cannot read {path}: {error.strerror}. Check its permissions."
            ) from error
        self.size = self.path.stat().st_size

    def _keep(self, pipe: IO[bytes]) -> None:
        with tempfile.NamedTemporaryFile(prefix="tamiz-", delete=False) as copy:
            self.path = Path(copy.name)
            weakref.finalize(self, self.path.unlink, missing_ok=True)
            shutil.copyfileobj(pipe, copy)

    @contextmanager
    def _open(self) -> Iterator[tuple[IO[bytes] | gzip.GzipFile, IO[bytes]]]:
        """The content, and the file on disk under it."""
        try:
            with self.path.open("rb") as file:
                yield gzip.GzipFile(fileobj=file) if self.gzipped else file, file
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.damaged("gzip", error) from error

    def damaged(self, kind: str, error: BaseException) -> TamizError:
        cause = str(error).partition("\n")[0][:200]
        return TamizError(
            f"{self.name} is not a whole {kind} file ({cause}). Export or copy it again."
        )

    def read_bytes(self, size: int = -1) -> bytes:
        with self._open() as (content, _):
            return content.read(size)

    @cached_property
    def encoding(self) -> str:
        with self._open() as (content, _):
            while (sample := content.read(HEAD_BYTES)) and sample.isascii():
                pass
            # An ASCII code unit ends a character in every candidate.
            unit = 2 if sample[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else 1
            rest, more = bytearray(), sample[-unit:]
            while not more.isascii():
                rest += (more := content.read(unit))
            sample += rest
        # The library's ranking and threshold are not used: posts look like noise to it.
        if matches := from_bytes(sample, cp_isolation=_UNICODE, threshold=100):
            return min((match.encoding for match in matches), key=_UNICODE.index)
        if _SIGNS_OF_UTF8.search(sample):
            return "utf_8"  # damaged or mixed: decoding names the line, and garbles nothing
        return max(_CODE_PAGES, key=lambda page: _spanish_signs(sample, page))

    @property
    def has_utf8_bom(self) -> bool:
        return self.read_bytes(3) == codecs.BOM_UTF8

    @property
    def head(self) -> str:
        """The first part of the text, to recognise its shape. It may end inside a line."""
        text = self.read_bytes(HEAD_BYTES).decode(self.encoding, "replace").removeprefix("\ufeff")
        if "\0" in text[:2] or text.count("\0") > len(text) / 5 + 1:
            raise TamizError(f"{self.name} is not text, or is UTF-16 with no BOM. {_RESAVE}")
        return text

    def blocks(self) -> Iterator[tuple[bytes, float]]:
        """Whole lines in UTF-8, some megabytes at a time, each with the share of the file read."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        with self._open() as (content, file):
            content.read(3 if self.has_utf8_bom else 0)
            rest = b""
            while block := content.read(BLOCK_BYTES):
                last = len(block) < BLOCK_BYTES
                if self.encoding != "utf_8":
                    with self.decoding():
                        block = decoder.decode(block).encode()
                end = len(block) if last else _after_last_line(block)
                if end:
                    yield b"".join((rest, memoryview(block)[:end])), file.tell() / self.size
                rest = block[end:] if end else rest + block
                if len(rest) > MAX_ROW_BYTES:
                    raise TamizError(
                        f"{self.name} has a line longer than the limit of "
                        f"{MAX_ROW_BYTES >> 20} MB. Give one post a line."
                    )
            with self.decoding():
                decoder.decode(b"", final=True)
            if rest:
                yield rest, 1.0

    def read_text(self) -> str:
        with self.decoding():
            return self.read_bytes().decode(self.encoding).removeprefix("\ufeff")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Turn a decoding error into one that names the line."""
        try:
            yield
        except UnicodeDecodeError as error:
            with self._open() as (content, _):
                lines = codecs.iterdecode(content, self.encoding, "replace")
                line = next((n for n, text in enumerate(lines, 1) if "\ufffd" in text), "the last")
            raise TamizError(
                f"Line {line} of {self.name} is not valid {error.encoding}, as the rest is: the "
                f"file mixes encodings or is cut short. {_RESAVE}"
            ) from error


def _spanish_signs(sample: bytes, code_page: str) -> int:
    """Read as the others, Windows's dashes, apostrophes, hard spaces and `¡` pass for accents."""
    if code_page != "cp1252":
        sample = re.sub(
            rb"\x97(?![a-z]\b)|\x92(?!a)|\xa0(?!s\b)|(?<=\w{4})\xa1(?![a-z])", b"", sample
        )
    return len(_SPANISH.findall(sample.decode(code_page, "replace")))


def _after_last_line(block: bytes) -> int:
    # A final CR may be half of a CRLF.
    return block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1


def extension(path: PathLike) -> str:
    """The extension that names the format: `.csv` for `Datos.CSV.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix
