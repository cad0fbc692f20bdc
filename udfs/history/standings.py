"""A site's standing on a date: its documents of that day, and the other pages that still stand."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.language import ENGLISH
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.mandates import BEST_FIRST, CODES, Codes, Mandate
from smallprint.udfs.history.pages import is_side_page


@dataclass(eq=False)
class Standing:
    day: date | None
    captures: list[Capture]
    """The main policy first."""
    threads: dict[Capture, int] = field(default_factory=dict)
    """Versions of one page share a number, in all the standings of a series."""

    def __post_init__(self) -> None:
        self.captures = sorted(self.captures, key=_main_first)

    @property
    def main(self) -> Capture:
        return self.captures[0]

    @cached_property
    def _decided(self) -> tuple[Codes, NDArray[np.intp]]:
        codes = np.stack([capture.codes for capture in self.captures])
        ranks = codes.copy()
        if any(capture.is_state_notice for capture in self.captures):
            # A pointer to a notice that was scanned no longer leaves the question open.
            ranks[ranks == CODES["refers_elsewhere"]] = len(CODES)
        deciding = ranks.argmin(axis=0)
        return codes[deciding, np.arange(len(deciding))], deciding

    @property
    def codes(self) -> Codes:
        """The best verdict on each mandate."""
        return self._decided[0]

    @property
    def deciders(self) -> NDArray[np.intp]:
        """For each mandate, the place in `captures` of the one that gave that verdict."""
        return self._decided[1]

    def deciding(self, mandate: Mandate) -> Capture:
        return self.captures[int(self.deciders[mandate.number])]

    def verdict(self, mandate: Mandate) -> str:
        return BEST_FIRST[self.codes[mandate.number]]

    def version_of(self, capture: Capture, other: "Standing") -> Capture | None:
        """Our capture of the page that the other standing has this capture of."""
        thread = other.threads.get(capture, 0)
        return next((each for each in self.captures if self.threads.get(each, 0) == thread), None)

    @cached_property
    def is_partial(self) -> bool:
        return any(capture.is_partial for capture in self.captures)

    @cached_property
    def is_side_page(self) -> bool:
        return all(is_side_page(capture.page_name) and not capture.is_state_notice for capture in self.captures)

    @property
    def audience(self) -> str:
        audiences = {capture.audience for capture in self.captures}
        return next(each for each in ("us", "unknown", "non_us") if each in audiences)

    @property
    def pointer(self) -> str | None:
        """Words that send the reader to a state notice that was not scanned."""
        if any(capture.is_state_notice for capture in self.captures):
            return None
        return next((capture.pointer for capture in self.captures if capture.pointer), None)

    @cached_property
    def seller(self) -> Capture:
        """The capture that says the most about selling. An admission outweighs a denial."""
        return min(self.captures, key=lambda capture: ("yes", "no", "unclear").index(capture.sells))

    def is_for(self, area: str | None) -> bool:
        return any(capture.is_for(area) for capture in self.captures)


def english_first(language: str) -> str:
    """Return a key that sorts languages by their codes, but for English, in which more is read."""
    return "" if language == ENGLISH else language


def _main_first(capture: Capture) -> tuple[object, ...]:
    is_side = is_side_page(capture.page_name)
    return capture.is_partial, capture.is_state_notice, is_side, bool(capture.page_name), -capture.words, capture.doc_id


def timeline(by_series: Iterable[Iterable[Standing]], area: str | None, standing_days: int) -> list[Standing]:
    """One standing a date, over all archives.

    An edition for another area, a side page or a translation counts only while nothing better stands.
    """

    def remoteness(standing: Standing) -> tuple[bool, bool, str]:
        return not standing.is_for(area), standing.is_side_page, english_first(standing.main.language)

    standings = [(standing, number) for number, series in enumerate(by_series) for standing in series]
    standings.sort(key=lambda pair: (pair[0].day, remoteness(pair[0]), pair[0].main.doc_id))
    merged: list[Standing] = []
    last_series = None
    for standing, series in standings:
        assert standing.day
        last = merged[-1] if merged else None
        if last and last.day:
            still_stands = (standing.day - last.day).days <= standing_days
            if still_stands and series != last_series and remoteness(standing) > remoteness(last):
                continue
            if standing.day == last.day:
                standing = Standing(standing.day, merged.pop().captures + standing.captures)
        merged.append(standing)
        last_series = series
    return merged
