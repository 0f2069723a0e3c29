"""Write a table in the format that its extension names."""

import gzip
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import polars as pl

from tamiz.errors import TamizError
from tamiz.files.atomic import PathLike, atomic_path, unwritable
from tamiz.files.reading import as_frame
from tamiz.files.sinks import DelimitedSink, JsonSink, ParquetSink, Sink
from tamiz.files.source import extension
from tamiz.files.table import BATCH_ROWS

OUTPUT_EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")


def write(frame: Any, path: PathLike, *, raw: bool = False) -> None:
    """Write a whole table. Unless `raw`, a CSV or TSV file is made safe for spreadsheets."""
    frame = as_frame(frame)
    with TableWriter(path, raw=raw) as writer:
        for start in range(0, max(1, frame.height), BATCH_ROWS):
            writer.write(frame.slice(start, BATCH_ROWS))


class TableWriter:
    """Write a table a batch at a time: `with TableWriter(path) as out: out.write(batch)`.

    The file appears when the block ends well. A path that cannot be written is refused on entry.
    """

    def __init__(self, path: PathLike, *, raw: bool = False, within: Path | None = None) -> None:
        if extension(path) not in OUTPUT_EXTENSIONS:
            raise TamizError(
                f"The extension of {path} names no format that tamiz writes. "
                f"End it in one of: {', '.join(OUTPUT_EXTENSIONS)}."
            )
        self._path, self._raw, self._within = path, raw, within
        self._started = False

    def __enter__(self) -> "TableWriter":
        self._opened = self._open()
        self._sink = self._opened.__enter__()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._opened.__exit__(*failure)

    def write(self, batch: pl.DataFrame) -> None:
        if batch.height or not self._started:
            with self._reporting():
                self._sink.write(batch)
            self._started = True

    @contextmanager
    def _open(self) -> Iterator[Sink]:
        with atomic_path(self._path, within=self._within) as temporary:
            files = ExitStack()
            try:
                file: Any = files.enter_context(temporary.open("wb"))
                if str(self._path).lower().endswith(".gz"):
                    file = files.enter_context(gzip.GzipFile("", "wb", 3, file, mtime=0))
                sink = self._sink_for(file)
                if isinstance(sink, ParquetSink):
                    files.callback(sink.finish)  # else Arrow writes to a closed file on clean-up
                yield sink
                if not self._started:
                    self.write(pl.DataFrame())
                with self._reporting():
                    sink.finish()
                    files.close()
            finally:
                with suppress(OSError):  # on a full disk, closing fails too
                    files.close()

    def _sink_for(self, file: IO[bytes]) -> Sink:
        match extension(self._path):
            case ".parquet":
                return ParquetSink(file)
            case ".xlsx":
                from tamiz.files.workbook import WorkbookSink

                return WorkbookSink(file)
            case ".json" | ".jsonl" | ".ndjson" as suffix:
                return JsonSink(file, lines=suffix != ".json")
            case suffix:
                return DelimitedSink(file, "," if suffix == ".csv" else "\t", raw=self._raw)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise unwritable(self._path, error) from error
