"""Resolves "this information", "the categories above" and "these companies" to what they name."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from smallprint.udfs.annotate.sharing.aspects import KINDS
from smallprint.udfs.annotate.sharing.cues import COMPANY, CueFinder, Mention
from smallprint.udfs.annotate.sharing.layout import column_of
from smallprint.udfs.annotate.sharing.said import DEIDENTIFIED, PERSONAL, SPECIFIC, Names, Said

_ALL_CATEGORIES = re.compile(
    r"\b(?:(?:all|each|any|these|those|above|foregoing|same)\b[\w -]{0,25} categor(?:y|ies)"
    r"|categor(?:y|ies)\b[^.;]{0,60}\b(?:above|earlier|previous))",
    re.I,
)
_RECEIVERS = re.compile(
    r"\b(?:with|to|within|among) (?!us\b|you\b)"
    r"(?:(?!\b(?:to|for|who|that|which|if|when|where|in|so|as (?!well)|because|on|about|from)\b)[^.;:])*"
)
_NO_PARTY = re.compile(
    r"(?:advertis(?:ing|e|ements?)|ads?|marketing|research|analytics|measurement)\b"
    r"(?! (?:[\w-]+ ){0,3}(?:partner|compan|network|provider|agenc|vendor|service|platform|firm))"
)
_REACH = 2
_LONGEST_HEADING = 70
_LEAST_LISTED = 3


class Referent(NamedTuple):
    names: Names = frozenset()
    positions: tuple[int, ...] = ()
    """The segments that name them."""


def data_meant(said: Sequence[Said], position: int) -> Referent:
    """For a segment that names no category itself."""
    here = said[position]
    if _ALL_CATEGORIES.search(here.segment.text) and "following categories of p" not in here.segment.text.lower():
        return _list_before(said, position, least=_LEAST_LISTED) or _collected_before(said, position) or Referent()
    if "refers_back" not in here.acts or DEIDENTIFIED in here.cues:
        return Referent()
    if listed := _list_before(said, position, least=1):
        return listed
    for before in _just_before(said, position):
        names = said[before].categories - {PERSONAL}
        if names and not any(act.startswith("denies") for act in said[before].acts):
            return Referent(names, (before,))
        if said[before].categories:
            break
    return Referent()


def receivers_listed(here: Said, mentions: Sequence[Mention]) -> Names:
    """The kinds that follow "with" or "to". The models miss some of a long list."""
    text = here.segment.text.lower()
    verb = min((mention.start for mention in mentions if mention.cue in ("shares", "sells")), default=None)
    listed = None if verb is None else _RECEIVERS.search(text, verb)
    if not listed:
        return frozenset()
    inside = (each for each in here.mentions if listed.start() < each.start < listed.end())
    parties = (each for each in inside if not _NO_PARTY.match(text, each.start))
    return frozenset(each.cue.removeprefix(COMPANY) for each in parties).intersection(KINDS)


def receivers_meant(said: Sequence[Said], position: int, finder: CueFinder) -> Referent:
    """For a segment that names no kind of receiver itself."""
    if "same_party" in said[position].cues:
        for before in _just_before(said, position):
            if kinds := said[before].kinds or said[before].named_kinds:
                return Referent(kinds, (before,))
    heading = column_of(said[position].segment)
    if len(heading) > _LONGEST_HEADING or said[position].segment.kind == "cell":
        return Referent()
    kinds = frozenset(mention.cue.removeprefix(COMPANY) for mention in finder.mentions(heading)).intersection(KINDS)
    return Referent(kinds) if len(kinds) == 1 else Referent()


def shared_just_before(said: Sequence[Said], position: int) -> Referent:
    """The statute's form: a list of the categories disclosed, and then a list of those to whom they went."""
    listed = _list_before(said, position, least=1)
    lead_in = said[listed.positions[0]].lead_in if listed else None
    if listed and lead_in is not None and said[lead_in].acts & {"shares", "sells"} and not said[lead_in].kinds:
        return listed
    return Referent()


def _just_before(said: Sequence[Said], position: int) -> Iterable[int]:
    for before in range(position - 1, max(position - 1 - _REACH, -1), -1):
        if said[before].segment.kind == "heading":
            return
        yield before


def _list_before(said: Sequence[Said], position: int, *, least: int) -> Referent | None:
    """The categories of the list that has just ended."""
    if position == 0 or said[position - 1].lead_in in (None, said[position].lead_in):
        return None
    lead_in = said[position - 1].lead_in or 0
    found = _named_in(said, range(lead_in + 1, position))
    return found if len(found.names) >= least else None


def _collected_before(said: Sequence[Said], position: int) -> Referent | None:
    collecting = (
        at
        for at in range(position)
        if said[at].acts <= {"collects", "refers_back"} and DEIDENTIFIED not in said[at].categories
    )
    found = _named_in(said, collecting)
    return found if found.names else None


def _named_in(said: Sequence[Said], positions: Iterable[int]) -> Referent:
    """With the first segment that names each."""
    first: dict[str, int] = {}
    for position in positions:
        for name in said[position].categories & SPECIFIC:
            first.setdefault(name, position)
    return Referent(frozenset(first), tuple(sorted(set(first.values()))))
