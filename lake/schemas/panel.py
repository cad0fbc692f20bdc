"""The tables of an audit that have a site's policy as it stood in each period."""

from smallprint.lake.schemas.table import BY_RULES, CAPTURED_AT, Table, day, flag, names, schema, share, whole

PANEL = Table(
    "panel",
    schema(
        *("site", "period", day("ends"), CAPTURED_AT, "doc_id", "text_id", "source", "audience", "language"),
        *(whole("words"), share("reading_grade"), share("vague_share"), "generator", "template", flag("counts_once")),
        *("sells", names("shares_with"), names("third_parties")),
        *BY_RULES,
    ),
    BY_RULES,
    is_open=True,
)
"""A column follows for each label, question and term, and for each column that trends are broken down by."""
TOPIC_TRENDS = Table(
    "topic_trends",
    schema(
        *("period", day("ends"), "dimension", "value", "topic", "name", "answer", whole("sites"), whole("saying")),
        *(share("share"), share("low"), share("high"), flag("small")),
        *BY_RULES,
    ),
    BY_RULES,
)

TABLES = (PANEL, TOPIC_TRENDS)
