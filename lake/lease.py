"""A lease: a record that its holder keeps rewriting. Others watch it change, so no two clocks need agree."""

import json
import os
import socket
import threading
import time
import uuid
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import NamedTuple

import psutil

from smallprint.conf.errors import LakeBusyError
from smallprint.lake.storage import Storage, reaching

HEARTBEAT_SECONDS = 3.0
SILENCE_SECONDS = 30.0
FREE = b"{}"


class Record(NamedTuple):
    """What a lease holds at one moment. `version` is its ETag on S3, or its file's number on a disk."""

    version: str
    content: bytes


def busy(storage: Storage) -> LakeBusyError:
    """Return the error that turns away a second writer."""
    return LakeBusyError(f"Another run is writing to {storage.location}. Wait for it to end, or use another lake.")


class Lease(ABC):
    """The steps of holding a lease. A subclass keeps the record on one kind of storage."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._run = uuid.uuid4().hex
        self._renewing = threading.Lock()
        self._released = threading.Event()

    @abstractmethod
    def _read(self) -> Record | None: ...

    @abstractmethod
    def _take(self, seen: Record | None) -> bool:
        """Replace the record `seen` with our own, and return whether that worked. Of all who try, one succeeds."""

    @abstractmethod
    def _rewrite(self) -> bool:
        """Write our record afresh, and return False if another run holds the lease now."""

    @abstractmethod
    def _free(self) -> None: ...

    def acquire(self) -> None:
        """Take the lease if it is free or its holder is dead or silent, and keep renewing it. Otherwise raise."""
        first = seen = self._read()
        deadline = time.monotonic() + SILENCE_SECONDS
        while seen and seen == first and not _has_ended(seen) and time.monotonic() < deadline:
            time.sleep(HEARTBEAT_SECONDS / 6)
            seen = self._read()
        is_alive = seen and seen != first and not _has_ended(seen)
        if is_alive or not self._take(seen):
            raise busy(self._storage)
        threading.Thread(target=self._beat, daemon=True).start()

    def renew(self) -> None:
        """Show other runs that we are alive. Raise `LakeBusyError` if one has taken over."""
        with self._renewing, reaching(self._storage.location):
            if not self._released.is_set() and not self._rewrite():
                raise LakeBusyError(
                    f"Another run took over {self._storage.location} while this one was cut off from it."
                )

    def release(self) -> None:
        with self._renewing, suppress(Exception):  # A lease that stays behind expires.
            self._released.set()
            if self._rewrite():
                self._free()

    def _beat(self) -> None:
        while not self._released.wait(HEARTBEAT_SECONDS):
            with suppress(Exception):  # The next commit renews too, and reports the failure.
                self.renew()

    def _new_content(self) -> bytes:
        holder = {"run": self._run, "machine": _machine(), "pid": os.getpid(), "beat": uuid.uuid4().hex}
        return json.dumps(holder).encode()


def _machine() -> str:
    """Return an id that two processes share only if each can see the other's pid, as containers may not."""
    try:
        namespace = os.stat("/proc/self/ns/pid").st_ino  # noqa: PTH116
    except OSError:
        namespace = 0
    return f"{socket.gethostname()}/{round(psutil.boot_time())}/{namespace}"


def _has_ended(record: Record) -> bool:
    """Return whether the lease was freed, or its holder was a process of this machine that has ended."""
    try:
        holder = json.loads(record.content)
    except ValueError:  # It is being written, or its holder died writing it.
        return False
    if not holder:
        return True
    try:
        return holder["machine"] == _machine() and psutil.Process(holder["pid"]).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
