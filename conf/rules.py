"""What laws ask a policy to disclose, and from when. `rule_files` reads these types from TOML."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated

import msgspec

from smallprint.conf.concern import ConcernRule, Sourced
from smallprint.conf.label import Id
from smallprint.conf.settings import Settings, fingerprint
from smallprint.conf.term import Term, bundled_terms

DEFAULT = "ccpa"
"""The law that applies when the user names none."""
QUESTIONS = "questions"
"""The `law` under which a lake lists the answers to questions."""
LawId = Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9][a-z0-9_-]*\Z")]
SOURCED = {
    "read": "wording read in an unofficial copy",
    "secondary": "from a secondary source",
    "memory": "from memory, unverified",
    None: "source not stated",
}
"""What each value of a rule's `sourced` means, in the words that users see."""
LawNames = str | Path | Sequence[str | Path]
"""Laws as a user gives them: names of laws or of groups, and paths, in a list or with commas between."""


class Condition(Settings, frozen=True, kw_only=True):
    """What must be true of a business for a rule to bind it."""

    text: str
    """The words that complete "required only if", for the user."""
    shown_by: tuple[Id, ...] = ()
    """Labels, or topics such as `sells`. A policy that discloses or admits one shows that the condition holds."""
    facts: tuple[Id, ...] = ()
    """Facts that a business may state. The condition holds if any is true, and fails if all are false."""

    def settled_by(self, facts: Mapping[str, bool]) -> bool | None:
        """Return whether the condition holds by a business's facts, or None if they leave it open."""
        known = [facts.get(name) for name in self.facts]
        return True if any(known) else False if known and None not in known else None


class Amendment(Settings, frozen=True, kw_only=True):
    """What a later version of the law changes in a rule."""

    in_force_from: date
    citation: str | None = None
    requires: str | None = None
    exception: str | None = None
    condition: Condition | None = None
    sourced: Sourced | None = None


class Rule(Settings, frozen=True, kw_only=True):
    """One law's demand for one label, with its citation, its start and its later versions."""

    mandate: Id
    """The id of the label that the law asks for."""
    title: str
    requires: str
    citation: str
    in_force_from: date
    accepts_none: bool = False
    """Whether saying "we do not do this" meets the mandate."""
    none_covers_sharing_from: date | None = None
    """From this day on, a denial of part (of sale, but not of sharing) is not enough."""
    exception: str | None = None
    """The denial that meets the rule, as the words that complete "say that"."""
    condition: Condition | None = None
    yearly: bool = True
    """For the date of the last update: whether an update is due every 12 months."""
    sourced: Sourced | None = None
    advice: str | None = None
    """What the to-do list tells a policy's author to add."""
    wording: str | None = None
    """A sentence for that author to start from."""
    amendments: tuple[Amendment, ...] = ()

    def on(self, day: date) -> "Rule":
        """Return the rule as amended up to the day. Before it is in force, that is its first version."""
        rule = self
        for amendment in self.amendments:
            if amendment.in_force_from <= day:
                changed = {key: value for key, value in msgspec.structs.asdict(amendment).items() if value}
                rule = msgspec.structs.replace(rule, **changed | {"in_force_from": self.in_force_from})
        return rule

    @property
    def versions(self) -> list["Rule"]:
        """The rule as it first stood, and as it stands on each of its `dates`."""
        return [self.on(day) for day in (date.min, *self.dates)]

    @property
    def dates(self) -> list[date]:
        """The days on which the rule starts or changes, in order."""
        days = (self.in_force_from, self.none_covers_sharing_from, *(each.in_force_from for each in self.amendments))
        return sorted({day for day in days if day})


class Rules(Settings, frozen=True, kw_only=True):
    """One law and its rules. The defaults are those of a format 1 lake, whose only law was C3PA's twelve as `ccpa`."""

    law: LawId = DEFAULT
    name: str
    caveat: str
    protects: str | None = "us-ca"
    """The id of the region whose people the law protects. None for a law that protects anyone."""
    counts_any_region: bool = True
    """Whether a right counts whoever it is granted to."""
    unchecked: tuple[str, ...] = ()
    """What the law also asks for, and no label covers."""
    rules: tuple[Rule, ...]
    concerns: tuple[ConcernRule, ...] = ()
    terms: tuple[Term, ...] = ()
    """Terms of the rulebook's own, which are read beside the bundled ones."""

    def __post_init__(self) -> None:
        named = [rule.mandate for rule in self.rules]
        if not named or len(set(named)) < len(named):
            raise ValueError(f"each rule needs a mandate of its own, got {named}")

    @property
    def id(self) -> str:
        """The law's name with a hash of its rules, as a lake's column `rules` holds it."""
        return f"{self.law}-{fingerprint(self, length=8)}"


class Laws(Settings, frozen=True, kw_only=True):
    """The laws of one check or audit, in the order in which the user named them."""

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
        """Map each label that some law asks for to its title, under the first law that does."""
        titles: dict[str, str] = {}
        for rules in self.laws:
            for rule in rules.rules:
                titles.setdefault(rule.mandate, rule.title)
        return titles

    @property
    def terms(self) -> dict[str, Term]:
        """The bundled terms and those of the rulebooks, by id."""
        return bundled_terms() | {term.id: term for rules in self.laws for term in rules.terms}

    @property
    def facts(self) -> set[str]:
        """The names of the facts about a business that settle some condition or concern."""
        conditions = [each.condition for rules in self.laws for rule in rules.rules for each in rule.versions]
        tests = [test for rules in self.laws for case in rules.concerns for test in (*case.when, *case.unless)]
        return {name for each in conditions if each for name in each.facts} | {each.fact for each in tests if each.fact}

    @property
    def mandates(self) -> list[str]:
        """The ids of all the labels that some law asks for."""
        return list(self.titles)
