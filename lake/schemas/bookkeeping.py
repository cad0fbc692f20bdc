"""The tables by which a rerun knows what is done."""

import pyarrow as pa

from smallprint.lake.schemas.clean import DOCUMENTS, SEGMENTS, TEXTS
from smallprint.lake.schemas.history import CHANGES, EDITS, JUDGED, LEADS, LEFT_OUT, REVISIONS, STANDINGS
from smallprint.lake.schemas.judge import CONCERNS, FACTS, FINDINGS, TERMS
from smallprint.lake.schemas.table import Table, day, flag, schema

INPUTS = Table(
    "_inputs",
    schema(
        *("location", "version", "part", "staged", "mark"),
        *("source", "stamp", "settings", day("date"), "site", day("day")),
    ),
)
"""The files that were read, in that order.

`part` is a stripe that is done, such as `0/3`, and `staged` one that waits to be merged. `mark` knows a moved file
again. The rest is how to read one again.
"""
CLEANED_DOCUMENTS = Table("_cleaned_documents", pa.schema([*DOCUMENTS.schema, flag("is_row")]))
CLEANED_SEGMENTS = Table("_cleaned_segments", SEGMENTS.schema)
CLEANED_TEXTS = Table("_cleaned_texts", TEXTS.schema)
STAGED = (CLEANED_DOCUMENTS, CLEANED_SEGMENTS, CLEANED_TEXTS)
"""These hold finished shards until `clean` has dropped the duplicates between them."""

AUDITED_DOCUMENTS = Table("_audited", pa.schema([*DOCUMENTS.schema, flag("is_read"), flag("has_flows")]))
"""The documents as the last audit found them, and for which tasks each had been read."""
TIMELINES = Table("_timelines", schema("key", "doc_id", ("moments", pa.binary())))
"""For each site that the last audit followed, what trends need of it."""
ARRIVALS = Table("_arrivals", schema("doc_id"))
"""The documents that were new to the last audit that met any. A digest is of these."""
OF_DOCUMENTS = (FINDINGS, FACTS, TERMS, CONCERNS, JUDGED, AUDITED_DOCUMENTS)
"""An audit keeps their rows for as long as the document in `doc_id` is unchanged."""
OF_SITES = {
    **dict.fromkeys((STANDINGS, LEADS, LEFT_OUT, TIMELINES), "doc_id"),
    **dict.fromkeys((CHANGES, EDITS, REVISIONS), "after_doc_id"),
}
"""And these for as long as the site is. The column names one of its documents."""
PENDING = {
    table.name: Table(f"_pending_{table.name.lstrip('_')}", table.schema) for table in (*OF_DOCUMENTS, *OF_SITES)
}
"""Finished shards of an unfinished audit, by the table that they will join."""

TABLES = (INPUTS, *STAGED, AUDITED_DOCUMENTS, TIMELINES, ARRIVALS, *PENDING.values())
