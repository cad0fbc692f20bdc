"""What the finders of leads know of one site under one law."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from smallprint.conf.language import ENGLISH
from smallprint.conf.region import load_regions
from smallprint.conf.rules import Rules
from smallprint.conf.topic import POINTER
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.mandates import Mandate, area_of
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.statements.description import is_for
from smallprint.udfs.statements.statement import LAW, Statement

NAMES_LAW, NAMES_AREA, _NAMES_NEITHER = 1.0, 0.5, 0.2
"""A policy that shows no sign of a law may be of a business that the law does not cover."""
MAYBE = 0.3
"""What is left of a lead's likelihood where the site may say it in a part or a place that was not read."""
_WHOLE_WORDS = 1000
_HALF_LIFE_DAYS = 730


@dataclass
class Case:
    standings: Sequence[Standing]
    """Those of the site's general policy, in order of date."""
    mandates: Sequence[Mandate]
    """All that the law asks for."""
    changes: Sequence[Change]
    """Those under the law, in order of date."""
    is_placed: bool = False
    """Whether the user says that the site is for the law's part of the world."""

    @property
    def latest(self) -> Standing:
        return self.standings[-1]

    @property
    def rules(self) -> Rules:
        return self.mandates[0].rules

    @cached_property
    def by_label(self) -> dict[str, list[Change]]:
        """The changes, by the label that they are filed under."""
        changes = defaultdict(list)
        for change in self.changes:
            if change.mandate:
                changes[change.mandate.label].append(change)
        return dict(changes)

    @cached_property
    def applies(self) -> float:
        """How far the policy shows that the law applies: it names the law or its people, or only a law of that area."""
        if not self.rules.protects:
            return NAMES_LAW
        region, captures = load_regions()[self.rules.protects], self.latest.captures
        names_law = any(each.value in (region.id, *region.names) for capture in captures for each in capture.said(LAW))
        grants = (each for capture in captures for right in capture.rights for each in capture.said_of(right))
        if names_law or any(region.id in each.included for each in grants):
            return NAMES_LAW
        # A policy in another language is not read for the names of laws.
        is_in_area = self.is_placed or any(
            area_of(self.rules) in capture.laws_named or capture.language != ENGLISH for capture in captures
        )
        return NAMES_AREA if is_in_area else _NAMES_NEITHER

    @cached_property
    def read_all(self) -> float:
        """How likely the policy is all that the site says: it is no stub, has its end, and names no further notice."""
        main = self.latest.main
        is_whole = main.has_basics and main.words > _WHOLE_WORDS and not main.ends_in_heading
        return (1 if is_whole else MAYBE) * (MAYBE if self.points_vaguely else 1)

    @cached_property
    def points_vaguely(self) -> bool:
        """Whether the policy speaks of a state notice, where it may keep what it lacks."""
        return any(capture.said(POINTER) for capture in self.latest.captures)

    def reaches(self, statement: Statement) -> bool:
        """Return whether a statement speaks to the people whom the law protects."""
        return is_for(statement, self.rules.protects)

    def is_in_force(self, mandate: Mandate) -> bool:
        return (self.latest.day or date.today()) >= mandate.rule.in_force_from

    def since(self, holds: Callable[[Standing], bool]) -> Standing:
        """Return the first of the last standings of which something holds. Those read in part are passed over."""
        first = self.latest
        for standing in reversed(self.standings[:-1]):
            if not standing.is_partial:
                if not holds(standing):
                    break
                first = standing
        return first

    def fading(self, change: Change) -> float:
        """Return 1 for a change that the latest capture shows first, and down to a half for an older one."""
        assert self.latest.day and change.after.day
        return float(0.5 + 0.5 ** (1 + max((self.latest.day - change.after.day).days, 0) / _HALF_LIFE_DAYS))
