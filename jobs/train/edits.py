"""Trains the model of edits on `labels/edits.jsonl` and `labels/written-edits.jsonl`."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from smallprint.conf.settings import Reading
from smallprint.jobs.datasets.fetch import require_datasets
from smallprint.jobs.datasets.our_labels import LABELS, has_hash
from smallprint.jobs.runtime.progress import say
from smallprint.udfs.clean.document import clean_record
from smallprint.udfs.clean.records.record import Record
from smallprint.udfs.compare.alignment import Text, align
from smallprint.udfs.compare.edit_features import edit_features
from smallprint.udfs.learn.fit_edits import EditExample, fit_edits, labelled_edits
from smallprint.udfs.text.segment import Segment


def train_edits(data: Path) -> list[dict[str, Any]]:
    require_datasets(["history"], data)
    texts, real = [], []
    for row in _rows("edits.jsonl"):
        pages = [data / origin for origin in row["origins"]]
        if all(map(has_hash, pages, row["sha256"])):
            before, after = map(_text_of, pages)
            texts.append(before)
            real += labelled_edits(align(before, after), row["passages"])
    written = list(written_edits(texts))
    say(f"train: {len(real)} changed passages of {len(texts)} revisions, and {len(written)} written ones")
    return [fit_edits([*real, *written])]


def written_edits(policies: list[Text]) -> Iterator[EditExample]:
    """Yield each written pair twice: alone, and at the end of a real policy, where fewer of its words are new."""
    choose = random.Random(0).choice
    for row in _rows("written-edits.jsonl"):
        for policy in (Text([]), choose(policies or [Text([])])):
            added = ([Segment(row[side], "", "paragraph", -1)] if row[side] else [] for side in ("before", "after"))
            alignment = align(*(Text([*policy.segments, *own]) for own in added))
            if len(pairs := alignment.pairs()) == 1:
                yield EditExample(edit_features(alignment, pairs), row["grade"], row["kind"])


def _rows(name: str) -> list[dict[str, Any]]:
    with (LABELS / name).open(encoding="utf-8") as file:
        return list(map(json.loads, file))


def _text_of(page: Path) -> Text:
    return Text(clean_record(Record(page.read_bytes(), name=page.name), Reading(assume_policy=True)).segments)
