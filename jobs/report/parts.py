"""Where a page's data goes: into the page itself, or into scripts beside it, which a browser loads even from a disk."""

import hashlib
import re
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

import pyarrow as pa

from smallprint.jobs.report.columns import packed
from smallprint.lake.storage import Storage

FOLDER = "report/data"
_OURS = re.compile(rf"{FOLDER}/([a-z]+-[0-9a-f]{{12}}(?:-\d+)?)\.js")
_INLINE_BYTES = 6_000_000
_WRITERS = 4


class Parts:
    """Collects a page's data, all of it inside the page, as a case file needs. A part is a packed table with a name."""

    def __init__(self) -> None:
        self.inline: dict[str, str] = {}
        self.names: dict[str, str] = {}
        """Of the parts that the script asks for by what they are, such as `leads/gdpr`."""

    def keep(self, name: str) -> bool:
        """Return whether an earlier report wrote the part, and spare it from deletion."""
        return False

    def add(self, name: str, rows: pa.Table) -> None:
        """Add a table under a name of the caller's choice."""
        self.inline[name] = packed(rows).decode()

    def add_by_content(self, kind: str, rows: pa.Table, *, is_list: bool = False) -> str:
        """Add a table, and return its name.

        That holds a hash of its content, so no page reads another report's part.
        """
        content = packed(rows)
        name = f"{kind}-{hashlib.sha256(content).hexdigest()[:12]}"
        self._place(name, content, is_list=is_list)
        return name

    def add_list(self, what: str, rows: pa.Table) -> None:
        """Add a table that the script asks for by `what` it is, such as `leads/gdpr`."""
        self.names[what] = self.add_by_content(what.partition("/")[0], rows, is_list=True)

    def _place(self, name: str, content: bytes, *, is_list: bool) -> None:
        self.inline[name] = content.decode()


class PartFiles(Parts, ExitStack):
    """Writes parts as files under `report/data`, but for the first lists.

    All are written when the `with` block ends.
    """

    def __init__(self, storage: Storage) -> None:
        Parts.__init__(self)
        ExitStack.__init__(self)
        self._storage = storage
        self._earlier = {found[1] for name in storage.names(FOLDER) if (found := _OURS.fullmatch(name))}
        self._used: set[str] = set()
        self._pending: deque[Future[None]] = deque()
        self._pool = self.enter_context(ThreadPoolExecutor(_WRITERS))
        self.callback(self._wait, 0)

    def keep(self, name: str) -> bool:
        self._used.add(name)
        return name in self._earlier

    def add(self, name: str, rows: pa.Table) -> None:
        self._used.add(name)
        self._pending.append(self._pool.submit(lambda: self._write(name, packed(rows))))
        self._wait(2 * _WRITERS)

    def _place(self, name: str, content: bytes, *, is_list: bool) -> None:
        if is_list and sum(map(len, self.inline.values())) + len(content) <= _INLINE_BYTES:
            self.inline[name] = content.decode()
        elif not self.keep(name):
            self._write(name, content)

    def _write(self, name: str, content: bytes) -> None:
        script = b'document.currentScript.packed = "' + content + b'";\n'
        self._storage.write(f"{FOLDER}/{name}.js", script, media_type="text/javascript")

    def _wait(self, left: int) -> None:
        """Wait until at most `left` writes are unfinished, and raise any error of the others."""
        while len(self._pending) > left:
            self._pending.popleft().result()

    def delete_unused(self) -> None:
        """Delete the parts of earlier reports that this one does not use."""
        self._storage.delete([f"{FOLDER}/{name}.js" for name in self._earlier - self._used])
