"""The tables of a lake. Those whose names start with `_` are its own bookkeeping."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa


@dataclass(frozen=True)
class Table:
    name: str
    schema: pa.Schema
    partitions: tuple[str, ...] = ()
    """Public tables have exactly two, since Spark reads the `**` of a glob as one folder."""

    def of(self, rows: list[dict[str, object]]) -> pa.Table:
        return pa.Table.from_pylist(rows, self.schema)


def _schema(*columns: str | tuple[str, pa.DataType]) -> pa.Schema:
    return pa.schema([(column, pa.string()) if isinstance(column, str) else column for column in columns])


def _of_type(kind: pa.DataType) -> Callable[[str], tuple[str, pa.DataType]]:
    return lambda name: (name, kind)


_day, _flag, _names, _share, _whole = map(
    _of_type, (pa.date32(), pa.bool_(), pa.list_(pa.string()), pa.float64(), pa.int32())
)
_POSITION = ("position", pa.int32())
_SCORE = ("score", pa.float64())
_CAPTURED_AT = ("captured_at", pa.date32())
_EVIDENCE = ("evidence", pa.list_(pa.int32()))
_NEAREST = ("nearest", pa.int32())
_BY_MODEL = ("model", "task")
_BY_RULES = ("model", "rules")

DOCUMENTS = Table(
    "documents",
    _schema(
        *("doc_id", "source", "site", "url", _CAPTURED_AT, "text_id", "status", "reason", "audience"),
        *("id", "location", "member", "sha256", "format", "dated_by", ("words", pa.int32())),
        *(("do_not_sell_link", pa.bool_()), "columns", "settings", "cleaner", "template"),
    ),
    ("status", "cleaner"),
)
SEGMENTS = Table(
    "segments",
    _schema("text_id", _POSITION, "text", "context", "kind", ("block", pa.int32()), "cleaner", "language"),
    ("cleaner", "language"),
)
ANNOTATED = Table("annotated", _schema("text_id", "task", "model", "outcome", "reason"), _BY_MODEL)
MANDATES = Table("mandates", _schema("text_id", _POSITION, "label", _SCORE, "model", "task"), _BY_MODEL)
DISCLOSURES = Table("disclosures", _schema("text_id", "label", _SCORE, _EVIDENCE, _NEAREST, "model", "task"), _BY_MODEL)
PRACTICES = Table("practices", MANDATES.schema, _BY_MODEL)
_OFFSETS = pa.list_(pa.struct([("parameter", pa.string()), *map(_whole, ("position", "start", "end"))]))
FLOWS = Table(
    "flows",
    _schema(
        *("text_id", _POSITION, "verb", _flag("negated")),
        *map(_names, ("sender", "receiver", "subject", "attribute", "transmission_principle")),
        *("action", _names("categories"), _names("receiver_kinds"), _names("omits"), _flag("tangled"), _SCORE),
        *(("offsets", _OFFSETS), "model", "task"),
    ),
    _BY_MODEL,
)
FINDINGS = Table(
    "findings",
    _schema(
        *("doc_id", "site", _CAPTURED_AT, "mandate", "verdict", _SCORE, _EVIDENCE),
        *("model", "rules", "source", "text_id", "quote", _NEAREST, "reason"),
        *(_day("last_updated"), _whole("age_days"), "granted_to"),
    ),
    _BY_RULES,
)
FACTS = Table(
    "facts",
    _schema(
        *(
            "doc_id",
            "site",
            _CAPTURED_AT,
            "text_id",
            _day("last_updated"),
            "precision",
            _whole("age_days"),
            "freshness",
        ),
        *(_names("request_methods"), _names("categories"), _flag("mentions_ccpa"), _flag("mentions_opt_out_signal")),
        *("audience", "audience_evidence", _flag("is_state_notice"), "pointer", *_BY_RULES),
    ),
    _BY_RULES,
)
STANDINGS = Table(
    "standings", _schema("site", _CAPTURED_AT, "mandate", "verdict", "doc_id", _flag("latest"), *_BY_RULES), _BY_RULES
)
CHANGES = Table(
    "changes",
    _schema(
        *("site", "mandate", "change", _day("before"), _day("after"), "before_text", "after_text"),
        *(_flag("alternates"), "audience", "before_doc_id", "after_doc_id", *_BY_RULES),
    ),
    _BY_RULES,
)
_TREND = (
    *("period", "mandate", _whole("sites"), _whole("disclosing"), _share("share"), _share("low"), _share("high")),
    *(_whole("refers_elsewhere"), _flag("small"), _day("ends")),
)
TRENDS = Table(
    "trends",
    _schema(*_TREND, *map(_whole, ("entering", "leaving", "panel_sites", "panel_disclosing")), *_BY_RULES),
    _BY_RULES,
)
BREAKDOWNS = Table("breakdowns", _schema("dimension", "value", *_TREND, *_BY_RULES), _BY_RULES)
LEADS = Table(
    "leads",
    _schema(
        *(_whole("rank"), "site", "mandate", "kind", "summary", "decision", "note", _CAPTURED_AT, "citation"),
        *("passage", _share("priority"), "source", "url", "sha256", "doc_id", "decided_on", *_BY_RULES),
    ),
    _BY_RULES,
)
LEFT_OUT = Table("left_out", _schema("site", "reason", "doc_id", *_BY_RULES), _BY_RULES)
AUDITED = (FINDINGS, FACTS, STANDINGS, CHANGES, TRENDS, BREAKDOWNS, LEADS, LEFT_OUT)
"""Each audit replaces these."""
OUTPUT_OF = {"mandates": (MANDATES, DISCLOSURES), "practices": (PRACTICES,), "flows": (FLOWS,)}
PUBLIC = {
    table.name: table for table in (DOCUMENTS, SEGMENTS, ANNOTATED, MANDATES, DISCLOSURES, PRACTICES, FLOWS, *AUDITED)
}

INPUTS = Table("_inputs", _schema("location", "version", "part"))
"""The files that were read, so that a rerun skips them."""
TEXTS = Table("_texts", _schema("text_id", ("signature", pa.binary()), "file", ("row_group", pa.int32())))
"""Where in `segments` each text lies. A text never spans two row groups."""
CLEANED_DOCUMENTS = Table("_cleaned_documents", DOCUMENTS.schema)
CLEANED_SEGMENTS = Table("_cleaned_segments", SEGMENTS.schema)
CLEANED_TEXTS = Table("_cleaned_texts", TEXTS.schema)
"""These three hold finished shards until `clean` has dropped the duplicates between them."""
CORPUS = Table("_corpus", _schema("text_id", "line"))
"""What `embed` trains on, while it runs."""
REVIEWS = Table("_reviews", _schema("site", "mandate", "decision", "note", "decided_on"))
"""What reviewers typed. It outlives the leads that it was typed beside."""
JUDGED = Table("_judged", _schema("key", "site", "file", _whole("row_group"), ("capture", pa.binary())))
UNRANKED_LEADS = Table("_leads", LEADS.schema)
TALLIES = Table("_tallies", _schema("dimension", "value", _whole("period"), ("counts", pa.list_(pa.int64()))))
"""These three pass between the steps of an audit, and are never committed."""
BOOKKEEPING = (
    *(INPUTS, TEXTS, CLEANED_DOCUMENTS, CLEANED_SEGMENTS, CLEANED_TEXTS),
    *(CORPUS, REVIEWS, JUDGED, UNRANKED_LEADS, TALLIES),
)
