"""Reads OPP-115 (Wilson et al., ACL 2016) as it is published."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from smallprint.conf.errors import InputError
from smallprint.conf.settings import fingerprint
from smallprint.jobs.datasets.splits import Splits, json_lines
from smallprint.udfs.annotate.practices.labelled import PRACTICES, LabelledParagraph
from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.extract.html import read_html
from smallprint.udfs.text.segment import sentences
from smallprint.udfs.text.words import words

FIRST_PARTY = PRACTICES[0]
_ANNOTATOR, _PARAGRAPH, _CATEGORY, _ATTRIBUTES = 2, 4, 5, 6  # The files have no header.
_PUBLISHED_NAMES = {"train": "train", "dev": "validation", "test": "test"}
_CREDIT = (
    "OPP-115 (Wilson et al., ACL 2016), labelled by law students. "
    "It is for research, teaching and scholarship only, in the spirit of CC BY-NC."
)


class Opp115:
    def __init__(self, root: Path) -> None:
        if not (root / "annotations").is_dir() or not (root / "sanitized_policies").is_dir():
            raise InputError(
                f"{root} is not a copy of OPP-115: it needs the folders annotations and sanitized_policies."
            )
        self.root = root

    def policies(self) -> Iterator[list[str]]:
        """Each policy as the paragraphs that its authors cut."""
        return (list(filter(None, _paragraphs(path))) for path in sorted(self.root.glob("sanitized_policies/*.html")))

    def spans(self) -> Iterator[tuple[str, str]]:
        """Text and category of each annotation. Its text is the longest that was selected for any attribute."""
        for row in (row for path in sorted(self.root.glob("annotations/*.csv")) for row in _rows(path)):
            if selected := _selected(json.loads(row[_ATTRIBUTES])):
                yield max(selected, key=len), row[_CATEGORY]

    @cached_property
    def paragraphs(self) -> list[LabelledParagraph]:
        """The paragraphs in reading order. Files are joined by name: the policy id inside them is another number."""
        labelled = []
        for path in sorted(self.root.glob("annotations/*.csv")):
            if not (page := self.root / "sanitized_policies" / f"{path.stem}.html").is_file():
                raise InputError(f"{page} is missing, and {path.name} labels it.")
            rows = defaultdict(list)
            for row in _rows(path):
                rows[int(row[_PARAGRAPH])].append(row)
            labelled += [_labelled(path.stem, text, rows[at]) for at, text in enumerate(_paragraphs(page)) if text]
        return labelled

    @property
    def has_published_split(self) -> bool:
        return self._published("test") is not None

    def published_split(self) -> Splits[LabelledParagraph]:
        """Return the split of Mousavi Nejad et al. (2020), which spreads one policy over several parts."""
        waiting = defaultdict(list)
        for at, paragraph in enumerate(self.paragraphs):
            waiting[_key(paragraph.text)].append(at)
        parts = []
        for split in _PUBLISHED_NAMES:
            if (texts := self._published(split)) is None:
                raise InputError(f"{self.root} lacks the published split: see docs/practices.md, or split by policy.")
            found = sorted(waiting[key].pop(0) for key in map(_key, texts) if waiting[key])
            parts.append([self.paragraphs[at] for at in found])
        return Splits(f"{_CREDIT} The split is that of Mousavi Nejad et al. (2020).", *parts, for_research=True)

    def policy_split(self) -> Splits[LabelledParagraph]:
        """Split by policy: as PolicyQA does if the folder has that, or else a sixth each for dev and test."""
        listing = self.root / "splits" / "policyqa" / "policy_split.csv"
        listed = {row[0]: row[1] for row in _rows(listing)} if listing.is_file() else {}
        parts: dict[str, list[LabelledParagraph]] = {split: [] for split in _PUBLISHED_NAMES}
        for paragraph in self.paragraphs:
            hashed = {0: "test", 1: "dev"}.get(int(fingerprint(paragraph.policy), 16) % 6, "train")
            parts[listed.get(paragraph.policy, hashed)].append(paragraph)
        return Splits(f"{_CREDIT} It was split by policy.", *parts.values(), for_research=True)

    def _published(self, split: str) -> list[str] | None:
        if (path := self.root / f"majority-{split}.jsonl").is_file():
            return [row["text"] for row in json_lines(path)]
        path = self.root / "splits" / "mousavi2020" / "Majority" / f"{_PUBLISHED_NAMES[split]}_dataset.csv"
        return list(dict.fromkeys(row[0] for row in _rows(path))) if path.is_file() else None


def _rows(path: Path) -> Iterator[list[str]]:
    return filter(None, csv.reader(io.StringIO(decode(path.read_bytes()))))


def _paragraphs(path: Path) -> list[str]:
    return [" ".join(block.text for block in read_html(part).blocks) for part in decode(path.read_bytes()).split("|||")]


def _key(text: str) -> str:
    return "".join(words(text))


def _selected(attributes: dict[str, Any]) -> list[str]:
    return [each["selectedText"] for each in attributes.values() if each.get("startIndexInSegment", -1) >= 0]


def _labelled(policy: str, text: str, rows: list[list[str]]) -> LabelledParagraph:
    parts = sentences(text)
    annotators = sorted({row[_ANNOTATOR] for row in rows})
    ends = np.cumsum([len(_key(part)) for part in parts])
    starts, whole = np.append(0, ends[:-1]), _key(text)
    marked = np.zeros((max(len(annotators), 3), len(parts), len(PRACTICES)), bool)
    for row in rows:
        attributes = json.loads(row[_ATTRIBUTES])
        practice = attributes["Other Type"]["value"] if row[_CATEGORY] == "Other" else row[_CATEGORY]
        if practice not in PRACTICES:
            continue
        # The offsets count markup, so the selected words are looked up instead.
        found = [(whole.find(key), len(key)) for key in map(_key, _selected(attributes)) if key and key in whole]
        touched = [(starts < at + length) & (ends > at) for at, length in found]
        own = marked[annotators.index(row[_ANNOTATOR]), :, PRACTICES.index(practice)]
        own |= np.any(touched, axis=0) if touched else True
    return LabelledParagraph(
        policy, parts, marked.any(axis=1).mean(axis=0, dtype=np.float32), marked.mean(axis=0, dtype=np.float32)
    )
