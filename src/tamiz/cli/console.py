"""What the commands show: results on stdout, summaries and progress on stderr."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tamiz.progress import Progress

out = Console(markup=False, emoji=False, highlight=False)
err = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
_LOG_SECONDS = 60
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(value: object) -> Text:
    """A user's value for the terminal, character for character, with no escape sequences."""
    return Text("" if value is None else _CONTROL.sub(" ", str(value)))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> Table:
    shown = Table(title=plain(title) if title else None, title_justify="left", box=None)
    for name in header:
        shown.add_column(plain(name), overflow="fold")
    for row in rows:
        shown.add_row(*map(_cell, row))
    return shown


def _cell(value: object) -> Text:
    if isinstance(value, Text):
        return value
    return plain(f"{value:.3f}" if isinstance(value, float) else value)


def print_json(value: object) -> None:
    sys.stdout.write(json.dumps(value, ensure_ascii=False, indent=2) + "\n")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show the current stage and its time left: as a bar, or in a log as a line a minute."""
    from rich.progress import Progress as Bar
    from rich.progress import TaskID

    with Bar(
        console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False
    ) as bar:
        current: dict[str, TaskID] = {}
        logged = monotonic()

        def show(stage: str, done: float, total: float | None) -> None:
            nonlocal logged
            if stage not in current:
                for task in bar.task_ids:
                    bar.remove_task(task)
                current.clear()
                current[stage] = bar.add_task(stage.replace("[", r"\["), total=total)
            bar.update(current[stage], completed=done, total=total)
            if not err.is_terminal and monotonic() - logged >= _LOG_SECONDS:
                logged, left = monotonic(), bar.tasks[0].time_remaining
                share = f": {done / total:.0%}" if total else ""
                err.print(plain(stage + share + (f", {timedelta(0, left)} left" if left else "")))

        yield show
