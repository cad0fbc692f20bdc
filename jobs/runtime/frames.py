"""Between the lake and Spark. Tasks read and write with pyarrow, so Spark needs no S3 jars."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
import pyarrow as pa
from pyspark import SparkContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from smallprint.lake.files import DataFile, TableWriter, read_row_groups
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import Table
from smallprint.lake.storage import Storage

Shard = TypeVar("Shard")
Result = TypeVar("Result")
Row = dict[str, Any]
_ROW_GROUP_ROWS = 100_000


def read_frame(spark: SparkSession, lake: Lake, table: Table, columns: list[str] | None = None) -> DataFrame:
    storage, files = lake.storage, lake.files(table)
    columns = columns or table.schema.names
    schema = from_arrow_schema(pa.schema([table.schema.field(column) for column in columns]))
    if not files:
        return spark.range(0).selectExpr(*(f"CAST(NULL AS {f.dataType.simpleString()}) AS `{f.name}`" for f in schema))

    def read(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        mine = [files[index] for batch in batches for index in batch["id"].to_pylist()]
        for rows in read_row_groups(storage, mine, columns):
            yield from rows.to_batches(10_000)

    rows = sum(file.rows for file in files)
    tasks = min(len(files), 4 * spark.sparkContext.defaultParallelism, rows // 20_000 + 1)
    return spark.range(len(files), numPartitions=tasks).mapInArrow(read, schema)


def write_frame(frame: DataFrame, storage: Storage, table: Table) -> list[DataFile]:
    """Only the files of the attempts that succeeded; the next sweep removes the others."""

    def write(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with TableWriter(storage, table) as writer:
            waiting: list[pa.RecordBatch] = []
            rows = 0
            for batch in batches:
                waiting.append(batch)
                if (rows := rows + len(batch)) >= _ROW_GROUP_ROWS:
                    writer.write(pa.Table.from_batches(waiting))
                    waiting, rows = [], 0
            if waiting:
                writer.write(pa.Table.from_batches(waiting))
        yield pa.record_batch({"files": [msgspec.json.encode(writer.files)]})

    return _written(frame.mapInArrow(write, "files binary"))


def _written(lists: DataFrame) -> list[DataFile]:
    return [file for row in lists.collect() for file in msgspec.json.decode(row.files, type=list[DataFile])]


def each_as_it_ends(
    context: SparkContext, work: Callable[[Shard], Result], shards: Sequence[Shard]
) -> Iterator[tuple[Shard, Result]]:
    """A job for each shard, since a job gives no result until all of its tasks have ended."""
    tag = uuid.uuid4().hex

    def run(shard: Shard) -> tuple[Shard, Result]:
        context.addJobTag(tag)
        return shard, context.parallelize([shard], 1).map(work).collect()[0]

    pool = ThreadPoolExecutor(context.defaultParallelism + 1)
    try:
        for finished in as_completed([pool.submit(run, shard) for shard in shards]):
            yield finished.result()
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        with suppress(Exception):  # Spark itself may be what failed.
            context.cancelJobsWithTag(tag)
        raise
    finally:
        pool.shutdown()
