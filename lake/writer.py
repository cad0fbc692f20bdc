"""Writing to a lake: under its lock, by commits, leaving no stray files."""

import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from smallprint.conf.errors import StorageError
from smallprint.conf.settings import is_clutter
from smallprint.lake import retired, vectors
from smallprint.lake.damage import refuse_damage
from smallprint.lake.files import OUR_FILE, TARGET_BYTES, DataFile, in_groups, merged
from smallprint.lake.lake import Lake
from smallprint.lake.lock import locked
from smallprint.lake.manifest import FORMAT, JOURNAL, SPARE, Activity, Entry, Manifest, entry_name, read_manifest
from smallprint.lake.migration import migrated
from smallprint.lake.schemas import ALL, SEEN_BY_READERS, Table
from smallprint.lake.storage import MANIFEST, Storage

_MOST_ENTRIES = 100
"""A reader fetches each entry of the journal."""
_JOURNAL_FILE = re.compile(rf"{JOURNAL}/(?:[0-9a-f]{{12}}-\d+\.json|\.[0-9a-f]{{32}}\.partial)")
_BEFORE_A_LAKE = re.compile(r"checkpoints|studies|lost\+found|_lock\.probe-.*")
"""What `train`, `evaluate`, a file system or another run's lock may leave in a folder before it becomes a lake."""


class LakeWriter(Lake):
    """A lake whose lock this run holds. `writing` makes one."""

    def __init__(self, storage: Storage, manifest: Manifest, confirm_lock: Callable[[], None]) -> None:
        super().__init__(storage.location)
        self._manifest = manifest
        self._confirm_lock = confirm_lock
        self._entries: int | None = None
        """In the journal. None until this run has written the manifest, and so begun a journal of its own."""
        self._replaced: set[str] = set()

    @property
    def manifest(self) -> Manifest:
        return self._manifest

    def commit(
        self,
        *,
        add: Iterable[DataFile] = (),
        remove: Iterable[DataFile] = (),
        outdates_findings: bool = False,
        activity: Activity | None = None,
        explain: dict[str, object] | None = None,
        **fields: Any,
    ) -> None:
        """Add and remove files, and set `fields` of the manifest, in one step that takes effect whole or not at all.

        `explain` maps ids to what they stand for, and is added to the manifest's provenance.
        """
        removed = frozenset(file.name for file in remove)
        entry = Entry(add=tuple(add), remove=removed, outdates_findings=outdates_findings, activity=activity)
        after = entry.applied_to(self._manifest)
        self._confirm_lock()
        if explain:
            explained = {key: msgspec.Raw(msgspec.json.encode(value)) for key, value in explain.items()}
            fields["provenance"] = after.provenance | explained
        if fields or self._entries is None or self._entries >= _MOST_ENTRIES:
            after = msgspec.structs.replace(after, **{"journal": uuid.uuid4().hex[:12], **fields})
            self.storage.write(MANIFEST, msgspec.json.encode(after))
            self._entries = 0 if after.journal else None
        else:
            self.storage.write(entry_name(after, self._entries), msgspec.json.encode(entry))
            self._entries += 1
        self._manifest = after
        self._replaced |= removed

    def assume(self, files: Iterable[DataFile]) -> None:
        """Let this writer read as if the lake held exactly these files. The next commit makes it so."""
        self._manifest = msgspec.structs.replace(self._manifest, files=tuple(files))
        self._entries = None

    def migrate(self) -> None:
        """Bring every public table to today's schema in one commit, since other tools expect one schema a table."""
        files = migrated(self)
        if files != self._manifest.files or self._manifest.format != FORMAT:
            self.commit(add=files, remove=self._manifest.files, format=FORMAT)
            self.sweep()

    def compact(self, table: Table) -> None:
        """Merge the small files that shards leave."""
        small = defaultdict(list)
        for file in self.files(table):
            if file.is_small and not file.provisional:
                small[file.name.rpartition("/")[0]].append(file)
        for group in (group for files in small.values() for group in in_groups(files, TARGET_BYTES) if len(group) > 1):
            self.commit(add=merged(self.storage, table, group), remove=group)

    def sweep(self, *, after_unknown_run: bool = False) -> None:
        """Retire replaced files, and delete those of failed attempts. No worker may be running.

        `after_unknown_run` retires every uncommitted file, since a killed run may have replaced it under a reader.
        """
        self._confirm_lock()
        # Read again, since a commit that seemed to fail may have arrived.
        self._manifest = manifest = Lake(self.storage.location).manifest
        self._entries = None
        committed = {file.name for file in manifest.files}
        for table in ALL:
            strays = [name for name in self.storage.names(table) if OUR_FILE.search(name) and name not in committed]
            were_committed = [name for name in strays if after_unknown_run or name in self._replaced]
            retired.retire(self.storage, were_committed if table in SEEN_BY_READERS else [])
            self.storage.delete(strays)
        retired.expire(self.storage)
        kept = {vectors.folder_of(*each) for each in manifest.vectors.items()}
        ours = [name for name in self.storage.names(vectors.FOLDER) if vectors.OUR_FILE.fullmatch(name)]
        self.storage.delete([name for name in ours if name.rpartition("/")[0] not in kept])

    def close(self) -> None:
        """Leave a manifest that needs no journal, and a copy of it for `doctor --repair`."""
        self.sweep()
        if self._manifest.journal:
            self.commit(journal=None)
        content = msgspec.json.encode(self._manifest)
        if self._manifest.format == FORMAT and self.storage.read(SPARE) != content:
            self.storage.write(SPARE, content)
        delete_journal(self.storage)


def delete_journal(storage: Storage) -> None:
    storage.delete(list(filter(_JOURNAL_FILE.fullmatch, storage.names(JOURNAL))))


def _require_lake_or_empty(storage: Storage) -> None:
    """Refuse a folder that is in use for something else. A lake there would mix with the user's files, or hide them."""
    present = storage.top_level()
    taken = [name for name in present if not is_clutter(name) and not _BEFORE_A_LAKE.fullmatch(name)]
    if taken and not {MANIFEST, SPARE} & set(present):
        raise StorageError(
            f"{storage.location} is no lake, and already holds {taken[0]}. Give --out a new or empty folder."
        )


@contextmanager
def writing(location: str | Path, *, create: bool = False, even_if_damaged: bool = False) -> Iterator[LakeWriter]:
    """Lock a lake, bring it to today's format, and yield its writer. Tidy up afterwards, even after an error.

    `create` makes a lake in an empty folder. `even_if_damaged` is for a repair, and skips the check and the migration.
    """
    storage = Storage(location) if create else Lake.open(location).storage
    storage.make_root()
    if create:
        _require_lake_or_empty(storage)
    with locked(storage) as confirm_lock:
        manifest = read_manifest(storage)
        writer = LakeWriter(storage, manifest or Manifest(), confirm_lock)
        if manifest is None:
            writer.commit()
        elif not even_if_damaged:
            refuse_damage(storage, manifest)
        writer.sweep(after_unknown_run=True)
        try:
            if not even_if_damaged:
                writer.migrate()
            yield writer
        except BaseException:
            with suppress(StorageError):  # The first error is the one to tell.
                writer.close()
            raise
        writer.close()
