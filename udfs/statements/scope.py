"""Says whom each passage is for: one model finds the places that limit the readers, another where each limit ends."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from smallprint.models.logistic import sigmoid
from smallprint.models.stances import LIMIT_ENDS, LIMITS, stance_arrays
from smallprint.udfs.statements.places import Place, named_places
from smallprint.udfs.statements.scope_features import place_features, steps
from smallprint.udfs.text.ngrams import NgramScorer
from smallprint.udfs.text.segment import Segment

_STEPS_A_CALL = 24
_STILL_IN_FORCE = 0.35
"""A limit ends where the probability that it has lasted falls below this."""
_ENDS_AT_ONCE = 0.3
"""Below a half, since a limit that runs on too far reports a false gap for everybody else."""
_US = "us"
_UNDER_ITS_HEADING = 0.25
"""Scales the probability of an end at a segment that the outline puts under the limit's heading."""
_LEAST_FOR_HEADING, _LEAST_FOR_SENTENCE = -2.0, 0.7
"""Logits. A heading that names a place and limits nobody has no rights under it to misplace."""


class Scope(NamedTuple):
    included: tuple[str, ...] = ()
    """The regions whose people are spoken to. Empty for everyone."""
    excluded: tuple[str, ...] = ()


class Limit(NamedTuple):
    """A stretch of a text that speaks to some people only."""

    start: int
    """The heading or sentence that names them."""
    end: int
    """The first position that it does not govern."""
    scope: Scope


def scope_at(limits: Sequence[Limit], position: int) -> Scope:
    """Return the scope of a passage. The innermost limit says who is included, and exclusions add up to there."""
    excluded: set[str] = set()
    for limit in reversed(limits):
        if limit.start <= position < limit.end:
            excluded.update(limit.scope.excluded)
            if limit.scope.included or not limit.scope.excluded:
                return Scope(limit.scope.included, tuple(sorted(excluded)))
    return Scope((), tuple(sorted(excluded)))


def regions_by_position(places: Sequence[Place]) -> dict[int, frozenset[str]]:
    named: dict[int, frozenset[str]] = defaultdict(frozenset)
    for place in places:
        named[place.position] |= place.regions
    return dict(named)


@dataclass
class ScopeReader:
    places: NgramScorer
    """Gives two logits for a named place: that it limits the readers, and that it does so by leaving its people out."""
    ends: NgramScorer
    """Gives two logits for a later segment: that the limit ends before it, and that it alone is for everyone."""

    def limits(self, segments: Sequence[Segment], last: int) -> list[Limit]:
        """Return the limits that bear on the segments up to the position `last`, in the order of their starts."""
        places = named_places(segments[: last + 1])
        if not places:
            return []
        sides: dict[int, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
        logits = self.places.logits([place_features(segments, place) for place in places]).tolist()
        for place, (limits_readers, excludes) in zip(places, logits, strict=True):
            kind = segments[place.position].kind
            # A cell that holds only a place's name is about that place, whatever the table.
            is_header = kind == "cell" and not (place.before or place.after)
            if limits_readers > (_LEAST_FOR_HEADING if kind == "heading" else _LEAST_FOR_SENTENCE) or is_header:
                sides[place.position][excludes > 0 and not is_header].update(place.regions)
        named, limits = regions_by_position(places), []
        for start, (included, excluded) in sides.items():
            if any(region.startswith(f"{_US}-") for region in included):
                included.discard(_US)  # The states that are listed are the "certain states" that are meant.
            scope = Scope(tuple(sorted(included - excluded)), tuple(sorted(excluded - included)))
            limits += self._follow(segments, Limit(start, last + 1, scope), named)
        return sorted(limits)

    def _follow(self, segments: Sequence[Segment], limit: Limit, named: dict[int, frozenset[str]]) -> list[Limit]:
        """Return the limit, cut short where it ends, and the passages inside it that are for everyone."""
        if segments[limit.start].kind == "cell":
            return _cells_headed_by(segments, limit)
        opener = segments[limit.start]
        asides, lasted = list[Limit](), 1.0
        later = takewhile(lambda step: step[0] < limit.end, steps(segments, limit.start, named))
        while some := list(islice(later, _STEPS_A_CALL)):
            probabilities = sigmoid(self.ends.logits([features for _, features in some])).tolist()
            for (at, _), (ends, is_for_all) in zip(some, probabilities, strict=True):
                if opener.kind == "heading" and opener.text in segments[at].context:
                    ends *= _UNDER_ITS_HEADING
                lasted *= 1 - ends
                if lasted < _STILL_IN_FORCE or ends > _ENDS_AT_ONCE:
                    return [limit._replace(end=at), *asides]
                asides += [Limit(at, at + 1, Scope())] * (is_for_all > 0.5 and at not in named)
        return [limit, *asides]


def _cells_headed_by(segments: Sequence[Segment], limit: Limit) -> list[Limit]:
    """Return a limit for a table's cell, and for each cell that has it as the header of its row or column."""
    header = segments[limit.start].text
    table = takewhile(lambda at: segments[at].kind == "cell", range(limit.start + 1, limit.end))
    headed = [at for at in table if header in segments[at].context.split(" > ")[-2:]]
    return [Limit(at, at + 1, limit.scope) for at in (limit.start, *headed)]


@cache
def scope_reader() -> ScopeReader:
    return ScopeReader(*(NgramScorer.from_arrays(stance_arrays(name)) for name in (LIMITS, LIMIT_ENDS)))
