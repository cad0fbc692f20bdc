"""A text's segments with what each says by itself, and with their places in lists and tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

from smallprint.udfs.annotate.sharing.aspects import ACTS, DEIDENTIFIED, KINDS, PERSONAL, SPECIFIC
from smallprint.udfs.annotate.sharing.cues import COMPANY, Mention, split_clauses
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Span

_MOST_COLUMNS = 12
_GROUPS = {act: (act,) for act in ACTS} | {
    "category": tuple(SPECIFIC),
    "kind": KINDS,
    PERSONAL: (PERSONAL,),
    DEIDENTIFIED: (DEIDENTIFIED,),
}


@dataclass
class ScoredPassage:
    """A segment with the probabilities of its aspects, before anything that it refers to is resolved."""

    segment: Segment
    probabilities: dict[str, float]
    """By aspect. Those that are next to zero are left out."""
    mentions: Sequence[Mention] = ()
    header_mentions: Sequence[Mention] = ()
    """What the lexicon finds in the nearest heading or, for a cell, in the header of its column or row."""
    lead_in: int | None = None
    row: int | None = None
    """For a cell, the position at which its row starts."""

    def probability(self, aspects: Iterable[str]) -> float:
        """Return the probability of the likeliest of the aspects."""
        return max(map(self.probabilities.get, aspects, repeat(0)))

    @cached_property
    def summary(self) -> dict[str, float]:
        """The probability of each act, of any category, of any kind and so on. Those of zero are left out."""
        return {name: score for name, aspects in _GROUPS.items() if (score := self.probability(aspects))}

    @cached_property
    def aspects(self) -> frozenset[str]:
        """The aspects that are likelier than not."""
        return frozenset(aspect for aspect, probability in self.probabilities.items() if probability >= 0.5)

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
