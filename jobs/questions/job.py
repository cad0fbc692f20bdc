"""Answers a lake's questions for the texts that have no answer yet.

Each question is a task with a model id of its own.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.questions import Questions, refuse_taken_ids
from smallprint.jobs.annotate.job import in_shards, pending_texts
from smallprint.jobs.questions.caches import current_files, drop_other_versions
from smallprint.jobs.questions.task import TABLES, QuestionShard, RowGroup, ShardAnswers, answer_shard
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.runtime.progress import progress, say
from smallprint.lake.files import read_row_groups
from smallprint.lake.lake import Lake
from smallprint.lake.manifest import QUESTION_TASK, Activity
from smallprint.lake.schemas import PASSAGE_VECTORS
from smallprint.lake.selecting import having
from smallprint.lake.storage import Storage
from smallprint.lake.writer import LakeWriter
from smallprint.models.identity import basis_of
from smallprint.udfs.questions.asker import question_id
from smallprint.udfs.questions.encoder import version

_QUICK_ANSWERS = 1000
"""Up to so many, Ray's start would cost more than it saves."""


def set_questions(lake: LakeWriter, questions: Questions | None) -> None:
    """Replace the lake's questions, and delete the answers to those that went or changed. None keeps them."""
    manifest = lake.manifest
    questions = manifest.questions if questions is None else questions
    before = manifest.question_models
    refuse_taken_ids(questions, manifest.labels.keys() - manifest.questions.keys())
    ids = {QUESTION_TASK + name: question_id(name, question) for name, question in questions.items()}
    if ids == before:
        return
    gone = set(before.values()) - set(ids.values())
    provenance = {key: about for key, about in manifest.provenance.items() if key not in gone}
    for model, (name, question) in zip(ids.values(), questions.items(), strict=True):
        about = {"name": name, "question": question, "basis": basis_of("questions")}
        provenance[model] = msgspec.Raw(msgspec.json.encode(about))
    lake.commit(
        models={task: model for task, model in manifest.models.items() if task not in before} | ids,
        provenance=provenance,
        remove=[file for file in manifest.files if file.partition("model") in gone],
        outdates_findings=True,
    )


def answer_questions(lake: LakeWriter, engines: Engines) -> None:
    """Answer each of the lake's questions for each text that lacks the answer."""
    set_questions(lake, None)
    if not (questions := lake.manifest.questions):
        return
    pending = pending_texts(lake, tuple(QUESTION_TASK + name for name in questions))
    encoded = _answer(lake, pending, engines) if len(pending) else 0
    for table in TABLES:
        lake.compact(table)
    say(f"annotate: {len(pending):,} texts asked about {', '.join(questions)}; {encoded:,} passages were new")


def needs_only_answers(lake: Lake) -> bool:
    """Return whether the lake's models have read every text, so that only questions can be left to do."""
    tasks = tuple(lake.manifest.models.keys() - lake.manifest.question_models.keys())
    return "mandates" in tasks and not len(pending_texts(lake, tasks))


def _answer(lake: LakeWriter, pending: pa.Table, engines: Engines) -> int:
    """Answer for the pending texts, here or on Ray, and return how many passages had to be encoded."""
    tasks = _tasks(lake, pending, engines.profile.shard_texts)
    due = sum(len(task.shard.text_ids) * len(task.shard.tasks) for task in tasks)
    is_quick = due <= _QUICK_ANSWERS or bool(engines.profile.ray.jobs)
    encoded, total = 0, len(pending)
    with ExitStack() as stack:
        logs = None if is_quick else stack.enter_context(engines.ray())
        advance, now = stack.enter_context(progress("annotate: questions", total)), time.time()
        activity = Activity(
            stage="annotate", unit="texts", total=total, shards=len(tasks), started=now, updated=now, logs=logs
        )
        here = map(partial(answer_shard, lake.storage), tasks)
        for done in here if is_quick else _on_ray(lake.storage, tasks):
            activity = activity.after(done.texts)
            lake.commit(add=done.files, outdates_findings=True, activity=activity)
            advance(done.texts)
            encoded += done.encoded
    return encoded


def _tasks(lake: LakeWriter, pending: pa.Table, size: int) -> list[QuestionShard]:
    """Split the pending texts into shards, each with the row groups that hold its cached vectors."""
    drop_other_versions(lake, PASSAGE_VECTORS, version())
    shards = in_shards(pending, size)
    numbers = [number for number, shard in enumerate(shards) for _ in shard.text_ids]
    wanted = pa.table({"text_id": [text_id for shard in shards for text_id in shard.text_ids], "shard": numbers})
    places: dict[int, list[RowGroup]] = defaultdict(list)
    for file in current_files(lake, PASSAGE_VECTORS, version()):
        for row_group, rows in enumerate(read_row_groups(lake.storage, [file], ["text_id"])):
            for number in pc.unique(having(wanted, "text_id", rows["text_id"])["shard"]).to_pylist():
                places[number].append((file.name, row_group))
    questions, models = lake.manifest.questions, lake.manifest.models
    return [QuestionShard(shard, questions, models, places[number]) for number, shard in enumerate(shards)]


def _on_ray(storage: Storage, tasks: list[QuestionShard]) -> Iterator[ShardAnswers]:
    """Run the shards on Ray, and yield each result as it comes. Ray retries a shard whose worker dies."""
    import ray

    remote = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(answer_shard)
    running = [remote.remote(storage, task) for task in tasks]
    try:
        while running:
            ready, running = ray.wait(running)
            yield ray.get(ready[0])
    finally:
        for each in running:
            ray.cancel(each, force=True)
