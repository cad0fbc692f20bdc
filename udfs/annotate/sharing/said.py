"""What each segment says by itself, before anything that it refers to is resolved."""

from smallprint.udfs.annotate.sharing.aspects import ACTS, CATEGORIES, KINDS, PURPOSES
from smallprint.udfs.annotate.sharing.cues import COMPANY, Mention
from smallprint.udfs.text.segment import Segment

PERSONAL, DEIDENTIFIED = "personal", "deidentified"
SPECIFIC = frozenset(CATEGORIES) - {PERSONAL, DEIDENTIFIED}
"""The statute's categories."""
_OFTEN_UNNAMED = frozenset(("service_providers", "government", "buyers", "public"))
"""These can be told from the occasion. Any other kind of receiver has to be named."""
_ACTS, _CATEGORIES, _KINDS, _PURPOSES = (frozenset(names) for names in (ACTS, CATEGORIES, KINDS, PURPOSES))
Names = frozenset[str]


class Said:
    def __init__(
        self, segment: Segment, chances: dict[str, float], mentions: list[Mention], lead_in: int | None
    ) -> None:
        self.segment, self.mentions, self.lead_in = segment, mentions, lead_in
        self.chances = chances
        """Of the aspects that it has."""
        self.cues = frozenset([mention.cue for mention in mentions])
        self.named_kinds = _KINDS.intersection([cue.removeprefix(COMPANY) for cue in self.cues])
        """By the lexicon, whatever part they play in the segment."""
        self.acts = _ACTS.intersection(chances)
        self.categories = _CATEGORIES.intersection(chances)
        self.kinds = (self.named_kinds | _OFTEN_UNNAMED).intersection(chances)
        self.purposes = _PURPOSES.intersection(chances)

    @property
    def role(self) -> str | None:
        """The parameter of a flow that it fills, as a bare item of a list."""
        if self.categories & SPECIFIC and not self.kinds:
            return "attribute"
        if self.kinds & self.named_kinds and not self.segment.text.rstrip(";,. ").endswith("ing"):
            return "receiver"
        if self.cues & SPECIFIC:
            return "attribute"
        if self.cues.intersection(PURPOSES):
            return "transmission_principle"
        return "receiver" if self.named_kinds else None
