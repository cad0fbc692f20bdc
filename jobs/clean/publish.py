"""Merges the cleaned shards into `documents` and `segments`, in one commit. It rewrites only the files that change."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.clean.documents import FAILED
from smallprint.jobs.clean.inputs import rewrite_inputs
from smallprint.jobs.clean.replacing import find_replaced
from smallprint.jobs.clean.templates import templates_after
from smallprint.jobs.clean.texts import keep_texts
from smallprint.jobs.runtime.edits import Edits
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.runtime.progress import say
from smallprint.lake.files import TableWriter, gathered, read_row_groups, write_table
from smallprint.lake.schemas import CLEANED_DOCUMENTS, DOCUMENTS, REVIEWS, TEXTS
from smallprint.lake.selecting import lacking, looked_up, strings
from smallprint.lake.writer import LakeWriter


def publish(engines: Engines, lake: LakeWriter) -> None:
    replaced, edits = find_replaced(lake), Edits(lake, engines)
    revise_documents(edits, strings(replaced.doc_ids))
    rewrite_inputs(edits, unread=replaced.half_read, forgotten=replaced.moved_from)
    _follow_moves(edits, replaced.moved)
    edits.commit(outdates_findings=True)
    for table in (DOCUMENTS, TEXTS):
        lake.compact(table)
    if replaced.corrected:
        say(f"clean: {len(replaced.corrected):,} documents were replaced by their corrections")
    if replaced.moved:
        say(f"clean: {len(replaced.moved):,} documents had moved, and are listed under their new paths")


def revise_documents(edits: Edits, removed: pa.Array) -> None:
    """Take these documents out and the cleaned ones in. Texts, labels and templates follow."""
    lake = edits.lake
    staged = lake.read(CLEANED_DOCUMENTS, ["doc_id", "text_id", "status", "source"])
    is_chosen = _best_readings(staged)
    removed = pa.concat_arrays([removed, strings(staged["doc_id"])])
    old = lake.read(DOCUMENTS, ["doc_id", "text_id", "template"])
    text_ids = [*lacking(old, "doc_id", removed)["text_id"].chunks, *staged["text_id"].filter(is_chosen).chunks]
    keep_texts(edits, strings(pa.chunked_array(text_ids, pa.string())))
    templates = templates_after(edits)

    def revised(rows: pa.Table) -> pa.Table:
        template = looked_up(rows["text_id"], templates, "text_id", "template")
        return rows.set_column(rows.column_names.index("template"), "template", template)

    for file in lake.files(DOCUMENTS):
        before = pa.concat_tables(read_row_groups(lake.storage, [file], old.column_names))
        if not revised(lacking(before, "doc_id", removed)).equals(before):
            with TableWriter(lake.storage, DOCUMENTS) as writer:
                for rows in read_row_groups(lake.storage, [file]):
                    writer.write(revised(lacking(rows, "doc_id", removed)))
            edits.replace([file], writer.files)
    start = 0
    for rows in gathered(read_row_groups(lake.storage, lake.files(CLEANED_DOCUMENTS))):
        chosen = rows.filter(is_chosen[start : start + len(rows)])
        in_order = chosen.sort_by([(name, "ascending") for name in ("source", "member", "doc_id")])
        edits.replace([], write_table(lake.storage, DOCUMENTS, revised(in_order)))
        start += len(rows)
    edits.replace(lake.files(CLEANED_DOCUMENTS))


def _best_readings(staged: pa.Table) -> pa.Array:
    """Return a mask of one row for each document, which a resumed run may have cleaned twice."""
    ranked = staged.append_column("failed", pc.is_in(staged["status"], pa.array(FAILED)))
    order = pc.sort_indices(ranked, [("failed", "ascending"), ("source", "ascending")])
    firsts = pc.index_in(pc.unique(staged["doc_id"]), staged["doc_id"].take(order))
    is_chosen = np.zeros(len(staged), bool)
    is_chosen[order.take(firsts).to_numpy()] = True
    return pa.array(is_chosen)


def _follow_moves(edits: Edits, moved: dict[str, str]) -> None:
    """Give reviewers' decisions the new ids of the documents that moved."""
    lake = edits.lake
    reviews = lake.read(REVIEWS, REVIEWS.schema.names).to_pylist() if moved else []
    if any(row["decided_on"] in moved for row in reviews):
        rows = [row | {"decided_on": moved.get(row["decided_on"], row["decided_on"])} for row in reviews]
        edits.replace(lake.files(REVIEWS), write_table(lake.storage, REVIEWS, REVIEWS.of(rows)))
