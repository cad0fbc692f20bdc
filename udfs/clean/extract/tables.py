"""Gives each cell of an HTML table its row and column header."""

from dataclasses import dataclass, field

from smallprint.udfs.text.blocks import Block

# No policy's table is wider; the bound keeps an absurd colspan cheap.
_MOST_COLUMNS = 40
_HEADER_LENGTH = 100


@dataclass(slots=True)
class _Cell:
    columns: range
    is_header: bool
    blocks: list[Block] = field(default_factory=list)

    @property
    def label(self) -> str:
        text = " ".join(block.text for block in self.blocks[:2])
        return text if len(text) <= _HEADER_LENGTH else text[:_HEADER_LENGTH].rsplit(" ", 1)[0]


class HtmlTable:
    """Gathers the cells of one HTML table while the page is walked."""

    def __init__(self) -> None:
        self._rows: list[list[_Cell]] = []
        self._spanning: dict[int, tuple[int, _Cell]] = {}
        self._first_cells: list[_Cell | None] = []

    def start_row(self) -> None:
        self._spanning = {column: span for column, span in self._spanning.items() if span[0] > len(self._rows)}
        self._rows.append([])
        self._first_cells.append(self._spanning[0][1] if 0 in self._spanning else None)

    def start_cell(self, *, is_header: bool, colspan: str | None, rowspan: str | None) -> None:
        if not self._rows:
            self.start_row()
        row = self._rows[-1]
        start = row[-1].columns.stop if row else 0
        while start in self._spanning:
            start += 1
        cell = _Cell(range(start, start + min(_span(colspan), max(_MOST_COLUMNS - start, 1))), is_header)
        row.append(cell)
        if start == 0:
            self._first_cells[-1] = cell
        if (rows := _span(rowspan)) > 1 and start < _MOST_COLUMNS:
            self._spanning.update(dict.fromkeys(cell.columns, (len(self._rows) - 1 + rows, cell)))

    def add(self, block: Block) -> None:
        if self._rows and self._rows[-1]:
            self._rows[-1][-1].blocks.append(block)

    def finish(self) -> None:
        """Label the cells, unless the table only lays the page out."""
        rows = [(row, first) for row, first in zip(self._rows, self._first_cells, strict=True) if len(row) > 1]
        if len(rows) < 2 or any(len(cell.blocks) > 60 for row, _ in rows for cell in row):
            return
        top = rows[0][0]
        has_header = all(cell.is_header for cell in top) or all(len(cell.label) < _HEADER_LENGTH - 10 for cell in top)
        above = {column: cell.label for cell in top for column in cell.columns} if has_header else {}
        for row, first in rows:
            is_header_row = has_header and row is top
            for cell in row:
                beside = first.label if first and first is not cell else ""
                headers = () if is_header_row else tuple(filter(None, (beside, above.get(cell.columns.start))))
                for block in cell.blocks:
                    block.headers = headers
                    if block.kind != "item":
                        block.kind = "cell"


def _span(value: str | None) -> int:
    value = (value or "").strip()
    return max(int(value[:6]), 1) if value.isascii() and value.isdigit() else 1
