"""What laws ask a policy to disclose, and from when. `rule_files` reads them from `rulebooks/` or a user's file."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from smallprint.conf.label import Id, Labels
from smallprint.conf.settings import Settings, fingerprint

DEFAULT = "ccpa"
QUESTIONS = "questions"
"""The `law` under which a lake lists the answers to questions."""
LawId = Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9][a-z0-9_-]*\Z")]
Sourced = Literal["read", "secondary", "memory"]
SOURCED = {
    "read": "wording read in an unofficial copy",
    "secondary": "from a secondary source",
    "memory": "from memory, unverified",
    None: "source not stated",
}
LawNames = str | Path | Sequence[str | Path]


class Condition(Settings, frozen=True, kw_only=True):
    text: str
    """It completes "required only if"."""
    shown_by: tuple[Id, ...] = ()
    """Labels, or the fact `sells`. A policy that discloses one of them shows that the condition holds."""


class Amendment(Settings, frozen=True, kw_only=True):
    """What a later version of the law changes in a rule."""

    in_force_from: date
    citation: str | None = None
    requires: str | None = None
    exception: str | None = None
    condition: Condition | None = None
    sourced: Sourced | None = None


class Rule(Settings, frozen=True, kw_only=True):
    mandate: Id
    title: str
    requires: str
    citation: str
    in_force_from: date
    accepts_none: bool = False
    """Whether saying "we do not do this" meets the mandate."""
    none_covers_sharing_from: date | None = None
    """From this day on, a denial of part (of sale, but not of sharing) is not enough."""
    exception: str | None = None
    """The denial that meets it. It completes "say that"."""
    condition: Condition | None = None
    yearly: bool = True
    """For the date of the last update: whether an update is due every 12 months."""
    sourced: Sourced | None = None
    advice: str | None = None
    amendments: tuple[Amendment, ...] = ()

    def on(self, day: date) -> "Rule":
        """The version in force on the day, or else the first."""
        rule = self
        for amendment in self.amendments:
            if amendment.in_force_from <= day:
                changed = {key: value for key, value in msgspec.structs.asdict(amendment).items() if value}
                rule = msgspec.structs.replace(rule, **changed | {"in_force_from": self.in_force_from})
        return rule

    @property
    def versions(self) -> list["Rule"]:
        return [self.on(day) for day in (date.min, *self.dates)]

    @property
    def dates(self) -> list[date]:
        """The days on which what it asks changes."""
        days = (self.in_force_from, self.none_covers_sharing_from, *(each.in_force_from for each in self.amendments))
        return sorted({day for day in days if day})


class Rules(Settings, frozen=True, kw_only=True):
    """One law. The defaults are those of the first rule format, which knew only the CCPA."""

    law: LawId = DEFAULT
    name: str
    caveat: str
    protects: str | None = "us-ca"
    """A region's id. None for a law that protects anyone."""
    counts_any_region: bool = True
    """Whether a right counts whoever it is granted to."""
    unchecked: tuple[str, ...] = ()
    """What the law also asks for, and no label covers."""
    rules: tuple[Rule, ...]

    def __post_init__(self) -> None:
        named = [rule.mandate for rule in self.rules]
        if not named or len(set(named)) < len(named):
            raise ValueError(f"each rule needs a mandate of its own, got {named}")

    @property
    def id(self) -> str:
        return f"{self.law}-{fingerprint(self, length=8)}"


class Laws(Settings, frozen=True, kw_only=True):
    """Those of one check or audit, in the order in which they were named."""

    laws: tuple[Rules, ...]

    def __iter__(self) -> Iterator[Rules]:
        return iter(self.laws)

    def __len__(self) -> int:
        return len(self.laws)

    def __getitem__(self, law: str) -> Rules:
        return {rules.law: rules for rules in self.laws}[law]

    @property
    def first(self) -> Rules:
        return self.laws[0]

    @property
    def id(self) -> str:
        return self.first.id if len(self) == 1 else f"{len(self)}-laws-{fingerprint(self, length=8)}"

    @property
    def titles(self) -> dict[str, str]:
        """Of each label that any of them asks for, from the first that does."""
        titles: dict[str, str] = {}
        for rules in self.laws:
            for rule in rules.rules:
                titles.setdefault(rule.mandate, rule.title)
        return titles

    @property
    def mandates(self) -> list[str]:
        return list(self.titles)


def load_rules(name_or_path: str | Path = DEFAULT) -> Rules:
    from smallprint.conf.rule_files import read_rules  # It builds on the types above.

    return read_rules(name_or_path)


def load_laws(given: LawNames = DEFAULT, questions: Labels | None = None) -> Laws:
    """From names of laws or of groups of them, and paths: in a list, or in one string with commas between.

    A rule may name one of `questions` as it would a bundled label.
    """
    from smallprint.conf.rule_files import read_laws

    return read_laws(given, questions)
