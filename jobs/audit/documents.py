"""The first pass of an audit, which judges each new or changed document by itself."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.audit.auditor import Auditor
from smallprint.jobs.audit.shards import DocumentShard, TableRows, run_shards, split_into_shards
from smallprint.jobs.audit.stale import with_annotation_flags
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.runtime.frames import Row
from smallprint.lake.files import read_row_groups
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

_OF_FLOWS = (SHARING, CONTRADICTIONS, THIRD_PARTIES)
_LABELS = (STATEMENTS, DISCLOSURES, *_OF_FLOWS)
_ORDER = [(name, "ascending") for name in ("file", "row_group", "text_id", "doc_id")]


def judge_documents(lake: LakeWriter, engines: Engines, auditor: Auditor, unchanged: pa.Array) -> int:
    """Judge the documents that are neither `unchanged` nor done by an interrupted run, and return how many."""
    done = pa.concat_arrays([unchanged, strings(lake.read(PENDING[AUDITED_DOCUMENTS.name], ["doc_id"])["doc_id"])])
    groups = read_row_groups(lake.storage, lake.files(DOCUMENTS))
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

    Sharing, contradictions and third parties are None if no model has read the text for them.
    """
    pieces = {table.name: _by_text(storage, shard, table) for table in _LABELS}
    for document in shard.documents.to_pylist():
        labels = {
            name: [row for piece in by_text.get(document["text_id"], ()) for row in piece.to_pylist()]
            for name, by_text in pieces.items()
        }
        unread = {} if document["has_flows"] else dict.fromkeys(table.name for table in _OF_FLOWS)
        yield document | labels | unread


def _by_text(storage: Storage, shard: DocumentShard, table: Table) -> dict[str, list[pa.Table]]:
    """Return the shard's rows of a table by text id, as Arrow slices, which take less memory than dicts."""
    pieces = defaultdict(list)
    for rows in shard.read(storage, table, "text_id"):
        runs, wanted = pc.run_end_encode(rows["text_id"].combine_chunks()), rows.drop_columns(["text_id", *BY_MODEL])
        ends = runs.run_ends.to_pylist()
        for text_id, start, end in zip(runs.values.to_pylist(), [0, *ends], ends, strict=False):
            pieces[text_id].append(wanted.slice(start, end - start))
    return pieces
