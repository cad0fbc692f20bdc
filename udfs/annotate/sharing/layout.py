"""The segments that are read together: a list's items with their lead-in, and the cells of a table's row."""

import re
from collections.abc import Sequence

from smallprint.udfs.text.list_items import is_item
from smallprint.udfs.text.segment import Segment

_LONGEST_LEAD_IN = 400
_MOST_COLUMNS = 12
_REACH = 14
"""Of a lead-in, over items that are sentences. Some pages are one long list."""
_MAIN_VERB = re.compile(r"\b(?:we|is|are|will|may|can|do|does|please|you|use[sd]?|ha(?:s|ve)|should|must)\b", re.I)
_SUBORDINATE = re.compile(r"\(|\b(?:such as|including|that|which|who|if|when|where|to|e\.g|for example)\b", re.I)


def is_fragment(text: str) -> bool:
    """It has no clause of its own, as in "Device data, such as the browser that you use"."""
    opening = _SUBORDINATE.split(text, maxsplit=1)[0]
    return not _MAIN_VERB.search(opening) and not text.startswith(("If ", "When", "Where", "For example"))


def lead_in_positions(segments: Sequence[Segment]) -> list[int | None]:
    """For each segment, the one that opens the list that it is in."""
    found: list[int | None] = []
    lead_in = None
    for position, segment in enumerate(segments):
        before = segments[position - 1]
        if position and segment.block != before.block:
            opens_bullets = segment.kind == "item" and before.kind == "paragraph"
            is_far = lead_in is not None and position - lead_in > _REACH
            is_listed = is_fragment(segment.text) or (is_item(segment) and not is_far)
            if not is_listed or segment.kind in ("heading", "cell"):
                lead_in = None
            elif before.text.endswith(":") or (opens_bullets and lead_in is None):
                lead_in = position - 1 if len(before.text) <= _LONGEST_LEAD_IN else None
        found.append(lead_in)
    return found


def column_of(segment: Segment) -> str:
    return segment.context.rpartition(" > ")[2]


def with_items_as_cells(segments: Sequence[Segment]) -> list[Segment]:
    """A list inside a cell belongs to the cell's row. Its context ends with a heading of the table."""
    found: list[Segment] = []
    cells: list[str] = []
    for segment in segments:
        column = column_of(segment) if cells and segment.kind == "item" else ""
        is_inside = bool(column) and any(text.startswith(column) for text in cells)
        found.append(segment._replace(kind="cell") if is_inside else segment)
        cells = [*cells[:_MOST_COLUMNS], segment.text] if found[-1].kind == "cell" else []
    return found


def table_rows(segments: Sequence[Segment]) -> list[list[int]]:
    """The positions of each row's cells. A row ends where a column comes round again."""
    rows: list[list[int]] = []
    columns: list[str] = []
    for position, segment in enumerate(segments):
        if segment.kind != "cell":
            columns = []
            continue
        column = column_of(segment)
        if not columns or (column != columns[-1] and column in columns):
            rows.append([])
            columns = []
        rows[-1].append(position)
        columns.append(column)
    return rows
