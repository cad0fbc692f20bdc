"""Reads the project's own labels, which hold no text: each names a page of a public corpus, and passages by hash."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from smallprint.conf.label import Labels
from smallprint.jobs.datasets.guide import judgements, page_segments, wider_passages
from smallprint.jobs.datasets.open_data import is_for_research
from smallprint.jobs.datasets.our_labels import has_hash
from smallprint.jobs.datasets.splits import json_lines
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.words import words

FILE = "labels/disclosures.jsonl"
CREDIT = "Further pages, model-labelled by the same guide."


def passage_hash(text: str) -> str:
    return hashlib.sha256("".join(words(text)).encode()).hexdigest()[:8]


def read_model_labelled(
    data: Path, labels: Labels, splits: Sequence[str], *, only_open: bool = False, with_passages: bool = False
) -> Iterator[LabelledText]:
    """Pages that `data` lacks, or holds in another version, are passed over. The first line lists what was asked.

    `with_passages` adds the wider passages about each label, on the pages where those were marked.
    """
    about, *rows = json_lines(data / FILE)
    rows = [row for row in rows if not (only_open and is_for_research(row["origin"]))]
    wanted = sorted((row for row in rows if row["split"] in splits), key=itemgetter("origin", "sha256"))
    for (origin, sha256), same_page in groupby(wanted, itemgetter("origin", "sha256")):
        if has_hash(data / origin, sha256):
            segments = page_segments(data / origin)
            yield from (_text(row, segments, about["labels"], labels, with_passages) for row in same_page)


def find_passages(passages: Sequence[Sequence[Any]], segments: Sequence[Segment]) -> list[list[int]]:
    """Return the position of each labelled passage, given as start, end and hash, or no position if it is gone."""
    starts = [0, *accumulate(len(segment.text) + 1 for segment in segments)]
    positions = defaultdict(list)
    for at, segment in enumerate(segments):
        positions[passage_hash(segment.text)].append(at)
    return [sorted(positions[digest], key=lambda at: abs(starts[at] - start))[:1] for start, _, digest in passages]


def _text(
    row: dict[str, Any], segments: list[Segment], asked: Sequence[str], labels: Labels, with_passages: bool
) -> LabelledText:
    places = find_passages(row["passages"], segments)
    absent = {label: {"value": "no"} for label in row.get("asked", asked) if row["policy"]}
    wider = wider_passages(row, places) if with_passages else []
    return LabelledText(
        name=row["origin"],
        source="model-labelled",
        labelled_by="model",
        split=row["split"],
        group=row["site"],
        segments=segments,
        judgements=judgements(row | {"labels": absent | row["labels"]}, places, labels) + wider,
        is_policy=row["policy"],
        read=None if row["whole"] else [at for place in places for at in place],
    )
