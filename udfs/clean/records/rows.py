"""Reads the rows of CSV, JSON Lines, xlsx, Parquet and Arrow files."""

import codecs
import csv
import io
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import IO, Any

from smallprint.conf.settings import MEGABYTE, Limits
from smallprint.udfs.clean.encoding import decode, detect_encoding
from smallprint.udfs.clean.refusal import Refusal

PlacedRow = tuple[str, dict[str, object] | Refusal]
"""Where the row lies, and its values by column."""
IsHeader = Callable[[Sequence[object]], bool]

DELIMITERS = ",;\t|"
ARROW_FILE = b"ARROW1"
_QUOTED_NAMES = re.compile(r'"[^"]+"(?: "[^"]+")+\s*')
"""The header of R's `write.table`, which by default parts cells by spaces and escapes a quote by a backslash."""
_TITLE_ROWS = 30
_BATCH_ROWS = 64
_LONGEST_CAPTION = 100
_SAMPLE_BYTES = 4 * MEGABYTE


def _samples(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    yield file.read(_SAMPLE_BYTES)
    yield from iter(lambda: file.read(_SAMPLE_BYTES), b"")


def _lines(file: IO[bytes], encoding: str, limits: Limits) -> Iterator[str]:
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, "replace")
    longest = limits.unpacked_mb * MEGABYTE
    try:
        while line := text.readline(longest):
            if len(line) == longest:
                raise Refusal("too_large", f"has a line of more than {limits.unpacked_mb} MB (limits.unpacked_mb)")
            yield line.lstrip(codecs.BOM_UTF8.decode()).replace("\x1a", "")
    finally:
        if not file.closed:
            text.detach()


def csv_rows(file: IO[bytes], is_header: IsHeader, limits: Limits) -> Iterator[PlacedRow]:
    csv.field_size_limit(min(limits.unpacked_mb * MEGABYTE, 2**31 - 1))
    # ASCII says nothing about the encoding of what follows it.
    telling = next((sample for sample in _samples(file) if not sample.isascii()), None)
    encoding = detect_encoding(telling or next(_samples(file)))
    top = [line[:10_000] for line in islice(_lines(file, encoding, limits), _TITLE_ROWS)]
    splits = [(len(cells), delimiter) for delimiter, cells in header_splits(top) if is_header(cells)]
    delimiter = max(splits, key=lambda split: split[0])[1] if splits else max(DELIMITERS, key="".join(top[:1]).count)
    reader = csv.reader(
        _lines(file, encoding, limits),
        delimiter=delimiter,
        escapechar="\\" if delimiter == " " else None,
        skipinitialspace=True,
        strict=True,
    )

    def cells() -> Iterator[Sequence[object] | Refusal]:
        while True:
            first = reader.line_num + 1
            try:
                yield next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                last = reader.line_num
                lost = f"lines {first} to {last} were lost, with every row in them" if last > first else "it was lost"
                yield Refusal("unreadable", f"line {first} has a stray or unclosed quote ({error}), so {lost}")

    rows = cells()
    first_rows = list(islice(rows, _TITLE_ROWS))
    if _has_row_names(first_rows, is_quoted="".join(top[:1]).startswith('"')):
        first_rows[0] = ["row name", *first_rows[0]]  # type: ignore[misc]
    return _under_header(chain(first_rows, rows), is_header, "row")


def _has_row_names(rows: list[Sequence[object] | Refusal], *, is_quoted: bool) -> bool:
    """Return whether each row starts with a name that the header has no cell for, as R writes a table."""
    header, *below = [row for row in rows if not isinstance(row, Refusal) and any(row)] or [[]]
    if not below or header is not rows[0] or any(len(row) != len(header) + 1 for row in below):
        return False
    # Without quotes, the extra cell may come from a comma in a text.
    is_counted = str(header[0]).lower() != "id" and [row[0] for row in below] == [str(n + 1) for n in range(len(below))]
    last_named = max(at for at, name in enumerate(header) if name)
    return (is_quoted or is_counted) and any(row[last_named + 1] for row in below)


def header_splits(lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    return (
        (delimiter, [cell.strip(' "\n') for cell in line.split(delimiter)])
        for line in lines
        for delimiter in (" " if _QUOTED_NAMES.fullmatch(line) else DELIMITERS)
    )


def _under_header(rows: Iterable[Sequence[object] | Refusal], is_header: IsHeader, place: str) -> Iterator[PlacedRow]:
    """Find the header below any title rows, and yield each later row by column name."""
    header: list[str] = []
    widest: list[str] = []
    for number, cells in enumerate(rows, 1):
        if isinstance(cells, Refusal):
            if header:
                yield f"{place} {number}", cells
            continue
        texts = ["" if cell is None else str(cell).strip() for cell in cells]
        if not any(texts) or texts == header:
            continue
        if not header:
            widest = max(widest, [text for text in texts if text], key=len)
            if is_header(texts):
                header = texts
            elif number > _TITLE_ROWS:
                break
        elif any(texts[len(header) :]):
            yield f"{place} {number}", Refusal("unreadable", "has more cells than the header; is a text not in quotes?")
        else:
            yield f"{place} {number}", _by_name(zip(header, cells, strict=False))
    if not header and widest:
        raise NoTextColumn(widest)


def _by_name(cells: Iterable[tuple[str, object]]) -> dict[str, object]:
    """Key a row's cells by column. One with no name is `column 3`, and a second `notes` is `notes (2)`."""
    row: dict[str, object] = {}
    for number, (name, cell) in enumerate(cells, 1):
        if name or cell not in (None, ""):
            names = chain([name or f"column {number}"], (f"{name} ({repeat})" for repeat in count(2)))
            row[next(each for each in names if each not in row)] = cell
    return row


class NoTextColumn(Refusal):
    def __init__(self, names: Iterable[str]) -> None:
        shown = ", ".join(name[:30] for name in islice(names, 12))
        super().__init__("unreadable", f"no text or html column among: {shown}; name it with --column text=NAME")


def xlsx_rows(file: IO[bytes], is_header: IsHeader, limits: Limits) -> Iterator[PlacedRow]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    without_text = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()
        rows = ([unescape(c) if isinstance(c, str) else c for c in row] for row in sheet.iter_rows(values_only=True))
        try:
            yield from _under_header(rows, is_header, f"sheet {sheet.title}, row")
        except NoTextColumn as refusal:
            without_text[sheet] = refusal
    if len(without_text) == len(book.worksheets) == 1:
        raise next(iter(without_text.values()))
    for sheet, missing in without_text.items():
        filled = (cell for row in sheet.iter_rows(values_only=True) for cell in row if cell is not None)
        first, *second = islice(filled, 2)
        if second or len(str(first)) > _LONGEST_CAPTION:
            missing.reason = f"the sheet {sheet.title!r} was not read: it has {missing.reason}"
            yield f"sheet {sheet.title}", missing


def json_rows(file: IO[bytes], is_header: IsHeader, limits: Limits) -> Iterator[PlacedRow]:
    encoding = detect_encoding(next(_samples(file)))
    first = next((line.strip() for line in _lines(file, encoding, limits) if line.strip()), "")
    if first == "{" or first.startswith("["):
        yield from _whole_json(file, limits)
        return
    for number, line in enumerate(_lines(file, encoding, limits), 1):
        if line.strip():
            try:
                yield f"line {number}", _as_row(json.loads(line.strip().removesuffix(","), strict=False))
            except (ValueError, RecursionError) as error:
                yield f"line {number}", Refusal("unreadable", f"not valid JSON: {error}")


def _whole_json(file: IO[bytes], limits: Limits) -> Iterator[PlacedRow]:
    """Yield the rows of a JSON array, or of objects that are printed over several lines."""
    file.seek(0)
    content = file.read(limits.unpacked_mb * MEGABYTE + 1)
    if len(content) > limits.unpacked_mb * MEGABYTE:
        raise Refusal("too_large", f"a JSON array of more than {limits.unpacked_mb} MB; save it as JSON Lines")
    text, end, number = decode(content), 0, 0
    while start := re.compile(r"[^\s,\x1a]").search(text, end):
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        for item in value if isinstance(value, list) else [value]:
            number += 1
            yield f"item {number}", _as_row(item)


def _as_row(value: object) -> dict[str, object] | Refusal:
    return value if isinstance(value, dict) else Refusal("unreadable", "not a JSON object")


def parquet_rows(file: IO[bytes], is_header: IsHeader, limits: Limits) -> Iterator[PlacedRow]:
    import pyarrow.parquet as pq

    table = pq.ParquetFile(file, buffer_size=MEGABYTE, pre_buffer=False)
    return _batch_rows(table.schema_arrow.names, table.iter_batches(_BATCH_ROWS, use_threads=False), is_header)


def arrow_rows(file: IO[bytes], is_header: IsHeader, limits: Limits) -> Iterator[PlacedRow]:
    """Yield the rows of an Arrow stream, as Hugging Face saves a data set, or of an Arrow or Feather file."""
    import pyarrow as pa

    file.seek(0)
    is_stream = file.read(len(ARROW_FILE)) != ARROW_FILE
    file.seek(0)
    reader = pa.ipc.open_stream(file) if is_stream else pa.ipc.open_file(file)
    batches = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
    small = (batch.slice(at, _BATCH_ROWS) for batch in batches for at in range(0, len(batch), _BATCH_ROWS))
    return _batch_rows(reader.schema.names, small, is_header)


def _batch_rows(names: list[str], batches: Iterable[Any], is_header: IsHeader) -> Iterator[PlacedRow]:
    if not is_header(names):
        raise NoTextColumn(names)
    for number, row in enumerate((row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy")), 1):
        yield f"row {number}", row
