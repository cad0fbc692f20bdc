"""Cuts the inputs into shards, and cleans one shard. A shard is what a killed run has to redo."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.cluster.machine import collect_garbage_seldom
from smallprint.conf.language import ENGLISH, readable_languages
from smallprint.conf.settings import MEGABYTE, Reading, fingerprint
from smallprint.jobs.clean.documents import (
    FAILED,
    IdentifiedRecord,
    identify_records,
    records_of,
    settings_id,
    storable,
    stripe_of,
)
from smallprint.jobs.clean.inputs import mark_of, stamp_of
from smallprint.jobs.clean.sandbox import kept_sandbox
from smallprint.lake.files import DataFile, TableWriter, write_table
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import CLEANED_DOCUMENTS, CLEANED_SEGMENTS, CLEANED_TEXTS, DOCUMENTS, INPUTS
from smallprint.lake.selecting import rows_having, strings
from smallprint.lake.sources import Source
from smallprint.lake.storage import Storage
from smallprint.udfs.clean.document import Cleaned
from smallprint.udfs.clean.identity import CLEANER, PARSERS, require_parsers
from smallprint.udfs.clean.records.record import Record
from smallprint.udfs.text.segment import Segment

_SHARD_BYTES = 64 * MEGABYTE
_STRIPE_BYTES = 8 * MEGABYTE
_FEWEST_FILES = 25
_GROUP_TEXTS = 256
_GROUP_SEGMENTS = 100_000
_GROUP_DOCUMENTS = 20_000


class FilePart(NamedTuple):
    """A file, or one stripe of a large one: every task unpacks it, and parses only its own share of the records."""

    source: Source
    version: str
    stripe: int
    stripes: int
    read_before: bool
    has_changed: bool


def plan(
    sources: Sequence[Source], lake: Lake, reading: Reading, *, cores: int, most_files: int
) -> list[list[FilePart]]:
    """Return the shards that the lake does not hold yet."""
    latest: dict[str, tuple[str, tuple[str, ...]]] = {}
    for location, version, part in zip(
        *lake.read(INPUTS, ["location", "version", "part"]).to_pydict().values(), strict=True
    ):
        known_version, done = latest.get(location, (None, ()))
        latest[location] = version, (*done, part) if version == known_version else (part,)
    settings = fingerprint(CLEANER, reading)
    parts, unread = [], []
    for source in sources:
        version = fingerprint(source.stamp, settings, length=16)
        known_version, done = latest.get(storable(source.location), (None, ()))
        if known_version == version and "0/1" in done:
            continue
        whole = FilePart(source, version, 0, 1, known_version is not None, known_version not in (None, version))
        # Keep to the stripes of an earlier run, which may have had other cores.
        if known_version == version and (stripes := next((int(part.partition("/")[2]) for part in done if part), 0)):
            parts += [part for part in _striped(whole, stripes) if f"{part.stripe}/{stripes}" not in done]
        else:
            unread.append(whole)
    # Each stripe unpacks the whole file, so a file is cut only as far as is needed to keep the cores busy.
    stripe_bytes = max(sum(part.source.size for part in unread) / (2 * cores), _STRIPE_BYTES)
    parts += [part for whole in unread for part in _striped(whole, max(round(whole.source.size / stripe_bytes), 1))]
    return _in_shards(parts, min(most_files, max(len(parts) // (4 * cores) + 1, _FEWEST_FILES)), cores)


def _striped(whole: FilePart, stripes: int) -> list[FilePart]:
    return [whole._replace(stripe=stripe, stripes=stripes) for stripe in range(stripes)] if stripes > 1 else [whole]


def _in_shards(parts: list[FilePart], most_files: int, cores: int) -> list[list[FilePart]]:
    shards = [[part] for part in parts if part.stripes > 1]
    whole = [part for part in parts if part.stripes == 1]
    most_bytes = min(_SHARD_BYTES, max(sum(part.source.size for part in whole) // (4 * cores), _STRIPE_BYTES // 2))
    size = most_bytes
    for part in whole:
        if size >= most_bytes or len(shards[-1]) >= most_files:
            shards.append([])
            size = 0
        shards[-1].append(part)
        size += part.source.size
    return shards


@dataclass(frozen=True)
class ShardCleaner:
    """The Spark task that cleans one shard."""

    storage: Storage
    reading: Reading
    documents: list[DataFile]
    """The lake's documents so far."""
    parsers: tuple[str, ...] = PARSERS

    def __call__(self, parts: list[FilePart]) -> tuple[list[DataFile], int]:
        """Return the files written, and how many documents had to be parsed."""
        require_parsers(self.parsers)
        collect_garbage_seldom()
        settings = settings_id(self.reading)
        reread = [storable(part.source.location) for part in parts if part.read_before]
        known, parsed = _CleanedBefore(self.storage, self.documents, reread, settings), 0
        inputs: list[dict[str, object]] = []
        with (
            kept_sandbox(self.reading) as sandbox,
            TableWriter(self.storage, CLEANED_DOCUMENTS) as documents,
            TableWriter(self.storage, CLEANED_SEGMENTS) as segments,
        ):
            output = _ShardWriter(documents, segments)
            for part in parts:
                interruptions, interrupted = sandbox.interruptions, list[Record]()
                stripe = f"{part.stripe}/{part.stripes}"
                for capture in identify_records(part.source, self._own_records(part, interrupted), self.reading):
                    in_table = {"is_row": capture.record.is_row}
                    if not known.holds(capture):
                        row, cleaned = capture.clean(sandbox, settings)
                        output.add(row | in_table, cleaned)
                        parsed += 1
                    elif capture.record.place:  # It may lie elsewhere in the file now, or carry other columns.
                        output.add(known.row_of(capture) | in_table)
                is_done = not interrupted and sandbox.interruptions == interruptions
                inputs.append(self._input_row(part, settings) | {"part": stripe if is_done else "", "staged": stripe})
            output.flush_documents()
            output.flush_texts()
        files = [
            *documents.files,
            *segments.files,
            *write_table(self.storage, CLEANED_TEXTS, CLEANED_TEXTS.of(output.texts)),
            *write_table(self.storage, INPUTS, INPUTS.of(inputs)),
        ]
        return files, parsed

    def _input_row(self, part: FilePart, settings: str) -> dict[str, object]:
        source = part.source
        return {
            "location": storable(source.location),
            "version": part.version,
            "mark": mark_of(source.location),
            "source": storable(source.given),
            "stamp": stamp_of(source),
            "settings": settings,
            "date": self.reading.captured_at,
            "site": source.site and storable(source.site),
            "day": source.day,
        }

    def _own_records(self, part: FilePart, interrupted: list[Record]) -> Iterator[Record]:
        """Yield the stripe's records. Those of any stripe with a transient fault are added to `interrupted`."""
        for record in records_of(part.source, self.reading):
            if record.refusal and record.refusal.is_transient:
                interrupted.append(record)
            if part.stripes == 1 or stripe_of(record, part.stripes) == part.stripe:
                yield record


class _CleanedBefore:
    """The documents of some files that need no second cleaning."""

    def __init__(self, storage: Storage, documents: list[DataFile], locations: list[str], settings: str) -> None:
        usable = (pc.field("settings") == settings) & ~pc.field("status").isin(FAILED)
        groups = rows_having(storage, documents if locations else [], "location", strings(locations))
        self._rows = pa.concat_tables([DOCUMENTS.of([]), *(rows.filter(usable) for rows in groups)])
        self._numbers = {doc_id: number for number, doc_id in enumerate(self._rows["doc_id"].to_pylist())}

    def holds(self, capture: IdentifiedRecord) -> bool:
        number = self._numbers.get(capture.doc_id)
        # A folder's layout may be understood better once it holds more files.
        return number is not None and capture.site in (None, self._rows["site"][number].as_py())

    def row_of(self, capture: IdentifiedRecord) -> dict[str, Any]:
        (row,) = self._rows.slice(self._numbers[capture.doc_id], 1).to_pylist()
        columns = capture.record.columns
        carried = json.dumps(columns, ensure_ascii=False) if columns else None
        return row | {
            "source": storable(capture.source.given),
            "member": storable(capture.record.member),
            "columns": carried,
        }


class _ShardWriter:
    """Gathers rows into row groups, so that memory does not grow with the shard."""

    def __init__(self, documents: TableWriter, segments: TableWriter) -> None:
        self._documents, self._segments = documents, segments
        self._rows: list[dict[str, Any]] = []
        self._waiting: list[Cleaned] = []
        self._waiting_segments = 0
        self._seen: set[str] = set()
        self.texts: list[dict[str, object]] = []

    def add(self, row: dict[str, Any], cleaned: Cleaned | None = None) -> None:
        self._rows.append(row)
        if len(self._rows) >= _GROUP_DOCUMENTS:
            self.flush_documents()
        if cleaned and cleaned.text_id and cleaned.text_id not in self._seen:
            self._seen.add(cleaned.text_id)
            self._waiting.append(cleaned)
            self._waiting_segments += len(cleaned.columns[0])
            if len(self._waiting) >= _GROUP_TEXTS or self._waiting_segments >= _GROUP_SEGMENTS:
                self.flush_texts()

    def flush_documents(self) -> None:
        self._documents.write(CLEANED_DOCUMENTS.of(self._rows))
        self._rows.clear()

    def flush_texts(self) -> None:
        if self._waiting:
            ((file, row_group, _),) = self._segments.write(_segment_rows(self._waiting))
            self.texts += [
                {"text_id": text.text_id, "signature": text.signature, "file": file, "row_group": row_group}
                for text in self._waiting
            ]
        self._waiting, self._waiting_segments = [], 0


def _segment_rows(texts: Sequence[Cleaned]) -> pa.Table:
    counts, read = [len(text.columns[0]) for text in texts], (ENGLISH, *readable_languages())
    owners = np.repeat(np.arange(len(texts)), counts)
    by_field = zip(Segment._fields, *(text.columns for text in texts), strict=True)
    columns = {name: list(chain(*own)) for name, *own in by_field} | {
        "text_id": pa.array([text.text_id for text in texts]).take(owners),
        "position": np.concatenate([np.arange(count, dtype=np.int32) for count in counts]),
        "cleaner": pa.repeat(CLEANER, len(owners)),
        "language": pa.array([text.language if text.language in read else "other" for text in texts]).take(owners),
    }
    return pa.table(columns, CLEANED_SEGMENTS.schema)
