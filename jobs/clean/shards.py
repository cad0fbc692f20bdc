"""Cuts the inputs into shards, and cleans one shard. A shard is what a killed run has to redo."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.settings import MEGABYTE, Reading, fingerprint
from smallprint.jobs.clean.documents import FAILED, captures, settings_id, storable
from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.lake.files import DataFile, TableWriter, read_row_groups, write_table
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import CLEANED_DOCUMENTS, CLEANED_SEGMENTS, CLEANED_TEXTS, INPUTS
from smallprint.lake.sources import Source
from smallprint.lake.storage import Storage
from smallprint.udfs.document import CLEANER, Cleaned

_SHARD_BYTES = 64 * MEGABYTE
_STRIPE_BYTES = 8 * MEGABYTE
_FEWEST_FILES = 25
_GROUP_TEXTS = 256
_GROUP_SEGMENTS = 100_000
_GROUP_DOCUMENTS = 20_000


class Part(NamedTuple):
    """A file, or one stripe of a large one: every task unpacks it, and parses only its own share of the records."""

    source: Source
    version: str
    stripe: int
    stripes: int
    read_before: bool


def plan(sources: Sequence[Source], lake: Lake, reading: Reading, *, cores: int, most_files: int) -> list[list[Part]]:
    """The shards that the lake does not hold yet."""
    latest: dict[str, tuple[str, set[str]]] = {}
    for rows in read_row_groups(lake.storage, lake.files(INPUTS)):
        for location, version, part in zip(*rows.to_pydict().values(), strict=True):
            if latest.get(location, ("",))[0] != version:
                latest[location] = version, set()
            latest[location][1].add(part)
    settings = fingerprint(CLEANER, reading)
    parts = []
    for source in sources:
        version = fingerprint(source.stamp, settings, length=16)
        known_version, done = latest.get(storable(source.location), (None, set()))
        done = done if known_version == version else set()
        # Keep to the stripes of an earlier run, which may have had other cores.
        stripes = next((int(part.partition("/")[2]) for part in done if part), 0)
        stripes = stripes or min(source.size // _STRIPE_BYTES + 1, 2 * cores)
        parts += [
            Part(source, version, stripe, stripes, known_version is not None)
            for stripe in range(stripes)
            if f"{stripe}/{stripes}" not in done
        ]
    return _in_shards(parts, min(most_files, max(len(parts) // (4 * cores) + 1, _FEWEST_FILES)), cores)


def _in_shards(parts: list[Part], most_files: int, cores: int) -> list[list[Part]]:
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
    storage: Storage
    reading: Reading
    documents: list[DataFile]
    """The lake's documents so far."""

    def __call__(self, parts: list[Part]) -> list[DataFile]:
        settings = settings_id(self.reading)
        known = self._known([storable(part.source.location) for part in parts if part.read_before], settings)
        inputs: list[dict[str, object]] = []
        with (
            Sandbox(self.reading) as sandbox,
            TableWriter(self.storage, CLEANED_DOCUMENTS) as documents,
            TableWriter(self.storage, CLEANED_SEGMENTS) as segments,
        ):
            output = _Output(documents, segments)
            for part in parts:
                interruptions, complete = sandbox.interruptions, True
                for capture in captures(part.source, self.reading):
                    complete &= not (capture.record.refusal and capture.record.refusal.passing)
                    if int(capture.doc_id[:8], 16) % part.stripes == part.stripe and capture.doc_id not in known:
                        output.add(*capture.clean(sandbox, settings))
                done = f"{part.stripe}/{part.stripes}" if complete and sandbox.interruptions == interruptions else ""
                inputs.append({"location": storable(part.source.location), "version": part.version, "part": done})
            output.flush_documents()
            output.flush_texts()
        return [
            *documents.files,
            *segments.files,
            *write_table(self.storage, CLEANED_TEXTS, CLEANED_TEXTS.of(output.texts)),
            *write_table(self.storage, INPUTS, INPUTS.of(inputs)),
        ]

    def _known(self, locations: list[str], settings: str) -> set[str]:
        """The documents of these files that need no second cleaning."""
        if not locations:
            return set()
        wanted = pc.field("location").isin(locations) & (pc.field("settings") == settings)
        wanted &= ~pc.field("status").isin(FAILED)
        groups = read_row_groups(self.storage, self.documents, ["doc_id", "location", "settings", "status"])
        return {doc_id for rows in groups for doc_id in rows.filter(wanted)["doc_id"].to_pylist()}


class _Output:
    """Gathers rows into row groups, so that memory does not grow with the shard."""

    def __init__(self, documents: TableWriter, segments: TableWriter) -> None:
        self._documents, self._segments = documents, segments
        self._rows: list[dict[str, Any]] = []
        self._waiting: list[Cleaned] = []
        self._waiting_segments = 0
        self._seen: set[str] = set()
        self.texts: list[dict[str, object]] = []

    def add(self, row: dict[str, Any], cleaned: Cleaned) -> None:
        self._rows.append(row)
        if len(self._rows) >= _GROUP_DOCUMENTS:
            self.flush_documents()
        if cleaned.text_id and cleaned.text_id not in self._seen:
            self._seen.add(cleaned.text_id)
            self._waiting.append(cleaned)
            self._waiting_segments += len(cleaned.segments)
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


def _segment_rows(texts: Iterable[Cleaned]) -> pa.Table:
    columns: dict[str, list[object]] = {name: [] for name in CLEANED_SEGMENTS.schema.names}
    for text in texts:
        count = len(text.segments)
        for name, values in zip(("text", "context", "kind", "block"), zip(*text.segments, strict=True), strict=True):
            columns[name] += values
        columns["position"] += range(count)
        for name, value in (("text_id", text.text_id), ("cleaner", CLEANER), ("language", text.language)):
            columns[name] += [value] * count
    return pa.table(columns, CLEANED_SEGMENTS.schema)
