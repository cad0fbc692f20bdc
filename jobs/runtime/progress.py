"""Progress on standard error: a bar on a terminal, an occasional line in a log."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from smallprint.conf.printable import printable

_SECONDS_BETWEEN_LINES = 30
_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    _console.print(printable(message))


@contextmanager
def progress(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function, safe to call from any thread, that takes how much more is done."""
    columns = TextColumn(what, markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=_console, transient=True, disable=not _console.is_terminal) as bar:
        task = bar.add_task(what, total=total)
        last_line = time.monotonic()
        lock = threading.Lock()

        def advance(amount: int) -> None:
            nonlocal last_line
            with lock:
                bar.advance(task, amount)
                if bar.disable and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                    last_line = time.monotonic()
                    say(f"{what}: {int(bar.tasks[0].completed):,} of {total:,}")

        yield advance


@contextmanager
def polled_progress(what: str, total: int, done: Callable[[], int]) -> Iterator[None]:
    """For work that blocks its caller: asks `done` once a second."""
    finished = threading.Event()

    def watch() -> None:
        shown = 0
        while not finished.wait(1):
            with suppress(Exception):  # If the engine has failed, the work itself will say so.
                now = done()
                advance(now - shown)
                shown = now

    with progress(what, total) as advance:
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join(5)
