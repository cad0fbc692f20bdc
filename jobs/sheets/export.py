"""Export: one table of a lake as one file."""

import io
import json
import tempfile
import traceback
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from itertools import chain
from pathlib import PurePosixPath
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from smallprint.conf.errors import InputError, SmallprintError
from smallprint.jobs.sheets.context import Context, is_keyed_by_text
from smallprint.jobs.sheets.reading import read_sheet
from smallprint.lake.lake import Lake
from smallprint.lake.outputs import Output
from smallprint.lake.schemas import LEADS, PUBLIC, REVIEWS
from smallprint.lake.storage import open_input, reaching
from smallprint.udfs.leads.decisions import STAMP, stamp_of, stamped

_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
_ROWS_AT_ONCE = 10_000
_HEADER_BYTES = 10_000
_REVIEWED = ["site", "mandate", "decision", "note"]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def export(
    lake: Lake, table: str, to: str, *, model: str | None = None, change: Callable[[pa.Table], pa.Table] | None = None
) -> int:
    """Write a table to the file `to`, in the format that its name ends with, and return the number of rows.

    Rows that are keyed by text get their documents and quotes.
    `change` is applied to each batch of rows. A sheet of leads gets the stamps that `review` merges it by.
    """
    output, write = _target(to)
    batches = lake.batches(table, model=model)
    if table == LEADS.name and write in (_write_csv, _write_xlsx):
        batches = map(stamped, batches)
    if table in PUBLIC and is_keyed_by_text(PUBLIC[table].schema):
        batches = map(Context(lake), batches)
    if change:
        batches = map(change, batches)
    schema = next(batches).schema
    if write in (_write_csv, _write_xlsx) and output.has_receipt and not output.is_replaceable():
        refuse_unsaved_decisions(lake, to)
    count = 0

    def counted() -> Iterator[pa.Table]:
        nonlocal count
        for batch in batches:
            count += len(batch)
            yield batch

    with output.create() as file:
        write(file, schema, counted())
    return count


def write_rows(to: str, rows: pa.Table) -> None:
    """Like `export`, for a table that is none of a lake's."""
    output, write = _target(to)
    with output.create() as file:
        write(file, rows.schema, iter([rows]))


def _target(to: str) -> tuple[Output, Callable[[IO[bytes], pa.Schema, Iterator[pa.Table]], None]]:
    write = _WRITERS.get(PurePosixPath(to).suffix.lower())
    if not write:
        raise InputError(f"Cannot tell the format of {to}. End its name with one of: {', '.join(_WRITERS)}.")
    return Output.at(to), write


def has_only_columns_of(table: str, csv_file: str) -> bool:
    """Return whether a CSV starts as an export of the table does, with no column added."""
    with reaching(csv_file), open_input(csv_file) as file:
        header = file.read(_HEADER_BYTES).decode("utf-8-sig", "replace").partition("\n")[0]
    return set(header.strip().split(",")) <= {*PUBLIC[table].schema.names, STAMP}


def release_reviewed(sheet: str) -> None:
    """Let the next export replace an exported sheet that `review` has just saved, unless it holds more than that."""
    with suppress(SmallprintError):  # The sheet stays protected. Its folder may be read-only, for one.
        output = Output.at(sheet)
        if output.has_receipt and not output.is_replaceable() and not _has_additions(output):
            output.adopt()


def _has_additions(sheet: Output) -> bool:
    """Return whether a sheet of leads has what `review` does not read: a new column, worksheet or comment."""
    with reaching(sheet.url), open_input(sheet.url) as file:
        members = zipfile.ZipFile(file).namelist() if zipfile.is_zipfile(file) else []
    if sum(name.startswith("xl/worksheets/sheet") or "comments" in name.lower() for name in members) > 1:
        return True
    rows = read_sheet(sheet.url, ("site", "mandate", "decision"))
    return any(cell and name not in (*LEADS.schema.names, STAMP) for _, row in rows for name, cell in row.items())


def refuse_unsaved_decisions(lake: Lake, to: str, *, undecided_only: bool = False) -> None:
    """Raise, and say how to save them, if `to` is a sheet of leads with decisions or notes that the lake lacks.

    `undecided_only` passes over the rows that were exported with a decision, which the lake may have changed since.
    """
    try:
        sheet = read_sheet(to, ("site", "mandate", "decision"))
    except InputError:  # It is no sheet of leads.
        return

    if undecided_only:
        sheet = [(place, row) for place, row in sheet if not row.get("decided_on")]

    sheet = [(place, row) for place, row in sheet if row.get(STAMP) != stamp_of(row["decision"], row.get("note"))]

    def typed(row: Mapping[str, str | None]) -> tuple[str, ...]:
        return tuple((row.get(name) or "").casefold() for name in _REVIEWED)

    saved = {typed(row) for table in (REVIEWS, LEADS) for row in lake.read(table, _REVIEWED).to_pylist()}
    unsaved = [place for place, row in sheet if (row["decision"] or row.get("note")) and typed(row) not in saved]
    if unsaved:
        raise InputError(
            f"{to} holds decisions or notes that the lake does not ({len(unsaved):,}, the first in {unsaved[0]}). "
            f"Save them with `smallprint review {lake.storage.location} {to}`, or move that file away."
        )


def _rows(batches: Iterator[pa.Table]) -> Iterator[dict[str, object]]:
    return chain.from_iterable(part.to_pylist() for batch in batches for part in batch.to_batches(_ROWS_AT_ONCE))


def _write_parquet(file: IO[bytes], schema: pa.Schema, batches: Iterator[pa.Table]) -> None:
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_table(batch)


def _write_jsonl(file: IO[bytes], schema: pa.Schema, batches: Iterator[pa.Table]) -> None:
    file.writelines(f"{json.dumps(row, default=str)}\n".encode() for row in _rows(batches))


def _write_csv(file: IO[bytes], schema: pa.Schema, batches: Iterator[pa.Table]) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
    file.write(f"{','.join(map(_csv_field, schema.names))}\r\n".encode("utf-8-sig"))
    for batch in batches:
        for rows in batch.to_batches(_ROWS_AT_ONCE):
            lines = pc.binary_join_element_wise(*map(_csv_fields, rows.columns), b",")
            if rows.num_columns == 1:  # An empty line would be no row.
                lines = pc.if_else(pc.equal(lines, b""), b'""', lines)
            ended = pc.binary_join_element_wise(lines, b"", b"\r\n")
            file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(ended)], ended), b"")[0].as_buffer())


def _csv_fields(column: pa.Array) -> pa.Array:
    """Return a column as CSV. Each distinct value is formatted once, which is several times faster than `csv`."""
    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        return pa.array(map(_csv_field, column.to_pylist()), pa.binary())
    coded = column.dictionary_encode(null_encoding="encode")
    fields = [_csv_field(as_csv_cell(value)) for value in coded.dictionary.to_pylist()]
    return pa.array(fields, pa.binary()).take(coded.indices)


def _csv_field(value: object) -> str:
    text = "" if value is None else str(value)
    needs_quotes = "," in text or '"' in text or "\n" in text or "\r" in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def as_csv_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value


def _write_xlsx(file: IO[bytes], schema: pa.Schema, batches: Iterator[pa.Table]) -> None:
    import xlsxwriter

    # Zipped in memory: after a failure XlsxWriter leaves its zip open, and a full disk would fail it again.
    zipped = io.BytesIO()
    with reaching(tempfile.gettempdir()), tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
        book = xlsxwriter.Workbook(zipped, options)
        _fill(book, schema, batches)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # closes that zip
            raise error.args[0] from None
    file.write(zipped.getvalue())


def _fill(book: Any, schema: pa.Schema, batches: Iterator[pa.Table]) -> None:
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, schema.names, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(schema) - 1, 16)
    for column, name in enumerate(schema.names):
        if name in ("passage", "passages"):  # These are there to be read.
            sheet.set_column(column, column, 100, book.add_format({"text_wrap": True}))
    for number, row in enumerate(_rows(batches), 1):
        if number > _SHEET_ROWS:
            raise InputError(f"A sheet holds {_SHEET_ROWS:,} rows and this table has more. Export it as .csv.")
        for column, (name, value) in enumerate(row.items()):
            if isinstance(value, str | list):
                if len(str(value)) > _CELL_CHARACTERS:
                    raise InputError(f"The {name} of row {number} is too long for a cell. Export it as .csv.")
                _write_text(sheet, number, column, str(value))
            elif isinstance(value, date | int | float):
                sheet.write(number, column, value)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    # XlsxWriter takes a string of this shape for its own markup, and would copy it into the file unescaped.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)


_WRITERS = {".csv": _write_csv, ".jsonl": _write_jsonl, ".parquet": _write_parquet, ".xlsx": _write_xlsx}
