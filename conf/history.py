"""The settings of an audit's trends and leads, and the hints that help it compare versions of a policy."""

from functools import cache
from typing import Literal

import msgspec

from smallprint.conf.settings import Positive, Settings, load_settings

OF_DISCLOSURE = ("added", "removed", "moved", "narrowed")
"""The kinds of change in what a policy discloses."""
OF_PRACTICE = (
    *("dropped_denial", "began_selling", "stopped_selling", "stopped_naming"),
    *("began_sharing", "stopped_sharing", "began_contradicting", "stopped_contradicting"),
)
"""The kinds of change in what a policy says that its business does."""
CHANGES = (*OF_DISCLOSURE, *OF_PRACTICE)


class History(Settings, frozen=True, kw_only=True):
    """The user's settings for following sites over time."""

    period: Literal["year", "quarter", "month"] = "quarter"
    standing_days: Positive = 730
    """How long a capture stands for its site. Archives record only changes, so an old one may still be current."""
    panel: tuple[str, str] | None = None
    """The first and last period of the fixed panel. Default: the span with the most sites times periods."""
    by: tuple[str, ...] = ()
    """Columns of the user's tables, to break trends down by."""
    aliases: dict[str, str] = msgspec.field(default_factory=dict)
    """Maps the key of a site's other name (`sites.site_key`) to the site's main name."""
    coverage: frozenset[str] | None = None
    """The keys of the only sites that may be leads."""


class LabelHints(Settings, frozen=True, kw_only=True):
    """What helps to judge the loss or absence of one label."""

    topic: str | None = None
    """A pattern that any passage making the disclosure matches."""
    is_common: bool = False
    """Whether policies use the topic's words for much else."""
    weight: float = 0.6
    """How much the label's absence matters to a lead's rank."""


class Hints(Settings, frozen=True, kw_only=True):
    """The patterns and weights that history uses beside the model. `lexicons/history.toml` explains each field."""

    sale_labels: tuple[str, ...]
    sharing_labels: tuple[str, ...]
    collection_labels: tuple[str, ...]
    opt_outs: tuple[str, ...]
    archive_changes: str
    side_pages: frozenset[str]
    dismissals: frozenset[str]
    asks: str
    self_service: str
    beside_the_point: str
    exceptions: str
    places: str
    sends: str
    announces_rights: str
    names_right: str
    admits_sale: str
    denies_sale: str
    promises_no_sale: str
    no_promise: str
    made: dict[str, float]
    gone: dict[str, float]
    labels: dict[str, LabelHints]

    def of(self, label: str) -> LabelHints:
        """Return a label's hints, or the defaults if it has none."""
        return self.labels.get(label) or LabelHints()


@cache
def load_hints() -> Hints:
    return load_settings(Hints, "history", folder="lexicons")
