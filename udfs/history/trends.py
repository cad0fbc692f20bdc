"""Counts sites, not captures, by period. Tallies of any number of sites add up."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.errors import InputError
from smallprint.conf.history import History
from smallprint.conf.region import people_of
from smallprint.udfs.history.mandates import CODES, WORST_DISCLOSED, Codes, Mandate
from smallprint.udfs.history.standings import Standing

SMALL = 30
"""Fewer sites than this make a share too unsteady to read."""
OWN_DIMENSIONS = ALL, STAY, STANDING, RIGHTS, TEMPLATES = "all", "stay", "standing_days", "rights", "templates"
ONCE, NO_VALUE = "counted once", "(none)"
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_Z = 1.96
Key = tuple[str, str, int]
"""Dimension, value and period."""
Counts = NDArray[np.int32]
"""Sites, then those that disclose each mandate, that refer elsewhere for it, and that were not assessed on it."""


@dataclass(frozen=True)
class Periods:
    """They are numbered from the year 0."""

    unit: str

    def of(self, day: date) -> int:
        return (12 * day.year + day.month - 1) // _MONTHS[self.unit]

    def last_day(self, period: int) -> date:
        year, month = divmod((period + 1) * _MONTHS[self.unit], 12)
        return date(year, month + 1, 1) - timedelta(1)

    def name(self, period: int) -> str:
        day = self.last_day(period)
        return f"{day.year}" + {"year": "", "quarter": f"-Q{day.month // 3}", "month": f"-{day.month:02}"}[self.unit]

    def named(self, name: str) -> int:
        """A year, a quarter, a month or a day."""
        if not (found := re.fullmatch(r"([12]\d{3})(?:-?Q([1-4])|-(0[1-9]|1[0-2])(?:-\d\d)?)?", name.strip(), re.I)):
            raise InputError(f"{name!r} is no period. Write it as 2021, 2021-Q3 or 2021-07.")
        return self.of(date(int(found[1]), 3 * int(found[2]) if found[2] else int(found[3] or 1), 1))


class Moment(NamedTuple):
    """All that a tally needs of one standing. It can be stored, and counted again later."""

    day: date
    verdicts: bytes
    """A code for each mandate of the tally."""
    for_europeans: list[int]
    """The places of the mandates that are granted to Europeans only."""
    groups: dict[str, str]
    doc_ids: list[str]
    """The main policy first."""


def moments_of(timeline: Sequence[Standing], mandates: Sequence[Mandate], history: History) -> list[Moment]:
    numbers = np.array([mandate.number for mandate in mandates])
    moments = []
    for standing in timeline:
        assert standing.day
        groups = groups_of(standing, history)
        european = _for_europeans_only(standing)
        places = [at for at, mandate in enumerate(mandates) if mandate.label in european] if european else []
        doc_ids = [capture.doc_id for capture in standing.captures]
        moments.append(Moment(standing.day, standing.codes[numbers].tobytes(), places, groups, doc_ids))
    return moments


def groups_of(standing: Standing, history: History) -> dict[str, str]:
    """Its value in each dimension that trends are broken down by."""
    groups = {"source": standing.main.collection, "audience": standing.audience}
    groups["language"] = standing.main.language
    groups["generator"] = standing.main.generator or NO_VALUE
    for column in history.by:
        groups[column] = next(filter(None, (each.column(column) for each in standing.captures)), NO_VALUE)
    return groups


def _for_europeans_only(standing: Standing) -> set[str]:
    grants = [each for capture in standing.captures for each in capture.disclosures.values() if each.evidence]
    european = [each for each in grants if each.regions and people_of(each.regions) == "europeans"]
    return {each.label for each in european} - {each.label for each in grants if each not in european}


class Tally:
    """Of the laws of one area, since they share a site's timeline."""

    def __init__(self, mandates: Sequence[Mandate], history: History) -> None:
        self._mandates, self._history, self._periods = mandates, history, Periods(history.period)
        self.counts: dict[Key, Counts] = defaultdict(lambda: np.zeros(1 + 3 * len(mandates), np.int32))
        self.panel: tuple[int, int] | None = None

    def add_site(self, moments: Sequence[Moment], last_day: date) -> list[range]:
        """Count a site, and return the periods in which each moment counts. `last_day` is the latest capture's."""
        days, periods = self._history.standing_days, self._periods
        present: list[tuple[int, Counts]] = []
        spans = []
        ends = [*(periods.of(moment.day) for moment in moments[1:]), periods.of(last_day) + 1]
        for moment, end in zip(moments, ends, strict=True):
            first = periods.of(moment.day)
            counts, counted = _counts_of(np.frombuffer(moment.verdicts, np.uint8)), len(present)
            not_european = counts.copy()
            not_european[1:][moment.for_europeans] = 0
            for period in range(first, end):
                age = 0 if period == first else (min(periods.last_day(period), last_day) - moment.day).days
                for limit in (days // 2, days * 2, "unlimited"):
                    if isinstance(limit, str) or age <= limit:
                        self.counts[STANDING, str(limit), period] += counts
                if age <= days:
                    present.append((period, counts))
                    self.counts[RIGHTS, "not for Europeans only", period] += not_european
                    for dimension, value in ((ALL, ""), *moment.groups.items()):
                        self.counts[dimension, value, period] += counts
            spans.append(range(first, first + len(present) - counted))
        for run in np.split(np.arange(len(present)), np.flatnonzero(np.diff([p for p, _ in present]) > 1) + 1):
            for at in run:
                self.counts[STAY, f"{present[run[0]][0]} {present[run[-1]][0]}", present[at][0]] += present[at][1]
        return spans

    def add_group(self, dimension: str, value: str, period: int, verdicts: Codes) -> None:
        """Count a group of sites in one period, from their verdicts of shape (sites, mandates)."""
        self.counts[dimension, value, period] += _counts_of(verdicts).sum(axis=0)

    def choose_panel(self) -> None:
        """Call it once all sites are in."""
        if named := self._history.panel:
            self.panel = self._periods.named(named[0]), self._periods.named(named[1])
        elif stays := self._stays():
            spans = {(first, last) for first, _ in stays for _, last in stays if first <= last}
            firsts, lasts, sites = np.array([(*stay, count) for stay, count in stays.items()]).T
            # A span of one period shows no trend.
            self.panel = max(
                sorted(spans),
                key=lambda span: (span[1] - span[0]) * int(sites[(firsts <= span[0]) & (lasts >= span[1])].sum()),
            )

    def _stays(self) -> dict[tuple[int, int], int]:
        """How many sites were there from one period to another without a break."""
        stays = (
            (_span(value), period, counts) for (kind, value, period), counts in self.counts.items() if kind == STAY
        )
        return {span: int(counts[0]) for span, period, counts in stays if period == span[0]}

    def trends(self) -> Iterator[dict[str, object]]:
        periods = [period for dimension, _, period in self.counts if dimension == STANDING]
        stays = self._stays()
        for period in range(min(periods), max(periods) + 1) if periods else ():
            moves = {
                "entering": sum(count for (first, _), count in stays.items() if first == period),
                "leaving": sum(count for (_, last), count in stays.items() if last == period - 1),
            }
            panel = None
            if self.panel and self.panel[0] <= period <= self.panel[1]:
                members = [
                    f"{first} {last}" for first, last in stays if first <= self.panel[0] and last >= self.panel[1]
                ]
                panel = sum(
                    (self.counts[STAY, member, period] for member in members),
                    np.zeros_like(self.counts[ALL, "", period]),
                )
            fixed: list[dict[str, int]] = [{}] * len(self._mandates)
            if panel is not None:
                fixed = [{"panel_sites": sites, "panel_disclosing": made} for sites, made, _ in _by_mandate(panel)]
            for row, of_panel in zip(self._rows(period, self.counts[ALL, "", period]), fixed, strict=True):
                yield row | moves | of_panel

    def breakdowns(self) -> Iterator[dict[str, object]]:
        for (dimension, value, period), counts in sorted(self.counts.items()):
            if dimension not in (ALL, STAY):
                yield from ({"dimension": dimension, "value": value} | row for row in self._rows(period, counts))

    def _rows(self, period: int, counts: Counts) -> Iterator[dict[str, object]]:
        name, last_day = self._periods.name(period), self._periods.last_day(period)
        for mandate, (sites, disclosing, referring) in zip(self._mandates, _by_mandate(counts), strict=True):
            share, low, high = wilson(disclosing, sites) if sites else (None, None, None)
            yield {
                "period": name,
                "ends": last_day,
                "law": mandate.law,
                "mandate": mandate.label,
                "sites": sites,
                "disclosing": disclosing,
                "refers_elsewhere": referring,
                "small": sites < SMALL,
                "share": share,
                "low": low,
                "high": high,
            }


def _counts_of(codes: Codes) -> Counts:
    """Return the counts of one site's verdicts, or a row of them for each row of verdicts."""
    parts = (codes <= WORST_DISCLOSED, codes == CODES["refers_elsewhere"], codes == CODES["not_assessed"])
    return np.concatenate([np.ones_like(codes[..., :1]), *parts], axis=-1, dtype=np.int32)


def _by_mandate(counts: Counts) -> list[list[int]]:
    """The sites that were assessed, those that disclose it, and those that refer elsewhere."""
    disclosing, referring, unassessed = counts[1:].reshape(3, -1)
    return np.stack([counts[0] - unassessed, disclosing, referring], axis=1).tolist()


def _span(value: str) -> tuple[int, int]:
    first, last = map(int, value.split())
    return first, last


@lru_cache(100_000)
def wilson(count: int, total: int) -> tuple[float, float, float]:
    """A share, and its 95% interval."""
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return round(count / total, 4), round(max(middle - reach, 0), 4), round(min(middle + reach, 1), 4)
