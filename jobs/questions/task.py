"""What a worker does with one shard: reads its texts and their kept vectors, and writes the answers."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from smallprint.conf.language import readable_languages
from smallprint.conf.questions import Questions
from smallprint.jobs.annotate.actor import Shard, unread_in
from smallprint.lake.files import DataFile, read_row_group, write_table
from smallprint.lake.manifest import QUESTION_TASK
from smallprint.lake.schemas import ANNOTATED, DISCLOSURES, PASSAGE_VECTORS, STATEMENTS, Table
from smallprint.lake.selecting import having, strings
from smallprint.lake.storage import Storage
from smallprint.lake.texts import TextGroup
from smallprint.udfs.questions.asker import Vectors, answers, as_statements
from smallprint.udfs.questions.encoder import version
from smallprint.udfs.text.segment import as_segments

TABLES = (ANNOTATED, STATEMENTS, DISCLOSURES, PASSAGE_VECTORS)
"""Those that answering writes."""
RowGroup = tuple[str, int]
"""A file and a row group."""


class QuestionShard(NamedTuple):
    """A shard of texts, with the questions, their model ids by task, and the row groups of its cached vectors."""

    shard: Shard
    questions: Questions
    models: dict[str, str]
    vectors: list[RowGroup]


class ShardAnswers(NamedTuple):
    """The files that a worker wrote for a shard, and how much work that was."""

    files: list[DataFile]
    texts: int
    encoded: int
    """Passages whose vectors the lake did not have."""


def answer_shard(storage: Storage, task: QuestionShard) -> ShardAnswers:
    """Answer the shard's questions for each of its texts, and write the answers and any new vectors."""
    shard, kept = task.shard, _kept_vectors(storage, task)
    questions = {name: each for name, each in task.questions.items() if QUESTION_TASK + name in shard.tasks}
    group = TextGroup(storage, shard.file, shard.row_group)
    rows: dict[Table, list[dict[str, object]]] = {table: [] for table in TABLES}
    for text_id in shard.text_ids:
        if group.language in readable_languages():
            tasks = [{"task": name, "model": task.models[name]} for name in shard.tasks]
            rows[ANNOTATED] += [{"text_id": text_id} | each | unread_in(group.language) for each in tasks]
            continue
        known = dict(kept[text_id])
        for answer in answers(questions, as_segments(group.rows(text_id)), known):
            name = QUESTION_TASK + answer.label
            origin = {"text_id": text_id, "task": name, "model": task.models[name]}
            rows[ANNOTATED].append(origin | {"outcome": "ok"})
            rows[DISCLOSURES].append(origin | answer._asdict())
            rows[STATEMENTS] += [origin | each._asdict() for each in as_statements(answer)]
        rows[PASSAGE_VECTORS] += [
            {"text_id": text_id, "key": key, "vector": vector.tobytes(), "version": version()}
            for key, vector in known.items()
            if key not in kept[text_id]
        ]
    files = [file for table, made in rows.items() for file in write_table(storage, table, table.of(made))]
    return ShardAnswers(files, len(shard.text_ids), len(rows[PASSAGE_VECTORS]))


def _kept_vectors(storage: Storage, task: QuestionShard) -> dict[str, Vectors]:
    """Return the cached passage vectors of the shard's texts, by text id."""
    kept: dict[str, Vectors] = defaultdict(dict)
    for place in task.vectors:
        rows = having(read_row_group(storage, *place), "text_id", strings(task.shard.text_ids))
        for row in rows.to_pylist():
            kept[row["text_id"]][row["key"]] = np.frombuffer(row["vector"], np.int8)
    return kept
