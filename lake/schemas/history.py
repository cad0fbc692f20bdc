"""The tables of an audit that follow sites over time."""

import pyarrow as pa

from smallprint.lake.schemas.table import (
    BY_RULES,
    CAPTURED_AT,
    POSITION,
    Table,
    day,
    flag,
    names,
    schema,
    share,
    whole,
)

_OF_CCPA = {"law": "ccpa"}
"""A lake that names no law was audited under this one."""

STANDINGS = Table(
    "standings",
    schema("site", CAPTURED_AT, "mandate", "verdict", "doc_id", flag("latest"), "law", *BY_RULES, "groups"),
    BY_RULES,
    _OF_CCPA,
)
CHANGES = Table(
    "changes",
    schema(
        *("site", "mandate", "change", day("before"), day("after"), "before_text", "after_text"),
        *(flag("alternates"), "audience", "before_doc_id", "after_doc_id", "law", "summary", "doubt", "page"),
        *(*BY_RULES, "subject", "direction", "revision"),
    ),
    BY_RULES,
    _OF_CCPA,
)
_REVISION = ("site", "revision", day("before"), day("after"))
_VERSIONS = ("before_doc_id", "after_doc_id", *BY_RULES)
_POSITIONS = pa.list_(pa.int32())
EDITS = Table(
    "edits",
    schema(
        *(*_REVISION, whole("rank"), "kind", share("weight"), "before_text", "after_text", "heading", "doubt", "page"),
        *(("before_positions", _POSITIONS), ("after_positions", _POSITIONS), *_VERSIONS),
    ),
    BY_RULES,
)
REVISIONS = Table(
    "revisions",
    schema(
        *(*_REVISION, names("worse"), whole("changes"), whole("edits"), share("weight"), flag("date_unchanged")),
        *("doubt", "audience", *_VERSIONS),
    ),
    BY_RULES,
)
_TREND = (
    *("period", "mandate", whole("sites"), whole("disclosing"), share("share"), share("low"), share("high")),
    *(whole("refers_elsewhere"), flag("small"), day("ends")),
)
TRENDS = Table(
    "trends",
    schema(*_TREND, *map(whole, ("entering", "leaving", "panel_sites", "panel_disclosing")), "law", *BY_RULES),
    BY_RULES,
    _OF_CCPA,
)
BREAKDOWNS = Table("breakdowns", schema("dimension", "value", *_TREND, "law", *BY_RULES), BY_RULES, _OF_CCPA)
LEADS = Table(
    "leads",
    schema(
        *(whole("rank"), "site", "mandate", "kind", "summary", "decision", "note", CAPTURED_AT, "citation"),
        *("passage", share("priority"), "source", "url", "sha256", "doc_id", "decided_on"),
        *("law", "why", share("likelihood"), share("site_priority"), *BY_RULES),
        *("requires", "charged", "unfair_if", POSITION, day("since"), "since_doc_id", whole("capture_age_days")),
    ),
    BY_RULES,
    _OF_CCPA,
)
LEFT_OUT = Table(
    "left_out", schema("site", "reason", "doc_id", "law", *BY_RULES, CAPTURED_AT, "detail"), BY_RULES, _OF_CCPA
)
REVIEWS = Table(
    "_reviews", schema("site", "mandate", "decision", "note", "decided_on", "law", "passage", "kind"), (), _OF_CCPA
)
"""What reviewers typed, and the passage that they saw. It outlives the leads that it was typed beside."""
JUDGED = Table("_judged", schema("key", "site", "doc_id", "text_id", ("capture", pa.binary())))
"""What a site's history needs of each judged document."""

TABLES = (STANDINGS, CHANGES, EDITS, REVISIONS, TRENDS, BREAKDOWNS, LEADS, LEFT_OUT)
BOOKKEEPING = (REVIEWS, JUDGED)
