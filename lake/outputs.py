"""The rule for every file that we hand to the user: replace or delete only what we wrote and nobody has edited since.

Beside each such file lies a receipt, `.NAME.smallprint`, with the SHA-256 of what we wrote. It is not kept in a lake,
since `check` has none, nor in the file, since a CSV has no place for it. The files inside a lake need no receipt: their
names are generated, and only files with such names are ever deleted.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from smallprint.conf.errors import InputError
from smallprint.lake.storage import S3, Storage, open_input, reaching


@dataclass(frozen=True)
class Output:
    """One file on a disk or on S3, such as an export, a sheet to mark or a page of the report."""

    storage: Storage
    name: str

    @classmethod
    def at(cls, path: str | Path) -> "Output":
        folder, slash, name = str(path).rpartition("/")
        return cls(Storage(folder or slash or "."), name)

    @property
    def url(self) -> str:
        return self.storage.url(self.name)

    @property
    def has_receipt(self) -> bool:
        return bool(self._recorded())

    def is_replaceable(self) -> bool:
        """Return whether the file is absent, empty, or just as we wrote it."""
        return self._present_digest() in (None, *self._recorded())

    def require_replaceable(self) -> None:
        """Raise now what `create` would raise, so that a command can stop before its work."""
        if not self.is_replaceable():
            raise self._refusal()

    @contextmanager
    def create(self, *, media_type: str = "application/octet-stream") -> Iterator[IO[bytes]]:
        """Open the file for writing. It appears whole or not at all, and never in place of someone else's content."""
        self._require_regular_file()
        with self.storage.create(self.name, media_type=media_type) as file:
            yield file
            file.flush()
            new, present = _digest(file.name), self._present_digest()
            if present not in (None, new, *self._recorded()):
                raise self._refusal()
            # The receipt goes first and names both versions, so that a run killed here leaves a file that is ours.
            self._record(new, present)

    def write(self, content: bytes, *, media_type: str = "application/octet-stream") -> None:
        with self.create(media_type=media_type) as file:
            file.write(content)

    def delete(self) -> bool:
        """Delete the file unless that would lose someone's work, and return whether it is gone."""
        if not self.is_replaceable():
            return False
        self.storage.delete([self.name, self._receipt])
        return True

    def adopt(self) -> None:
        """Count the file as ours as it is now. The caller knows that replacing it would lose nothing."""
        self._record(self._present_digest())

    @property
    def _receipt(self) -> str:
        return receipt_of(self.name)

    def _recorded(self) -> list[str]:
        return (self.storage.read(self._receipt) or b"").decode(errors="replace").split()

    def _record(self, *digests: str | None) -> None:
        lines = "".join(f"{digest}\n" for digest in dict.fromkeys(digests) if digest)
        self.storage.write(self._receipt, lines.encode(), media_type="text/plain")

    def _present_digest(self) -> str | None:
        self._require_regular_file()
        return _digest(self.url) if self.storage.size(self.name) else None

    def _require_regular_file(self) -> None:
        with reaching(self.url):
            if not self.url.startswith(S3) and (path := Path(self.url)).exists() and not path.is_file():
                raise InputError(f"Cannot write to {self.url}: it is a folder or a device. Name a file.")

    def _refusal(self) -> InputError:
        why = "has been edited since smallprint wrote it" if self.has_receipt else "exists, and may be your own"
        return InputError(f"{self.url} {why}, so it was left as it is. Move it away, or write to another place.")


def receipt_of(path: str) -> str:
    folder, slash, name = path.rpartition("/")
    return f"{folder}{slash}.{name}.smallprint"


def _digest(location: str) -> str:
    with reaching(location), open_input(location) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
