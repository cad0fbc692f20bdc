"""The tables that `annotate` writes."""

import pyarrow as pa

from smallprint.lake.schemas.table import (
    BY_MODEL,
    EVIDENCE,
    NEAREST,
    POSITION,
    SCORE,
    Table,
    flag,
    names,
    schema,
    whole,
)

ANNOTATED = Table("annotated", schema("text_id", "task", "model", "outcome", "reason"), BY_MODEL)
MANDATES = Table("mandates", schema("text_id", POSITION, "label", SCORE, "model", "task"), BY_MODEL)
DISCLOSURES = Table(
    "disclosures",
    schema("text_id", "label", SCORE, EVIDENCE, NEAREST, flag("denied"), names("regions"), "model", "task"),
    BY_MODEL,
)
STATEMENTS = Table(
    "statements",
    schema(
        "text_id",
        "topic",
        "stance",
        SCORE,
        POSITION,
        EVIDENCE,
        *map(names, ("included", "excluded")),
        "value",
        *BY_MODEL,
    ),
    BY_MODEL,
)
PRACTICES = Table("practices", MANDATES.schema, BY_MODEL)
_OFFSETS = pa.list_(pa.struct([("parameter", pa.string()), *map(whole, ("position", "start", "end"))]))
FLOWS = Table(
    "flows",
    schema(
        *("text_id", POSITION, "verb", flag("negated")),
        *map(names, ("sender", "receiver", "subject", "attribute", "transmission_principle")),
        *("action", names("categories"), names("receiver_kinds"), names("omits"), flag("tangled"), SCORE),
        *(("offsets", _OFFSETS), "model", "task"),
    ),
    BY_MODEL,
)
SHARING = Table(
    "sharing",
    schema(
        *("text_id", "category", "receiver_kind", "purpose", "stance", SCORE, EVIDENCE, flag("by_reference")), *BY_MODEL
    ),
    BY_MODEL,
)
CONTRADICTIONS = Table(
    "contradictions",
    schema("text_id", whole("denial"), whole("admission"), "act", "about", SCORE, *BY_MODEL),
    BY_MODEL,
)
THIRD_PARTIES = Table(
    "third_parties",
    schema("text_id", "name", "company", "kind", names("categories"), SCORE, EVIDENCE, *BY_MODEL),
    BY_MODEL,
)
OUTPUT_OF = {
    "mandates": (MANDATES, STATEMENTS, DISCLOSURES),
    "practices": (PRACTICES,),
    "flows": (FLOWS, SHARING, CONTRADICTIONS, THIRD_PARTIES),
}

TABLES = (ANNOTATED, MANDATES, STATEMENTS, DISCLOSURES, PRACTICES, FLOWS, SHARING, CONTRADICTIONS, THIRD_PARTIES)
