"""Fits the two scope models to texts whose limits were labelled."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from smallprint.conf.region import reaches
from smallprint.udfs.learn.fit_ngrams import NgramMatrix
from smallprint.udfs.statements.places import named_places
from smallprint.udfs.statements.scope import Limit, Scope, ScopeReader, regions_by_position, scope_at
from smallprint.udfs.statements.scope_features import place_features, steps
from smallprint.udfs.text.ngrams import NgramScorer
from smallprint.udfs.text.segment import Segment

_PLACE_PENALTY, _END_PENALTY, _NORM_POWER = 1.5, 1.0, 0.25
_RARE_WEIGHT = 4
"""Of a yes to any question but the first: few limits exclude or look back, and few passages are for everyone."""
Case = tuple[Segment, *tuple[bool | None, ...]]
"""Features, and the answer to each question. None where one does not arise."""


class ScopedText(NamedTuple):
    segments: list[Segment]
    limits: list[Limit]
    unread: set[int]
    """Positions just past a limit that were not shown for labelling, so that the limit may go on through them."""
    looking_back: set[int]
    """The starts of the limits that also govern the passage before them, as "This right is only for..." does."""


def fit_scope(texts: Sequence[ScopedText]) -> ScopeReader:
    return ScopeReader(_fit(map(_place_cases, texts), _PLACE_PENALTY), _fit(map(_end_cases, texts), _END_PENALTY))


def _fit(by_text: Iterable[Iterable[Case]], penalty: float) -> NgramScorer:
    texts = list(filter(None, map(list, by_text)))
    matrix = NgramMatrix(([case[0] for case in cases] for cases in texts), 2, _NORM_POWER)
    answers = np.array([case[1:] for cases in texts for case in cases], np.float32)
    weights = np.isfinite(answers).astype(np.float32)
    weights[:, 1:][answers[:, 1:] == 1] = _RARE_WEIGHT
    return matrix.scorer(*matrix.fit(np.nan_to_num(answers), weights, penalty))


def _place_cases(text: ScopedText) -> Iterator[Case]:
    for place in named_places(text.segments):
        # The limit of a list of places may have been marked on its first item.
        starts = range(place.position, place.position + 1 + place.before.endswith(":") * (not place.after))
        scopes = [limit.scope for limit in text.limits if limit.start in starts]
        labelled = [[region for scope in scopes for region in scope[side]] for side in (0, 1)]
        is_same = [bool(place.regions.intersection(regions)) for regions in labelled]
        is_near = [any(reaches(place.regions, region) for region in regions) for regions in labelled]
        includes, excludes = is_same if any(is_same) else is_near
        around = scope_at(text.limits, place.position).included
        if not (includes or excludes) and any(reaches(place.regions, region) for region in around):
            continue  # Inside a limit to the same place, a further one changes nothing and may not have been marked.
        side = excludes if includes != excludes else None
        yield place_features(text.segments, place), includes or excludes, side, place.position in text.looking_back


def _end_cases(text: ScopedText) -> Iterator[Case]:
    named = regions_by_position(named_places(text.segments))
    for_all = {at for limit in text.limits if limit.scope == Scope() for at in range(limit.start, limit.end)}
    for limit in text.limits:
        if limit.start not in named or limit.scope == Scope() or text.segments[limit.start].kind == "cell":
            continue
        for at, features in steps(text.segments, limit.start, named):
            if at < limit.end:
                yield features, False, at in for_all
            elif at not in text.unread:
                yield features, True, False
                break
