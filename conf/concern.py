"""Concerns: what a policy may say that a law forbids or finds too little. A rulebook's `[[concerns]]` define them."""

from datetime import date
from functools import cache
from typing import Annotated, Literal

import msgspec

from smallprint.conf.label import Id
from smallprint.conf.settings import FOLDER, Settings, load_settings
from smallprint.conf.term import Aside, Probability, Stance

Sourced = Literal["read", "secondary", "memory"]


class Criterion(Settings, frozen=True, kw_only=True, omit_defaults=True):
    """One test of a term's value, of the stance on some topics, or of a fact about the business."""

    term: Id | None = None
    """Alone, it holds if the policy states any value."""
    has: tuple[str, ...] = ()
    """The value, or a member of the set, is one of these."""
    lacks: tuple[str, ...] = ()
    """No member of the set is one of these."""
    above: int | None = None
    fewer_than: int | None = None
    """The set has fewer members than this."""
    required: bool = False
    """Only members count that are labels which the law asks for on the day."""
    addressed: bool = False
    """Only statements count that name the law's people, and not those that are for everyone."""
    aside: Aside | None = None
    """Passages that do not count for the term, or whose admissions do not count against a denial."""
    topics: tuple[str, ...] = ()
    stances: tuple[Stance, ...] = ("affirms",)
    """A passage takes one of these stances on one of the topics."""
    fact: Id | None = None
    equals: bool = True
    """The fact is known to have this value."""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.term, self.topics, self.fact))) != 1:
            raise ValueError("a test needs exactly one of `term`, `topics` and `fact`")


class ConcernRule(Settings, frozen=True, kw_only=True, omit_defaults=True):
    """One case in which a law raises a concern. Of several cases that hold, the last gives the citation."""

    concern: Id
    case: str = ""
    """Tells apart the cases of one concern, so that a file which extends this one can change each."""
    title: str
    requires: str | None = None
    """What the law asks instead."""
    citation: str
    in_force_from: date
    until: date | None = None
    """The last day on which the case holds."""
    sourced: Sourced | None = None
    when: Annotated[tuple[Criterion, ...], msgspec.Meta(min_length=1)]
    """All must hold. The passages of the first are quoted first."""
    unless: tuple[Criterion, ...] = ()
    """None may hold. Here a stance counts even where another passage outweighs it."""
    least: Probability = 0.5
    """The least probability at which it is raised."""
    from_absence: bool = False
    """Whether it rests on what the policy does not say, and so needs the whole policy to have been read."""
    unfair_if: str | None = None
    """An exception that the text may not show, as the words that complete "No concern if"."""
    advice: str | None = None
    wording: str | None = None
    """A sentence for the policy's author to start from."""

    def is_in_force(self, day: date) -> bool:
        return self.in_force_from <= day <= (self.until or date.max)


class _Charged(Settings, frozen=True, kw_only=True):
    charged: dict[str, str]


@cache
def charged_cases() -> dict[str, str]:
    """Map the labels and concerns that regulators have charged, the most pressing first, to the cases."""
    return load_settings(_Charged, FOLDER / "rulebooks" / "shared" / "charged.toml", folder="rulebooks").charged
