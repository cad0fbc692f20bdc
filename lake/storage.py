"""A folder or an `s3://` prefix, behind one small interface."""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from smallprint.conf.errors import StorageError

S3 = "s3://"
MANIFEST = "_lake.json"
"""A folder that holds this file is a lake."""
_S3_CURE = "Check the bucket's name, AWS_ENDPOINT_URL and your AWS credentials."


@cache
def _s3(settings: tuple[tuple[str, str], ...], patient: bool) -> Any:
    from smallprint.lake.s3_client import new_client

    return new_client(patient=patient)


def s3(*, patient: bool = True) -> Any:
    """Return the S3 client for the present AWS_ variables. A `patient` one retries for minutes."""
    return _s3(tuple(sorted(item for item in os.environ.items() if item[0].startswith("AWS_"))), patient)


@contextmanager
def reaching(location: str) -> Iterator[None]:
    """Turn the many failures of a disk or a bucket into one error that names the place."""
    try:
        yield
    except Exception as error:
        if not (
            isinstance(error, OSError) or type(error).__module__.startswith(("botocore", "aiobotocore", "aiohttp"))
        ):
            raise
        cause = (isinstance(error, OSError) and error.strerror) or str(error)
        cure = _S3_CURE if location.startswith(S3) else ""
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space left" in cause:
            cure = "Free some space, and run the same command again: it resumes."
        raise StorageError(f"Cannot use {location}: {cause.rstrip('.')}. {cure}".strip()) from error


def require_bucket(location: str) -> None:
    """Raise soon if the bucket cannot be listed: a store that was never reached is likelier misnamed than down."""
    bucket, _, prefix = location.removeprefix(S3).partition("/")
    with reaching(location):
        s3(patient=False).call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, MaxKeys=1)


def is_lake(location: str) -> bool:
    if location.startswith(S3):
        require_bucket(location)
        return Storage(location).read(MANIFEST) is not None
    return Path(location, MANIFEST).is_file()


def open_input(location: str) -> IO[bytes]:
    """Open a file or an `s3://` object for reading from start to end."""
    return s3().open(location, "rb", block_size=8_000_000) if location.startswith(S3) else Path(location).open("rb")


class Stored(NamedTuple):
    """A file's size in bytes, and when it was last modified, in seconds since the epoch."""

    size: int
    modified: float


class Storage:
    """A folder or an `s3://` prefix, whose files go by names relative to it.

    It holds only the location, so it can be sent to workers.
    """

    def __init__(self, location: str | Path) -> None:
        location = str(location)
        self.is_s3 = location.startswith(S3)
        if "://" in location and not self.is_s3:
            raise StorageError(f"Cannot use {location}: give a folder or an s3:// address.")
        self.location = location.rstrip("/") if self.is_s3 else str(Path(location).expanduser().resolve())

    def url(self, name: str) -> str:
        """Return a file's absolute path or `s3://` address."""
        return f"{self.location}/{name}"

    def path(self, name: str) -> str:
        """Return a file's absolute path, or its `bucket/key`, as s3fs and Arrow take it."""
        return self.url(name).removeprefix(S3)

    def arrow(self) -> Any:
        """Return a `pyarrow.fs` file system that opens what `path` returns."""
        from pyarrow import fs

        return fs.PyFileSystem(fs.FSSpecHandler(s3())) if self.is_s3 else fs.LocalFileSystem()

    def make_root(self) -> None:
        """Make the folder, or check that the bucket can be reached."""
        if self.is_s3:
            require_bucket(self.location)
        else:
            with reaching(self.location):
                Path(self.location).mkdir(parents=True, exist_ok=True)

    def open(self, name: str) -> IO[bytes]:
        """Open a file for reading at any offset, with no reading ahead."""
        return s3().open(self.path(name), cache_type="none") if self.is_s3 else Path(self.path(name)).open("rb")

    def read(self, name: str) -> bytes | None:
        """Return a file's content, or None if there is no such file."""
        with reaching(self.location), suppress(FileNotFoundError):
            return s3().cat_file(self.path(name)) if self.is_s3 else Path(self.path(name)).read_bytes()
        return None

    def size(self, name: str) -> int | None:
        """Return a file's size in bytes, or None if there is no such file."""
        with reaching(self.location), suppress(FileNotFoundError):
            return s3().size(self.path(name)) if self.is_s3 else Path(self.path(name)).stat().st_size
        return None

    def write(self, name: str, content: bytes, *, media_type: str = "application/json") -> None:
        with self.create(name, media_type=media_type) as file:
            file.write(content)

    @contextmanager
    def create(self, name: str, *, media_type: str = "application/octet-stream") -> Iterator[IO[bytes]]:
        """Open a file for writing. It replaces any of that name whole, and only if the `with` block succeeds.

        For a file that the user may own or edit, use `lake.outputs.Output`.
        """
        with reaching(self.url(name)):
            if self.is_s3:
                # s3fs would publish a partial object when the writer fails, so it gets only finished files.
                with tempfile.NamedTemporaryFile() as spool:
                    yield spool
                    spool.flush()
                    s3().put_file(spool.name, self.path(name), ContentType=media_type)
                return
            target = Path(self.path(name))
            target.parent.mkdir(parents=True, exist_ok=True)
            partial = target.with_name(f".{uuid.uuid4().hex}.partial")
            try:
                with partial.open("wb") as file:
                    with suppress(OSError):  # A file that its owner made private stays private.
                        shutil.copymode(target, partial)
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)

    def names(self, folder: str = "") -> list[str]:
        """Return the sorted names of all files below a folder, at any depth."""
        with reaching(self.location):
            if self.is_s3:
                found = [path for path in s3().find(self.path(folder)) if not path.endswith("/")]
            else:
                found = [
                    f"{parent.rstrip('/')}/{file}" for parent, _, files in os.walk(self.path(folder)) for file in files
                ]
        return sorted(path.removeprefix(self.path("")) for path in found)

    def top_level(self) -> list[str]:
        """Return the names of the files and folders that lie directly in the root."""
        with reaching(self.location), suppress(FileNotFoundError):
            if self.is_s3:
                return sorted({path.removeprefix(self.path("")) for path in s3().ls(self.path(""))} - {""})
            return sorted(path.name for path in Path(self.location).iterdir())
        return []

    def listing(self, folder: str) -> dict[str, Stored]:
        """Map the name of each file below a folder to its size and time."""
        found = {}
        with reaching(self.location):
            if self.is_s3:
                for path, about in s3().find(self.path(folder), detail=True).items():
                    if about["type"] == "file":
                        found[path.removeprefix(self.path(""))] = Stored(
                            about["size"], about["LastModified"].timestamp()
                        )
                return found
            for name in self.names(folder):
                with suppress(FileNotFoundError):
                    status = Path(self.path(name)).stat()
                    found[name] = Stored(status.st_size, status.st_mtime)
        return found

    def move(self, name: str, to: str) -> None:
        """Rename a file, and set its time of modification to now."""
        with reaching(self.location):
            if self.is_s3:
                s3().cp_file(self.path(name), self.path(to))
                s3().rm_file(self.path(name))
                return
            target = Path(self.path(to))
            target.parent.mkdir(exist_ok=True)
            Path(self.path(name)).replace(target)
            with suppress(PermissionError):  # Another user's file just expires sooner.
                target.touch()

    def delete(self, names: list[str]) -> None:
        """Delete the files that exist, and the folders that this leaves empty."""
        with reaching(self.location):
            for name in names:
                if self.is_s3:
                    s3().rm_file(self.path(name))
                    continue
                Path(self.path(name)).unlink(missing_ok=True)
                for folder in Path(name).parents[:-1]:
                    with suppress(OSError):  # not empty
                        Path(self.path(str(folder))).rmdir()
