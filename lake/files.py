"""Writes and reads the Parquet files of a lake. Workers use this; only the driver commits."""

import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from smallprint.conf.errors import DamageError, StorageError
from smallprint.lake import retired
from smallprint.lake.schemas import ALL, Table
from smallprint.lake.storage import Storage, reaching

OUR_FILE = re.compile(r"(?:^|/)(?:part-[0-9a-f]{32}\.parquet|\.[0-9a-f]{32}\.partial)$")
TARGET_BYTES = 64_000_000
_GATHERED_ROWS = 200_000


class DataFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """The manifest's record of one Parquet file. Its name is `TABLE/COLUMN=VALUE/.../part-ID.parquet`."""

    name: str
    rows: int
    size: int
    provisional: bool = False
    """Holds failures, which the next run tries again."""
    schema: str = ""
    """The `schema_id` of its table when it was written. Format 1 recorded none."""

    @property
    def is_small(self) -> bool:
        """Whether the file is worth merging with others."""
        return self.size < TARGET_BYTES / 4

    @property
    def table(self) -> str:
        return self.name.partition("/")[0]

    def partition(self, column: str) -> str | None:
        """Return the value that the file's path gives a partition column, or None if it has no such column."""
        match = re.search(rf"/{column}=([^/]*)/", self.name)
        return match[1] if match else None


class _OpenFile:
    """A Parquet file that is being written, with its counts so far."""

    def __init__(self, name: str, file: IO[bytes], schema: pa.Schema) -> None:
        self.name, self.file = name, file
        self.parquet = pq.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True)
        self.rows = self.row_groups = 0


class TableWriter(ExitStack):
    """Writes rows of one table to new files, one for each partition.

    After the `with` block, `files` lists them. They become part of the lake only when they are committed.
    """

    def __init__(self, storage: Storage, table: Table) -> None:
        super().__init__()
        self._storage, self._table = storage, table
        self._open: dict[str, _OpenFile] = {}
        self.files: list[DataFile] = []

    def write(self, rows: pa.Table) -> list[tuple[str, int, pa.Table]]:
        """Add a row group to each partition that has rows, and return each group's file name, number and rows."""
        written = []
        schema = self._table.schema_of(rows.schema)
        rows = rows.select(schema.names).cast(schema)
        for folder, part in _by_partition(rows, self._table.partitions, self._table.name):
            target = self._open.get(folder) or self._start(folder, schema)
            with reaching(self._storage.location):
                target.parquet.write_table(part, row_group_size=len(part))
            written.append((target.name, target.row_groups, part))
            target.rows += len(part)
            target.row_groups += 1
        return written

    def _start(self, folder: str, schema: pa.Schema) -> _OpenFile:
        name = f"{folder}/part-{uuid.uuid4().hex}.parquet"
        target = self._open[folder] = _OpenFile(name, self.enter_context(self._storage.create(name)), schema)

        @self.callback
        def finish() -> None:
            target.parquet.close()
            self.files.append(DataFile(name, target.rows, target.file.tell(), schema=self._table.schema_id))

        return target


def _by_partition(rows: pa.Table, columns: Sequence[str], folder: str) -> Iterator[tuple[str, pa.Table]]:
    """Split rows by their values in the partition columns, and yield each part with its folder."""
    if not columns:
        if len(rows):
            yield folder, rows
        return
    values = pc.unique(rows[columns[0]]).to_pylist()
    for value in values:
        part = rows if len(values) == 1 else rows.filter(pc.equal(rows[columns[0]], value))
        yield from _by_partition(part, columns[1:], f"{folder}/{columns[0]}={value}")


def write_table(storage: Storage, table: Table, rows: pa.Table) -> list[DataFile]:
    """Write rows to new files of a table, and return those for the caller to commit."""
    with TableWriter(storage, table) as writer:
        writer.write(rows)
    return writer.files


@contextmanager
def open_parquet(storage: Storage, name: str) -> Iterator[pq.ParquetFile]:
    """Open a Parquet file of the lake, even one that a writer has replaced in the last hour."""
    with reaching(storage.url(name)):
        try:
            try:
                file = storage.open(name)
            except FileNotFoundError:
                file = storage.open(retired.name_of(name))
        except FileNotFoundError:
            raise _missing(storage, name) from None
        with file:
            try:
                yield pq.ParquetFile(file, page_checksum_verification=True)
            except (pa.ArrowInvalid, OSError) as error:
                # Arrow's complaints about a file carry no number, unlike those of a disk or a store.
                if isinstance(error, FileNotFoundError) or getattr(error, "errno", None):
                    raise
                raise DamageError(storage.location, f"{name} is corrupt ({str(error).strip().rstrip('.')})") from None


def _missing(storage: Storage, name: str) -> StorageError:
    return StorageError(
        f"{storage.url(name)} is missing. If a run has changed the lake since this reading began, read it again. "
        f"If not, `smallprint doctor {storage.location} --repair` rebuilds it."
    )


def read_row_group(storage: Storage, name: str, row_group: int, columns: list[str] | None = None) -> pa.Table:
    """Return one row group of a file, under today's schema."""
    with open_parquet(storage, name) as parquet:
        return _read(parquet, name, row_group, columns)


def read_row_groups(
    storage: Storage, files: Sequence[DataFile], columns: list[str] | None = None
) -> Iterator[pa.Table]:
    """Yield every row group of the files in order, under today's schema."""
    for file in files:
        yield from _from_row_group(storage, file.name, 0, columns)


def _from_row_group(storage: Storage, name: str, first: int, columns: list[str] | None) -> Iterator[pa.Table]:
    """Yield a file's row groups from `first` on, and reopen the file if a writer retires it meanwhile."""
    with open_parquet(storage, name) as parquet:
        for row_group in range(first, parquet.num_row_groups):
            try:
                rows = _read(parquet, name, row_group, columns)
            except FileNotFoundError:  # In a bucket, an open file does not outlive its name.
                yield from _from_row_group(storage, name, row_group, columns)
                return
            yield rows


def gathered(groups: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join small pieces of a table into pieces that are large enough for a row group."""
    waiting, rows, size = [], 0, 0
    for group in groups:
        waiting.append(group)
        rows, size = rows + len(group), size + group.nbytes
        if rows >= _GATHERED_ROWS or size >= TARGET_BYTES:
            yield pa.concat_tables(waiting)
            waiting, rows, size = [], 0, 0
    if waiting:
        yield pa.concat_tables(waiting)


def _read(parquet: pq.ParquetFile, name: str, row_group: int, columns: list[str] | None) -> pa.Table:
    """Return a row group under today's schema, whichever release wrote the file."""
    present = columns and [column for column in columns if column in parquet.schema_arrow.names]
    rows = parquet.read_row_group(row_group, present, use_threads=False)
    return ALL[name.partition("/")[0]].widened(rows, columns)


def in_groups(files: Sequence[DataFile], size: float) -> list[list[DataFile]]:
    """Split files, in order, into groups of about `size` bytes."""
    groups: list[list[DataFile]] = []
    filled = size
    for file in files:
        if filled >= size:
            groups.append([])
            filled = 0
        groups[-1].append(file)
        filled += file.size
    return groups


def merged(storage: Storage, table: Table, files: Sequence[DataFile]) -> list[DataFile]:
    """Write the rows of several files again in large row groups, and return the new files, uncommitted."""
    with TableWriter(storage, table) as writer:
        for rows in gathered(read_row_groups(storage, files)):
            writer.write(rows)
    return writer.files
