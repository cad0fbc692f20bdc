"""Draws a sample of policies for a person to read, stratified by the model's answer, which the sheet does not show."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter
from textwrap import shorten
from typing import Any

import numpy as np
import pyarrow as pa

from smallprint.conf.rules import QUESTIONS
from smallprint.conf.settings import fingerprint
from smallprint.jobs.questions.population import Population
from smallprint.jobs.questions.sheet import check_new_sheet
from smallprint.jobs.questions.texts import read_texts
from smallprint.jobs.sheets.export import write_rows
from smallprint.lake.lake import Lake
from smallprint.lake.outputs import Output
from smallprint.lake.schemas import DISCLOSURES
from smallprint.lake.schemas.table import CAPTURED_AT, schema
from smallprint.lake.selecting import rows_having, strings
from smallprint.udfs.questions.intervals import draw_rates
from smallprint.udfs.questions.keywords import Keywords
from smallprint.udfs.questions.shortlist import TextPassages
from smallprint.udfs.text.redaction import public_source, public_url
from smallprint.udfs.text.segment import Segment

DESIGN = ("label", "law", "period", "seed")
"""The columns that say how a row was drawn."""
_SHEET = schema("answer", "question", "passages", "file", "site", CAPTURED_AT, "marker", "id", *DESIGN, "draw")
_ROUND, _PASSAGES, _PASSAGE_CHARACTERS = 20, 3, 1000
_THOUSAND, _HIGHEST_RATE = 1000, 10_000


def export_sample(
    lake: Lake, labels: Sequence[str], to: str, *, count: int, seed: int, law: str | None, period: str
) -> int:
    """Write a sheet with `count` policies for each label, and their texts beside it. Return the number of rows."""
    check_new_sheet(to)
    populations = {each.rule.mandate: each for each in (Population(lake, label, law, [period]) for label in labels)}
    drawn = [row for each in populations.values() for row in _drawn_rows(each, count, seed)]
    text_ids = {document["text_id"] for row in drawn for document in row["documents"]}
    texts, sheet = read_texts(lake, text_ids), Output.at(to)
    folder = f"{sheet.name.rpartition('.')[0]}-policies"
    for name, documents in {row["id"]: row["documents"] for row in drawn}.items():
        pages = "\n".join(_page(each, texts[each["text_id"]]) for each in documents)
        page = Output(sheet.storage, f"{folder}/{name}.txt")
        page.write(pages.encode("utf-8-sig"), media_type="text/plain; charset=utf-8")
    questions = {label: _question(lake, each) for label, each in populations.items()}
    keywords, evidence = {label: _keywords(lake, label) for label in populations}, _evidence(lake, text_ids)
    for row in drawn:
        label, own = row["label"], list(dict.fromkeys(document["text_id"] for document in row["documents"]))
        passages = (_likeliest(texts[each], evidence.get((each, label), []), keywords[label]) for each in own)
        row |= {"question": questions[label], "passages": "\n\n".join(islice(chain(*passages), 3 * _PASSAGES))}
        row |= {"file": f"{folder}/{row['id']}.txt", "period": period, "seed": str(seed)}
    write_rows(to, pa.Table.from_pylist(_in_reading_order(drawn), _SHEET))
    return len(drawn)


def _drawn_rows(population: Population, count: int, seed: int) -> Iterator[dict[str, Any]]:
    """Yield the rows of one label's sample, each with its `rank` in the draw and the `documents` to read."""
    rates = draw_rates(population.found)
    for rank, row in enumerate(np.argsort(population.turns(seed, rates), kind="stable")[:count].tolist()):
        name = population.ids[row]
        yield {
            **{"id": name, "site": population.sites[row], "captured_at": population.days[row]},
            **{"label": population.rule.mandate, "law": population.rules.law, "rank": rank},
            "draw": f"d{round(rates[row] * _THOUSAND) ^ _mask(name):x}",
            "documents": population.documents(row).to_pylist(),
        }


def recorded_rate(row: dict[str, str]) -> float | None:
    """Return the rate at which a sheet's row was drawn, or None if its `draw` was edited. With no `draw` it is 1."""
    if "draw" not in row:
        return 1
    if not re.fullmatch("d[0-9a-f]{1,8}", row["draw"]):
        return None
    rate = (int(row["draw"][1:], 16) ^ _mask(row["id"])) / _THOUSAND
    return rate if 1 <= rate <= _HIGHEST_RATE else None


def _mask(name: str) -> int:
    """Return the number that hides a policy's rate in `draw`, since the rate would give away the model's answer."""
    return int(fingerprint(name, length=8), 16)


def _in_reading_order(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return rows in rounds of the draw, so that a reader may stop early, with a policy's rows of a round together."""
    together = defaultdict(list)
    for row in sorted(rows, key=itemgetter("rank")):
        together[row["rank"] // _ROUND, row["id"]].append(row)
    return list(chain(*together.values()))


def _keywords(lake: Lake, label: str) -> Keywords:
    """Return the weights of words for a question, or for a built-in label by its definition."""
    if question := lake.manifest.questions.get(label):
        return Keywords(question.question, question.yes, question.no)
    definition = lake.manifest.labels[label].definition
    return Keywords(definition, [definition], ["No."])


def _evidence(lake: Lake, text_ids: set[str]) -> dict[tuple[str, str], list[int]]:
    """Return the positions of the model's best passages, by text and label."""
    columns = ["text_id", "label", "nearest", "evidence"]
    groups = rows_having(lake.storage, lake.files(DISCLOSURES), "text_id", strings(text_ids), columns)
    return {
        (row["text_id"], row["label"]): [at for at in (row["nearest"], *row["evidence"]) if at is not None]
        for rows in groups
        for row in rows.to_pylist()
    }


def _likeliest(segments: Sequence[Segment], evidence: list[int], keywords: Keywords) -> list[str]:
    """Return a text's likeliest passages in its own order. They are as many whatever the model answered."""
    text = TextPassages(segments)
    by_keywords = np.argsort(-text.scores(keywords), kind="stable").tolist()
    chosen = sorted(list(dict.fromkeys([*evidence, *by_keywords]))[:_PASSAGES])
    return [shorten(text.passages[at].whole, _PASSAGE_CHARACTERS, placeholder=" …") for at in chosen]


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
