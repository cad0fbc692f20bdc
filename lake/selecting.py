"""Finds, reads and removes the rows that have given values in one column."""

from collections.abc import Iterator, Sequence

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.lake.files import DataFile, TableWriter, read_row_groups
from smallprint.lake.schemas import ALL
from smallprint.lake.storage import Storage


def strings(values: object) -> pa.Array:
    """Return the distinct strings of a column or any iterable as an array, without nulls."""
    column = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(list(values), pa.string())  # type: ignore[call-overload]
    return pc.unique(column).drop_null()


def having(rows: pa.Table, column: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Return the rows whose `column` is one of the values."""
    return rows.filter(pc.is_in(rows[column], values))


def lacking(rows: pa.Table, column: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Return the rows whose `column` is none of the values."""
    return rows.filter(pc.invert(pc.is_in(rows[column], values)))


def looked_up(keys: pa.ChunkedArray, rows: pa.Table, key: str, column: str) -> pa.ChunkedArray:
    """For each of `keys`, return `column` of the first row whose column `key` equals it, or null if none does."""
    return rows[column].take(pc.index_in(keys, rows[key]))


def rows_having(
    storage: Storage, files: Sequence[DataFile], column: str, values: pa.Array, columns: list[str] | None = None
) -> Iterator[pa.Table]:
    """Yield, for each row group of the files, the rows whose `column` is one of the values."""
    return (having(rows, column, values) for rows in read_row_groups(storage, files, columns))


def rewritten_without(storage: Storage, column: str, values: pa.Array, file: DataFile) -> list[DataFile]:
    """Return the files that replace `file` once the rows whose `column` is one of the values are removed.

    That is the file itself if it has no such row, no file if it has no other, and otherwise a new copy.
    """
    counts = [len(rows) for rows in rows_having(storage, [file], column, values, [column])]
    if sum(counts) in (0, file.rows):
        return [] if sum(counts) else [file]
    with TableWriter(storage, ALL[file.table]) as writer:
        for rows in read_row_groups(storage, [file]):
            writer.write(lacking(rows, column, values))
    return [msgspec.structs.replace(copy, provisional=file.provisional) for copy in writer.files]
