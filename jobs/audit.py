"""Audit, on Spark: the dated rules turn labels into `findings`. It runs no model."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

import pyarrow as pa
from pyspark import Accumulator
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from smallprint.conf.rules import Rules
from smallprint.conf.settings import fingerprint
from smallprint.jobs.engines import Engines
from smallprint.jobs.frames import read_frame, write_frame
from smallprint.jobs.progress import polled_progress, say
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import ANNOTATED, DISCLOSURES, DOCUMENTS, FINDINGS, MANDATES, TEXTS, Table
from smallprint.lake.storage import Storage
from smallprint.lake.texts import read_texts
from smallprint.lake.writer import LakeWriter
from smallprint.udfs.findings import finding_rows
from smallprint.udfs.segment import Segment
from smallprint.udfs.tagging.decision import Disclosure, Label, Tags
from smallprint.udfs.verdicts import JUDGE, Judge

_DOCUMENTS_A_TASK = 10_000
_FEWEST_DOCUMENTS_A_TASK = 200


def audit(lake: LakeWriter, rules: Rules, engines: Engines) -> None:
    today = date.today()
    # Undated documents are judged as of today, which matters only when a rule has come into force.
    begun = [day <= today for rule in rules.rules for day in (rule.in_force_from, rule.none_covers_sharing_from) if day]
    audited = lake.manifest.revision, fingerprint(JUDGE, rules, begun, length=8)
    if lake.manifest.audited == audited:
        say("audit: the findings are up to date")
        return
    spark = engines.spark()
    count = sum(file.rows for file in lake.files(DOCUMENTS))
    slots = spark.sparkContext.defaultParallelism
    tasks = max(count // _DOCUMENTS_A_TASK, min(slots, count // _FEWEST_DOCUMENTS_A_TASK), 1)
    judged = spark.sparkContext.accumulator(0)
    auditor = _Auditor(lake.storage, rules, lake.manifest.model or "none", today, judged)
    findings = (
        _documents_with_labels(spark, lake)
        .repartition(tasks, "file", "row_group")
        .groupBy("file", "row_group")
        .applyInArrow(lambda group: auditor.findings(group), from_arrow_schema(FINDINGS.schema))
    )
    with polled_progress("audit: documents", count, lambda: judged.value):
        files = write_frame(findings, lake.storage, FINDINGS)
    replaced = [file for file in lake.manifest.files if file.table == FINDINGS.name]
    lake.commit(add=files, remove=replaced, rules=rules.id, audited=audited, explain={rules.id: rules})
    say(f"audit: {count:,} documents judged by {rules.id}")


def _documents_with_labels(spark: SparkSession, lake: Lake) -> DataFrame:
    """Only ids and labels pass through Spark; a task reads the text it needs from the lake."""

    def gathered(table: Table, fields: tuple[str, ...]) -> DataFrame:
        labels = read_frame(spark, lake, table, ["text_id", *fields])
        return labels.groupBy("text_id").agg(F.collect_list(F.struct(*fields)).alias(table.name))

    read = read_frame(spark, lake, ANNOTATED).where("task = 'mandates' AND outcome = 'ok'").select("text_id")
    texts = (
        read.join(read_frame(spark, lake, TEXTS, ["text_id", "file", "row_group"]), "text_id", "inner")
        .join(gathered(DISCLOSURES, Disclosure._fields), "text_id", "inner")
        .join(gathered(MANDATES, Label._fields), "text_id", "left")
    )
    documents = read_frame(spark, lake, DOCUMENTS, ["doc_id", "source", "site", "captured_at", "text_id", "status"])
    # Documents with nothing to read are spread over groups too, so that no group outgrows memory.
    anywhere = F.pmod(F.hash("doc_id"), F.lit(256))
    return documents.join(texts, "text_id", "left").withColumn("row_group", F.coalesce("row_group", anywhere))


@dataclass(frozen=True)
class _Auditor:
    storage: Storage
    rules: Rules
    model: str
    today: date
    judged: "Accumulator[int]"

    def findings(self, group: pa.Table) -> pa.Table:
        """`group` holds the documents whose texts lie in one row group."""
        by_text: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for document in group.sort_by("doc_id").to_pylist():
            by_text[document["text_id"]].append(document)
        file, row_group = group["file"][0].as_py(), group["row_group"][0].as_py()
        judges = {}
        for text_id, segments in read_texts(self.storage, file, row_group, list(by_text)) if file else ():
            labels = [Label(**label) for label in by_text[text_id][0][MANDATES.name] or ()]
            disclosures = [Disclosure(**disclosure) for disclosure in by_text[text_id][0][DISCLOSURES.name]]
            judges[text_id] = Judge([Segment(*segment) for segment in segments], Tags(labels, disclosures))
        self.judged.add(len(group))
        origin = {"model": self.model, "rules": self.rules.id}
        return FINDINGS.of(
            [
                document | origin | finding
                for text_id, documents in by_text.items()
                for document in documents
                for finding in finding_rows(
                    judges.get(text_id),
                    self.rules,
                    status=document["status"],
                    captured_at=document["captured_at"],
                    today=self.today,
                )
            ]
        )
