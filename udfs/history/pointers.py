"""Words that may send some of a policy's readers to another page, though too vaguely for the model."""

import re
from collections.abc import Collection

from smallprint.conf.history import load_hints
from smallprint.conf.region import reaches
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.statements.places import named_places

_ITEM, _UNCHANGED = 120, 0.7
_OF_NOTICE = re.compile("privacy|ccpa")


def vague_pointers(capture: Capture) -> list[int]:
    """Passages that may send the people of some place to another page."""
    hints, lines = load_hints(), capture.text.lines
    return [at for at in capture.text.matching(hints.places) if re.search(hints.sends, lines[at])]


def pointers_for(capture: Capture, regions: Collection[str]) -> list[int]:
    """The vague pointers that name one of these regions, a place that overlaps one, or no place ("regional terms")."""

    def is_for_them(position: int) -> bool:
        named = [each.regions for each in named_places([capture.text.segments[position]])]
        return not named or any(reaches(places, region) for places in named for region in regions)

    return list(filter(is_for_them, vague_pointers(capture))) if regions else []


def has_bare_title(capture: Capture) -> bool:
    """Whether it has a line such as "Your California Privacy Rights" with nothing under it, as a link has."""
    lines = capture.text.lines
    short = (at for at in capture.text.matching(load_hints().places) if len(lines[at]) < _ITEM)
    titles = (at for at in short if _OF_NOTICE.search(lines[at]))
    bare = [max(map(len, lines[at + 1 : at + 3]), default=0) < _ITEM for at in titles]
    return bool(bare) and all(bare)


def new_pointer(old: Capture, new: Capture, area: str | None) -> str | None:
    """A vague pointer that came with the new version, unless it is for the people of another area."""
    fresh = (at for at in vague_pointers(new) if old.text.share_of(new.text.lines[at]) < _UNCHANGED)
    return next((new.quote([at]) for at in fresh if not (area and names_only_others(new, at, area))), None)


def names_only_others(capture: Capture, position: int, area: str) -> bool:
    """Whether the passage or its heading names places, and none of them is in the area."""
    named = [each.regions for each in named_places([capture.text.segments[position]])]
    return bool(named) and not any(reaches(regions, area) for regions in named)
