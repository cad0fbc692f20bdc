"""Runs the shards of one pass of an audit, and commits each as it ends."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.cluster.machine import cores, seldom_collecting_garbage
from smallprint.jobs.runtime.engines import Engines, are_quick
from smallprint.jobs.runtime.progress import progress
from smallprint.lake.files import TARGET_BYTES, DataFile, in_groups, read_row_group, read_row_groups
from smallprint.lake.manifest import Activity
from smallprint.lake.row_writer import Rows, write_tables
from smallprint.lake.schemas import PENDING, Table
from smallprint.lake.selecting import having, looked_up
from smallprint.lake.storage import Storage
from smallprint.lake.writer import LakeWriter

_FEWEST_DOCUMENTS = 1000
"""So many take about as long as Spark's start."""
TableRows = Iterable[tuple[Table, Rows]]


@dataclass(frozen=True)
class DocumentShard:
    """The documents that one worker takes at a time, and where the rest of its input lies."""

    documents: pa.Table
    groups: list[tuple[str, int]]
    """The files and row groups in which the rest of its input lies."""

    def read(self, storage: Storage, table: Table, column: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Yield the rows of a table whose value in `column` is that of one of the shard's documents."""
        for name, row_group in self.groups:
            if name.partition("/")[0] == table.name:
                yield having(read_row_group(storage, name, row_group, columns), column, self.documents[column])


def split_into_shards(
    lake: LakeWriter, engines: Engines, documents: pa.Table, together: str, files: Sequence[DataFile], column: str
) -> list[DocumentShard]:
    """Split documents into shards, never between neighbours that have the same value in the column `together`.

    Each shard is told which row groups of `files` hold its documents' values of `column`.
    """
    if not len(documents):
        return []
    profile = engines.profile
    size = min(profile.shard_documents, max(len(documents) // (4 * cores(profile)), _FEWEST_DOCUMENTS))
    values = documents[together]
    differs = pc.not_equal(values[1:], values[:-1]).fill_null(True)
    starts = [0]
    for start in (np.flatnonzero(differs.to_numpy()) + 1).tolist():
        if start - starts[-1] >= size:
            starts.append(start)
    bounds = [*starts, len(documents)]
    numbers = np.repeat(np.arange(len(starts)), np.diff(bounds))
    groups = _row_groups_of(lake, engines, pa.table({column: documents[column], "shard": numbers}), files)
    # `take` copies, where a slice would be sent with all of the table.
    return [
        DocumentShard(documents.take(np.arange(start, bounds[at + 1])), groups[at]) for at, start in enumerate(starts)
    ]


def _row_groups_of(
    lake: LakeWriter, engines: Engines, wanted: pa.Table, files: Sequence[DataFile]
) -> dict[int, list[tuple[str, int]]]:
    """Return the files and row groups that each shard needs. `wanted` maps a column of the files to `shard`."""
    column, groups = wanted.column_names[0], defaultdict(list)
    read = partial(_distinct_values, lake.storage, column)
    values: dict[tuple[str, int], pa.Array] = {}
    for _, found in engines.each(read, in_groups(files, TARGET_BYTES), is_quick=are_quick(files)):
        values |= found
    shards = looked_up(pa.chunked_array(values.values(), pa.string()), wanted, column, "shard")
    for place, (start, end) in zip(values, pairwise(accumulate(map(len, values.values()), initial=0)), strict=True):
        for shard in shards[start:end].unique().drop_null().to_pylist():
            groups[shard].append(place)
    return groups


def _distinct_values(storage: Storage, column: str, files: Sequence[DataFile]) -> dict[tuple[str, int], pa.Array]:
    """Return the distinct values of a column in each file and row group."""
    return {
        (file.name, row_group): rows[column].unique()
        for file in files
        for row_group, rows in enumerate(read_row_groups(storage, [file], [column]))
    }


def run_shards(
    lake: LakeWriter,
    engines: Engines,
    what: str,
    make: Callable[[DocumentShard], TableRows],
    shards: list[DocumentShard],
) -> None:
    """Run `make` on each shard, and commit its rows to the pending tables.

    `what` names the unit in the progress bar.
    """
    total, now = sum(len(shard.documents) for shard in shards), time.time()
    if not shards:
        return
    is_quick = len(shards) == 1
    logs = None if is_quick else engines.spark_log
    activity = Activity(stage="audit", unit=what, total=total, shards=len(shards), started=now, updated=now, logs=logs)
    lake.commit(activity=activity)
    with progress(f"audit: {what}", total) as advance:
        for shard, files in engines.each(partial(_write, lake.storage, make), shards, is_quick=is_quick):
            activity = activity.after(len(shard.documents))
            lake.commit(add=files, activity=activity)
            advance(len(shard.documents))


def _write(storage: Storage, make: Callable[[DocumentShard], TableRows], shard: DocumentShard) -> list[DataFile]:
    """Write a shard's rows to the pending tables, and return the files."""
    with seldom_collecting_garbage():
        return write_tables(storage, ((PENDING[table.name], rows) for table, rows in make(shard)))
