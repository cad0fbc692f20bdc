"""Writes a stream of rows for several tables, a row group at a time."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from smallprint.lake.files import DataFile, TableWriter
from smallprint.lake.schemas import Table
from smallprint.lake.storage import Storage

_ROWS_A_GROUP = 30_000


class Block(NamedTuple):
    """Rows that have some columns in common, which is much quicker to write than a dict for each row."""

    shared: dict[str, Any]
    names: tuple[str, ...]
    """The other columns. All blocks of a table name the same. Those that the table lacks are dropped."""
    rows: Sequence[tuple[Any, ...]]

    @classmethod
    def of(cls, shared: dict[str, Any], rows: Sequence[Any]) -> "Block":
        """Make a block of one or more named tuples, or of dicts whose keys are in the same order."""
        if isinstance(rows[0], dict):
            return cls(shared, tuple(rows[0]), [tuple(row.values()) for row in rows])
        return cls(shared, rows[0]._fields, rows)


Rows: TypeAlias = dict[str, Any] | Block | pa.Table
"""One row, or several."""


class _Buffer:
    """Collects one table's rows until they fill a row group."""

    def __init__(self, table: Table, writer: TableWriter) -> None:
        self._table, self.writer = table, writer
        self._blocks: list[Block] = []
        self._tables: list[pa.Table] = []
        self._count = 0

    def add(self, rows: Rows) -> None:
        if isinstance(rows, pa.Table):
            self._tables.append(rows)
            self._count += len(rows)
        else:
            self._blocks.append(rows if isinstance(rows, Block) else Block(rows, (), ((),)))
            self._count += len(self._blocks[-1].rows)
        if self._count >= _ROWS_A_GROUP:
            self.flush()

    def flush(self) -> None:
        self.writer.write(pa.concat_tables([self._of_blocks(), *self._tables]))
        self._blocks, self._tables, self._count = [], [], 0

    def _of_blocks(self) -> pa.Table:
        blocks, schema = self._blocks, self._table.schema
        counts = [len(block.rows) for block in blocks]
        table = self._table.of([block.shared for block in blocks]).take(np.arange(len(blocks)).repeat(counts))
        for at, values in enumerate(zip(*(row for block in blocks for row in block.rows), strict=True)):
            if (place := schema.get_field_index(blocks[0].names[at])) >= 0:
                table = table.set_column(place, schema[place], pa.array(values, schema[place].type))
        return table


def write_tables(storage: Storage, stream: Iterable[tuple[Table, Rows]]) -> list[DataFile]:
    """Write a stream of rows, each with its table, to new files, and return those for the caller to commit."""
    buffers: dict[str, _Buffer] = {}
    with ExitStack() as stack:
        for table, rows in stream:
            if table.name not in buffers:
                buffers[table.name] = _Buffer(table, stack.enter_context(TableWriter(storage, table)))
            buffers[table.name].add(rows)
        for buffer in buffers.values():
            buffer.flush()
    return [file for buffer in buffers.values() for file in buffer.writer.files]
