"""A statement: what one passage says on one topic, and to whom."""

from collections.abc import Sequence
from typing import NamedTuple

STANCES = AFFIRMS, REFUSES, DENIES, DENIES_IN_PART, MENTIONS, SILENT = (
    *("affirms", "refuses", "denies", "denies_in_part", "mentions", "silent"),
)


class Statement(NamedTuple):
    """A row of the table `statements`. A label on which a text takes no stand has one row, which is `silent`."""

    topic: str
    stance: str
    score: float
    """The probability that the passage takes this stance."""
    position: int
    """The passage. For `silent`, the one that came closest."""
    evidence: Sequence[int] = ()
    """The segments that a reader needs, in the policy's order: the lead-in, if any, and then the passage."""
    included: Sequence[str] = ()
    """The regions whose people it is for. Empty if it is for everyone."""
    excluded: Sequence[str] = ()
    """The regions whose people it leaves out."""
    value: str | None = None
    """What the passage gives for a topic that has a value, such as a date or a number of days."""
