"""Which of the dates in a text is that of its last update. A linear model weighs the words around each."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from smallprint.models.common import DATES, common_arrays
from smallprint.models.logistic import sigmoid
from smallprint.udfs.text.dates import StatedDate, as_far_as_sure, dates_by_line
from smallprint.udfs.text.ngrams import Floats, NgramScorer, in_one_call
from smallprint.udfs.text.patterns import judged_lines
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.words import words

_WORDS_BEFORE, _WORDS_AFTER, _CLOSEST = 9, 5, 3
_EDGE = 8
_LEAST_PROBABILITY = 0.35


class Candidate(NamedTuple):
    date: StatedDate
    position: int
    features: Segment
    """The words around it, with its form and place as the context. For an n-gram scorer."""


class Update(NamedTuple):
    date: StatedDate | None
    position: int
    probability: float


def candidates(segments: Sequence[Segment]) -> list[Candidate]:
    found = dates_by_line(judged_lines(segments))
    days = sorted({stated.day for stated, _ in found if stated.precision != "year"})
    listed = []
    for stated, at in found:
        segment = segments[at]
        rank = "only" if days == [stated.day] else "latest" if [stated.day] == days[-1:] else "earlier"
        place = "top" if at < _EDGE else "bottom" if at >= len(segments) - _EDGE else "middle"
        other_words = len(words(segment.text)) - len(words(segment.text[stated.start : stated.end]))
        form = [f"is{stated.precision}", f"is{rank}", f"at{place}", f"kind{segment.kind}"]
        form += ["long" + "x" * other_words.bit_length(), *words(segment.context)[-_WORDS_AFTER:]]
        listed.append(Candidate(stated, at, Segment(_surroundings(segments, at, stated), " ".join(form), "", 0)))
    return listed


def _surroundings(segments: Sequence[Segment], at: int, stated: StatedDate) -> str:
    """A date often has a line or a cell to itself, so the words around it may be those of other segments."""
    text = segments[at].text.replace("©", "c")
    before, after = words(text[: stated.start])[-_WORDS_BEFORE:], words(text[stated.end :])[:_WORDS_AFTER]
    if not before and at:
        before = [*words(segments[at - 1].text)[-_WORDS_AFTER:], "newline"]
    # Beginnings tell that "rev." and "upd." are the words that they shorten.
    beginnings = [f"starts{word[:3]}" for word in before[-_CLOSEST:] + after[:_CLOSEST]]
    closest = [f"near{word}" for word in before[-_CLOSEST:]]
    return " ".join([*before, f"the{stated.precision}", *(after or ["endofline"]), *closest, *beginnings])


@cache
def _scorer() -> NgramScorer:
    return NgramScorer.from_arrays(common_arrays(DATES))


def last_updates(texts: Sequence[Sequence[Segment]]) -> list[Update]:
    """Return each text's likeliest date of update."""
    found = list(map(candidates, texts))
    logits = in_one_call(_scorer().logits, [[candidate.features for candidate in own] for own in found])
    return list(map(_likeliest, texts, found, logits))


def _likeliest(segments: Sequence[Segment], found: Sequence[Candidate], logits: Floats) -> Update:
    if not found:
        return Update(None, 0, 0.0)
    probabilities = sigmoid(logits[:, 0])
    best, probability = found[int(probabilities.argmax())], round(float(probabilities.max()), 4)
    if probability < _LEAST_PROBABILITY:
        return Update(None, best.position, probability)
    lines = [segment.text for segment in segments if segment.kind != "dialog"]
    return Update(as_far_as_sure(best.date, segments[best.position].text, lines), best.position, probability)
