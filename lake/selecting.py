"""Finds, reads and removes the rows that have given values in one column."""

from collections.abc import Iterator, Sequence

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.lake.files import DataFile, TableWriter, read_row_group, read_row_groups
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
    """Yield, for each row group of the files, the rows whose `column` is one of the values.

    Of a row group that has none, only that column is read.
    """
    for file in files:
        empty = ALL[file.table].widened(ALL[file.table].of([]), columns)
        for row_group, keys in enumerate(read_row_groups(storage, [file], [column])):
            if (is_wanted := pc.is_in(keys[column], values)).to_numpy().any():
                yield read_row_group(storage, file.name, row_group, columns).filter(is_wanted)
            else:
                yield empty


def rewritten_without(storage: Storage, column: str, values: pa.Array, file: DataFile) -> list[DataFile]:
    """Return the files that replace `file` once the rows whose `column` is one of the values are removed.

    That is the file itself if it has no such row, no file if it has no other, and otherwise a new copy.
    """
    counts = [len(having(keys, column, values)) for keys in read_row_groups(storage, [file], [column])]
    if sum(counts) in (0, file.rows):
        return [] if sum(counts) else [file]
    with TableWriter(storage, ALL[file.table]) as writer:
        for rows in read_row_groups(storage, [file]):
            writer.write(lacking(rows, column, values))
    return [msgspec.structs.replace(copy, provisional=file.provisional) for copy in writer.files]
