"""Draws a random sample of policies for a person to read. The sheet does not show what the model said of them."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

import pyarrow as pa

from smallprint.conf.rules import QUESTIONS
from smallprint.jobs.questions.population import Population
from smallprint.jobs.questions.sheet import check_new_sheet
from smallprint.jobs.questions.texts import read_texts
from smallprint.jobs.sheets.export import write_rows
from smallprint.lake.lake import Lake
from smallprint.lake.outputs import Output
from smallprint.lake.schemas.table import CAPTURED_AT, schema
from smallprint.udfs.text.redaction import public_source, public_url
from smallprint.udfs.text.segment import Segment

DESIGN = ("label", "law", "period", "seed")
"""The columns that say how a sheet was drawn."""
_SHEET = schema("answer", "file", "site", CAPTURED_AT, "question", "id", *DESIGN)


def export_sample(lake: Lake, label: str, to: str, *, count: int, seed: int, law: str | None, period: str) -> int:
    """Write a sheet of random policies, with their texts in a folder beside it, and return how many were drawn."""
    check_new_sheet(to)
    population = Population(lake, label, law, period)
    drawn = {row: population.documents(row).to_pylist() for row in population.drawn(seed)[:count]}
    texts = read_texts(lake, [document["text_id"] for documents in drawn.values() for document in documents])
    sheet, question, rows = Output.at(to), _question(lake, population), []
    design = dict(zip(DESIGN, (population.rule.mandate, population.rules.law, period, str(seed)), strict=True))
    for row, documents in drawn.items():
        file = f"{sheet.name.rpartition('.')[0]}-policies/{population.ids[row]}.txt"
        pages = (_page(each, texts[each["text_id"]]) for each in documents)
        Output(sheet.storage, file).write("\n".join(pages).encode("utf-8-sig"), media_type="text/plain; charset=utf-8")
        about = {"site": population.sites[row], "captured_at": population.days[row], "id": population.ids[row]}
        rows.append(about | {"file": file, "question": question} | design)
    write_rows(to, pa.Table.from_pylist(rows, _SHEET))
    return len(rows)


def _question(lake: Lake, population: Population) -> str:
    """Return the question put to the reader, worded so that yes means what the rules count as disclosed."""
    rules, rule = population.rules, population.rule
    if rules.law == QUESTIONS:
        return rule.title
    label = lake.manifest.labels[rule.mandate]
    question = f"Is this so? {label.definition}"
    if rule.accepts_none and label.denial:
        question += f" Also yes if it says this: {label.denial}"
    if label.is_right and rules.protects and not rules.counts_any_region:
        question += f" No if it is granted only to people outside {rules.protects}."
    return question


def _page(document: dict[str, Any], segments: Iterable[Segment]) -> str:
    """Return a document as plain text, under a line with its origin and date."""
    origin = public_url(document["url"]) if document["url"] else public_source(document["source"])
    title = f"==== {origin} ({document['captured_at'] or 'undated'})\n\n"
    blocks = groupby(segments, lambda segment: segment.block)
    return title + "".join(" ".join(segment.text for segment in block) + "\n\n" for _, block in blocks)
