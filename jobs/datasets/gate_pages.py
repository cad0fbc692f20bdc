"""Reads the pages that were labelled only for whether they are a privacy policy: real captures, and fictional ones."""

from collections.abc import Iterator
from pathlib import Path

from smallprint.jobs.datasets.guide import page_segments
from smallprint.jobs.datasets.our_labels import LABELS, has_hash
from smallprint.jobs.datasets.splits import json_lines
from smallprint.udfs.learn.fit_gate import GatePage, gate_page


def read_gate_pages(data: Path) -> Iterator[GatePage]:
    """Yield the labelled captures that `data` holds."""
    for row in json_lines(LABELS / "gate.jsonl"):
        if has_hash(data / row["origin"], row["sha256"]):
            yield gate_page(page_segments(data / row["origin"]), (), is_policy=row["policy"])


def read_written_pages() -> Iterator[GatePage]:
    """Yield the fictional pages. Each sentence of such a policy counts as cited."""
    for row in json_lines(LABELS / "written-gate.jsonl"):
        yield GatePage(row["lines"], [row["policy"] and line.endswith(".") for line in row["lines"]], row["policy"])
