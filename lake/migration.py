"""Rewrites the files of an earlier release under today's schemas. Nothing counts until the writer commits them."""

from collections.abc import Sequence

import msgspec
import pyarrow as pa

from smallprint.conf.errors import StorageError
from smallprint.lake.files import DataFile, TableWriter, open_parquet, read_row_groups
from smallprint.lake.schemas import PUBLIC, SEGMENTS, TEXTS, Table
from smallprint.lake.storage import Storage


def rewrite_outdated(storage: Storage, files: Sequence[DataFile]) -> tuple[DataFile, ...]:
    """Return the files in the same order, with a new copy in place of each that lacks columns of today's schema."""
    schema_ids = {name: table.schema_id for name, table in PUBLIC.items()}
    current = [
        file if file.schema == schema_ids.get(file.table, file.schema) else _widened(storage, file) for file in files
    ]
    moved = {
        old.name: new.name
        for old, new in zip(files, current, strict=True)
        if old.table == SEGMENTS.name and old.name != new.name
    }
    return tuple(_repointed(storage, file, moved) if moved and file.table == TEXTS.name else file for file in current)


def _widened(storage: Storage, file: DataFile) -> DataFile:
    """Return the file under today's schema: itself if it has all the columns, or else a copy with them added."""
    table = PUBLIC[file.table]
    with open_parquet(storage, file.name) as parquet:
        found = parquet.schema_arrow
    if found.equals(table.schema_of(found)):
        return msgspec.structs.replace(file, schema=table.schema_id)
    if unknown := set(found.names) - set(table.schema_of(found).names):
        raise StorageError(
            f"{table.name} in {storage.location} has a column {min(unknown)!r} from a later release. "
            "Upgrade smallprint to write to this lake."
        )
    with TableWriter(storage, table) as writer:
        # Row group by row group, since `_texts` knows a text by the number of its group.
        for rows in read_row_groups(storage, [file]):
            writer.write(rows)
    return _copy_of(file, writer.files, table)


def _repointed(storage: Storage, file: DataFile, moved: dict[str, str]) -> DataFile:
    """Return a copy of a file of `_texts` that points to the new files of `segments`, as `moved` renames them."""
    with TableWriter(storage, TEXTS) as writer:
        for rows in read_row_groups(storage, [file]):
            names = pa.array([moved.get(name, name) for name in rows["file"].to_pylist()])
            writer.write(rows.drop_columns("file").append_column("file", names))
    return _copy_of(file, writer.files, TEXTS)


def _copy_of(file: DataFile, written: list[DataFile], table: Table) -> DataFile:
    """Return the record of a rewritten file, which keeps the original's row count and flags."""
    (copy,) = written
    return msgspec.structs.replace(file, name=copy.name, size=copy.size, schema=table.schema_id)
