"""Finds the rows of an earlier audit that no longer hold, and removes them."""

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.runtime.edits import Edits
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import ANNOTATED, AUDITED_DOCUMENTS, DOCUMENTS, OF_DOCUMENTS, OF_SITES, PENDING, SHARING
from smallprint.lake.selecting import strings

# A template follows from other documents, and no verdict rests on it.
_COMPARED = [name for name in DOCUMENTS.schema.names if name not in ("doc_id", "template")]


def flows_model(lake: Lake) -> str | None:
    """Return the id of the model for flows, or None if there is none or it does not say who gets which data."""
    return lake.manifest.models.get("flows") if lake.files(SHARING) else None


def with_annotation_flags(lake: Lake, documents: pa.Table) -> pa.Table:
    """Return documents with `is_read` and `has_flows`: whether the current models have read each text for those tasks.

    `is_read` also needs an answer to each question.
    """
    annotated = lake.read(ANNOTATED, ["text_id", "task", "outcome"]).filter(pc.field("outcome") != "failed")
    for column, task in (("is_read", "mandates"), ("has_flows", "flows" if flows_model(lake) else "")):
        read = annotated.filter((pc.field("task") == task) & (pc.field("outcome") == "ok"))["text_id"]
        for question in lake.manifest.question_models if task == "mandates" else ():
            read = read.filter(pc.is_in(read, annotated.filter(pc.field("task") == question)["text_id"]))
        documents = documents.append_column(column, pc.is_in(documents["text_id"], read))
    return documents


def unchanged_documents(lake: Lake) -> pa.Array:
    """Return the ids of the documents that are as the last audit found them."""
    audited = lake.read(AUDITED_DOCUMENTS, ["doc_id", "is_read", "has_flows"])
    documents = with_annotation_flags(lake, lake.read(DOCUMENTS, ["doc_id", "text_id"]))
    places = pc.index_in(documents["doc_id"], audited["doc_id"])
    is_same = places.is_valid()
    for name in ("is_read", "has_flows"):
        is_same = pc.and_kleene(is_same, pc.equal(documents[name], audited[name].take(places)))
    for name in _COMPARED:
        now, then = lake.read(DOCUMENTS, [name])[name], lake.read(AUDITED_DOCUMENTS, [name])[name].take(places)
        is_same = pc.and_(is_same, pc.coalesce(pc.equal(now, then), pc.and_(now.is_null(), then.is_null())))
    return strings(documents["doc_id"].filter(is_same))


def remove_findings(edits: Edits, doc_ids: pa.Array) -> None:
    """Remove the documents' rows from the tables of the first pass."""
    edits.remove_rows(edits.files(*(table.name for table in OF_DOCUMENTS)), "doc_id", doc_ids)


def remove_histories(edits: Edits, doc_ids: pa.Array) -> None:
    """Remove sites' rows from the tables of the second pass. Give all their documents, as a row may name any."""
    for table, column in OF_SITES.items():
        edits.remove_rows(edits.files(table.name), column, doc_ids)


def discard_pending(edits: Edits) -> None:
    """Remove the shards that an unfinished audit left."""
    edits.replace(edits.files(*(table.name for table in PENDING.values())))
