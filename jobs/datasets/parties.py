"""Reads the project's labels of names: which are receivers of data, in real pages and in fictional passages."""

import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from smallprint.jobs.datasets.our_labels import LABELS
from smallprint.jobs.datasets.splits import json_lines
from smallprint.jobs.datasets.stances import located
from smallprint.udfs.learn.fit_parties import NamedText
from smallprint.udfs.text.segment import Segment

_MARKED_NAME = re.compile(r"\[([^|\]]+)\|?(\w*)\]")


def read_named_pages(data: Path) -> Iterator[NamedText]:
    """Yield the real pages with labelled names that `data` holds."""
    for page, segments, places in located(data, json_lines(LABELS / "parties.jsonl")):
        names = [(at, own) for place, own in zip(places, page["names"], strict=True) for at in place]
        yield NamedText(segments, {(at, start): kind for at, own in names for start, kind in own})


def read_written_names() -> Iterator[NamedText]:
    """Yield the fictional excerpts. They mark a receiver as `[name|kind]`, and any other name as `[name]`.

    The passages of an excerpt with `columns` are the cells of a table, row by row.
    """
    for row in json_lines(LABELS / "written-parties.jsonl"):
        segments, kinds = [], {}
        contexts = cycle([f"{row['context']} > {column}" for column in row.get("columns", ())] or [row["context"]])
        for position, marked in enumerate(row["passages"]):
            for name in _MARKED_NAME.finditer(marked):
                kinds[position, len(_MARKED_NAME.sub(r"\1", marked[: name.start()]))] = name[2] or None
            segments.append(Segment(_MARKED_NAME.sub(r"\1", marked), next(contexts), row["kind"], position))
        yield NamedText(segments, kinds)
