"""The tables of an audit that concern one document."""

from smallprint.lake.schemas.table import (
    BY_RULES,
    CAPTURED_AT,
    EVIDENCE,
    NEAREST,
    SCORE,
    Table,
    day,
    flag,
    names,
    schema,
    share,
    whole,
)

FINDINGS = Table(
    "findings",
    schema(
        *("doc_id", "site", CAPTURED_AT, "mandate", "verdict", SCORE, EVIDENCE),
        *("model", "rules", "source", "text_id", "quote", NEAREST, "reason"),
        *(day("last_updated"), whole("age_days"), "granted_to", "law"),
    ),
    BY_RULES,
    defaults={"law": "ccpa"},
)
FACTS = Table(
    "facts",
    schema(
        *(
            "doc_id",
            "site",
            CAPTURED_AT,
            "text_id",
            day("last_updated"),
            "precision",
            whole("age_days"),
            "freshness",
        ),
        *(names("request_methods"), names("categories"), flag("mentions_ccpa"), flag("mentions_opt_out_signal")),
        *("audience", "audience_evidence", flag("is_state_notice"), "pointer", *BY_RULES, "sells"),
        *(share("reading_grade"), share("vague_share"), "generator"),
    ),
    BY_RULES,
)
_DOCUMENT = ("doc_id", "site", CAPTURED_AT, "text_id", "source")
TERMS = Table(
    "terms", schema(*_DOCUMENT, "term", "value", whole("number"), SCORE, EVIDENCE, "quote", *BY_RULES), BY_RULES
)
CONCERNS = Table(
    "concerns",
    schema(
        *(*_DOCUMENT, "law", "concern", "title", "citation", "sourced"),
        *(SCORE, EVIDENCE, "quote", "unfair_if", *BY_RULES),
    ),
    BY_RULES,
)

TABLES = (FINDINGS, FACTS, TERMS, CONCERNS)
