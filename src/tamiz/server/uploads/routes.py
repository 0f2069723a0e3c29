"""`/v1/files`.

Each file is read in a process of its own, which can be stopped whatever the file turns out to
hold, and which gives all its memory back.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import psutil
from fastapi import APIRouter, Query, Request, Response

from tamiz.parallel import thread_count
from tamiz.server.bodies import read_body
from tamiz.server.catalogue import Catalogue
from tamiz.server.replies import Refusal, log
from tamiz.server.settings import MEGABYTE, Limits, Settings
from tamiz.server.uploads.job import (
    FAULT,
    JOB,
    REFUSAL,
    REPLY,
    FileOptions,
    FileReply,
    Job,
    too_large,
)

_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_WATCH_SECONDS = 0.02


def add_uploads(router: APIRouter, catalogue: Catalogue, settings: Settings) -> None:
    busy, limits, threads = asyncio.Lock(), settings.limits, thread_count(settings.threads)

    @router.post(
        "/v1/files",
        response_model=FileReply,
        openapi_extra={"requestBody": {"required": True, "content": _BINARY}},
        tags=["Classify"],
    )
    async def classify_file(request: Request, options: Annotated[FileOptions, Query()]) -> Response:
        """Send a table or an export as the body. Get it back classified, with a report."""
        model, mode = catalogue.find(options.model).source, options.mode or settings.mode
        job = Job(options.model_copy(update={"key": None}), model, mode, threads, limits)
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise Refusal(400, "Send the file itself as the body (curl --data-binary), not a form.")
        if busy.locked():
            raise Refusal(429, "Another file is being classified. Try again when it is done.")
        async with busy:
            with tempfile.TemporaryDirectory(prefix="tamiz-upload-") as folder:
                return await _answer(request, job, Path(folder))


async def _answer(request: Request, job: Job, folder: Path) -> Response:
    limits = job.limits
    with (folder / job.file_name).open("wb") as file:
        await read_body(
            request, file.write, most=limits.upload_bytes, seconds=limits.transfer_seconds
        )
    with (folder / JOB).open("wb") as file:
        # A model may be large, and this protocol writes its arrays without holding the loop up.
        await asyncio.to_thread(pickle.dump, job, file, 5)
    worker = psutil.Popen(
        [sys.executable, "-P", "-m", "tamiz.server.uploads.worker"],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)},
        stdin=subprocess.PIPE,  # its end tells the worker that the service has died
        stderr=subprocess.DEVNULL,  # a library's message may quote a post
        start_new_session=True,  # Ctrl-C is for the service, which lets it finish
    )
    try:
        await _watch(worker, request, limits)
    finally:
        with suppress(psutil.NoSuchProcess):
            worker.kill()
        worker.wait()
        worker.stdin.close()
    if (folder / FAULT).exists():
        log.error((folder / FAULT).read_text("utf-8"))
    if worker.returncode:
        raise Refusal(
            400, "The file is damaged, or too large to open. `tamiz classify` may say more."
        )
    if (folder / REFUSAL).exists():
        raise Refusal(*pickle.loads((folder / REFUSAL).read_bytes()))
    return Response((folder / REPLY).read_bytes(), media_type="application/json")


async def _watch(worker: psutil.Popen, request: Request, limits: Limits) -> None:
    deadline = time.monotonic() + limits.upload_seconds
    with suppress(psutil.NoSuchProcess):
        worker.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))  # posts come first
    while worker.poll() is None:
        if _memory(worker) > limits.upload_memory_bytes:
            raise too_large(f"needs over {limits.upload_memory_bytes // MEGABYTE:,} MB of memory")
        if time.monotonic() > deadline:
            raise too_large(f"takes over {limits.upload_seconds:g} seconds")
        if await request.is_disconnected():
            raise Refusal(400, "The connection closed before the file was classified.")
        await asyncio.sleep(_WATCH_SECONDS)


def _memory(worker: psutil.Process) -> int:
    try:
        # On Windows, a virtual environment's Python only launches the real one.
        launched = worker.children() if psutil.WINDOWS else []
        return sum(process.memory_info().rss for process in (worker, *launched))
    except psutil.NoSuchProcess:
        return 0
