"""Rows of a table become records."""

import json
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO

from smallprint.conf.settings import Limits, Reading
from smallprint.udfs.clean.capture_dates import AmbiguousDate, capture_date, date_order
from smallprint.udfs.clean.records.columns import Columns, flattened
from smallprint.udfs.clean.records.record import Record
from smallprint.udfs.clean.records.rows import IsHeader, NoTextColumn, PlacedRow
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.clean.sites import site_of

RowReader = Callable[[IO[bytes], IsHeader, Limits], Iterator[PlacedRow]]

_EXCEL_CELL = 32_767
# The longest cells of Excel and of Google Sheets, and what Excel keeps of a longer one in a CSV.
_CELL_LIMITS = (_EXCEL_CELL, 50_000, 32_759)
_LONGEST_CARRIED_VALUE = 1000


def table_records(read_rows: RowReader, file: IO[bytes], reading: Reading) -> Iterator[Record]:
    columns = Columns(reading.columns)

    def rows() -> Iterator[PlacedRow]:
        found = read_rows(file, columns.is_header, reading.limits)
        return ((place, flattened(row) if isinstance(row, dict) else row) for place, row in found)

    done = 0
    for place, row in rows():
        record = _record(place, row, columns, reading.date_order)
        if isinstance(record.refusal, AmbiguousDate):
            break
        done += 1
        yield record
    else:
        return
    # A date like 01/02/2024 came up. Others in its column may show the order.
    order = date_order(columns.values(row).get("date") for _, row in rows() if isinstance(row, dict))
    yield from (_record(place, row, columns, order) for place, row in islice(rows(), done, None))


def _record(place: str, row: dict[str, object] | Refusal, columns: Columns, order: str | None) -> Record:
    if isinstance(row, Refusal):
        return Record(place=place, is_row=True, refusal=row)
    values = columns.values(row)
    role = "html" if values.get("html") else "text"
    body = values.get(role)
    website, url = _text(values.get("website")), _text(values.get("url"))
    is_address = "." in website and " " not in website
    record = Record(
        body if isinstance(body, bytes) else _text(body).encode("utf-8", "replace"),
        place=place,
        is_row=True,
        name=columns.file_name(row, role),
        id=_text(values.get("id")) or None,
        site=_text(values.get("site")) or (site_of(website) if is_address else website) or None,
        url=url or (website if is_address else None),
        columns={_text(name): _text(row[name])[:_LONGEST_CARRIED_VALUE] for name in columns.carried(row)},
    )
    try:
        if not columns.is_header(list(row)):
            raise NoTextColumn(row)
        columns.require_one_of_each(row)
        record.captured_at = capture_date(values.get("date"), order)
        if isinstance(body, str) and (limit := _cut_at(body)):
            raise Refusal("unreadable", f"has {limit:,} characters, so a spreadsheet cut it short; give the original")
    except Refusal as refusal:
        record.refusal = refusal
    return record


def _cut_at(text: str) -> int | None:
    """Return the cell limit at which a spreadsheet cut this text, if one did.

    It counts UTF-16 units, and maybe two for each line end.
    """
    if len(text) < _EXCEL_CELL // 3:
        return None
    units = len(text.encode("utf-16-le", "replace")) // 2
    lengths = (units, units + text.count("\n") - text.count("\r"))
    if _EXCEL_CELL in lengths:
        return _EXCEL_CELL
    # White space or half an emoji at the cut may have been dropped since.
    is_unfinished = not text.rstrip().endswith((".", ">"))
    near = (limit for limit in _CELL_LIMITS for length in lengths if 0 <= limit - length <= 3)
    return next(near, None) if is_unfinished else None


def _text(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = "\n\n".join(value)
    elif isinstance(value, list | dict):
        value = json.dumps(value, default=str)
    # JSON can hold half of a surrogate pair, which Parquet cannot.
    return str(value).strip().encode("utf-8", "replace").decode()
