"""The numbers of a study, and where they are kept."""

from collections.abc import Sequence
from typing import Any, NamedTuple, SupportsFloat

import pyarrow as pa
import pyarrow.parquet as pq

from smallprint.lake.outputs import Output
from smallprint.lake.storage import Storage


class Figure(NamedTuple):
    measure: str
    subset: str
    value: SupportsFloat


def store_study(
    storage: Storage, name: str, rows: Sequence[dict[str, Any]], schema: pa.Schema | None = None
) -> pa.Table:
    columns = dict.fromkeys(column for row in rows for column in row)
    table = pa.Table.from_pylist([columns | row for row in rows], schema)
    storage.make_root()
    with Output(storage, f"studies/{name}.parquet").create() as file:
        pq.write_table(table, file)
    return table
