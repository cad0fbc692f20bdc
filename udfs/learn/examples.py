"""Texts with what somebody judged them to disclose, and the targets that those judgements give each segment."""

from collections.abc import Sequence
from typing import Literal

import msgspec
import numpy as np

from smallprint.udfs.annotate.disclosures.columns import denial_column, passage_column
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment

# Where only the best passages were marked, most of the others are still no evidence.
_UNMARKED_WEIGHT = 0.15
_PARTIAL_WEIGHT = 0.5


class Judgement(msgspec.Struct, frozen=True, kw_only=True):
    """What the labeller of a text decided about one label, and the segments that show it."""

    label: str
    value: Literal["yes", "none", "partial", "no", "passages"]
    """`passages` marks what is about the label, and gives no verdict."""
    evidence: list[int] = []
    strengths: list[float] = []
    """For each segment of the evidence, how far it makes the disclosure. Default: wholly."""
    denies: bool = False
    is_exhaustive: bool = True
    """Whether all other segments are known to be no evidence."""
    limited_to: Literal["us", "abroad", "nobody", "not_abroad"] | None = None
    """For a right: whether only people in US states have it, or only those elsewhere."""
    date: str | None = None
    """For the date of update: a day, a month or a year."""

    @property
    def column(self) -> str:
        """The name of the scorers' output for which the evidence is a positive example."""
        if self.value == "passages":
            return passage_column(self.label)
        return denial_column(self.label) if self.denies else self.label


class LabelledText(msgspec.Struct, kw_only=True):
    """A text with its judgements. A label with no judgement is unknown here, not absent."""

    name: str
    source: str
    labelled_by: str
    split: str
    group: str
    """Texts of one group never lie on both sides of a fold."""
    segments: list[Segment]
    judgements: list[Judgement]
    weight: float = 1.0
    is_policy: bool = True
    read: list[int] | None = None
    """The segments that were judged, where that is not the whole text."""

    def judgement(self, label: str) -> Judgement | None:
        return next((each for each in self.judgements if each.label == label and each.value != "passages"), None)

    def targets(self, columns: Sequence[str]) -> tuple[Floats, Floats]:
        """Return the training targets and their weights, each of shape (segments, columns)."""
        index = {name: at for at, name in enumerate(columns)}
        targets, weights = np.zeros((2, len(self.segments), len(columns)), np.float32)
        for judgement in self.judgements:
            label, evidence, shown = judgement.label, judgement.evidence, judgement.column
            judged = [shown] if judgement.value == "passages" else [label, denial_column(label)]
            for name in judged:
                if name in index:
                    is_open = name == shown and evidence and not judgement.is_exhaustive
                    weights[:, index[name]] = _UNMARKED_WEIGHT if is_open else 1
                    weights[evidence, index[name]] = _PARTIAL_WEIGHT if judgement.value == "partial" else 1
            if shown in index:
                targets[evidence, index[shown]] = judgement.strengths or 1
        is_judged = np.array([segment.kind != "dialog" for segment in self.segments], bool)
        if self.read is not None:
            is_judged &= np.isin(np.arange(len(self.segments)), self.read)
        return targets, weights * is_judged[:, None] * np.float32(self.weight)
