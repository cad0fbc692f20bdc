"""Proposes the data and the receivers that a passage may mean. The linker decides which it does mean.

A flow belongs to the passage that completes it, so every candidate is named in that passage or before it.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from smallprint.udfs.annotate.sharing.aspects import DEIDENTIFIED, KINDS, OTHER, SPECIFIC
from smallprint.udfs.annotate.sharing.cues import DENIALS, VERBS
from smallprint.udfs.annotate.sharing.passages import ScoredPassage, cues_of

DATA, RECEIVERS = SPECIFIC | {DEIDENTIFIED}, frozenset(KINDS)
GIVING = ("shares", "shares_on_condition", "sells")
DENYING = ("denies_sharing", "denies_selling")
OWN, HEADER, LEAD_IN, ROW = LAYOUT = "own", "header", "lead_in", "row"
"""The places that are part of the passage's own statement. A name from any other place rests on a reference."""
PARAGRAPH, SAME_LIST, SECTION, EARLIER_SECTION, LIST = "paragraph", "same_list", "section", "earlier_section", "list"
COLLECTED = "collected"
"""Anywhere earlier that the text says what it collects, which "all the categories that we collect" may mean."""

_UNREAD = ("heading", "link", "dialog")
_HINTS = (*GIVING, *DENYING, *KINDS)
_LEAST_HINT, _LEAST_NAMED = 0.1, 0.3
_REACH, _MOST_SOURCES, _HINT_REACH = 20, 3, 4
_LEAST_LISTED = 2


class Candidate(NamedTuple):
    """A category or a kind of receiver, and where it is named."""

    name: str
    place: str
    """How the source stands to the passage."""
    source: int
    """The position of the segment that names it. For a table's header, that of the passage."""
    rank: int = 0
    """How many passages between the source and the passage name something on the same side."""


class Surroundings:
    """Finds the candidates of a text's passages. The time for one passage does not depend on the text's length."""

    def __init__(self, passages: Sequence[ScoredPassage]) -> None:
        self.passages = passages
        self._hints = [each.probability(_HINTS) for each in passages]
        self._named = [
            each.cues.union(name for name, probability in each.probabilities.items() if probability >= _LEAST_NAMED)
            for each in passages
        ]
        self._headings: list[int | None] = []
        for at, each in enumerate(passages):
            self._headings.append(at if each.segment.kind == "heading" else self._headings[-1] if at else None)
        self._lists = list(self._lists_before())
        self._collected: dict[str, int] = {}
        for at, each in enumerate(passages):
            opening = each if each.lead_in is None or each.cues & VERBS else passages[each.lead_in]
            if "collects" in opening.aspects & opening.cues and DENIALS.isdisjoint(opening.cues | each.cues):
                self._collected = dict.fromkeys(each.aspects & each.cues & SPECIFIC, at) | self._collected

    def may_share(self, position: int) -> bool:
        """Return whether a passage hints at sharing, or names data or a receiver soon after a passage that does."""
        here = self.passages[position]
        if here.segment.kind in _UNREAD:
            return False
        near = [*range(max(position - _HINT_REACH, 0), position), *filter(None, [here.lead_in])]
        if self._hints[position] >= _LEAST_HINT:
            return True
        follows_hint = any(self._hints[at] >= 0.5 for at in near) or not cues_of(here.header_mentions).isdisjoint(
            _HINTS
        )
        return follows_hint and bool(self._named[position] & (DATA | RECEIVERS))

    def receivers(self, position: int) -> list[Candidate]:
        """Return the kinds of receiver that the passage may mean, including a third party at large."""
        return [*self._around(position, RECEIVERS), Candidate(OTHER, OWN, position)]

    def data(self, position: int) -> list[Candidate]:
        """Return the categories that the passage may mean, including those of the last list of categories."""
        listed = [Candidate(name, LIST, source) for name, source in self._lists[position].items()]
        if "categor" in self.passages[position].segment.text.lower():
            collected = sorted(self._collected.items() - self._lists[position].items())
            listed += [Candidate(name, COLLECTED, source) for name, source in collected if source < position]
        return [*self._around(position, DATA), *listed]

    def _around(self, position: int, names: frozenset[str]) -> Iterator[Candidate]:
        here, heading = self.passages[position], self._headings[position]
        yield from (Candidate(name, OWN, position) for name in sorted(names & {*here.cues, *here.probabilities}))
        names_left = names - (here.aspects & here.cues)
        header = position if heading is None or here.row is not None else heading
        yield from (Candidate(name, HEADER, header) for name in sorted(names_left & cues_of(here.header_mentions)))
        if here.lead_in is not None:
            yield from (
                Candidate(name, LEAD_IN, here.lead_in) for name in sorted(names_left & self._named[here.lead_in])
            )
        rank = 0
        for source in range(position - 1, max(position - _REACH, 0) - 1, -1):
            if source != here.lead_in and names & self._named[source]:
                place = self._place(source, position)
                if rank < _MOST_SOURCES or place == ROW:
                    yield from (
                        Candidate(name, place, source, rank) for name in sorted(names_left & self._named[source])
                    )
                rank += 1

    def _place(self, source: int, position: int) -> str:
        there, here = self.passages[source], self.passages[position]
        if here.row is not None and there.row == here.row:
            return ROW
        if there.segment.block == here.segment.block:
            return PARAGRAPH
        if self._headings[source] != self._headings[position] or there.row is not None:
            return EARLIER_SECTION
        return SAME_LIST if here.lead_in is not None and there.lead_in == here.lead_in else SECTION

    def _lists_before(self) -> Iterator[dict[str, int]]:
        """Yield, for each position, the categories of the last list or table that has ended, and where each is named.

        A category is left out if its row or item denies something, as in "Biometric data | Collected: No".
        """
        last: dict[str, int] = {}
        for (is_table, lead_in), run in groupby(enumerate(self.passages), lambda each: _list_of(each[1])):
            members = list(run)
            yield from [last] * len(members)
            if is_table or lead_in is not None:
                denied = {_entry(each) for _, each in members if each.aspects & {*DENYING, "denies_collecting"}}
                kept = [(at, each) for at, each in reversed(members) if _entry(each) not in denied]
                named = {name: at for at, each in kept for name in sorted(each.aspects & SPECIFIC)}
                last = named if len(set(named.values())) >= _LEAST_LISTED else last


def _list_of(passage: ScoredPassage) -> tuple[bool, int | None]:
    """Return a key that the members of one table or list share."""
    return (True, None) if passage.row is not None else (False, passage.lead_in)


def _entry(passage: ScoredPassage) -> int:
    """Return a key that the segments of one row or item share."""
    return passage.segment.block if passage.row is None else passage.row
