"""Finds the segment that a reader needs beside each segment: its list's lead-in, or the question that it answers."""

from collections.abc import Iterable, Iterator, Sequence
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
    return [None if distance == 0 else at - distance for at, distance in enumerate(lead_in_distances(segments))]


def lead_in_distances(segments: Iterable[tuple[str, object, str, int]]) -> Iterator[int]:
    """Yield how many places before each segment its lead-in stands, or 0 if it has none."""
    of_list, before, before_block, follows_text = None, "", 0, False
    for at, (text, _, kind, block) in enumerate(segments):
        if of_list is not None and (
            kind == "heading"
            or (kind == "paragraph" and len(text) > _LONGEST_ITEM and not before.endswith(_LIST_GOES_ON))
        ):
            of_list = None
        is_fragment = of_list is None and block == before_block and text.count(" ") < _FRAGMENT_WORDS
        yield 1 if follows_text and (is_fragment or before[-1:] == "?") else 0 if of_list is None else at - of_list
        before, before_block, follows_text = text, block, kind != "heading"
        if text[-1:] == ":" and follows_text and (kind != "item" or of_list is None):
            of_list = at
