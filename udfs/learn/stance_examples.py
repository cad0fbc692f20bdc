"""Passages with the stances that their labels allow, for training the stance models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.topic import SELLS, load_topics
from smallprint.udfs.annotate.stances import in_context
from smallprint.udfs.learn.examples import Judgement, LabelledText
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, DENIES_IN_PART, MENTIONS, REFUSES, SILENT, STANCES
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment

_NO_DISCLOSURE = (DENIES_IN_PART, MENTIONS, SILENT)
# A policy's labels cite its best passages, and may pass over a repetition.
_UNCITED_WEIGHT = 0.25
# Nearly every passage is silent on any one topic, which is worth a little where nobody was asked.
_UNASKED_WEIGHT = 0.1
# Grants far outnumber the refusals that are worded like them.
_RARE_WEIGHT = 2.0
_NEAR_MISS = 0.25


def _one_of(stances: Iterable[str]) -> NDArray[np.bool_]:
    return np.isin(STANCES, list(stances))


@dataclass
class StanceExamples:
    passages: list[Segment]
    allowed: NDArray[np.bool_]
    """Of shape (passages, topics, stances). A label that leaves the stance open allows several."""
    weights: Floats
    """Of shape (passages, topics). Zero where nothing is known."""

    @classmethod
    def unknown(cls, passages: list[Segment], topics: int) -> Self:
        shape = len(passages), topics
        return cls(passages, np.broadcast_to(_one_of([SILENT]), (*shape, len(STANCES))).copy(), np.zeros(shape, "f"))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            [passage for part in parts for passage in part.passages],
            np.concatenate([part.allowed for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def take(self, rows: Indices) -> Self:
        return type(self)([self.passages[row] for row in rows], self.allowed[rows], self.weights[rows])

    def allow(self, rows: Sequence[int] | slice, topic: int, stances: Iterable[str], weight: float = 1.0) -> None:
        self.allowed[rows, topic], self.weights[rows, topic] = _one_of(stances), weight


def from_marks(
    marked: Sequence[tuple[Segment, Mapping[str, str]]], unmarked: Mapping[str, str], topics: Sequence[str]
) -> StanceExamples:
    """Make examples of passages that were labelled for stance.

    A mark gives a topic's stance, or several with `|` between them. `unmarked` gives it for a topic with no mark.
    """
    examples = StanceExamples.unknown([passage for passage, _ in marked], len(topics))
    for topic, stances in unmarked.items():
        examples.allow(slice(None), topics.index(topic), stances.split("|"))
    for row, (_, marks) in enumerate(marked):
        for topic, stances in marks.items():
            weight = _RARE_WEIGHT if stances in (REFUSES, DENIES_IN_PART) else 1.0
            examples.allow([row], topics.index(topic), stances.split("|"), weight)
    return examples


def from_judgements(text: LabelledText, topics: Sequence[str]) -> StanceExamples:
    """Make examples of a text that was labelled for its disclosures, which says less: affirmed, denied, or neither."""
    examples = StanceExamples.unknown(in_context(text.segments), len(topics))
    judgements = [each for each in text.judgements if each.value != "passages" and each.label in topics]
    uncited = np.setdiff1d(np.arange(len(text.segments)), [at for each in judgements for at in each.evidence])
    examples.weights[uncited] = _UNASKED_WEIGHT * (text.read is None)
    for judgement in judgements:
        is_complete = judgement.value == "no" or (text.read is not None and judgement.label != SELLS)
        weight = 1.0 if is_complete else _UNCITED_WEIGHT * judgement.is_exhaustive
        examples.allow(slice(None), topics.index(judgement.label), _NO_DISCLOSURE, weight)
    for judgement in judgements:
        for topic, stances in _cited_stances(judgement):
            examples.allow(judgement.evidence, topics.index(topic), stances)
    judged = range(len(text.segments)) if text.read is None else text.read
    return examples.take(np.array([at for at in judged if text.segments[at].kind != "dialog"], np.int64))


def _cited_stances(judgement: Judgement) -> list[tuple[str, Sequence[str]]]:
    """Return each topic on which the judgement's evidence takes a stand, with the stances that it may be."""
    if judgement.value == "none":
        denied = [topic.id for topic in load_topics().values() if judgement.label in topic.denial_meets]
        return [(topic, [DENIES]) for topic in denied or [judgement.label]]
    if judgement.value == "yes":
        return [(judgement.label, [AFFIRMS])]
    is_near_miss = judgement.denies or max(judgement.strengths, default=1) < _NEAR_MISS
    return [(judgement.label, _NO_DISCLOSURE if is_near_miss else [AFFIRMS, *_NO_DISCLOSURE])]
