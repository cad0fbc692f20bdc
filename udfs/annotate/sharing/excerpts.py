"""Lays passages out for the linker, in excerpts that also hold what each passage may refer to."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from smallprint.udfs.annotate.sharing.passages import column_of, row_starts, with_items_as_cells
from smallprint.udfs.annotate.stances import PassageTokenizer
from smallprint.udfs.text.lead_ins import lead_ins
from smallprint.udfs.text.ngrams import Indices
from smallprint.udfs.text.segment import Segment

_EXCERPT_TOKENS, _PASSAGE_TOKENS, _HEADER_CHARACTERS = 320, 150, 60
_PROSE_BEFORE, _LIST_BEFORE = 40, 160
"""How many tokens a passage looks back, over sentences and over the items of a list."""
_MARKS = {"heading": "#", "item": "*", "cell": "|"}
_NEW_PARAGRAPH, _SAME_PARAGRAPH = "¶", "+"

LATER, _OWN, _LEAD_IN, _HEADING, _ROW, _EARLIER = range(6)
"""How a passage of an excerpt stands to another. An earlier one has a number for each distance and each nearness."""
_DISTANCES = np.array([1, 2, 3, 5, 9])
RELATIONS = _EARLIER + 3 * len(_DISTANCES)


class Excerpt(NamedTuple):
    """Some passages of a text, in its order, as the encoder and the linker take them."""

    positions: list[int]
    asked: list[int]
    """The indices into `positions` of the passages whose flows are read here. The others are their context."""
    tokens: list[int]
    owners: list[int]
    """For each token, the index of its passage, or -1."""
    relations: Indices
    """How the passage of each column stands to that of each row."""


class Layout:
    """Where each passage of a text stands: under which heading and lead-in, and in which list or row."""

    def __init__(self, segments: Sequence[Segment], tokenizer: PassageTokenizer) -> None:
        self.lead_ins = lead_ins(segments)
        self.segments = with_items_as_cells(segments)
        self.rows, self._tokenizer = row_starts(self.segments), tokenizer
        self._tokens = cache(self._tokenize)
        self._headings: list[int | None] = []
        self._openers: list[int | None] = []
        heading = opener = None
        for at, segment in enumerate(self.segments):
            is_entry = segment.kind in ("item", "cell")
            self._headings.append(heading := at if segment.kind == "heading" else heading)
            self._openers.append(opener if is_entry else None)
            opener = opener if is_entry else at

    def excerpts(self, asked: Iterable[int]) -> Iterator[Excerpt]:
        """Yield excerpts in which each of the positions, given in order, is asked once."""
        held: set[int] = set()
        own: list[int] = []
        for position in asked:
            needed = self._needed(position)
            is_apart = held.isdisjoint(needed) and position - 1 not in held
            if own and (is_apart or self._length(held | needed) > _EXCERPT_TOKENS):
                yield self._excerpt(sorted(held), own)
                held, own = set(), []
            held |= needed
            own.append(position)
        if own:
            yield self._excerpt(sorted(held), own)

    def is_one_statement(self, source: int, position: int) -> bool:
        """Return whether a passage is read as one with another: itself, its heading, its row or its list's lead-in."""
        is_in_row = self.rows[position] is not None and self.rows[position] == self.rows[source]
        return is_in_row or source in (position, self._headings[position], self._list_lead_in(position))

    def with_lead_ins(self, positions: set[int]) -> list[int]:
        """Return the positions in order, with the lead-ins of those that are items of a list."""
        return sorted(positions | {each for each in map(self._list_lead_in, positions) if each is not None})

    def _list_lead_in(self, position: int) -> int | None:
        """Return a passage's lead-in, unless that is only the sentence before it in its paragraph."""
        lead_in = self.lead_ins[position]
        return None if lead_in is None or self.segments[lead_in].block == self.segments[position].block else lead_in

    def _needed(self, position: int) -> set[int]:
        """Return a passage and as much of its context as fits in an excerpt, the most telling first."""
        row, lead_in = self.rows[position], self.lead_ins[position]
        context = [lead_in, row, self._openers[position], self._headings[position]]
        if row is not None:
            context += range(position - 1, max(row, position - _LIST_BEFORE), -1)
        else:
            context += self._before(position if lead_in is None else lead_in)
        needed = {position}
        for each in context:
            if each is not None and self._length(needed | {each}) <= _EXCERPT_TOKENS:
                needed.add(each)
        return needed

    def _before(self, position: int) -> Iterator[int | None]:
        """Yield the passages just before one in its section, each with its lead-in."""
        spent = 0.0
        for at in range(position - 1, -1, -1):
            if spent >= 1 or self.segments[at].kind == "heading":
                return
            yield from (at, self.lead_ins[at])
            spent += len(self._tokens(at)) / (_PROSE_BEFORE if self._openers[at] is None else _LIST_BEFORE)

    def _length(self, positions: Iterable[int]) -> int:
        return sum(len(self._tokens(at)) for at in positions)

    def _tokenize(self, position: int) -> list[int]:
        return self._tokenizer.encode(self.marked(position))[:_PASSAGE_TOKENS]

    def marked(self, position: int) -> str:
        """Return a passage's text, after a mark of its kind and, for a cell, its column's header."""
        segment = self.segments[position]
        mark = _MARKS.get(segment.kind, _NEW_PARAGRAPH)
        if segment.kind == "cell":
            mark = f"{mark} {column_of(segment)[:_HEADER_CHARACTERS]} ="
        elif position and self.segments[position - 1].block == segment.block:
            mark = _SAME_PARAGRAPH
        return f"{mark} {segment.text}"

    def _excerpt(self, positions: list[int], asked: list[int]) -> Excerpt:
        tokens, owners = [self._tokenizer.start, self._tokenizer.separator], [-1, -1]
        for index, position in enumerate(positions):
            tokens += self._tokens(position)
            owners += [index] * len(self._tokens(position))
        return Excerpt(positions, list(map(positions.index, asked)), tokens, owners, self._relations(positions))

    def _relations(self, positions: list[int]) -> Indices:
        def of(values: Sequence[int | None]) -> Indices:
            return np.array([[-1 if (value := values[at]) is None else value] for at in positions])

        here, rows, headings = np.array(positions)[:, None], of(self.rows), of(self._headings)
        blocks = np.array([[self.segments[at].block] for at in positions])
        nearness = (headings == headings.T).astype(np.int64) + (blocks == blocks.T)
        earlier = _EARLIER + 3 * (np.searchsorted(_DISTANCES, here - here.T, "right") - 1) + nearness
        cases = {
            LATER: here < here.T,
            _OWN: here == here.T,
            _ROW: (rows == rows.T) & (rows >= 0),
            _LEAD_IN: of(self.lead_ins) == here.T,
            _HEADING: headings == here.T,
        }
        return np.select(list(cases.values()), list(cases), earlier)
