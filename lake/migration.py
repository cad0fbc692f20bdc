"""Rewrites the files of an earlier release under today's schemas. Nothing counts until the writer commits them."""

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.errors import StorageError
from smallprint.lake.files import DataFile, TableWriter, open_parquet, read_row_groups
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import DOCUMENTS, INPUTS, PUBLIC, SEGMENTS, TEXTS, Table
from smallprint.lake.selecting import looked_up
from smallprint.lake.storage import Storage


def migrated(lake: Lake) -> tuple[DataFile, ...]:
    """Return the lake's files in the same order, with a new copy in place of each that lacks what today's have."""
    storage, files = lake.storage, lake.manifest.files
    schema_ids = {name: table.schema_id for name, table in PUBLIC.items()}
    current = [
        file if file.schema == schema_ids.get(file.table, file.schema) else _widened(storage, file) for file in files
    ]
    if lake.manifest.cleaning:
        current = [_with_options(lake, file) if file.table == INPUTS.name else file for file in current]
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


def _with_options(lake: Lake, file: DataFile) -> DataFile:
    """Return a file of `_inputs` with the options that format 1 recorded only in an input's documents.

    A --date that was given to lost documents cannot be told. So if any was given, the inputs get no `source`, which
    keeps a repair from reading them again under another date.
    """
    if not any(rows["settings"].null_count for rows in read_row_groups(lake.storage, [file], ["settings"])):
        return file
    documents = lake.read(DOCUMENTS, ["location", "source", "settings", "captured_at", "dated_by"])
    documents = documents.sort_by([("captured_at", "descending")])
    dated = documents.filter(pc.field("dated_by") == "option")
    with TableWriter(lake.storage, INPUTS) as writer:
        for rows in read_row_groups(lake.storage, [file]):
            places, is_old = rows["location"], rows["settings"].is_null()
            options = {
                "settings": looked_up(places, documents, "location", "settings").fill_null(lake.manifest.cleaning),
                "date": looked_up(places, dated, "location", "captured_at"),
            }
            if not len(dated):
                options["source"] = pc.coalesce(looked_up(places, documents, "location", "source"), places)
            for name, values in options.items():
                rows = rows.drop_columns(name).append_column(name, pc.if_else(is_old, values, rows[name]))
            writer.write(rows)
    return _copy_of(file, writer.files, INPUTS)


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
