"""Picks the receivers of data among a text's names, with two linear models: whether a name is one, and of what kind."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from smallprint.conf.companies import ANY_KIND, load_companies
from smallprint.models.common import PARTIES, common_arrays
from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.parties.features import Features, Surroundings
from smallprint.udfs.annotate.parties.names import Name, NameFinder, NameMention, spelling_key
from smallprint.udfs.text.segment import Segment

RECEIVES = "receives"
"""The first of the model's outputs. The others are kinds of receiver."""
_THRESHOLD, _KIND_THRESHOLD = 0.7, 0.5
_MOST_READ, _MOST_EVIDENCE = 6, 3
"""Of one name's mentions. A business may name itself hundreds of times."""


class ThirdParty(NamedTuple):
    """A row of the table `third_parties`: a company or product that a text names as getting data."""

    name: str
    company: str
    """Its owner, if it is listed, or else its name."""
    kind: str
    categories: list[str]
    """The categories of data that the passages which name it pass on."""
    score: float
    evidence: list[int]
    """The surest passages and their lead-ins, in the text's order."""


class _Received(NamedTuple):
    """A mention that the model takes for a receiver's."""

    logit: float
    mention: NameMention
    features: Features


class PartyFinder:
    """Finds the third parties of texts. `arrays` are those that `fit_parties` returns."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self.names = NameFinder(arrays["ordinary_words"].tolist(), load_companies())
        self.dictionary = frozenset(arrays["dictionary"].tobytes().decode().split())
        self._kinds = arrays["outputs"][1:].tolist()
        self._weights, self._biases = arrays["weights"].astype(np.float32), arrays["biases"]
        self._rows = {feature: row for row, feature in enumerate(arrays["features"].tolist())}
        self._by_group: dict[str, dict[str, float]] = defaultdict(dict)
        for feature, weight in zip(self._rows, self._weights[:, 0].tolist(), strict=True):
            group, _, value = feature.partition(":")
            self._by_group[group][value] = weight
        self._least_logit = float(np.log(_THRESHOLD / (1 - _THRESHOLD)))

    def find(self, segments: Sequence[Segment], flows: Sequence[Mapping[str, Any]] = ()) -> list[ThirdParty]:
        """Return the third parties in the order of their first evidence. The text's `flows` give their data."""
        passed_on: dict[int, set[str]] = defaultdict(set)
        for flow in flows:
            if not flow["negated"] and flow["action"] != "delete":
                passed_on[flow["position"]].update(flow["categories"])
        mentions = self.names.find(segments)
        surroundings = Surroundings(segments, mentions, self.dictionary)
        by_name: dict[str, list[NameMention]] = defaultdict(list)
        for mention in mentions:
            by_name[mention.name.text if mention.name.listed else mention.name.head].append(mention)
        parties = []
        for own in by_name.values():
            received = []
            for mention in own[:_MOST_READ]:
                features = surroundings.features(mention)
                if (logit := self.logit(features)) >= self._least_logit:
                    received.append(_Received(logit, mention, features))
            if received:
                received.sort(key=lambda each: -each.logit)
                parties.append(self._party(received, surroundings.lead_ins, passed_on))
        return sorted(parties, key=lambda party: (party.evidence, spelling_key(party.name)))

    def logit(self, features: Features) -> float:
        """Return the log odds that a mention names a receiver."""
        sums = (sum(map(self._by_group[group].get, values, repeat(0.0))) for group, values in features.items())
        return float(self._biases[0]) + sum(sums)

    def _party(
        self, received: list[_Received], lead_ins: Sequence[int | None], passed_on: Mapping[int, Collection[str]]
    ) -> ThirdParty:
        """Return the row of one name, from its mentions with the surest first."""
        name = received[0].mention.name
        positions = list(dict.fromkeys(each.mention.position for each in received))[:_MOST_EVIDENCE]
        evidence = sorted({*positions, *(at for position in positions if (at := lead_ins[position]) is not None)})
        return ThirdParty(
            name.text,
            name.listed.owner if name.listed else name.text,
            self._kind(name, received[0].features),
            sorted({category for position in evidence for category in passed_on.get(position, ())}),
            float(sigmoid(np.array(received[0].logit))),
            evidence,
        )

    def _kind(self, name: Name, features: Features) -> str:
        if name.listed and name.listed.kind != ANY_KIND:
            return name.listed.kind
        rows = [self._rows[feature] for feature in flattened(features) if feature in self._rows]
        probabilities = sigmoid(self._weights[rows, 1:].sum(axis=0) + self._biases[1:])
        return str(self._kinds[probabilities.argmax()]) if probabilities.max() >= _KIND_THRESHOLD else ANY_KIND


def flattened(features: Features) -> list[str]:
    """Return each feature under the name by which its weights are stored."""
    return [f"{group}:{value}" for group, values in features.items() for value in values]


@cache
def bundled_party_finder() -> PartyFinder:
    """Return the finder with the weights that serve every model."""
    return PartyFinder(common_arrays(PARTIES))
