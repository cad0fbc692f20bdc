"""The definition of a table, and the columns that several tables share."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa


@dataclass(frozen=True)
class Table:
    """The name, columns and partition columns of one table of the lake."""

    name: str
    schema: pa.Schema
    partitions: tuple[str, ...] = ()
    """Public tables have exactly two, since Spark reads the `**` of a glob as one folder."""
    defaults: Mapping[str, object] = field(default_factory=dict, hash=False)
    """What a column holds in rows that were written before it existed. Any other is null there."""
    is_open: bool = False
    """Whether further columns follow those of `schema`, which differ from lake to lake."""

    def schema_of(self, found: pa.Schema) -> pa.Schema:
        """Return the table's schema, with the further columns of `found` if the table is open."""
        if not self.is_open:
            return self.schema
        return pa.schema([*self.schema, *(column for column in found if column.name not in self.schema.names)])

    @property
    def schema_id(self) -> str:
        """A short hash of the columns' names and types, by which outdated files are found."""
        columns = [(column.name, str(column.type)) for column in self.schema]
        return hashlib.sha256(repr(columns).encode()).hexdigest()[:6]

    def widened(self, rows: pa.Table, columns: Sequence[str] | None = None) -> pa.Table:
        """Return rows of any release with today's `columns`, or with all. A missing column gets its default."""
        known = self.schema_of(rows.schema)
        wanted = pa.schema(map(known.field, columns)) if columns else known
        for column in wanted:
            if column.name not in rows.column_names:
                default = pa.scalar(self.defaults.get(column.name), column.type)
                rows = rows.append_column(column, pa.repeat(default, len(rows)))
        return rows.select(wanted.names).cast(wanted)

    def of(self, rows: list[dict[str, object]]) -> pa.Table:
        """Return rows that are given as dicts as an Arrow table of this schema."""
        return pa.Table.from_pylist(rows, self.schema)


def schema(*columns: str | tuple[str, pa.DataType]) -> pa.Schema:
    """Return an Arrow schema. A bare name is a column of strings."""
    return pa.schema([(column, pa.string()) if isinstance(column, str) else column for column in columns])


def _of_type(kind: pa.DataType) -> Callable[[str], tuple[str, pa.DataType]]:
    return lambda name: (name, kind)


day, flag, names, share, whole = map(
    _of_type, (pa.date32(), pa.bool_(), pa.list_(pa.string()), pa.float64(), pa.int32())
)
POSITION = ("position", pa.int32())
SCORE = ("score", pa.float64())
CAPTURED_AT = ("captured_at", pa.date32())
EVIDENCE = ("evidence", pa.list_(pa.int32()))
NEAREST = ("nearest", pa.int32())
BY_MODEL = ("model", "task")
BY_RULES = ("model", "rules")
