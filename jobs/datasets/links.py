"""Reads the passages that are labelled with which data goes to which receiver: real ones, and fictional ones."""

from collections.abc import Iterator
from pathlib import Path

from smallprint.jobs.datasets.splits import json_lines
from smallprint.jobs.datasets.stances import located
from smallprint.udfs.learn.link_examples import Flow, LinkedText
from smallprint.udfs.text.segment import as_segments

_REAL, _WRITTEN = "labels/links.jsonl", "labels/written-links.jsonl"


def read_links(data: Path) -> Iterator[LinkedText]:
    """Yield the labelled pages that `data` holds, and then the fictional excerpts."""
    for page, segments, places in located(data, json_lines(data / _REAL)):
        read = {
            at: [Flow(*each) for each in own] for place, own in zip(places, page["flows"], strict=True) for at in place
        }
        yield LinkedText(segments, dict(sorted(read.items())))
    for row in json_lines(data / _WRITTEN):
        flows = {at: [Flow(*each) for each in own] for at, own in enumerate(row["flows"])}
        yield LinkedText(as_segments(map(tuple, row["segments"])), flows)
