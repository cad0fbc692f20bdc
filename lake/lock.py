"""One writer at a time. A killed writer does not lock out the next."""

import json
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import filelock
import psutil

from smallprint.conf.errors import LakeBusyError
from smallprint.lake.storage import Storage, reaching, s3

NAME = "_lock"
HEARTBEAT_SECONDS = 3.0
SILENCE_SECONDS = 30.0


@contextmanager
def locked(storage: Storage) -> Iterator[Callable[[], None]]:
    """Yields a function to call before each commit, which fails if the lock was lost."""
    if storage.is_s3:
        lease = _Lease(storage)
        with reaching(storage.location):
            lease.acquire()
        try:
            yield lease.renew
        finally:
            lease.release()
        return
    # The kernel frees this lock when its process ends, however it ends.
    lock = filelock.FileLock(storage.path(NAME), timeout=0)
    with reaching(storage.location):
        try:
            lock.acquire()
        except filelock.Timeout:
            raise _busy(storage) from None
    try:
        yield lambda: None
    finally:
        lock.release()


def _busy(storage: Storage) -> LakeBusyError:
    return LakeBusyError(f"Another run is writing to {storage.location}. Wait for it to end, or use another lake.")


class _Lease:
    """An object that its holder keeps rewriting. Others watch it change, so no two clocks need agree."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        bucket, _, key = storage.path(NAME).partition("/")
        self._address = {"Bucket": bucket, "Key": key}
        self._holder = {"run": uuid.uuid4().hex, "machine": _machine(), "pid": os.getpid()}
        self._etag = ""
        self._renewing = threading.Lock()
        self._released = threading.Event()

    def acquire(self) -> None:
        if not self._put(IfNoneMatch="*"):
            first = seen = self._read()
            deadline = time.monotonic() + SILENCE_SECONDS
            while seen and seen == first and not _has_ended(seen[1]) and time.monotonic() < deadline:
                time.sleep(HEARTBEAT_SECONDS / 6)
                seen = self._read()
            if (seen and seen != first) or not self._put(**({"IfMatch": seen[0]} if seen else {"IfNoneMatch": "*"})):
                raise _busy(self._storage)
        threading.Thread(target=self._beat, daemon=True).start()

    def renew(self) -> None:
        with self._renewing, reaching(self._storage.location):
            if self._released.is_set() or self._put(IfMatch=self._etag):
                return
            # A renewal may have arrived although its answer was lost.
            if not (seen := self._read()) or seen[1].get("run") != self._holder["run"]:
                raise LakeBusyError(
                    f"Another run took over {self._storage.location} while this one was cut off from it."
                )
            self._etag = seen[0]

    def release(self) -> None:
        with suppress(Exception):  # A lease that stays behind expires.
            try:
                self.renew()
            finally:
                with self._renewing:
                    self._released.set()
            s3().call_s3("delete_object", **self._address)

    def _beat(self) -> None:
        while not self._released.wait(HEARTBEAT_SECONDS):
            with suppress(Exception):  # The next commit renews too, and reports the failure.
                self.renew()

    def _put(self, **condition: str) -> bool:
        body = json.dumps({**self._holder, "beat": uuid.uuid4().hex}).encode()
        try:
            self._etag = s3().call_s3("put_object", **self._address, Body=body, **condition)["ETag"]
        except OSError as error:
            code = getattr(error.__cause__, "response", {}).get("Error", {}).get("Code")
            if code in ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"):
                return False
            raise
        return True

    def _read(self) -> tuple[str, dict[str, Any]] | None:
        try:
            etag = s3().call_s3("head_object", **self._address)["ETag"]
            return etag, json.loads(s3().cat_file(self._storage.path(NAME)))
        except FileNotFoundError:
            return None
        except ValueError:  # the empty lock file of a lake that was copied from a disk
            return etag, {}


def _machine() -> str:
    """Containers can share a host name and yet not see each other's processes."""
    try:
        namespace = os.stat("/proc/self/ns/pid").st_ino  # noqa: PTH116
    except OSError:
        namespace = 0
    return f"{socket.gethostname()}/{round(psutil.boot_time())}/{namespace}"


def _has_ended(holder: dict[str, Any]) -> bool:
    return not holder or (holder["machine"] == _machine() and not psutil.pid_exists(holder["pid"]))
