"""How well a model agrees with labels on who gets which data."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from smallprint.udfs.annotate.sharing.aspects import DEIDENTIFIED, DENIED, DIRECTIONS, OTHER, PERSONAL, SharingExample
from smallprint.udfs.evaluate.counts import F1Counts, ratio
from smallprint.udfs.evaluate.flows import content_words

Pair = tuple[str, str]
"""A category of data, and a kind of receiver."""


def score_directions(find: Callable[[str], list[dict[str, Any]]], passages: Sequence[SharingExample]) -> dict[str, Any]:
    """Score, by content word, the data that `find` says is collected, shared, not collected or not shared."""
    counts: dict[str, F1Counts] = defaultdict(F1Counts)
    for passage in passages:
        text = passage.segment.text
        found: dict[str, list[str]] = defaultdict(list)
        for flow in find(text):
            if flow["action"] != "delete":
                found[direction_of(flow)] += flow["attribute"]
        for direction in DIRECTIONS:
            true = (text[start:end] for start, end in passage.spans[direction])
            counts[direction].add(content_words(" ".join(found[direction])), content_words(" ".join(true)))
    return {
        "sentences": len(passages),
        "word_f1": ratio(sum(counts[direction].f1 for direction in DIRECTIONS), len(DIRECTIONS)),
        "by_word": {direction: counts[direction].figures() for direction in DIRECTIONS},
    }


def direction_of(flow: Mapping[str, Any]) -> str:
    kinds = set(flow["receiver_kinds"])
    is_outward = kinds - {"first_party", "user"} or (flow["action"] == "send" and not kinds)
    return "not_" * flow["negated"] + ("share" if is_outward else "collect")


def admitted_pairs(rows: Iterable[Mapping[str, Any]]) -> set[Pair]:
    """Return the pairs of category and known kind of receiver that a text's rows of `sharing` admit."""
    admitted = (row for row in rows if row["stance"] != DENIED and row["receiver_kind"] != OTHER)
    return with_personal((row["category"], row["receiver_kind"]) for row in admitted)


def with_personal(pairs: Iterable[Pair]) -> set[Pair]:
    """Add `personal` for each kind of receiver that gets any category but de-identified data."""
    found = set(pairs)
    return found | {(PERSONAL, kind) for category, kind in found if category != DEIDENTIFIED}
