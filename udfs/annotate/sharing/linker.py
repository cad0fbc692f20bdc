"""Links data to receivers. Three logistic regressions decide who a passage means, which data, and with which stance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from smallprint.models.common import LINKS, common_arrays
from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.sharing.aspects import DEIDENTIFIED, DENIED, OTHER, PERSONAL, STANCES
from smallprint.udfs.annotate.sharing.candidates import LAYOUT, LEAD_IN, OWN, Candidate, Surroundings
from smallprint.udfs.annotate.sharing.features import Features, candidate_features, pair_features, setting_features
from smallprint.udfs.annotate.sharing.passages import ScoredPassage
from smallprint.udfs.text.ngrams import Floats

_ACTS = ("shares", "sells", "denies_sharing", "denies_selling")
QUESTIONS = ("receiver", "data", "stance")
_LEAST_NAMED, _LEAST_BY_REFERENCE, _LEAST_LINKED = 0.5, 0.7, 0.6
_MAY_BE_DEIDENTIFIED = 0.35
"""The probability from which data that no category fits is not called `personal` either."""


class Link(NamedTuple):
    """A passage's statement that a category of data does or does not go to a kind of receiver."""

    position: int
    category: str
    receiver_kind: str
    stance: str
    score: float
    evidence: list[int]
    """The passage and the segments that it rests on, in the policy's order."""
    by_reference: bool


@dataclass
class FeatureScorer:
    """Logistic regressions over named features."""

    rows: dict[str, int]
    weights: Floats
    """Of shape (features, outputs)."""
    bias: Floats

    def probabilities(self, features: Features) -> Floats:
        rows = np.fromiter(map(self.rows.get, features, repeat(-1)), np.int64, len(features))
        values, is_known = np.fromiter(features.values(), np.float32, len(features)), rows >= 0
        return sigmoid(values[is_known] @ self.weights.take(rows[is_known], axis=0) + self.bias)

    def arrays(self, prefix: str) -> dict[str, Any]:
        names = np.frombuffer("\n".join(self.rows).encode(), np.uint8)
        return {f"{prefix}_names": names, prefix: self.weights.astype(np.float16), f"{prefix}_bias": self.bias}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any], prefix: str) -> "FeatureScorer":
        rows = {name: row for row, name in enumerate(arrays[f"{prefix}_names"].tobytes().decode().split("\n"))}
        return cls(rows, arrays[prefix].astype(np.float32), arrays[f"{prefix}_bias"])


@dataclass
class Linker:
    receiver: FeatureScorer
    """Whether the passage says that this receiver gets, or does not get, some data."""
    data: FeatureScorer
    """If the passage has a receiver, whether this is its data."""
    stance: FeatureScorer
    """If the passage means both, the probability that it joins them with each of `STANCES`."""

    def arrays(self) -> dict[str, Any]:
        return {name: array for each in QUESTIONS for name, array in getattr(self, each).arrays(each).items()}

    def links(self, passages: Sequence[ScoredPassage]) -> list[Link]:
        around = Surroundings(passages)
        return [link for at in range(len(passages)) if around.may_share(at) for link in self._links_at(around, at)]

    def _links_at(self, around: Surroundings, position: int) -> Iterator[Link]:
        passages = around.passages
        setting = setting_features(passages, position)

        def scored(scorer: FeatureScorer, candidates: list[Candidate]) -> dict[Candidate, float]:
            features = (candidate_features(passages, position, each, setting) for each in candidates)
            return {each: scorer.probabilities(own).item() for each, own in zip(candidates, features, strict=True)}

        def joined(data: dict[Candidate, float], receiver: Candidate) -> Iterator[Link]:
            for each, probability in data.items():
                stances = self.stance.probabilities(pair_features(passages, position, each, receiver, setting))
                if (
                    stances.max() >= 0.5
                    and (score := probability * receivers[receiver] * min(stances.sum(), 1)) >= _LEAST_LINKED
                ):
                    yield _link(passages, position, each, receiver, STANCES[stances.argmax()], float(score))

        receivers = _firm(scored(self.receiver, around.receivers(position)))
        proposed = scored(self.data, around.data(position)) if receivers else {}
        data = _firm(proposed)
        may_be_deidentified = any(
            p >= _MAY_BE_DEIDENTIFIED for each, p in proposed.items() if each.name == DEIDENTIFIED
        )
        unnamed = {} if may_be_deidentified else {Candidate(PERSONAL, OWN, position): 1.0}
        links = [link for each in receivers for link in [*joined(data, each)] or joined(unnamed, each)]
        # A third party at large adds nothing to a receiver that is described.
        described = {link.stance == DENIED for link in links if link.receiver_kind != OTHER}
        return (link for link in links if link.receiver_kind != OTHER or (link.stance == DENIED) not in described)


@cache
def load_linker() -> Linker:
    return Linker(*(FeatureScorer.from_arrays(common_arrays(LINKS), question) for question in QUESTIONS))


def _firm(scored: dict[Candidate, float]) -> dict[Candidate, float]:
    """Return one candidate for each name that is beyond doubt: the likeliest that needs no reference, if any does."""
    firm = [each for each in scored if scored[each] >= (_LEAST_NAMED if each.place in LAYOUT else _LEAST_BY_REFERENCE)]
    best = {each.name: each for each in sorted(firm, key=lambda each: (each.place in LAYOUT, scored[each]))}
    return {each: scored[each] for each in best.values()}


def _link(
    passages: Sequence[ScoredPassage], position: int, data: Candidate, receiver: Candidate, stance: str, score: float
) -> Link:
    evidence = {position, data.source, receiver.source}
    # An item with no verb of sharing is read with the lead-in that has one.
    for item in (passages[position], passages[data.source]):
        if (
            item.lead_in is not None
            and item.cues.isdisjoint(_ACTS)
            and not passages[item.lead_in].cues.isdisjoint(_ACTS)
        ):
            evidence.add(item.lead_in)
    # The lead-in of a short sentence may be the sentence before it, to which it only refers.
    block = passages[position].segment.block
    by_reference = any(
        each.place not in LAYOUT or (each.place == LEAD_IN and passages[each.source].segment.block == block)
        for each in (data, receiver)
    )
    return Link(position, data.name, receiver.name, stance, score, sorted(evidence), by_reference)
