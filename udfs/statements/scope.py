"""Says whom each passage is for: one model finds the places that limit the readers, another where each limit ends."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, islice, takewhile
from typing import NamedTuple

from smallprint.models.logistic import sigmoid
from smallprint.models.stances import LIMIT_ENDS, LIMITS, stance_arrays
from smallprint.udfs.statements.places import Place, named_places
from smallprint.udfs.statements.scope_features import place_features, steps
from smallprint.udfs.text.ngrams import Floats, NgramScorer, in_one_call
from smallprint.udfs.text.segment import Segment

_FIRST_STEPS = 2
"""Most limits end soon, so each turn describes only twice as many later segments as the one before."""
_STILL_IN_FORCE = 0.35
"""A limit ends where the probability that it has lasted falls below this."""
_ENDS_AT_ONCE = 0.3
"""Below a half, since a limit that runs on too far reports a false gap for everybody else."""
_FARTHEST_BACK, _LEAST_TO_LOOK_BACK = 10, 0.5
"""How many segments a sentence such as "This right is only for..." may govern before it, and its least logit."""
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


class _Followed:
    """A limit that is followed through its text until it ends."""

    def __init__(self, segments: Sequence[Segment], limit: Limit, named: Mapping[int, frozenset[str]]) -> None:
        self._segments, self._named, self._opener = segments, named, segments[limit.start]
        self._lasted = 1.0
        self.limits = [limit]
        """The limit, cut short where it ends, and then the passage before it or inside it that it affects."""
        self.steps = takewhile(lambda step: step[0] < limit.end, steps(segments, limit.start, named))
        if self._opener.kind == "cell":
            self.limits, self.steps = _cells_headed_by(segments, limit), takewhile(bool, ())

    def outlasts(self, some: Sequence[tuple[int, Segment]], probabilities: Floats) -> bool:
        """Take the next steps, with the model's two probabilities for each. Return whether the limit goes on."""
        for (at, _), (ends, is_for_all) in zip(some, probabilities.tolist(), strict=True):
            if self._opener.kind == "heading" and self._opener.text in self._segments[at].context:
                ends *= _UNDER_ITS_HEADING
            self._lasted *= 1 - ends
            if self._lasted < _STILL_IN_FORCE or ends > _ENDS_AT_ONCE:
                self.limits[0] = self.limits[0]._replace(end=at)
                return False
            if is_for_all > 0.5 and at not in self._named:
                self.limits.append(Limit(at, at + 1, Scope()))
        return bool(some)


@dataclass
class ScopeReader:
    places: NgramScorer
    """Gives three logits for a named place: it limits the readers, it leaves its people out, and it looks back."""
    ends: NgramScorer
    """Gives two logits for a later segment: that the limit ends before it, and that it alone is for everyone."""

    def limits(self, texts: Sequence[Sequence[Segment]], lasts: Sequence[int]) -> list[list[Limit]]:
        """Return each text's limits in the order of their starts, as far as its position in `lasts`."""
        places = [named_places(segments[: last + _FARTHEST_BACK]) for segments, last in zip(texts, lasts, strict=True)]
        features = [[place_features(text, each) for each in own] for text, own in zip(texts, places, strict=True)]
        followed = list(map(list, map(_set_limits, texts, lasts, places, in_one_call(self.places.logits, features))))
        going, count = [each for own in followed for each in own], _FIRST_STEPS
        while going:
            some = [list(islice(each.steps, count)) for each in going]
            probabilities = in_one_call(self._ending, [[features for _, features in own] for own in some])
            going, count = list(compress(going, map(_Followed.outlasts, going, some, probabilities))), 2 * count
        return [sorted(limit for each in own for limit in each.limits) for own in followed]

    def _ending(self, features: Sequence[Segment]) -> Floats:
        return sigmoid(self.ends.logits(features))


def _set_limits(segments: Sequence[Segment], last: int, places: Sequence[Place], logits: Floats) -> Iterator[_Followed]:
    """Yield the limit of each segment whose places limit the readers, going by the places' logits."""
    sides: dict[int, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    looking_back = set()
    for place, (limits_readers, excludes, looks_back) in zip(places, logits.tolist(), strict=True):
        kind = segments[place.position].kind
        # A cell that holds only a place's name is about that place, whatever the table.
        is_header = kind == "cell" and not (place.before or place.after)
        if looks_back > _LEAST_TO_LOOK_BACK and kind == "paragraph" and limits_readers > 0:
            looking_back.add(place.position)
        least = _LEAST_FOR_HEADING if kind == "heading" else _LEAST_FOR_SENTENCE
        if limits_readers > least or is_header or place.position in looking_back:
            sides[place.position][excludes > 0 and not is_header].update(place.regions)
    named = regions_by_position(places)
    for start, (included, excluded) in sides.items():
        if any(region.startswith(f"{_US}-") for region in included):
            included.discard(_US)  # The states that are listed are the "certain states" that are meant.
        scope = Scope(tuple(sorted(included - excluded)), tuple(sorted(excluded - included)))
        followed = _Followed(segments, Limit(start, max(last, start) + 1, scope), named)
        if start in looking_back:
            followed.limits.append(Limit(_passage_before(segments, start), start, scope))
        yield followed


def _passage_before(segments: Sequence[Segment], position: int) -> int:
    """Return the start of the paragraph or list that ends just before a position. After a heading there is none."""
    earlier = range(position - 1, max(position - _FARTHEST_BACK, -1), -1)
    for at in earlier:
        segment, last = segments[at], segments[position - 1]
        if segment.kind == "heading" or not (segment.block == last.block or segment.kind == last.kind == "item"):
            return at + 1
    return position - len(earlier)


def _cells_headed_by(segments: Sequence[Segment], limit: Limit) -> list[Limit]:
    """Return a limit for a table's cell, and for each cell that has it as the header of its row or column."""
    header = segments[limit.start].text
    table = takewhile(lambda at: segments[at].kind == "cell", range(limit.start + 1, limit.end))
    headed = [at for at in table if header in segments[at].context.split(" > ")[-2:]]
    return [Limit(at, at + 1, limit.scope) for at in (limit.start, *headed)]


@cache
def scope_reader() -> ScopeReader:
    return ScopeReader(*(NgramScorer.from_arrays(stance_arrays(name)) for name in (LIMITS, LIMIT_ENDS)))
