"""Parses documents in a child process, so that one that hangs or crashes a parser costs only itself."""

import multiprocessing
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from multiprocessing.connection import Connection
from types import TracebackType

import psutil

from smallprint.cluster.machine import ONE_THREAD, collect_garbage_seldom
from smallprint.conf.errors import EngineError
from smallprint.conf.settings import MEGABYTE, Reading
from smallprint.udfs.clean.document import Cleaned, clean_record
from smallprint.udfs.clean.records.record import Record

_START_SECONDS = 120
_FEWEST_DOCUMENTS = 20
"""Before a child is replaced. Under a low limit, loading the language detector alone would count as growth."""


class Sandbox:
    """A child process that cleans records within the limits of time and memory, and is restarted if it dies."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None
        self.interruptions = 0
        """How many documents were stopped. On a quieter machine they might pass."""

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._stop()

    def use(self, reading: Reading) -> None:
        """Clean with these options from now on. A child that had others, or has died while idle, is replaced."""
        if reading != self._reading or (self._child and self._child[0].poll() is not None):
            self._stop()
        self._reading = reading

    def clean(self, record: Record) -> Cleaned:
        process, pipe = self._child or self._start()
        seconds = self._reading.limits.seconds
        try:
            pipe.send(record)
            if pipe.poll(seconds):
                cleaned, has_grown = pipe.recv()
                if has_grown:
                    self._stop()
                return cleaned
            cleaned = Cleaned("too_large", f"took more than {seconds} seconds to parse (limits.seconds)")
        except (EOFError, OSError):
            cleaned = Cleaned("unreadable", f"crashed the parser (exit status {process.wait()})")
        self.interruptions += 1
        self._stop()
        return cleaned

    def _start(self) -> tuple["subprocess.Popen[bytes]", Connection]:
        # Not a fork, as the parent has threads; not multiprocessing's spawn, which reruns the user's script.
        ours, theirs = multiprocessing.Pipe()
        program = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-c", program, str(theirs.fileno()), *sys.path],
                env=os.environ | ONE_THREAD,  # Ours stays as it is, since another thread may be loading a model.
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        self._child = process, ours
        with suppress(EOFError, OSError):
            ours.send(self._reading)
            if ours.poll(_START_SECONDS) and ours.recv():
                return self._child
        self._stop()
        raise EngineError(f"The parser process did not start (exit status {process.returncode}). Reinstall smallprint.")

    def _stop(self) -> None:
        if self._child:
            process, pipe = self._child
            process.kill()
            process.wait()
            pipe.close()
            self._child = None


_KEPT: list[Sandbox] = []


@contextmanager
def kept_sandbox(reading: Reading) -> Iterator[Sandbox]:
    """Lend a sandbox that stays up for this process's next shard, and ends with the process.

    A new child costs as much as some five hundred documents, for its imports, the language detector and cold caches.
    """
    with ExitStack() as stack:
        sandbox = stack.enter_context(_KEPT.pop() if _KEPT else Sandbox(reading))
        sandbox.use(reading)
        yield sandbox
        stack.pop_all()
    _KEPT.append(sandbox)


def serve(descriptor: int) -> None:
    """Run the child: clean each record that arrives on the pipe."""
    pipe = Connection(descriptor)
    reading: Reading = pipe.recv()
    process = psutil.Process()
    # The Markdown parser never frees its trees. A child that has grown is replaced before a document meets the limit.
    grown_at = process.memory_info().rss + reading.limits.memory_mb * MEGABYTE // 4
    with suppress(ValueError, OSError):  # macOS has no such limit
        most = process.memory_info().vms + reading.limits.memory_mb * MEGABYTE
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    collect_garbage_seldom()
    pipe.send(True)
    for done in count(1):
        record = pipe.recv()
        # Ends a hung parser even if the parent was killed meanwhile.
        signal.alarm(reading.limits.seconds + 5)
        cleaned = clean_record(record, reading)
        signal.alarm(0)
        pipe.send((cleaned, done >= _FEWEST_DOCUMENTS and process.memory_info().rss > grown_at))
