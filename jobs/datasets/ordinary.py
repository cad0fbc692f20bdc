"""Reads whole policies labelled by the guide: `train.jsonl`, `dev.jsonl` and `test.jsonl` beside `pages`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.conf.label import Labels
from smallprint.conf.topic import POINTER
from smallprint.jobs.datasets.guide import judgements, page_segments
from smallprint.jobs.datasets.open_data import is_for_research
from smallprint.jobs.datasets.splits import json_lines
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.words import words

CREDIT = "`ordinary`: policies of every kind and age, model-labelled."
_SHORTEST_PART = 20


def is_ordinary(folder: Path) -> bool:
    return (folder / "train.jsonl").is_file() and (folder / "pages").is_dir()


def read_ordinary(
    folder: Path, labels: Labels, splits: Sequence[str], *, only_open: bool = False
) -> Iterator[LabelledText]:
    """With `only_open`, the pages of corpora that are for research stay only in `test`."""
    for split in splits:
        path = folder / f"{split}.jsonl"
        for number, row in enumerate(json_lines(path) if path.is_file() else (), 1):
            try:
                if not (only_open and split != "test" and is_for_research(row.get("origin", ""))):
                    yield _text(folder, row, split, labels)
            except (KeyError, IndexError, TypeError, AttributeError, OSError) as error:
                raise InputError(f"Row {number} of {path} needs a file, segments and labels: {error!r}") from None


def _text(folder: Path, row: dict[str, Any], split: str, labels: Labels) -> LabelledText:
    segments = page_segments(folder / row["file"])
    passages = [each["text"] for each in row.get("segments", ())]
    if "pointer" in row:
        evidence = [len(passages)] if row["pointer"] else []
        row["labels"][POINTER] = {"value": "yes" if evidence else "no", "evidence": evidence}
        passages.append(row["pointer"] or "")
    return LabelledText(
        name=row.get("origin", row["file"]),
        source=folder.name,
        labelled_by=row.get("labelled_by", "model"),
        split=split,
        group=row["file"],
        segments=segments,
        judgements=judgements(row, _places(passages, segments), labels),
        is_policy=row.get("policy", True),
    )


def _places(passages: Sequence[str], segments: Sequence[Segment]) -> list[list[int]]:
    """Return the positions of our segments for each of the set's passages, which the cleaner may cut otherwise."""
    keys = ["".join(words(segment.text)) for segment in segments]
    positions = defaultdict(list)
    for at, key in enumerate(keys):
        positions[key].append(at)
    places = []
    for number, wanted in enumerate("".join(words(passage)) for passage in passages):
        if wanted in positions:
            places.append([min(positions[wanted], key=lambda at: abs(at - number))])
        else:
            long_enough = ((at, key) for at, key in enumerate(keys) if min(len(key), len(wanted)) >= _SHORTEST_PART)
            places.append([at for at, key in long_enough if key in wanted or wanted in key])
    return places
