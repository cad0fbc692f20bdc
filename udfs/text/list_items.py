"""Recognises the items of a list, and the lead-in that opens it."""

import re
from collections.abc import Sequence

from smallprint.udfs.text.blocks import NUMBERING
from smallprint.udfs.text.segment import Segment

OWN_CLAUSE = re.compile(r"\b(?:we|is|are|will|may)\b", re.I)
"""Words which show that a line is a clause, and no bare item."""
SHORT_LINE = 100
"""A line with no bullet must have fewer characters than this to be an item."""


def is_lead_in(segments: Sequence[Segment], position: int) -> bool:
    """Return whether the segment at `position` opens a list, as "We collect:" does."""
    return segments[position].text.endswith(":") and position + 1 < len(segments) and is_item(segments[position + 1])


def is_item(segment: Segment) -> bool:
    """Return whether the segment is a list item. Text files often lose their bullets, so a short bare line counts."""
    is_bare = len(segment.text) < SHORT_LINE and not segment.text.endswith(":") and not OWN_CLAUSE.search(segment.text)
    return segment.kind == "item" or (segment.kind == "paragraph" and (is_bare or bool(NUMBERING.match(segment.text))))
