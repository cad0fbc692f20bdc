"""Embed, on Spark: the lake's policies become a corpus, and each setting trains on it in a task of its own."""

from collections.abc import Iterator, Sequence
from functools import partial

import msgspec
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from smallprint.conf.errors import InputError
from smallprint.conf.settings import fingerprint
from smallprint.conf.vectors import Embedding
from smallprint.jobs.embed.trainer import Training, train
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.runtime.frames import each_as_it_ends, read_frame, write_frame
from smallprint.jobs.runtime.progress import progress, say
from smallprint.lake.files import DataFile
from smallprint.lake.schemas import CORPUS, DOCUMENTS, TEXTS
from smallprint.lake.storage import Storage
from smallprint.lake.texts import TextGroup
from smallprint.lake.writer import LakeWriter
from smallprint.udfs.text.vectors import corpus_lines

_TEXTS_A_SHARD = 5000


def embed(lake: LakeWriter, settings: Sequence[Embedding], engines: Engines) -> None:
    engines.spark()
    spark = SparkSession.builder.getOrCreate()
    policies = read_frame(spark, lake, DOCUMENTS, ["text_id", "status"]).where("status = 'ok'").select("text_id")
    texts = read_frame(spark, lake, TEXTS, ["text_id", "file", "row_group"]).join(policies, "text_id", "left_semi")
    texts = texts.cache()
    waiting = [
        run for run in (_plan(texts, each) for each in settings) if lake.manifest.vectors.get(run.name) != run.id
    ]
    if waiting:
        largest = max(waiting, key=lambda run: run.texts)
        corpus = _write_corpus(spark, lake.storage, texts.where(F.col("text_id") <= largest.last_text), largest.texts)
    texts.unpersist()
    if waiting:
        context = engines.spark(task_cores=max(engines.cores_a_node // len(waiting), 1))
        waiting.sort(key=lambda run: -run.texts * run.settings.dimensions * run.settings.epochs)
        with progress("embed: sets of vectors", len(waiting)) as advance:
            for run, about in each_as_it_ends(context, partial(train, lake.storage, corpus), waiting):
                if problem := about.get("problem"):
                    raise InputError(f"Cannot train {run.name}: {problem}")
                lake.commit(vectors=lake.manifest.vectors | {run.name: run.id}, explain={run.id: about})
                advance(1)
    say(f"embed: {len(waiting)} trained, {len(settings) - len(waiting)} up to date")


def _plan(texts: DataFrame, settings: Embedding) -> Training:
    """Choose the texts of one training run. Ids are hashes, so the first ids in order are a random sample."""
    sample = texts.orderBy("text_id").limit(settings.texts) if settings.texts else texts
    count, last, digest = sample.agg(F.count("*"), F.max("text_id"), F.bit_xor(F.xxhash64("text_id"))).collect()[0]
    if not count:
        raise InputError("The lake holds no policy to learn from. Run `smallprint clean` on some first.")
    same_for_any_size = msgspec.structs.replace(settings, texts=None)
    return Training(fingerprint(same_for_any_size, count, digest, length=12), settings, count, last)


def _write_corpus(spark: SparkSession, storage: Storage, texts: DataFrame, count: int) -> list[DataFile]:
    """Write each distinct paragraph once, under the first text that has it, in shuffled files. None is committed."""

    def tokenised(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for group in (group for batch in batches for group in batch.to_pylist()):
            texts = TextGroup(storage, group["file"], group["row_group"])
            rows = [
                {"text_id": text_id, "line": line}
                for text_id in group["text_ids"]
                for line in corpus_lines(texts.rows(text_id))
            ]
            yield pa.RecordBatch.from_pylist(rows, CORPUS.schema)

    shards = max(count // _TEXTS_A_SHARD, spark.sparkContext.defaultParallelism)
    lines = (
        texts.groupBy("file", "row_group")
        .agg(F.collect_list("text_id").alias("text_ids"))
        .repartition(shards)
        .mapInArrow(tokenised, "text_id string, line string")
        .repartition(shards, "line")
        .groupBy("line")
        .agg(F.min("text_id").alias("text_id"))
        .sortWithinPartitions(F.xxhash64("line"))
    )
    return write_frame(lines, storage, CORPUS)
