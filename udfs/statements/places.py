"""Finds where a text names places or their laws. The names are data, in `conf/regions`."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from smallprint.conf.region import load_regions
from smallprint.udfs.text.lead_ins import lead_ins
from smallprint.udfs.text.patterns import Searchable, judged_lines
from smallprint.udfs.text.segment import Segment

_BETWEEN_NAMES = r"[\W]{1,4}(?:(?:and|or|the|area)\W{1,4}){0,3}"


class Place(NamedTuple):
    """One name in a segment, or a list of names such as "Virginia, Utah or the EU"."""

    position: int
    regions: frozenset[str]
    before: str
    name: str
    after: str
    """The segment is `before`, `name` and `after`, in lower case."""


@cache
def _name() -> str:
    # The longest first, or "European" would win over "European Union".
    names = sorted((name for region in load_regions().values() for name in region.names), key=len, reverse=True)
    return rf"\b(?:{'|'.join(names)})\b"


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    # The look-ahead spares the end of each word the trial of every name.
    return re.compile(_name()), re.compile(rf"(?=\w){_name()}(?:{_BETWEEN_NAMES}{_name()})*")


@cache
def _region_named(name: str) -> str:
    return next(region.id for region in load_regions().values() if re.fullmatch("|".join(region.names), name))


def named_places(segments: Sequence[Segment]) -> list[Place]:
    """Return the places that the segments name, in the text's order."""
    lines = list(map(str.lower, judged_lines(segments)))
    one, several = _patterns()
    places: list[Place] = []
    for at in Searchable(lines).matching(_name()):
        for run in several.finditer(line := lines[at]):
            regions = frozenset(map(_region_named, one.findall(run[0])))
            places.append(Place(at, regions, line[: run.start()], run[0], line[run.end() :]))
    return _lists_joined(places, segments)


def _lists_joined(places: list[Place], segments: Sequence[Segment]) -> list[Place]:
    """Read a list whose items are only places' names as the end of its lead-in."""
    items = [each for each in places if segments[each.position].kind == "item" and len(each.before + each.after) < 6]
    leading = lead_ins(segments) if items else []
    listed: dict[int, Place] = {}
    for item in items:
        if (at := leading[item.position]) is not None:
            earlier = listed[at].regions if at in listed else frozenset()
            listed[at] = Place(at, earlier | item.regions, segments[at].text.lower(), item.name, "")
    return sorted([*places, *listed.values()], key=lambda each: each.position)
