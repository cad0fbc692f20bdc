"""Reads passages labelled with who gets which data: PI-Extract, and our model-labelled ones."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.conf.settings import Reading, fingerprint
from smallprint.jobs.datasets.open_data import Credit, is_for_research, with_corpora
from smallprint.jobs.datasets.plain_sharing import plain_passages
from smallprint.jobs.datasets.splits import Splits, json_lines
from smallprint.udfs.annotate.sharing.aspects import DIRECTIONS, SharingExample
from smallprint.udfs.clean.document import clean_record
from smallprint.udfs.clean.records.record import Record
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Span

PASSAGE_LABELS = Path(__file__).resolve().parents[2] / "labels" / "sharing.jsonl"
_PIEXTRACT = "PI-Extract (Bui, Shin, Choi and Shin, PoPETs 2021), which states no licence."
_PASSAGES = Credit("Passages of policies, model-labelled for this project, and plain sentences made from phrases.")
_DEV_PARTS = 10
_PIEXTRACT_RUN = 23


def read_sharing(data: Path, *, only_open: bool = False) -> dict[str, Splits[SharingExample]]:
    """Return the examples by data set. `data` may hold `piextract/`, and the policies of labels/sharing.jsonl."""
    sets = {}
    if (data / "piextract" / "train.jsonl").is_file():
        train: list[SharingExample] = []
        dev: list[SharingExample] = []
        # Sentences are in reading order, so neighbours stay together.
        for number, passage in enumerate(_piextract(data / "piextract" / "train.jsonl")):
            (train if number // _PIEXTRACT_RUN % _DEV_PARTS else dev).append(passage)
        test = data / "piextract" / "test.jsonl"
        sets["piextract"] = Splits(
            _PIEXTRACT, train, dev, _piextract(test) if test.is_file() else [], for_research=True
        )
    train, dev = [], []
    passages = list(_labelled_passages(data, only_open))
    for origin, passage in passages:
        publisher = "/".join(origin.split("/")[:3]) if origin.startswith("history/") else origin
        (train if int(fingerprint(publisher), 16) % _DEV_PARTS else dev).append(passage)
    if train:
        credit = with_corpora(_PASSAGES, (origin for origin, _ in passages))
        sets["passages"] = Splits(credit.text, train + plain_passages(), dev, [], for_research=credit.for_research)
    return sets


def words_hash(text: str) -> str:
    """Hash a segment's letters and digits, so that it is found again when its spacing, marks or position change."""
    return hashlib.sha256("".join(re.findall("[a-z0-9]", text.lower())).encode()).hexdigest()[:12]


def _labelled_passages(data: Path, only_open: bool) -> Iterator[tuple[str, SharingExample]]:
    by_origin: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in json_lines(PASSAGE_LABELS) if PASSAGE_LABELS.is_file() else []:
        by_origin[row["origin"]].append(row)
    for origin, rows in by_origin.items():
        if (only_open and is_for_research(origin)) or not (data / origin).is_file():
            continue
        segments = clean_record(Record((data / origin).read_bytes(), name=origin), Reading()).segments
        places = defaultdict(list)
        for position, segment in enumerate(segments):
            places[words_hash(segment.text)].append(position)
        for row in rows:
            found, lead_ins = places[row["words"]], places[row.get("lead_in", "")]
            if found and bool(lead_ins) == ("lead_in" in row):
                position = min(found, key=lambda place: abs(place - row["position"]))
                lead_in = segments[lead_ins[0]] if lead_ins else None
                yield origin, SharingExample(segments[position], frozenset(row["aspects"]), lead_in)


def _piextract(path: Path) -> list[SharingExample]:
    try:
        return [
            SharingExample(
                Segment(row["text"], "", "paragraph", 0),
                spans={direction: _spans(row["text"], row["gold"][direction]) for direction in DIRECTIONS},
            )
            for row in json_lines(path)
        ]
    except (KeyError, TypeError) as error:
        raise InputError(f"Each line of {path} needs text, and gold with {', '.join(DIRECTIONS)}: {error!r}") from None


def _spans(text: str, phrases: list[str]) -> list[Span]:
    """Locate phrases in a text, given only their words, in reading order."""
    spans: list[Span] = []
    for phrase in phrases:
        pattern = re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)")
        match = pattern.search(text, spans[-1][1] if spans else 0) or pattern.search(text)
        spans += [match.span()] if match else []
    return spans
