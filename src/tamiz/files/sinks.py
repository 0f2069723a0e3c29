"""Turn batches of rows into the bytes of each format."""

import io
from typing import IO, Any, Protocol

import polars as pl

from tamiz.files.formulas import guarded, guarded_name
from tamiz.files.values import as_text, each_column, without_bytes


class Sink(Protocol):
    def write(self, batch: pl.DataFrame) -> None: ...

    def finish(self) -> None: ...


def _send(file: IO[bytes], buffer: io.BytesIO) -> None:
    # Written by Python, not Polars, so that a full disk or a closed pipe keeps its error number.
    file.write(buffer.getbuffer())


class DelimitedSink:
    """CSV or TSV. Unless `raw`, safe to open in a spreadsheet."""

    def __init__(self, file: IO[bytes], separator: str = ",", *, raw: bool = True) -> None:
        self._file, self._separator, self._raw = file, separator, raw
        self._first = True

    def write(self, batch: pl.DataFrame) -> None:
        batch = each_column(batch, _lone_cells if batch.width == 1 else _cells)
        if not self._raw:
            batch = guarded(batch)
            batch = batch.rename(guarded_name) if self._first else batch
        batch.write_csv(
            buffer := io.BytesIO(),
            separator=self._separator,
            include_header=self._first,
            include_bom=self._first and not self._raw,
        )
        _send(self._file, buffer)
        self._first = False

    def finish(self) -> None:
        self._file.flush()


def _lone_cells(values: pl.Series) -> pl.Series:
    return as_text(values).fill_null("")  # written as "", since a blank line is no row


def _cells(values: pl.Series) -> pl.Series:
    if values.dtype == pl.Datetime:
        zone = "%:z" if getattr(values.dtype, "time_zone", None) else ""
        return values.dt.to_string(f"%Y-%m-%d %H:%M:%S%.f{zone}")
    return values if values.dtype.is_numeric() or values.dtype == pl.Boolean else as_text(values)


class JsonSink:
    """A record a line, inside a list unless `lines`."""

    def __init__(self, file: IO[bytes], *, lines: bool) -> None:
        self._file, self._lines = file, lines
        self._first = True

    def write(self, batch: pl.DataFrame) -> None:
        if batch.is_empty():
            return
        batch = each_column(batch, without_bytes)
        batch.write_ndjson(buffer := io.BytesIO())
        if self._lines:
            _send(self._file, buffer)
        else:
            self._file.write(b"[\n" if self._first else b",\n")
            self._file.write(buffer.getvalue()[:-1].replace(b"\n", b",\n"))
        self._first = False

    def finish(self) -> None:
        if not self._lines:
            self._file.write(b"[]\n" if self._first else b"\n]\n")


class ParquetSink:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._writer: Any = None

    def write(self, batch: pl.DataFrame) -> None:
        import pyarrow.parquet as pq

        rows = each_column(batch, lambda v: v if _fits_parquet(v.dtype) else as_text(v)).to_arrow()
        if self._writer is None:
            # Scores rarely repeat, so a dictionary of them is wasted work.
            repeating = [name for name, dtype in batch.schema.items() if not dtype.is_float()]
            self._writer = pq.ParquetWriter(
                self._file, rows.schema, compression="snappy", use_dictionary=repeating
            )
        self._writer.write_table(rows)

    def finish(self) -> None:
        if self._writer is not None:
            self._writer.close()


def _fits_parquet(dtype: Any) -> bool:
    """JSON can hold an empty record or a 20-digit number, and Parquet cannot."""
    if dtype == pl.Struct:
        return bool(dtype.fields) and all(_fits_parquet(field.dtype) for field in dtype.fields)
    return _fits_parquet(dtype.inner) if dtype == pl.List else dtype != pl.Int128
