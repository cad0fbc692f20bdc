"""Gives flows what the model of sharing has learnt: direction, denial, categories and kinds of receiver."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from smallprint.udfs.annotate.flows.claims import Claim
from smallprint.udfs.annotate.flows.flow import Flow, Phrase
from smallprint.udfs.annotate.glossary import Glossary
from smallprint.udfs.annotate.negation import SALES
from smallprint.udfs.annotate.sharing.aspects import AFFIRMED, CONDITIONAL, DENIED, OTHER, SPECIFIC
from smallprint.udfs.text.ngrams import Floats

_INSIDERS = ("first_party", "user")
_LEAST_SECONDED = 0.15
_LEAST_PROBABILITIES = (0.5, 0.4, 0.4, 0.4)


class Direction(NamedTuple):
    outward: bool
    """A third party gets the data."""
    negated: bool


_DIRECTIONS = (Direction(False, False), Direction(True, False), Direction(False, True), Direction(True, True))
"""In the order of the head's outputs."""


class DirectionAssigner:
    def __init__(
        self,
        texts: Sequence[str],
        claims: Sequence[Claim],
        glossary: Glossary,
        by_token: Callable[[Phrase], Floats] | None,
    ) -> None:
        """`by_token` gives the encoder's probability of each direction for a phrase. Without it, the claims decide."""
        self._texts, self._glossary, self._by_token = texts, glossary, by_token
        self._claims: dict[int, list[Claim]] = defaultdict(list)
        for claim in claims:
            self._claims[claim.position].append(claim)

    def directed(self, flows: Sequence[Flow]) -> list[Flow]:
        """Return the flows with their directions. A flow is split where its data goes different ways."""
        by_segment = groupby(flows, lambda flow: flow.position)
        return [flow for position, found in by_segment for flow in self._in_segment(list(found), position)]

    def _in_segment(self, flows: list[Flow], position: int) -> Iterator[Flow]:
        """Give each attribute's directions to the flows that fit them best, and yield a flow for each direction."""
        claims = self._claims[position]
        if not any(claim.act != "collect" for claim in claims):  # What is sold is then goods.
            flows = [flow for flow in flows if flow.verb not in SALES or flow.negated]
        natural = [self._by_words(flow) for flow in flows]
        holders: dict[Phrase, list[int]] = defaultdict(list)
        for index, flow in enumerate(flows):
            if self._glossary.action_of.get(flow.verb) == "delete" or not _attributes(flow):
                yield flow
            else:
                for phrase in _attributes(flow):
                    holders[phrase].append(index)
        data: dict[tuple[int, Direction], list[Phrase]] = defaultdict(list)
        for phrase, indices in holders.items():
            for direction in self._directions(phrase, claims, [natural[index] for index in indices]):
                agreeing = [index for index in indices if natural[index] == direction]
                same_side = [index for index in indices if natural[index].outward == direction.outward]
                for index in agreeing or same_side or indices[:1]:
                    # A denied sale stays denied, whatever its exceptions.
                    is_denied_sale = flows[index].negated and flows[index].verb in SALES
                    kept = data[index, Direction(True, True) if is_denied_sale else direction]
                    kept += [phrase] * (phrase not in kept)
        for (index, direction), phrases in sorted(data.items()):
            yield self._revised(flows[index], direction, phrases, claims, has_all_data=len(phrases) == len(holders))

    def _by_words(self, flow: Flow) -> Direction:
        kinds = flow.named_kinds(self._texts, self._glossary)
        sends = self._glossary.action_of.get(flow.verb) == "send"
        return Direction(any(kind not in _INSIDERS for kind in kinds) or (sends and not kinds), flow.negated)

    def _directions(self, phrase: Phrase, claims: list[Claim], natural: list[Direction]) -> list[Direction]:
        """Return the directions of one attribute, from the encoder, the claims, and the verbs' own (`natural`)."""
        here = [claim for claim in claims if claim.position != phrase.position or claim.covers(phrase.start)]
        claimed = list(dict.fromkeys(direction for claim in here for direction in _of_claim(claim)))
        # The head lets a denial spread over "but", so there the clauses decide.
        is_split = any(claim.clauses for claim in claims)
        if self._by_token and not is_split and (not claims or phrase.position == claims[0].position):
            probabilities = self._by_token(phrase)
            likely = [
                each for each, is_so in zip(_DIRECTIONS, probabilities >= _LEAST_PROBABILITIES, strict=True) if is_so
            ]
            # Less is asked of a direction that a verb of the sentence gives too.
            goes_both_ways = len({each.outward for each in natural}) > 1  # "We collect and share it."
            least = 0 if goes_both_ways else _LEAST_SECONDED
            seconded = [each for each in natural if probabilities[_DIRECTIONS.index(each)] >= least]
            likely = list(dict.fromkeys([*likely, *seconded]))
            # Few denied phrases were labelled, so a denial on which grammar and segment agree stands.
            denials = [each for each in claimed if each.negated and each in natural]
            only_denies = all(each.negated for each in claimed) and not set(claimed).isdisjoint(likely)
            if denials or only_denies:
                return list(dict.fromkeys([*denials, *(each for each in likely if each in claimed)]))
            return likely or [_DIRECTIONS[int(probabilities.argmax())]]
        return [each for each in claimed if each in natural] or claimed[:1] or list(dict.fromkeys(natural))

    def _revised(
        self, flow: Flow, direction: Direction, data: list[Phrase], claims: list[Claim], *, has_all_data: bool
    ) -> Flow:
        """Return a copy of the flow with only the attributes in `data`, and the claims' categories and receivers."""
        claims = [claim for claim in claims if direction in _of_claim(claim)]
        others = [
            phrase
            for phrase in flow.phrases
            if phrase.parameter != "attribute"
            and (phrase.parameter != "receiver" or all(claim.covers(phrase.start) for claim in claims))
        ]
        phrases = [phrase for phrase in flow.phrases if phrase in data or phrase in others]
        flow = replace(flow, phrases=phrases, negated=direction.negated)
        learnt = sorted({name for claim in claims for name in claim.categories & SPECIFIC})
        if claims and has_all_data:
            flow.categories = learnt
        else:
            named = flow.named_categories(self._texts, self._glossary)
            flow.categories = [name for name in named if name in learnt] if claims else named
        flow.receiver_kinds = self._kinds(flow, direction, claims)
        return flow

    def _kinds(self, flow: Flow, direction: Direction, claims: list[Claim]) -> list[str]:
        named = flow.named_kinds(self._texts, self._glossary)
        sends = self._glossary.action_of.get(flow.verb) == "send"
        if not direction.outward:
            return [kind for kind in named if kind in _INSIDERS] or (["first_party"] if named or sends else [])
        learnt = sorted({kind for claim in claims for kind in claim.kinds})
        return learnt or [kind for kind in named if kind not in _INSIDERS] or ([] if sends and not named else [OTHER])


def _attributes(flow: Flow) -> list[Phrase]:
    return [phrase for phrase in flow.phrases if phrase.parameter == "attribute"]


def _of_claim(claim: Claim) -> list[Direction]:
    """Return the directions that a claim states. A denial with an exception both denies a flow and admits one."""
    negations = {AFFIRMED: [False], CONDITIONAL: [True, False], DENIED: [True]}[claim.stance]
    return [Direction(claim.act != "collect", negated) for negated in negations if claim.denies or not negated]
