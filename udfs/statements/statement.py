"""A statement: what one passage says on one topic, and to whom."""

from collections.abc import Sequence
from typing import NamedTuple

STANCES = AFFIRMS, REFUSES, DENIES, DENIES_IN_PART, MENTIONS, SILENT = (
    *("affirms", "refuses", "denies", "denies_in_part", "mentions", "silent"),
)
STATE_NOTICE, NAME, CATEGORY, LAW = "state_notice", "name", "category", "law"
"""Topics that are read by form: a state notice's title, a law's or a signal's name, and a statutory category's name."""
AUDIENCE, AREA, GOVERNMENT, SIDE_PAGE = "audience", "area", "government", "side_page"
"""Also by form: the region that the text is for, an area whose law it names, a government's banner, and the title of a
page for business customers, applicants or suppliers."""
BLANK = "placeholders"
"""Also by form: a template's unfilled blank."""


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

    def shifted(self, by: int) -> "Statement":
        """Return the statement as it stands when its text follows `by` other segments."""
        return self._replace(position=self.position + by, evidence=[position + by for position in self.evidence])
