"""Reads the project's own labels of data practices, by OPP-115's scheme, on pages that are free for any use."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from smallprint.jobs.datasets.guide import page_segments
from smallprint.jobs.datasets.model_labelled import find_passages
from smallprint.jobs.datasets.open_data import Credit, with_corpora
from smallprint.jobs.datasets.our_labels import has_hash
from smallprint.jobs.datasets.splits import Splits, json_lines
from smallprint.udfs.annotate.practices.labelled import PRACTICES, LabelledParagraph
from smallprint.udfs.text.segment import Segment

FILE = "labels/practices.jsonl"
_CREDIT = Credit("Paragraphs that were model-labelled for this project.")
_LEAST_CHARACTERS = 200


def read_practices(data: Path) -> Splits[LabelledParagraph]:
    """Pages that `data` lacks, or holds in another version, are passed over. The first line names the practices."""
    about, *rows = json_lines(data / FILE)
    columns = {code: PRACTICES.index(practice) for code, practice in about["practices"].items()}
    rows = [row for row in rows if has_hash(data / row["origin"], row["sha256"])]
    parts: dict[str, list[LabelledParagraph]] = {"train": [], "dev": [], "test": []}
    for row in rows:
        parts[row["split"]] += _paragraphs(row, page_segments(data / row["origin"]), columns)
    credit = with_corpora(_CREDIT, (row["origin"] for row in rows))
    return Splits(credit.text, *parts.values(), for_research=credit.for_research)


def _paragraphs(row: dict[str, Any], segments: list[Segment], columns: dict[str, int]) -> Iterator[LabelledParagraph]:
    places = find_passages(row["passages"], segments)
    for first, last, codes in row["runs"]:
        if places[first] and places[last]:
            votes = np.zeros(len(PRACTICES), np.float32)
            votes[[columns[code] for code in codes]] = 1
            for sentences in _cut(segments[places[first][0] : places[last][0] + 1]):
                yield LabelledParagraph(row["site"], sentences, votes, np.tile(votes, (len(sentences), 1)))


def _cut(run: list[Segment]) -> list[list[str]]:
    """Cut a run of passages into paragraphs. Headings and short items are joined to their neighbours."""
    paragraphs: list[list[str]] = []
    for _, block in groupby(run, lambda segment: segment.block):
        if not paragraphs or sum(map(len, paragraphs[-1])) >= _LEAST_CHARACTERS:
            paragraphs.append([])
        paragraphs[-1] += [segment.text for segment in block]
    return paragraphs
