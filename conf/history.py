"""The settings of an audit's trends and leads, and the hints that help it compare versions of a policy."""

from collections.abc import Iterable
from functools import cache
from typing import Literal

import msgspec

from smallprint.conf.settings import Positive, Settings, load_settings

OF_DISCLOSURE = ("added", "removed", "moved", "narrowed", "refused", "dropped_refusal")
"""The kinds of change in what a policy discloses."""
OF_PRACTICE = (
    *("dropped_denial", "weakened_denial", "began_selling", "stopped_selling", "stopped_naming"),
    *("began_sharing", "stopped_sharing", "began_contradicting", "stopped_contradicting"),
    *("new_third_party", "dropped_third_party", "term_changed", "date_unchanged"),
)
"""The other kinds of change, which are mostly in what a policy says that its business does."""
CHANGES = (*OF_DISCLOSURE, *OF_PRACTICE)
WORSE, BETTER, NEUTRAL = "worse", "better", "neutral"
"""A change's direction, for the consumer."""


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
    regions: dict[str, tuple[str, ...]] = msgspec.field(default_factory=dict)
    """Maps a site's key to the areas, such as `us` and `europe`, whose laws give it leads whatever its text shows."""

    def covers(self, keys: Iterable[str]) -> bool:
        """Return whether the site that has these keys may be a lead."""
        return self.coverage is None or not self.coverage.isdisjoint(keys)


class Hints(Settings, frozen=True, kw_only=True):
    """What history knows beside the statements. `lexicons/history.toml` explains each field."""

    sale_labels: tuple[str, ...]
    sharing_labels: tuple[str, ...]
    collection_labels: tuple[str, ...]
    opt_outs: tuple[str, ...]
    archive_changes: str
    side_pages: frozenset[str]
    dismissals: frozenset[str]
    term_labels: dict[str, tuple[str, ...]]
    weights: dict[str, float]
    worsened: dict[str, float]

    def weight(self, subject: str) -> float:
        """Return how much a missing label, a concern or a kind of lead matters to a lead's rank."""
        return self.weights.get(subject, 0.3)


@cache
def load_hints() -> Hints:
    return load_settings(Hints, "history", folder="lexicons")
