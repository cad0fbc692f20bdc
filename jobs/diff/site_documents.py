"""Gathers from a lake all that is known of a few sites' documents, for a diff."""

from collections.abc import Collection
from typing import Any

from smallprint.lake.lake import Lake
from smallprint.lake.schemas import (
    ANNOTATED,
    CONTRADICTIONS,
    DISCLOSURES,
    DOCUMENTS,
    FACTS,
    SHARING,
    STATEMENTS,
    TEXTS,
    THIRD_PARTIES,
    Table,
)
from smallprint.lake.selecting import rows_having, strings
from smallprint.lake.texts import TextGroup
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.statement import Statement
from smallprint.udfs.statements.stored import stored_description
from smallprint.udfs.text.segment import as_segments

Row = dict[str, Any]


def rows_where(
    lake: Lake, table: Table, column: str, values: Collection[str], columns: list[str] | None = None
) -> list[Row]:
    groups = rows_having(lake.storage, lake.files(table), column, strings(values), columns)
    return [row for rows in groups for row in rows.to_pylist()]


def site_documents(lake: Lake, sites: Collection[str]) -> list[Row]:
    """Return the sites' judged documents, each with its `facts`, its `site` after aliases, and its `given_site`."""
    facts = {row["doc_id"]: row for row in rows_where(lake, FACTS, "site", sites)}
    return [
        row | {"facts": (known := facts[row["doc_id"]]), "site": known["site"], "given_site": row["site"]}
        for row in rows_where(lake, DOCUMENTS, "doc_id", list(facts))
    ]


def with_sharing(lake: Lake, document: Row) -> Row:
    """With its text's rows of `sharing`, `contradictions` and `third_parties`, if that was read for flows."""
    text_id = [document["text_id"]]
    tasks = rows_where(lake, ANNOTATED, "text_id", text_id)
    if not any(row["task"] == "flows" and row["outcome"] == "ok" for row in tasks):
        return document
    tables = SHARING, CONTRADICTIONS, THIRD_PARTIES
    return document | {table.name: rows_where(lake, table, "text_id", text_id) for table in tables}


def described(lake: Lake, document: Row) -> Description:
    """What the text of one of `site_documents` says, so that it can be judged under any law."""

    def stored(table: Table, fields: tuple[str, ...]) -> list[Row]:
        return rows_where(lake, table, "text_id", [document["text_id"]], list(fields))

    statements, disclosures = stored(STATEMENTS, Statement._fields), stored(DISCLOSURES, Disclosure._fields)
    answered = {row["label"] for row in disclosures}
    labels = {name: label for name, label in lake.manifest.labels.items() if name in answered}
    place = rows_where(lake, TEXTS, "text_id", [document["text_id"]], ["file", "row_group"])[0]
    segments = as_segments(TextGroup(lake.storage, **place).rows(document["text_id"]))
    return stored_description(segments, [Statement(**row) for row in statements], disclosures, labels)
