"""Takes damaged files out of a lake, and makes what is left agree with itself. Nothing counts until it is committed."""

from collections.abc import Collection, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.clean.inputs import rewrite_inputs
from smallprint.jobs.runtime.edits import Edits
from smallprint.lake.files import DataFile, TableWriter, read_row_groups, write_table
from smallprint.lake.lake import Lake
from smallprint.lake.row_writer import write_tables
from smallprint.lake.schemas import (
    ANNOTATED,
    AUDITED_DOCUMENTS,
    DOCUMENTS,
    INPUTS,
    LEADS,
    OF_AUDITS,
    OF_TEXTS,
    REVIEWS,
    SEGMENTS,
    STAGED,
    TEXTS,
    Table,
)
from smallprint.lake.selecting import having, lacking, strings
from smallprint.lake.texts import TextGroup
from smallprint.udfs.clean.gates import Outline
from smallprint.udfs.leads.decisions import REOPENED
from smallprint.udfs.text.minhash import signature
from smallprint.udfs.text.segment import as_segments

LOST = "its text was lost from the lake; scan its input again"


def salvage(edits: Edits, damaged: Collection[DataFile]) -> None:
    """Commit the lake without its damaged files, and with all that depended on them restored or marked for redoing."""
    lake, tables = edits.lake, {file.table for file in damaged}
    has_copy = lake.findings_are_current and AUDITED_DOCUMENTS.name not in tables and lake.files(AUDITED_DOCUMENTS)
    edits.replace(damaged)
    edits.assume()
    reads_all_again = False
    if REVIEWS.name in tables:
        edits.replace(lake.files(REVIEWS), write_tables(lake.storage, _reviews_shown(lake)))
    if DOCUMENTS.name in tables and has_copy:
        _copy_documents_back(edits)
    elif DOCUMENTS.name in tables:
        reads_all_again = True
    if staged := tables & {table.name for table in STAGED}:
        edits.replace(edits.files(*(table.name for table in STAGED)))
    edits.remove_rows(edits.files(TEXTS.name), "file", strings(file.name for file in damaged))
    edits.assume()
    if TEXTS.name in tables:
        edits.replace([], write_tables(lake.storage, _texts_not_indexed(lake)))
        edits.assume()
    unread = _mark_lost_texts(edits)
    if reads_all_again or staged:
        unread = strings(lake.read(INPUTS, ["location"])["location"]).to_pylist()
    rewrite_inputs(edits, unread=unread)
    for file in damaged:
        if file.table in OF_TEXTS and not file.provisional:
            _unlabel(edits, file)
    if tables & {*OF_AUDITS, *OF_TEXTS}:
        edits.replace(edits.files(*OF_AUDITS))
        edits.commit(outdates_findings=True, audited=None, auditing=None)
    else:
        edits.commit(outdates_findings=True)


def _reviews_shown(lake: Lake) -> Iterator[tuple[Table, dict[str, object]]]:
    """Yield the reviewers' decisions as the table `leads` shows them, to replace a damaged `_reviews`."""
    for lead in lake.read(LEADS, REVIEWS.schema.names).to_pylist():
        if (lead["decision"] or lead["note"]) and lead["decision"] != REOPENED:
            yield REVIEWS, lead


def _copy_documents_back(edits: Edits) -> None:
    """Add the rows that `documents` has lost, from the last audit's copy."""
    lake = edits.lake
    present = lake.read(DOCUMENTS, ["doc_id"])["doc_id"]
    copies = lake.read(AUDITED_DOCUMENTS, DOCUMENTS.schema.names)
    edits.replace([], write_table(lake.storage, DOCUMENTS, lacking(copies, "doc_id", present)))


def _texts_not_indexed(lake: Lake) -> Iterator[tuple[Table, dict[str, object]]]:
    """Yield a new row of `_texts` for each text that `segments` holds and that index has lost."""
    indexed = lake.read(TEXTS, ["text_id"])["text_id"]
    for file in lake.files(SEGMENTS):
        for row_group, rows in enumerate(read_row_groups(lake.storage, [file], ["text_id"])):
            missing = strings(lacking(rows, "text_id", indexed)["text_id"]).to_pylist()
            group = TextGroup(lake.storage, file.name, row_group) if missing else None
            for text_id in missing:
                assert group
                lines = [each.text for each in as_segments(group.rows(text_id)) if each.kind != "dialog"]
                place = {"text_id": text_id, "file": file.name, "row_group": row_group}
                yield TEXTS, place | {"signature": signature(Outline(lines).words.hashes)}


def _mark_lost_texts(edits: Edits) -> list[str]:
    """Mark the documents whose text is lost as unreadable, and return their inputs' locations, to be read again."""
    lake = edits.lake
    documents = lake.read(DOCUMENTS, ["doc_id", "text_id", "location"]).filter(pc.field("text_id").is_valid())
    lost = lacking(documents, "text_id", lake.read(TEXTS, ["text_id"])["text_id"])
    doc_ids, files = strings(lost["doc_id"]), lake.files(DOCUMENTS)
    unreadable = {"status": "unreadable", "reason": LOST, "text_id": None, "template": None}
    with TableWriter(lake.storage, DOCUMENTS) as writer:
        for rows in read_row_groups(lake.storage, files if len(lost) else []):
            writer.write(DOCUMENTS.of([row | unreadable for row in having(rows, "doc_id", doc_ids).to_pylist()]))
    edits.remove_rows(files, "doc_id", doc_ids)
    edits.replace([], writer.files)
    return strings(lost["location"]).to_pylist()


def _unlabel(edits: Edits, damaged: DataFile) -> None:
    """Remove all of a task's output for the texts that a damaged file may have held, so that they are read again.

    A text's rows in one table lie in one file. So the texts in doubt are those with no row left in that table.
    """

    def of_same_task(*tables: str) -> list[DataFile]:
        folder = damaged.name.split("/")[1:-1]
        return [file for file in edits.files(*tables) if file.name.split("/")[1:-1] == folder]

    def texts_in(files: list[DataFile]) -> pa.Array:
        groups = read_row_groups(edits.lake.storage, files, ["text_id"])
        return strings(pa.chunked_array([pc.unique(rows["text_id"]) for rows in groups], pa.string()))

    labelled = texts_in(of_same_task(*OF_TEXTS if damaged.table == ANNOTATED.name else [ANNOTATED.name]))
    doubtful = labelled.filter(pc.invert(pc.is_in(labelled, texts_in(of_same_task(damaged.table)))))
    edits.remove_rows(of_same_task(*OF_TEXTS), "text_id", doubtful)
