"""The first pass of an audit, which judges each new or changed document by itself."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import repeat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.audit.auditor import Auditor
from smallprint.jobs.audit.shards import DocumentShard, TableRows, run_shards, split_into_shards
from smallprint.jobs.audit.stale import with_annotation_flags
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.runtime.frames import Row
from smallprint.lake.files import gathered, read_row_groups
from smallprint.lake.schemas import (
    AUDITED_DOCUMENTS,
    CONTRADICTIONS,
    DISCLOSURES,
    DOCUMENTS,
    PENDING,
    SHARING,
    STATEMENTS,
    TEXTS,
    THIRD_PARTIES,
    Table,
)
from smallprint.lake.schemas.table import BY_MODEL
from smallprint.lake.selecting import having, lacking, looked_up, strings
from smallprint.lake.storage import Storage
from smallprint.lake.writer import LakeWriter
from smallprint.udfs.statements.statement import Statement

_OF_FLOWS = (SHARING, CONTRADICTIONS, THIRD_PARTIES)
_LABELS = (STATEMENTS, DISCLOSURES, *_OF_FLOWS)
_ORDER = [(name, "ascending") for name in ("file", "row_group", "text_id", "doc_id")]


def judge_documents(lake: LakeWriter, engines: Engines, auditor: Auditor, unchanged: pa.Array) -> int:
    """Judge the documents that are neither `unchanged` nor done by an interrupted run, and return how many."""
    done = pa.concat_arrays([unchanged, strings(lake.read(PENDING[AUDITED_DOCUMENTS.name], ["doc_id"])["doc_id"])])
    groups = gathered(read_row_groups(lake.storage, lake.files(DOCUMENTS)))  # Each piece hashes all of `done`.
    documents = pa.concat_tables([DOCUMENTS.of([]), *(lacking(rows, "doc_id", done) for rows in groups)])
    documents = with_annotation_flags(lake, documents)
    texts = having(
        lake.read(TEXTS, ["text_id", "file", "row_group"]), "text_id", documents.filter(pc.field("is_read"))["text_id"]
    )
    for name in ("file", "row_group"):
        documents = documents.append_column(name, looked_up(documents["text_id"], texts, "text_id", name))
    # In the order in which their texts lie, which is much that of their labels.
    labels = [file for table in _LABELS for file in lake.files(table)]
    shards = split_into_shards(lake, engines, documents.sort_by(_ORDER), "text_id", labels, "text_id")
    run_shards(lake, engines, "documents", partial(_judge, lake.storage, auditor), shards)
    return len(documents)


def _judge(storage: Storage, auditor: Auditor, shard: DocumentShard) -> TableRows:
    """Yield a shard's rows, and a copy of its documents by which the next audit sees what has changed."""
    yield from auditor(_with_labels(storage, shard))
    yield AUDITED_DOCUMENTS, shard.documents.select(AUDITED_DOCUMENTS.schema.names)


def _with_labels(storage: Storage, shard: DocumentShard) -> Iterator[Row]:
    """Yield each document with its text's rows of each table of labels, under that table's name.

    Statements and disclosures are read only when they are iterated over. Sharing, contradictions and third parties
    are None if no model has read the text for them.
    """
    statements, disclosures, *of_flows = (_ShardLabels(storage, shard, table) for table in _LABELS)
    for document in shard.documents.to_pylist():
        text_id, has_flows = document["text_id"], document["has_flows"]
        document[STATEMENTS.name] = map(tuple.__new__, repeat(Statement), statements.tuples(text_id))
        document[DISCLOSURES.name] = disclosures.dicts(text_id)
        for table, labels in zip(_OF_FLOWS, of_flows, strict=True):
            document[table.name] = list(labels.dicts(text_id)) if has_flows else None
        yield document


class _ShardLabels:
    """A shard's rows of one table of labels, without their keys. They stay in Arrow, which takes less memory."""

    def __init__(self, storage: Storage, shard: DocumentShard, table: Table) -> None:
        self._names = [name for name in table.schema.names if name not in ("text_id", *BY_MODEL)]
        self._groups = shard.read(storage, table, "text_id", ["text_id", *self._names])

    @cached_property
    def _pieces(self) -> dict[str, list[tuple[list[pa.Array], int, int]]]:
        """For each text, the columns that hold a run of its rows, and the start and the length of that run."""
        pieces = defaultdict(list)
        for rows in self._groups:
            text_ids, *columns = (column.combine_chunks() for column in rows.columns)
            runs = pc.run_end_encode(text_ids)
            ends = runs.run_ends.to_pylist()
            for text_id, start, end in zip(runs.values.to_pylist(), [0, *ends], ends, strict=False):
                pieces[text_id].append((columns, start, end - start))
        return pieces

    def tuples(self, text_id: str) -> Iterator[tuple[Any, ...]]:
        for columns, start, length in self._pieces.get(text_id, ()):
            yield from zip(*[column.slice(start, length).to_pylist() for column in columns], strict=True)

    def dicts(self, text_id: str) -> Iterator[Row]:
        return (dict(zip(self._names, row, strict=True)) for row in self.tuples(text_id))
