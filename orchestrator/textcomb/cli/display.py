"""Shows a job's progress on standard error: a bar for each phase, or a line for each in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from textcomb.cli.terminal import printable, say
from textcomb.execution.progress import Listener, Progress

LOG_EVERY = 30  # seconds between lines about a phase that has not ended


def progress_display() -> AbstractContextManager[Listener]:
    return _bars() if sys.stderr.isatty() else _lines()


@contextmanager
def _bars() -> Iterator[Listener]:
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description:<10}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
        console=Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=5,
    )
    tasks: dict[str, progress.TaskID] = {}

    def listen(event: Progress) -> None:
        if event.phase not in tasks:
            tasks[event.phase] = bars.add_task(event.phase, total=None, detail="")
        total = None if event.fraction is None else 1
        bars.update(tasks[event.phase], completed=event.fraction, total=total, detail=printable(event.detail))

    with bars:
        yield listen


@contextmanager
def _lines() -> Iterator[Listener]:
    started = said = time.monotonic()
    ended = set()

    def listen(event: Progress) -> None:
        nonlocal said
        now = time.monotonic()
        if event.phase not in ended and (event.fraction == 1 or now - said > LOG_EVERY):
            share = "" if event.fraction is None else f"{event.fraction:.0%}"
            say(f"[{now - started:6.1f} s] {event.phase:<10} {share:>4}  {event.detail}".rstrip())
            said = now
            ended.update([event.phase] if event.fraction == 1 else [])

    yield listen
