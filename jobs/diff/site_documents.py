"""Gathers from a lake all that is known of a few sites' documents, for a report or a diff."""

from collections.abc import Collection
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.lake.files import read_row_groups
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import (
    ANNOTATED,
    CONTRADICTIONS,
    DISCLOSURES,
    DOCUMENTS,
    FACTS,
    FINDINGS,
    SHARING,
    STATEMENTS,
    TEXTS,
    THIRD_PARTIES,
    Table,
)
from smallprint.lake.texts import TextGroup
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.statement import Statement
from smallprint.udfs.statements.stored import stored_description
from smallprint.udfs.text.segment import Segment

Row = dict[str, Any]


def rows_where(
    lake: Lake, table: Table, column: str, values: Collection[str], columns: list[str] | None = None
) -> list[Row]:
    wanted = pa.array(values, pa.string())
    groups = read_row_groups(lake.storage, lake.files(table), columns)
    return [row for rows in groups for row in rows.filter(pc.is_in(rows[column], wanted)).to_pylist()]


def site_documents(lake: Lake, sites: Collection[str]) -> list[Row]:
    return judged_documents(lake, [row["doc_id"] for row in rows_where(lake, FACTS, "site", sites, ["site", "doc_id"])])


def judged_documents(lake: Lake, doc_ids: Collection[str]) -> list[Row]:
    """Each with its `facts` and `findings`, and with `read`, which gets its segments."""
    facts = {row["doc_id"]: row for row in rows_where(lake, FACTS, "doc_id", doc_ids)}
    documents = {row["doc_id"]: row for row in rows_where(lake, DOCUMENTS, "doc_id", list(facts))}
    text_ids = {document["text_id"] for document in documents.values()}
    places = {
        row["text_id"]: row for row in rows_where(lake, TEXTS, "text_id", text_ids, ["text_id", "file", "row_group"])
    }
    read_group = lru_cache(8)(partial(TextGroup, lake.storage))

    def read(text_id: str) -> list[Row]:
        segments = read_group(places[text_id]["file"], places[text_id]["row_group"]).rows(text_id)
        return [dict(zip(Segment._fields, segment, strict=True)) for segment in segments]

    for doc_id, document in documents.items():
        known = facts[doc_id]
        document["given_site"] = document["site"]
        document |= {"facts": known, "site": known["site"], "last_updated": known["last_updated"], "findings": []}
        document["read"] = partial(read, document["text_id"])
    for finding in rows_where(lake, FINDINGS, "doc_id", list(documents)):
        documents[finding["doc_id"]]["findings"].append(finding)
    return list(documents.values())


def with_sharing(lake: Lake, document: Row) -> Row:
    """With its text's rows of `sharing`, `contradictions` and `third_parties`, if that was read for flows."""
    text_id = [document["text_id"]]
    tasks = rows_where(lake, ANNOTATED, "text_id", text_id)
    if not any(row["task"] == "flows" and row["outcome"] == "ok" for row in tasks):
        return document
    tables = SHARING, CONTRADICTIONS, THIRD_PARTIES
    return document | {table.name: rows_where(lake, table, "text_id", text_id) for table in tables}


def described(lake: Lake, document: Row) -> Description:
    """What the text of one of `judged_documents` says, so that it can be judged under any law."""

    def stored(table: Table, fields: tuple[str, ...]) -> list[Row]:
        rows = rows_where(lake, table, "text_id", [document["text_id"]], ["text_id", *fields])
        return [{name: row[name] for name in fields} for row in rows]

    statements, disclosures = stored(STATEMENTS, Statement._fields), stored(DISCLOSURES, Disclosure._fields)
    answered = {row["label"] for row in disclosures}
    labels = {name: label for name, label in lake.manifest.labels.items() if name in answered}
    segments = [Segment(**segment) for segment in document["read"]()]
    return stored_description(segments, [Statement(**row) for row in statements], disclosures, labels)
