"""Writes a stream of rows for several tables, a row group at a time."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import pyarrow as pa

from smallprint.lake.files import DataFile, TableWriter
from smallprint.lake.schemas import Table
from smallprint.lake.storage import Storage

_ROWS_A_GROUP = 30_000


class _Buffer:
    """Collects one table's rows until they fill a row group."""

    def __init__(self, table: Table, writer: TableWriter) -> None:
        self._table, self.writer = table, writer
        self._rows: list[dict[str, Any]] = []
        self._blocks: list[pa.Table] = []
        self._count = 0

    def add(self, rows: dict[str, Any] | pa.Table) -> None:
        if isinstance(rows, dict):
            self._rows.append(rows)
            self._count += 1
        else:
            self._blocks.append(rows)
            self._count += len(rows)
        if self._count >= _ROWS_A_GROUP:
            self.flush()

    def flush(self) -> None:
        self.writer.write(pa.concat_tables([self._table.of(self._rows), *self._blocks]))
        self._rows, self._blocks, self._count = [], [], 0


def write_tables(storage: Storage, stream: Iterable[tuple[Table, dict[str, Any] | pa.Table]]) -> list[DataFile]:
    """Write a stream of rows to new files, and return those for the caller to commit.

    Each item pairs a table with one of its rows, or with a block of rows in its schema.
    """
    buffers: dict[str, _Buffer] = {}
    with ExitStack() as stack:
        for table, rows in stream:
            if table.name not in buffers:
                buffers[table.name] = _Buffer(table, stack.enter_context(TableWriter(storage, table)))
            buffers[table.name].add(rows)
        for buffer in buffers.values():
            buffer.flush()
    return [file for buffer in buffers.values() for file in buffer.writer.files]
