"""One writer at a time. A killed writer does not lock out the next."""

import errno
import fcntl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from smallprint.lake.lease import Lease, busy
from smallprint.lake.lease_on_disk import DiskLease
from smallprint.lake.lease_on_s3 import NAME, S3Lease
from smallprint.lake.storage import Storage, reaching

_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextmanager
def locked(storage: Storage) -> Iterator[Callable[[], None]]:
    """Hold the folder's lock, and yield a function to call before each commit, which raises if the lock was lost."""
    with ExitStack() as stack:
        with reaching(storage.location):
            if not storage.is_s3:
                stack.enter_context(_flock(storage))
            lease: Lease = S3Lease(storage) if storage.is_s3 else DiskLease(storage)
            lease.acquire()
        stack.callback(lease.release)
        yield lease.renew


@contextmanager
def _flock(storage: Storage) -> Iterator[None]:
    """Hold a file lock, which turns a second run away at once.

    The lease is needed as well: Lustre may lack file locks, or keep them within one node.
    """
    with Path(storage.path(NAME)).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise busy(storage) from None
        except OSError as error:
            if error.errno not in _NO_FLOCK:
                raise
        yield
