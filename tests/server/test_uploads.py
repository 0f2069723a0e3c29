import base64
import gzip
import io
import pickle
import subprocess
import sys
import tempfile
import zipfile

import polars as pl
import pytest

import tamiz
from tamiz import TamizError
from tamiz.server.settings import Limits
from tamiz.server.uploads import worker
from tamiz.server.uploads.job import JOB, FileOptions, Job

CSV = "id;grupo;texto\n007;a;Cállate, idiota\n008;b;=1+1 mañana votamos\n009;b;\n".encode("cp1252")


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """Where the service keeps an upload while it works."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    (tmp_path / "temporary").mkdir()
    return tmp_path / "temporary"


@pytest.fixture
def work(tmp_path, monkeypatch):
    """What the worker does, without the wait for a process."""
    monkeypatch.chdir(tmp_path)

    def work(content, limits=None, **options):
        job = Job(FileOptions(**options), "abuse", "fast", 1, limits or Limits())
        (tmp_path / job.file_name).write_bytes(content)
        return worker.answer(job)

    return work


def test_a_file_comes_back_as_classify_writes_it_and_is_not_kept(
    start, own_model, temporary, tmp_path
):
    reply = start(own_model, key="k").post("/v1/files?by=grupo&lang=en&key=k", CSV).json
    assert list(temporary.iterdir()) == []
    (tmp_path / "in.csv").write_bytes(CSV)
    summary = tamiz.classify(tmp_path / "in.csv", tmp_path / "out.csv", model=own_model)
    assert base64.b64decode(reply["classified"]) == (tmp_path / "out.csv").read_bytes()
    assert (reply["rows"], reply["flagged"]) == (3, dict(summary.flagged))
    assert 'lang="en"' in reply["report"] and "grupo" in reply["report"]


def test_a_spreadsheet_comes_back_as_one(work):
    pl.DataFrame({"dijo": ["hola", "idiota"], "n": [1, 2]}).write_excel(book := io.BytesIO())
    with pytest.raises(TamizError) as raised:
        work(book.getvalue(), format="xlsx")
    assert raised.value.details == ({"columns": ["dijo", "n"]},)
    reply = work(book.getvalue(), format="xlsx", text=["dijo"])
    scores = pl.read_excel(base64.b64decode(reply["classified"]))["toxic_score"].to_list()
    assert scores == tamiz.load().predict(["hola", "idiota"], mode="fast")["toxic_score"].to_list()


def test_the_file_is_not_lost_when_there_can_be_no_report(work):
    reply = work(CSV, by=["texto"])
    assert reply["report"] is None and "no report" in reply["notes"][-1]
    assert b"toxic_score" in base64.b64decode(reply["classified"])


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", content)
    return packed.getvalue()


def as_parquet(content):
    pl.DataFrame({"texto": content.decode().split("\n")}).write_parquet(packed := io.BytesIO())
    return packed.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, zipped, as_parquet])
def test_a_small_file_that_unpacks_to_a_large_one(work, pack):
    packed = pack(b"texto\n" + (b"hola " * 400 + b"\n") * 1000)
    assert len(packed) < 20_000
    with pytest.raises(TamizError, match="unpacks to over 1 MB") as raised:
        work(packed, Limits(upload_unpacked_bytes=1 << 20), format="")
    assert raised.value.code == 413


def test_too_many_rows(work):
    with pytest.raises(TamizError, match="over 2 rows"):
        work(CSV, Limits(upload_rows=2))


@pytest.mark.parametrize(
    ("limits", "says"),
    [
        (Limits(upload_bytes=10), "10 bytes"),
        (Limits(upload_memory_bytes=20 << 20), "20 MB of memory"),
        (Limits(upload_seconds=0), "0 seconds"),
    ],
)
def test_a_worker_past_a_limit_is_stopped(start, temporary, limits, says):
    answer = start(limits=limits).post("/v1/files", CSV)
    assert (answer.status, says in answer.message) == (413, True)
    assert list(temporary.iterdir()) == []


def test_a_refusal_names_no_folder_of_the_server(service, temporary):
    answer = service.post("/v1/files?format=xlsx", b"PK\x03\x04 cut short")
    assert answer.status == 400
    assert answer.message.startswith("upload.xlsx is not a whole")
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("query", ["format=csv/../x", "output=../x.csv", "name=x.csv"])
def test_a_request_cannot_name_a_file(service, query):
    assert service.post(f"/v1/files?{query}", CSV).status == 400


def test_one_file_at_a_time(service):
    with service.connect() as first:
        first.request("POST", "/v1/files", b"texto", {"Content-Length": "99"})
        assert service.get("/health").status == 200
        assert service.post("/v1/files", CSV).status == 429
        assert service.post("/v1/classify", {"text": "hola"}).status == 200


def test_a_worker_whose_service_has_died_deletes_the_posts(tmp_path):
    folder = tmp_path / "upload"
    folder.mkdir()
    job = Job(FileOptions(), "abuse", "best", 1, Limits())
    (folder / JOB).write_bytes(pickle.dumps(job))
    (folder / job.file_name).write_text("texto\n" + "un secreto\n" * 1000, encoding="utf-8")
    worker = [sys.executable, "-m", "tamiz.server.uploads.worker"]
    subprocess.run(worker, cwd=folder, input=b"", timeout=120)
    assert not folder.exists()
