"""The tables of a lake. Those whose names start with `_` are its own bookkeeping."""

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


_POSITION = ("position", pa.int32())
_SCORE = ("score", pa.float64())
_CAPTURED_AT = ("captured_at", pa.date32())
_EVIDENCE = ("evidence", pa.list_(pa.int32()))
_NEAREST = ("nearest", pa.int32())
_BY_MODEL = ("model", "task")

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
FINDINGS = Table(
    "findings",
    _schema(
        *("doc_id", "site", _CAPTURED_AT, "mandate", "verdict", _SCORE, _EVIDENCE),
        *("model", "rules", "source", "text_id", "quote", _NEAREST, "reason"),
        *(("last_updated", pa.date32()), ("age_days", pa.int32())),
    ),
    ("model", "rules"),
)
PUBLIC = {table.name: table for table in (DOCUMENTS, SEGMENTS, ANNOTATED, MANDATES, DISCLOSURES, FINDINGS)}

INPUTS = Table("_inputs", _schema("location", "version", "part"))
"""The files that were read, so that a rerun skips them."""
TEXTS = Table("_texts", _schema("text_id", ("signature", pa.binary()), "file", ("row_group", pa.int32())))
"""Where in `segments` each text lies. A text never spans two row groups."""
CLEANED_DOCUMENTS = Table("_cleaned_documents", DOCUMENTS.schema)
CLEANED_SEGMENTS = Table("_cleaned_segments", SEGMENTS.schema)
CLEANED_TEXTS = Table("_cleaned_texts", TEXTS.schema)
"""These three hold finished shards until `clean` has dropped the duplicates between them."""
BOOKKEEPING = (INPUTS, TEXTS, CLEANED_DOCUMENTS, CLEANED_SEGMENTS, CLEANED_TEXTS)
