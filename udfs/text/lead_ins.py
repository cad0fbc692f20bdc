"""Finds the segment that a reader needs beside each segment: its list's lead-in, or the question that it answers."""

from collections.abc import Sequence
from functools import lru_cache

from smallprint.udfs.text.segment import Segment

_LONGEST_ITEM, _FRAGMENT_WORDS = 200, 14
_REMEMBERED_TEXTS = 32
_LIST_GOES_ON = (":", ";", ", and", "; and", "; or")


def lead_ins(segments: Sequence[Segment]) -> Sequence[int | None]:
    """Return the position of each segment's lead-in, or None for a segment that stands alone."""
    return _lead_ins(tuple(segments))


@lru_cache(_REMEMBERED_TEXTS)
def _lead_ins(segments: tuple[Segment, ...]) -> list[int | None]:
    """Find the lead-ins. The latest texts' are kept, since each of several models asks for them."""
    found: list[int | None] = []
    of_list = None
    for at, (text, _, kind, block) in enumerate(segments):
        before = segments[at - 1] if at else None
        is_prose = kind == "paragraph" and len(text) > _LONGEST_ITEM
        if kind == "heading" or (is_prose and not (before and before.text.endswith(_LIST_GOES_ON))):
            of_list = None
        is_fragment = before and of_list is None and before.block == block and text.count(" ") < _FRAGMENT_WORDS
        needs_before = before and before.kind != "heading" and (is_fragment or before.text.endswith("?"))
        found.append(at - 1 if needs_before else of_list)
        if text.endswith(":") and kind != "heading" and (kind != "item" or of_list is None):
            of_list = at
    return found
