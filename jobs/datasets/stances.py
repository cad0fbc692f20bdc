"""Reads the project's labels of stance and scope: those of real pages, and fictional passages."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from smallprint.jobs.datasets.guide import page_segments
from smallprint.jobs.datasets.model_labelled import find_passages
from smallprint.jobs.datasets.our_labels import has_hash
from smallprint.jobs.datasets.splits import json_lines
from smallprint.udfs.annotate.stances import in_context
from smallprint.udfs.learn.stance_examples import StanceExamples, from_marks
from smallprint.udfs.text.segment import Segment

_STANCES, _WRITTEN_STANCES = "labels/stances.jsonl", "labels/written-stances.jsonl"


def read_stances(data: Path, topics: Sequence[str]) -> StanceExamples:
    """Return the passages that were labelled for stance. Each file's first line says what a missing mark means."""
    about, *pages = json_lines(data / _STANCES)
    marked = []
    for page, segments, places in _located(data, pages):
        passages = in_context(segments)
        marked += [(passages[at], marks) for place, marks in zip(places, page["stances"], strict=True) for at in place]
    for row in json_lines(data / _WRITTEN_STANCES):
        marked.append((Segment(row["text"], row["context"], "paragraph", 0), row["stances"]))
    return from_marks(marked, about["unmarked"], topics)


def _located(data: Path, pages: Sequence[Any]) -> Iterator[tuple[Any, list[Segment], list[list[int]]]]:
    """Yield each page that `data` holds in the labelled version, with its segments and the places of its passages."""
    for page in pages:
        if has_hash(data / page["origin"], page["sha256"]):
            segments = page_segments(data / page["origin"])
            yield page, segments, find_passages(page["passages"], segments)
