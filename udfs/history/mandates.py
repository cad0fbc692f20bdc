"""All that the laws of an audit ask for, in one order. A history holds a site's verdicts as an array in that order."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.region import load_regions
from smallprint.conf.rules import Rule, Rules

BEST_FIRST = (
    *("found", "stated_none", "refers_elsewhere", "not_assessed"),
    *("other_region", "not_found", "conditional", "not_in_force"),
)
CODES = {verdict: code for code, verdict in enumerate(BEST_FIRST)}
"""A verdict's code is its place above, so the best of several is the least."""
WORST_DISCLOSED = CODES["stated_none"]
Codes = NDArray[np.uint8]
US, EUROPE = "us", "europe"


class Mandate(NamedTuple):
    number: int
    """Its place in the arrays."""
    rules: Rules
    rule: Rule
    area: str | None

    @property
    def label(self) -> str:
        return self.rule.mandate

    @property
    def law(self) -> str:
        return self.rules.law


class Mandates:
    def __init__(self, laws: Iterable[Rules]) -> None:
        self.all: list[Mandate] = []
        self.by_label: dict[str, list[Mandate]] = defaultdict(list)
        self.by_area: dict[str | None, list[Mandate]] = defaultdict(list)
        self.by_law: dict[str, dict[str, Mandate]] = defaultdict(dict)
        for rules in laws:
            for rule in rules.rules:
                mandate = Mandate(len(self.all), rules, rule, area_of(rules))
                self.all.append(mandate)
                self.by_label[mandate.label].append(mandate)
                self.by_area[mandate.area].append(mandate)
                self.by_law[mandate.law][mandate.label] = mandate


def area_of(rules: Rules) -> str | None:
    """The part of the world that a law is for, such as `us` or `europe`. Editions of a policy differ by these."""
    return rules.protects and (load_regions()[rules.protects].within or rules.protects)
