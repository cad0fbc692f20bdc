"""The tables of a lake. Those whose names start with `_` are its own bookkeeping."""

from smallprint.lake.schemas import annotate, bookkeeping, clean, history, judge, panel, questions
from smallprint.lake.schemas.annotate import (
    ANNOTATED,
    CONTRADICTIONS,
    DISCLOSURES,
    FLOWS,
    MANDATES,
    OUTPUT_OF,
    PRACTICES,
    SHARING,
    STATEMENTS,
    THIRD_PARTIES,
)
from smallprint.lake.schemas.bookkeeping import (
    ARRIVALS,
    AUDITED_DOCUMENTS,
    CLEANED_DOCUMENTS,
    CLEANED_SEGMENTS,
    CLEANED_TEXTS,
    INPUTS,
    OF_DOCUMENTS,
    OF_SITES,
    PENDING,
    STAGED,
    TIMELINES,
)
from smallprint.lake.schemas.clean import CORPUS, DOCUMENTS, SEGMENTS, TEXTS
from smallprint.lake.schemas.history import (
    BREAKDOWNS,
    CHANGES,
    JUDGED,
    LEADS,
    LEFT_OUT,
    REVIEWS,
    STANDINGS,
    TRENDS,
)
from smallprint.lake.schemas.judge import CONCERNS, FACTS, FINDINGS, TERMS
from smallprint.lake.schemas.panel import PANEL, TOPIC_TRENDS
from smallprint.lake.schemas.questions import CACHES, PASSAGE_VECTORS, SEARCH_INDEX
from smallprint.lake.schemas.table import Table

__all__ = [
    "ALL",
    "ANNOTATED",
    "ARRIVALS",
    "AUDITED",
    "AUDITED_DOCUMENTS",
    "BOOKKEEPING",
    "BREAKDOWNS",
    "CACHES",
    "CHANGES",
    "CLEANED_DOCUMENTS",
    "CLEANED_SEGMENTS",
    "CLEANED_TEXTS",
    "CONCERNS",
    "CONTRADICTIONS",
    "CORPUS",
    "DISCLOSURES",
    "DOCUMENTS",
    "FACTS",
    "FINDINGS",
    "FLOWS",
    "INPUTS",
    "JUDGED",
    "LEADS",
    "LEFT_OUT",
    "MANDATES",
    "OF_AUDITS",
    "OF_DOCUMENTS",
    "OF_SITES",
    "OF_TEXTS",
    "OUTPUT_OF",
    "PANEL",
    "PASSAGE_VECTORS",
    "PENDING",
    "PRACTICES",
    "PUBLIC",
    "REVIEWS",
    "SEARCH_INDEX",
    "SEEN_BY_READERS",
    "SEGMENTS",
    "SHARING",
    "STAGED",
    "STANDINGS",
    "STATEMENTS",
    "TERMS",
    "TEXTS",
    "THIRD_PARTIES",
    "TIMELINES",
    "TOPIC_TRENDS",
    "TRENDS",
    "Table",
]

AUDITED = (*judge.TABLES, *history.TABLES, *panel.TABLES)
"""What an audit shows."""
PUBLIC = {table.name: table for table in (*clean.TABLES, *annotate.TABLES, *AUDITED)}
BOOKKEEPING = (*bookkeeping.TABLES, *clean.BOOKKEEPING, *history.BOOKKEEPING, *questions.CACHES)
ALL = PUBLIC | {table.name: table for table in BOOKKEEPING}
OF_TEXTS = tuple(table.name for table in annotate.TABLES)
"""What models have said of texts, by `text_id`."""
SEEN_BY_READERS = (*PUBLIC, TEXTS.name, JUDGED.name, REVIEWS.name, SEARCH_INDEX.name, ARRIVALS.name)
OF_AUDITS = {table.name for table in (*AUDITED, *OF_DOCUMENTS, *OF_SITES, ARRIVALS, *PENDING.values())}
