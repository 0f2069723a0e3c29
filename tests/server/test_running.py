import json
import os
import re
import signal
import socket
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("TAMIZ_API_KEY", raising=False)
    monkeypatch.setattr("signal.signal", lambda *_: None)  # the command would replace pytest's


def test_another_address_needs_a_key(cli):
    finished = cli("serve", "--host", "0.0.0.0", "--port", "0")
    assert finished.code == 2
    assert "TAMIZ_API_KEY" in finished.err and "--no-key" in finished.err


def test_a_port_in_use(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = cli("serve", "--port", taken.getsockname()[1])
    assert (finished.code, "Choose another --host or --port" in finished.err) == (2, True)


@pytest.mark.parametrize(
    ("models", "says"), [(["nada"], "no model 'nada'"), (["topic", "topic"], "Two models")]
)
def test_models_that_cannot_be_served(cli, models, says):
    finished = cli("serve", "--port", "0", *(f"--model={name}" for name in models))
    assert (finished.code, says in finished.err) == (2, True)


@pytest.fixture
def served(client_of, tmp_path):
    """`tamiz serve` in a process of its own, and a client."""
    if os.name != "posix":
        pytest.skip("Windows has no such signals")
    # The tests themselves may be run under nohup, or in the background.
    heed = "s.signal(s.SIGHUP, s.SIG_DFL); s.signal(s.SIGINT, s.default_int_handler)"
    start = f"import signal as s, tamiz.cli.app as a; {heed}; a.main()"
    command = [sys.executable, "-c", start, "serve", "--port", "0"]
    environment = os.environ | {"TAMIZ_API_KEY": "clave9", "TMPDIR": str(tmp_path)}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, env=environment, **output) as process:
        try:
            ready = next(line for line in process.stdout if "Ready" in line)
            yield process, client_of(re.search(r"http://127\.0\.0\.1:\d+", ready)[0])
        finally:
            process.kill()


def begin_to_stop(process, service, signal_number):
    with service.connect() as idle:
        idle.request("GET", "/health")
        assert json.load(idle.getresponse()) == {"status": "ok"}
        process.send_signal(signal_number)
        assert idle.sock.recv(1) == b""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_finishes_what_is_in_flight_and_nothing_is_logged(served, name):
    process, service = served
    assert service.post("/v1/classify", {"text": "secreto"}).status == 401
    assert service.post("/v1/classify?key=clave9", {"texto": "secreto"}).status == 400
    body = json.dumps({"texts": ["un secreto"] * 100}).encode()
    with service.connect() as busy:
        busy.request("POST", "/v1/classify?key=clave9", body[:9], {"Content-Length": len(body)})
        begin_to_stop(process, service, getattr(signal, name))
        busy.send(body[9:])
        assert len(json.load(busy.getresponse())["results"]) == 100
    assert process.wait(60) == 0
    assert process.stdout.read() == ""


def test_a_second_ctrl_c_stops_quietly_and_keeps_no_upload(served, tmp_path):
    process, service = served
    with service.connect() as busy:
        busy.request("POST", "/v1/files?key=clave9", b"texto", {"Content-Length": 99})
        begin_to_stop(process, service, signal.SIGINT)
        assert any(tmp_path.glob("tamiz-upload-*"))
        process.send_signal(signal.SIGINT)
        process.wait(60)
    assert process.stdout.read().strip() == ""
    assert not any(tmp_path.glob("tamiz-upload-*"))
