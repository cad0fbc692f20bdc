"""Annotate, on a pool of Ray actors: each task, on the texts for which its model has not done it yet."""

import time

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.annotate.actor import Shard
from smallprint.jobs.annotate.pool import actor_count, on_actors
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.runtime.progress import progress, say
from smallprint.lake.lake import Lake
from smallprint.lake.manifest import Activity
from smallprint.lake.schemas import ANNOTATED, DOCUMENTS, OUTPUT_OF, TEXTS
from smallprint.lake.writer import LakeWriter
from smallprint.models.identity import basis_of
from smallprint.models.work import Work

_AUDITED_TASKS = ("mandates", "flows")
# Small files wait for the end, unless they would make the manifest slow to rewrite.
_MOST_NEW_FILES = 1000
_FEWEST_TEXTS = 16
"""In a shard. Fewer are read in the time that another actor takes to start."""


def annotate(lake: LakeWriter, work: Work, engines: Engines) -> int:
    """Run each task on the texts that still lack it, and return how many texts were read."""
    total = len(pending := prepare(lake, work))
    outdates_findings = any(task in _AUDITED_TASKS for task in work.tasks)
    if total:
        with engines.ray() as logs, progress("annotate: texts", total) as advance:
            actors = actor_count(engines.profile)
            shards = in_shards(pending, min(engines.profile.shard_texts, max(total // (4 * actors) + 1, _FEWEST_TEXTS)))
            now, files_before = time.time(), len(lake.manifest.files)
            activity = Activity(
                stage="annotate", unit="texts", total=total, shards=len(shards), started=now, updated=now, logs=logs
            )
            lake.commit(activity=activity)
            for shard, files in on_actors(shards, lake.storage, work, engines.profile, actors):
                activity = activity.after(len(shard.text_ids))
                lake.commit(add=files, outdates_findings=outdates_findings, activity=activity)
                advance(len(shard.text_ids))
                if len(lake.manifest.files) > files_before + _MOST_NEW_FILES:
                    _compact(lake, work)
                    files_before = len(lake.manifest.files)
    _compact(lake, work)
    failed = sum(
        file.rows for file in lake.files(ANNOTATED) if file.provisional and file.partition("task") == work.tasks[0]
    )
    say(
        f"annotate: {total:,} texts read by {work.model.id}"
        + (f"; {failed:,} failed, see `annotated`" if failed else "")
    )
    return total


def prepare(lake: LakeWriter, work: Work) -> pa.Table:
    """Make the model current for its tasks, and return the texts that it still has to read."""
    failures = [
        f
        for f in lake.manifest.files
        if f.provisional and work.ids.get(f.partition("task") or "") == f.partition("model")
    ]
    if failures or lake.manifest.models | work.ids != lake.manifest.models:
        model = work.model
        about = {key: model.manifest.get(key) for key in ("name", "files", "recipe", "labels")} | {
            "scores": model.scores,
            "basis": basis_of("annotate"),
        }
        explained: dict[str, object] = dict.fromkeys(work.ids.values(), about)
        if (flows := work.ids.get("flows", model.id)) != model.id:
            explained[flows] = about | {"scores": {}, "flow_method": work.flow_method}
        outdates = bool(failures) or any(
            work.ids[task] != lake.manifest.models.get(task) for task in work.tasks if task in _AUDITED_TASKS
        )
        lake.commit(
            models=lake.manifest.models | work.ids, remove=failures, explain=explained, outdates_findings=outdates
        )
    return pending_texts(lake, work.tasks)


def pending_texts(lake: Lake, tasks: tuple[str, ...]) -> pa.Table:
    """Return the ids and places of the texts with a task due, and a flag column a task: about 200 bytes a text."""
    policies = lake.read(DOCUMENTS, ["text_id", "status"]).filter(pc.field("status") == "ok")["text_id"]
    texts = lake.read(TEXTS, ["text_id", "file", "row_group"])
    texts = texts.filter(pc.is_in(texts["text_id"], policies))
    done = lake.read(ANNOTATED, ["text_id", "task"])
    is_due = pc.scalar(False)
    for task in tasks:
        has_done = pc.is_in(texts["text_id"], done.filter(pc.field("task") == task)["text_id"])
        texts = texts.append_column(task, pc.invert(has_done))
        is_due |= pc.field(task)
    return texts.filter(is_due)


def in_shards(pending: pa.Table, size: int) -> list[Shard]:
    tasks = pending.column_names[3:]
    groups = pending.group_by(["file", "row_group", *tasks], use_threads=False).aggregate([("text_id", "list")])
    return [
        Shard(
            group["file"],
            group["row_group"],
            group["text_id_list"][start : start + size],
            tuple(task for task in tasks if group[task]),
        )
        for group in groups.to_pylist()
        for start in range(0, len(group["text_id_list"]), size)
    ]


def _compact(lake: LakeWriter, work: Work) -> None:
    for table in (ANNOTATED, *(table for task in work.tasks for table in OUTPUT_OF[task])):
        lake.compact(table)
