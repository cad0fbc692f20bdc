"""A lead, and what its finders know of a site."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from typing import NamedTuple

from smallprint.conf.region import load_regions
from smallprint.conf.topic import POINTER
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.mandates import Mandate
from smallprint.udfs.history.standings import Standing

_NAMES_LAW, NAMES_AREA, _NAMES_NEITHER = 1.0, 0.5, 0.2
"""A policy that shows no sign of a law may be of a business that the law does not cover."""
_HALF_LIFE_DAYS = 730


class Lead(NamedTuple):
    mandate: Mandate
    kind: str
    summary: str
    passage: str | None
    likelihood: float
    weight: float
    capture: Capture

    @property
    def priority(self) -> float:
        return round(self.likelihood * self.weight, 3)

    def row(self) -> dict[str, object]:
        capture = self.capture
        return {
            "law": self.mandate.law,
            "mandate": self.mandate.label,
            "kind": self.kind,
            "summary": self.summary,
            "citation": self.mandate.rule.on(capture.captured_at or date.today()).citation,
            "passage": self.passage,
            "priority": self.priority,
            "likelihood": round(self.likelihood, 2),
            **{name: getattr(capture, name) for name in ("captured_at", "source", "url", "sha256", "doc_id")},
        }


@dataclass
class Case:
    """A site under the laws of one area."""

    latest: Standing
    mandates: Sequence[Mandate]
    changes: Sequence[Change]
    """In order of date."""

    def __post_init__(self) -> None:
        self._names = cache(self._names_region)

    @cached_property
    def by_mandate(self) -> dict[int, list[Change]]:
        """Those of the editions and pages that count here."""
        changes = defaultdict(list)
        for change in self.changes:
            after = change.after
            if change.mandate and after.is_for(change.mandate.area) and after.is_side_page == self.latest.is_side_page:
                changes[change.mandate.number].append(change)
        return changes

    def applies(self, mandate: Mandate) -> float:
        """How far the policy itself shows that the law applies."""
        if not mandate.rules.protects:
            return _NAMES_LAW
        if not any(mandate.area in capture.laws_named for capture in self.latest.captures):
            return _NAMES_NEITHER
        return _NAMES_LAW if self._names(mandate.rules.protects) else NAMES_AREA

    def _names_region(self, region: str) -> bool:
        # Testing the word's start afterwards lets a pattern be searched by its first letters, which is much faster.
        return any(
            not text[: found.start()][-1:].isalnum()
            for text in (capture.text.lower for capture in self.latest.captures)
            for name in load_regions()[region].names
            for found in re.finditer(rf"{name}\b", text)
        )

    @cached_property
    def points_vaguely(self) -> bool:
        """Whether the policy speaks of a state notice, where it may keep what it lacks."""
        return any(capture.said(POINTER) for capture in self.latest.captures)

    def may_make(self, label: str) -> bool:
        """Return whether some passage is on the label's topic, though it is not taken for the disclosure."""
        return any(capture.said_of(label) for capture in self.latest.captures)

    def fading(self, change: Change) -> float:
        """From 1 for a change that the latest capture shows first, down to a half."""
        assert self.latest.day and change.after.day
        return float(0.5 + 0.5 ** (1 + (self.latest.day - change.after.day).days / _HALF_LIFE_DAYS))
