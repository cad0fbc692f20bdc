"""The tables that `clean` writes."""

import pyarrow as pa

from smallprint.lake.schemas.table import (
    CAPTURED_AT,
    POSITION,
    Table,
    schema,
)

DOCUMENTS = Table(
    "documents",
    schema(
        *("doc_id", "source", "site", "url", CAPTURED_AT, "text_id", "status", "reason", "audience"),
        *("id", "location", "member", "sha256", "format", "dated_by", ("words", pa.int32())),
        *(("do_not_sell_link", pa.bool_()), "columns", "settings", "cleaner", "template", "partial", "language"),
        "mail_links",
    ),
    ("status", "cleaner"),
)
SEGMENTS = Table(
    "segments",
    schema("text_id", POSITION, "text", "context", "kind", ("block", pa.int32()), "cleaner", "language"),
    ("cleaner", "language"),
)
TEXTS = Table("_texts", schema("text_id", ("signature", pa.binary()), "file", ("row_group", pa.int32())))
"""Where in `segments` each text lies. A text never spans two row groups."""
CORPUS = Table("_corpus", schema("text_id", "line"))
"""What `embed` trains on, while it runs."""

TABLES = (DOCUMENTS, SEGMENTS)
BOOKKEEPING = (TEXTS, CORPUS)
