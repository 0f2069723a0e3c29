import re

from rich.console import Console

from tamiz.cli import console


def test_a_log_gets_a_line_of_progress_a_minute(monkeypatch, capfd):
    now = [0]
    monkeypatch.setattr(console, "monotonic", lambda: now[0])
    log = Console(stderr=True, force_terminal=False, highlight=False, get_time=lambda: now[0])
    monkeypatch.setattr(console, "err", log)
    with console.progress_bar() as progress:
        for step in range(1, 11):
            now[0] += 15
            progress("Learning", step, 10)
    lines = re.findall("Learning.*", capfd.readouterr().err)
    assert lines == ["Learning: 40%, 0:01:30 left", "Learning: 80%, 0:00:30 left"]
