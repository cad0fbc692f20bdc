"""A text's segments with what each says by itself, and with their places in lists and tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from smallprint.udfs.annotate.sharing.aspects import SPECIFIC
from smallprint.udfs.annotate.sharing.cues import COMPANY, DENIALS, Mention, split_clauses
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Span

_MOST_COLUMNS = 12
_LEAST_ENTRIES, _LEAST_IN_A_SENTENCE = 3, 5


@dataclass
class ScoredPassage:
    """A segment with its aspects, before anything that it refers to is resolved."""

    segment: Segment
    aspects: frozenset[str]
    """Those that are likelier than not."""
    mentions: Sequence[Mention] = ()
    lead_in: int | None = None
    row: int | None = None
    """For a cell, the position at which its row starts."""

    @cached_property
    def cues(self) -> frozenset[str]:
        """What the lexicon finds in the segment. A company counts as its kind."""
        return cues_of(self.mentions)

    @cached_property
    def clauses(self) -> tuple[list[Span], list[Span]]:
        """The clauses that deny and those that admit, if the segment has both."""
        return split_clauses(self.segment.text, self.mentions)


def cues_of(mentions: Iterable[Mention]) -> frozenset[str]:
    return frozenset([mention.cue.removeprefix(COMPANY) for mention in mentions])


def column_of(segment: Segment) -> str:
    """Return the nearest heading or table header above a segment."""
    return segment.context.rpartition(" > ")[2]


def with_items_as_cells(segments: Sequence[Segment]) -> list[Segment]:
    """Turn the items of a list inside a cell into cells. Their context ends with a header of the table."""
    found: list[Segment] = []
    cells: list[str] = []
    for segment in segments:
        column = column_of(segment) if cells and segment.kind == "item" else ""
        is_inside = bool(column) and any(text.startswith(column) for text in cells)
        found.append(segment._replace(kind="cell") if is_inside else segment)
        cells = [*cells[:_MOST_COLUMNS], segment.text] if found[-1].kind == "cell" else []
    return found


def row_starts(segments: Sequence[Segment]) -> list[int | None]:
    """Return the position at which each cell's row starts. A row ends where a header comes round again."""
    starts: list[int | None] = []
    columns: set[str] = set()
    for position, segment in enumerate(segments):
        column = column_of(segment)
        if segment.kind != "cell":
            starts.append(None)
        elif not starts or starts[-1] is None or (column in columns and column != column_of(segments[position - 1])):
            starts.append(position)
            columns = set()
        else:
            starts.append(starts[-1])
        columns.add(column)
    return starts


def lists_before(passages: Sequence[ScoredPassage]) -> Iterator[dict[str, int]]:
    """Yield, for each position, the categories of the last list or table that has ended, and where each is named.

    A sentence that names many is a list too. A category is left out if its row or item denies something, as in
    "Biometric data | Collected: No".
    """
    last: dict[str, int] = {}
    for _, run in groupby(enumerate(passages), lambda each: _list_of(*each)):
        members = list(run)
        denied = {_entry(each) for _, each in members if each.aspects & DENIALS}
        kept = [(at, each) for at, each in reversed(members) if _entry(each) not in denied]
        named = {name: at for at, each in kept for name in sorted(each.aspects & SPECIFIC)}
        yield from [last] * len(members)
        if len(set(named.values())) >= _LEAST_ENTRIES or len(named) >= _LEAST_IN_A_SENTENCE:
            last = named


def _list_of(position: int, passage: ScoredPassage) -> tuple[str, int]:
    """Return a key that the members of one table or list share."""
    if passage.row is not None:
        return "table", 0
    return ("sentence", position) if passage.lead_in is None else ("list", passage.lead_in)


def _entry(passage: ScoredPassage) -> int:
    """Return a key that the segments of one row or item share."""
    return passage.segment.block if passage.row is None else passage.row
