"""From one input file to its documents. `clean` and `check` both read through here."""

import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import msgspec

from smallprint.conf.settings import Reading, fingerprint
from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.lake.sources import Source
from smallprint.udfs.clean.document import Cleaned
from smallprint.udfs.clean.identity import CLEANER
from smallprint.udfs.clean.records.record import Record
from smallprint.udfs.clean.records.unpack import unpack
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.clean.sites import archived_on, site_of

FAILED = ("unreadable", "too_large")


def settings_id(reading: Reading) -> str:
    """Hash the cleaner and its options. The capture date is left out, since it makes another document."""
    return fingerprint(CLEANER, msgspec.structs.replace(reading, captured_at=None), length=8)


@dataclass
class IdentifiedRecord:
    """A record with its identity, before it is parsed."""

    source: Source
    record: Record
    doc_id: str
    sha256: str | None
    site: str | None
    captured_at: date | None
    dated_by: str | None

    def clean(self, sandbox: Sandbox, settings: str) -> tuple[dict[str, Any], Cleaned]:
        """Parse the record. Return its row of `documents`, and its text."""
        record = self.record
        cleaned = Cleaned(record.refusal.status, record.refusal.reason) if record.refusal else sandbox.clean(record)
        url = record.url or cleaned.url
        captured_at, dated_by = self.captured_at, self.dated_by
        stated = archived_on(url) or cleaned.saved_on
        # A corpus's own note knows better than a path or a commit.
        site = record.site or cleaned.site or self.site
        if stated and (dated_by != "input" or (cleaned.site and not record.captured_at)):
            captured_at, dated_by = stated, "input"
        columns = {**record.columns, **self.source.version.columns} if self.source.version else record.columns
        row = {
            "doc_id": self.doc_id,
            "source": storable(self.source.given),
            "site": storable(site) if site else site_of(url),
            "url": url,
            "captured_at": captured_at,
            "text_id": cleaned.text_id,
            "status": cleaned.status,
            "reason": cleaned.reason and storable(cleaned.reason),
            "partial": cleaned.partial and storable(cleaned.partial),
            "audience": cleaned.audience,
            "language": cleaned.language,
            "id": record.id,
            "location": storable(self.source.location),
            "member": storable(record.member),
            "sha256": self.sha256,
            "format": cleaned.format,
            "dated_by": dated_by,
            "words": cleaned.words,
            "do_not_sell_link": cleaned.do_not_sell_link,
            "mail_links": cleaned.mail_links,
            "columns": json.dumps(columns, ensure_ascii=False) if columns else None,
            "settings": settings,
            "cleaner": CLEANER,
        }
        return row, cleaned


def identify_records(source: Source, records: Iterable[Record], reading: Reading) -> Iterator[IdentifiedRecord]:
    """Give each record its site, date and id. `records` are all those of the source, or of one stripe."""
    repeats: Counter[str] = Counter()
    for record in records:
        site, captured_at = (record.named.site, record.named.day) if record.path else (source.site, source.day)
        if source.version:
            site, captured_at = source.version.site, source.version.committed_on
        captured_at = record.captured_at or captured_at
        # A day's grace, for time zones.
        if captured_at and captured_at > date.today() + timedelta(1) and not record.refusal:
            record.refusal = Refusal("unreadable", f"its capture date, {captured_at}, is still to come; correct it")
            captured_at = None
        # In a table or WARC, the folder it lies in says nothing about whose a row is.
        site = record.site or (None if record.place else site)
        dated_by = "input" if captured_at else "option" if reading.captured_at else None
        captured_at = captured_at or reading.captured_at
        sha256 = hashlib.sha256(record.content).hexdigest() if record.content or not record.refusal else None
        # Not the row's number, so that a table keeps its documents when rows are added or sorted.
        identity = fingerprint(
            storable(f"{source.location}\n{record.path}"), record.id, record.site, record.url, captured_at, sha256
        )
        repeats[identity] += 1
        yield IdentifiedRecord(
            source, record, fingerprint(identity, repeats[identity]), sha256, site, captured_at, dated_by
        )


def stripe_of(record: Record, stripes: int) -> int:
    """Assign a record to one of a file's stripes. Repeats fall in the same one, where they are numbered."""
    names = ascii((record.path, record.id, record.site, record.url, len(record.content)))
    return zlib.crc32(record.content[-1000:], zlib.crc32(names.encode())) % stripes


def records_of(source: Source, reading: Reading) -> Iterator[Record]:
    """Yield a source's records: at least one, whatever is wrong with the file."""
    try:
        with source.open() as file:
            yield from unpack(file, source.given, reading)
    except Exception as error:
        yield Record(refusal=Refusal.of(error))


def storable(text: str) -> str:
    """Escape the bytes of a file name that are not UTF-8, which Parquet and JSON cannot hold."""
    return text.encode("utf-8", "backslashreplace").decode()
