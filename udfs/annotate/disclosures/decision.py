"""From the scorers' logits to what a text as a whole discloses, with a calibrated probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.label import FACTS
from smallprint.conf.topic import SELLS
from smallprint.models.logistic import label_probabilities, sigmoid
from smallprint.udfs.annotate.disclosures.columns import denial_column
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment

LOWEST, HIGHEST = np.float32(-8), np.float32(5)
# A heading, or a line of a table of contents, only announces. A link that is a whole sentence says what it says.
_ANNOUNCES, _SENTENCE_WORDS = -2.5, 9
_IN_DIALOG = -100
_RUNNERS_UP = 3
_MOST_EVIDENCE = 5
_CONVINCING = 0.25
# Beside the best passage, evidence needs this share of its probability.
_SHARE_OF_BEST = 0.6


def by_name(logits: Floats, columns: Sequence[str], wanted: Sequence[str]) -> Floats:
    """The last axis, as the wanted columns. One that the model lacks is as low as can be."""
    places = _places(tuple(columns), tuple(wanted))
    chosen = logits[..., places]
    chosen[..., places < 0] = LOWEST
    return chosen


@lru_cache(64)
def _places(columns: tuple[str, ...], wanted: tuple[str, ...]) -> Indices:
    return np.array([columns.index(name) if name in columns else -1 for name in wanted], np.int64)


def handicaps(segments: Sequence[Segment]) -> Floats:
    """To add to logits that are by segment and column."""
    is_label = [kind in ("heading", "link") and text.count(" ") < _SENTENCE_WORDS for text, _, kind, _ in segments]
    is_dialog = [segment.kind == "dialog" for segment in segments]
    return (_ANNOUNCES * np.array(is_label) + _IN_DIALOG * np.array(is_dialog)).astype(np.float32)[:, None]


class Features(NamedTuple):
    """By label and feature. For a disclosure, only its own best passages count."""

    disclosed: Floats
    denied: Floats

    @property
    def is_affirming(self) -> NDArray[np.bool_]:
        """By label: whether its best passage is no denial."""
        return self.denied[:, 0] >= self.denied[:, 1]


class ScoredText:
    def __init__(
        self, segments: Sequence[Segment], logits: Sequence[Floats], columns: Sequence[str], labels: Sequence[str]
    ) -> None:
        """`logits` are by scorer, segment and column."""
        citable = np.stack(logits) + handicaps(segments)
        self._affirming = by_name(citable, columns, labels)
        self._denying = by_name(citable, columns, list(map(denial_column, labels)))
        self.affirms, self.denies = self._affirming.mean(axis=0), self._denying.mean(axis=0)
        self._sells = by_name(citable, columns, [SELLS]).mean(axis=0).max()
        self._is_fact = np.array([label in FACTS for label in labels])

    def features(self) -> Features:
        either = np.maximum(self.affirms, self.denies)
        ranked = np.sort(np.vstack([np.full((_RUNNERS_UP, either.shape[1]), LOWEST), either]), axis=0)[::-1]
        each_label = np.arange(either.shape[1])
        by_scorer = np.maximum(self._affirming, self._denying)[:, either.argmax(axis=0), each_label]
        affirms, denies = self.affirms.max(axis=0), self.denies.max(axis=0)
        # An admission of selling elsewhere in the text can undo a denial.
        conflict = (denies > affirms) * sigmoid(self._sells)
        ones = np.ones(len(each_label))
        # A fact is about the whole text: one that offers an opt-out likely sells, for one.
        others = np.outer(np.append(sigmoid(affirms), sigmoid(denies)), self._is_fact)
        disclosed = [by_scorer, ranked[1:_RUNNERS_UP], denies > affirms, conflict, ones, others]
        denied = [affirms, denies, ones * sigmoid(self._sells), ones, others]
        return Features(
            *(np.vstack(each, dtype=np.float32).clip(LOWEST, HIGHEST).T.copy() for each in (disclosed, denied))
        )


@dataclass
class Decider:
    labels: list[str]
    disclosed_weights: Floats
    denied_weights: Floats
    text_threshold: float
    least_evidence: float
    knows_denial: list[bool]
    """False for a label that can be denied, where training had no example of that."""

    def decide(self, text: ScoredText) -> list[Disclosure]:
        features = text.features()
        probabilities = label_probabilities(features.disclosed, self.disclosed_weights)
        denials = label_probabilities(features.denied, self.denied_weights) > 0.5
        affirms, denies = sigmoid(text.affirms.T), sigmoid(text.denies.T)
        best_affirming, best_denying = affirms.max(axis=1), denies.max(axis=1)
        has_passage = np.maximum(best_affirming, best_denying) >= self.least_evidence
        # A weak passage does not outweigh a stronger denial, and is often that very denial.
        is_weak = best_affirming < np.minimum(best_denying, _CONVINCING)
        is_denied = (best_denying >= self.least_evidence) & (denials | is_weak)
        positions, passages = best_passages(np.where(is_denied[:, None], denies, affirms), _MOST_EVIDENCE)
        # Nearly every policy makes some disclosures, so without a floor they would be found in any text.
        probabilities = np.where(has_passage, probabilities, np.minimum(probabilities, passages[:, 0]))
        counts = (passages >= _SHARE_OF_BEST * passages[:, :1]).sum(axis=1)
        by_label = zip(probabilities.tolist(), positions.tolist(), counts.tolist(), is_denied.tolist(), strict=True)
        disclosures = []
        for at, (probability, order, count, by_denial) in enumerate(by_label):
            evidence = order[:count] if probability >= self.text_threshold else []
            denied = bool(evidence and by_denial) if self.knows_denial[at] else None
            disclosures.append(Disclosure(self.labels[at], round(probability, 4), evidence, order[0], denied))
        return disclosures

    def to_json(self) -> dict[str, Any]:
        """By label."""
        rows = zip(self.labels, self.disclosed_weights, self.denied_weights, self.knows_denial, strict=True)
        return {
            "text_threshold": round(self.text_threshold, 5),
            "least_evidence": self.least_evidence,
            "labels": {
                label: {"disclosed": plain(disclosed), "denied": plain(denied), "knows_denial": knows_denial}
                for label, disclosed, denied, knows_denial in rows
            },
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Decider":
        rows = fields["labels"].values()
        return cls(
            list(fields["labels"]),
            np.array([row["disclosed"] for row in rows], np.float32),
            np.array([row["denied"] for row in rows], np.float32),
            fields["text_threshold"],
            fields["least_evidence"],
            [row["knows_denial"] for row in rows],
        )


def best_passages(probabilities: Floats, count: int) -> tuple[Indices, Floats]:
    """By label: the positions of its best segments, the earlier of two equals first, and their probabilities."""
    left, each_label, positions = probabilities.copy(), np.arange(len(probabilities)), []
    for _ in range(min(count, probabilities.shape[1])):
        positions.append(left.argmax(axis=1))
        left[each_label, positions[-1]] = -1
    best = np.stack(positions, axis=1)
    return best, probabilities[each_label[:, None], best]


def plain(array: Floats) -> list[Any]:
    """For JSON."""
    return np.round(array.astype(np.float64), 5).tolist()
