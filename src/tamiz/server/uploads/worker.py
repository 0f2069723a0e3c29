"""Classifies the upload in the current folder, and leaves the reply or the refusal beside it."""

import base64
import os
import pickle
import sys
import threading
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from tamiz.batch import classify
from tamiz.errors import TamizError, TamizWarning
from tamiz.files import column
from tamiz.files.reading import joined, open_tables
from tamiz.files.source import Source
from tamiz.files.table import ReadOptions
from tamiz.report.building import build_report
from tamiz.server.replies import Refusal, as_json, fault_of
from tamiz.server.settings import MEGABYTE
from tamiz.server.uploads.job import FAULT, JOB, REFUSAL, REPLY, Job, Written, too_large


def answer(job: Job) -> dict[str, Any]:
    options, columns = job.options, _checked_columns(job)
    written = options.output or (options.format if options.format in get_args(Written) else "csv")
    output = Path(f"classified.{written}")
    summary = classify(
        job.file_name,
        output,
        model=job.model,
        mode=job.mode,
        threads=job.threads,
        text=options.text,
        sheet=options.sheet,
        date_order=options.date_order,
    )
    _check_unpacked(output.stat().st_size, job)
    report, notes = _report(output, job)
    return {
        "rows": summary.rows,
        "columns": columns,
        "flagged": summary.flagged,
        "classes": {name: counts.most_common() for name, counts in summary.classes.items()},
        "notes": summary.notes + notes,
        "format": written,
        "classified": base64.b64encode(output.read_bytes()).decode("ascii"),
        "report": report,
    }


def _checked_columns(job: Job) -> list[str]:
    """Refuse before scoring anything, and before unpacking more than the limit."""
    options, limits = job.options, job.limits
    _check_unpacked(len(Source(job.file_name).read_bytes(limits.upload_unpacked_bytes + 1)), job)
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(job.file_name) as workbook:
        _check_unpacked(sum(member.file_size for member in workbook.infolist()), job)
    reading = ReadOptions.of(options.text, options.sheet, options.date_order)
    table = joined(open_tables([job.file_name], reading))
    try:
        table.text_finder(options.text)
        for name in options.by:
            column(table.empty, name)
    except TamizError as error:
        raise Refusal(400, str(error), {"columns": table.schema.names()}) from error
    rows = size = 0
    for batch, _ in table.batches():
        rows, size = rows + batch.height, size + int(batch.estimated_size())
        _check_unpacked(size, job)
        if rows > limits.upload_rows:
            raise too_large(f"has over {limits.upload_rows:,} rows")
    return table.schema.names()


def _check_unpacked(size: int, job: Job) -> None:
    if size > (most := job.limits.upload_unpacked_bytes):
        raise too_large(f"unpacks to over {most // MEGABYTE:,} MB")


def _report(results: Path, job: Job) -> tuple[str | None, list[str]]:
    """The page and its notes. The classified file is worth having without it."""
    options = job.options
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TamizWarning)
        try:
            page = build_report(
                results,
                by=options.by,
                text=options.text,
                model=job.model,
                date_order=options.date_order,
            ).to_html(lang=options.lang)
        except TamizError as error:
            return None, [f"There is no report. {error}"]
    return page, [str(each.message) for each in caught if each.category is TamizWarning]


def _clean_up_if_orphaned() -> None:
    """A service that is killed cannot delete the posts."""
    os.read(0, 1)
    # Becoming another program stops the work first, which would otherwise write more files.
    delete = "import os, shutil; shutil.rmtree(os.getcwd(), ignore_errors=True)"
    os.execv(sys.executable, [sys.executable, "-I", "-c", delete])


if __name__ == "__main__":
    threading.Thread(target=_clean_up_if_orphaned, daemon=True).start()
    try:
        Path(REPLY).write_bytes(as_json(answer(pickle.loads(Path(JOB).read_bytes()))))
    except TamizError as error:
        refusal = Refusal.of(error)
        Path(REFUSAL).write_bytes(pickle.dumps((refusal.code, str(refusal), *refusal.details)))
    except Exception as error:
        Path(FAULT).write_text(fault_of(error, "an upload"), "utf-8")
        raise
