"""What a lake holds, and what is left to do."""

import time
from collections import Counter
from dataclasses import dataclass

import pyarrow.compute as pc

from smallprint.conf.rules import Laws
from smallprint.jobs.runtime.submit import Job, submitted_jobs
from smallprint.jobs.status.staleness import stale_stages
from smallprint.lake.damage import refuse_damage
from smallprint.lake.earlier_settings import settings_of
from smallprint.lake.files import read_row_groups
from smallprint.lake.lake import Lake
from smallprint.lake.manifest import Activity
from smallprint.lake.schemas import ANNOTATED, CLEANED_DOCUMENTS, DOCUMENTS, FINDINGS, PUBLIC, Table

_REASONS_SHOWN = 12


@dataclass(frozen=True)
class Progress:
    """Of the latest stage that had shards to do."""

    stage: str
    unit: str
    done: int
    total: int
    shards_done: int
    shards_left: int
    per_second: float | None
    seconds_left: int | None
    seconds_since_commit: int
    logs: str | None

    @classmethod
    def of(cls, activity: Activity) -> "Progress":
        pace = activity.done / (activity.updated - activity.started) if activity.updated > activity.started else None
        return cls(
            **{name: getattr(activity, name) for name in ("stage", "unit", "done", "total", "shards_done", "logs")},
            shards_left=activity.shards - activity.shards_done,
            per_second=pace and round(pace, 2),
            seconds_left=round((activity.total - activity.done) / pace) if pace else None,
            seconds_since_commit=round(time.time() - activity.updated),
        )


@dataclass(frozen=True)
class Status:
    lake: str
    format: int
    model: str | None
    rules: str | None
    tables: dict[str, int]
    """Rows in each table."""
    documents: dict[str, int]
    """By status. Every record of every input is counted once."""
    reasons: list[tuple[str, str, int]]
    """The commonest status and reason of documents that were set aside, with their count."""
    undated: int
    policy_texts: int
    annotated_texts: int
    """For every task and question of the lake."""
    unmerged_documents: int
    """Cleaned by a run that has not finished."""
    findings_are_current: bool
    verdicts: dict[str, dict[str, int]]
    """Documents by mandate and verdict, under the first law."""
    next_step: str | None
    models: dict[str, str]
    """By task."""
    vectors: list[str]
    progress: Progress | None
    jobs: list[Job]
    """Those of the latest `submit`."""
    laws: dict[str, dict[str, dict[str, int]]]
    """Documents by law, mandate and verdict."""
    settings: dict[str, str]
    """What a run uses for each option that it omits."""
    stale: dict[str, list[str]]
    """The stages that this release would do otherwise, each with the reasons."""


def status(lake: Lake) -> Status:
    manifest = lake.manifest
    refuse_damage(lake.storage, manifest)
    documents = lake.read(DOCUMENTS, ["text_id", "status", "captured_at"])
    policies = pc.unique(documents.filter(pc.field("status") == "ok")["text_id"])
    read = lake.read(ANNOTATED, ["text_id", "task", "outcome"]).filter(pc.field("outcome") != "failed")
    done = policies
    settings = settings_of(manifest)
    for task in [*(settings.tasks or settings.models or ["mandates"]), *manifest.question_models]:
        done = done.filter(pc.is_in(done, read.filter(pc.field("task") == task)["text_id"]))
    annotated = len(done)
    unmerged = sum(file.rows for file in lake.files(CLEANED_DOCUMENTS))
    by_status: Counter[str] = Counter()
    reasons = _count(lake, DOCUMENTS, "status", "reason")
    for (name, _), count in reasons.items():
        by_status[name] += count
    verdicts = _verdicts(lake, manifest.laws)
    stale = stale_stages(lake)
    steps = {
        "clean": unmerged or not len(documents),
        "annotate": annotated < len(policies) or "annotate" in stale,
        "audit": not lake.findings_are_current or "audit" in stale,
    }
    return Status(
        lake=lake.storage.location,
        format=manifest.format,
        model=manifest.model,
        rules=manifest.rules,
        tables={name: sum(file.rows for file in lake.files(table)) for name, table in PUBLIC.items()},
        documents=dict(by_status.most_common()),
        reasons=[(name, why, count) for (name, why), count in reasons.most_common() if name != "ok"][:_REASONS_SHOWN],
        undated=documents["captured_at"].null_count,
        policy_texts=len(policies),
        annotated_texts=annotated,
        unmerged_documents=unmerged,
        findings_are_current=lake.findings_are_current,
        verdicts=verdicts[manifest.laws.first.law],
        laws=verdicts,
        next_step=next((step for step, is_due in steps.items() if is_due), None),
        models=manifest.models,
        vectors=list(manifest.vectors),
        progress=Progress.of(manifest.activity) if manifest.activity else None,
        stale=stale,
        jobs=submitted_jobs(lake.storage),
        settings=settings.shown() | {"questions": ",".join(manifest.questions) or "none"},
    )


def _verdicts(lake: Lake, laws: Laws) -> dict[str, dict[str, dict[str, int]]]:
    counts: dict[tuple[str, str], dict[str, int]] = {}
    for (law, mandate, verdict), count in sorted(_count(lake, FINDINGS, "law", "mandate", "verdict").items()):
        counts.setdefault((law or laws.first.law, mandate), {})[verdict] = count
    return {
        rules.law: {
            rule.mandate: counts[rules.law, rule.mandate] for rule in rules.rules if (rules.law, rule.mandate) in counts
        }
        for rules in laws
    }


def _count(lake: Lake, table: Table, *columns: str) -> Counter[tuple[str, ...]]:
    counts: Counter[tuple[str, ...]] = Counter()
    for rows in read_row_groups(lake.storage, lake.files(table), list(columns)):
        for group in rows.group_by(list(columns)).aggregate([([], "count_all")]).to_pylist():
            counts[tuple(group[column] for column in columns)] += group["count_all"]
    return counts
