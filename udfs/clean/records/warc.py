"""The captured pages in a WARC or ARC file."""

import re
from collections.abc import Iterator
from typing import IO, Any

import msgspec
from warcio.archiveiterator import ArchiveIterator

from smallprint.conf.settings import Limits
from smallprint.udfs.clean.capture_dates import capture_date
from smallprint.udfs.clean.records.http_body import cut_off, decoded_body
from smallprint.udfs.clean.records.record import Record, too_large
from smallprint.udfs.clean.refusal import Refusal

_CAPTURES = ("response", "resource", "conversion", "revisit")
SITE_HEADER, COLUMNS_HEADER = "Smallprint-Site", "Smallprint-Columns"
"""`crawl` writes these, as JSON."""
CHARSET = re.compile(r"charset=\"?([\w-]+)", re.I)
_ASSET = re.compile(r"image/|audio/|video/|font/|text/css|\w+/(?:x-)?javascript")


def warc_records(file: IO[bytes], limits: Limits) -> Iterator[Record]:
    for number, entry in enumerate(ArchiveIterator(file, arc2warc=True), 1):
        url = (entry.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")
        if entry.rec_type in _CAPTURES and not url.startswith(("dns:", "metadata:", "urn:")):
            record = Record(place=f"record {number}", url=url or None)
            try:
                record.captured_at = capture_date(entry.rec_headers.get_header("WARC-Date"), None)
                _read_our_headers(entry.rec_headers, record)
                _read(entry, record, limits)
            except Refusal as refusal:
                record.refusal = refusal
            yield record


def _read_our_headers(headers: Any, record: Record) -> None:
    try:
        record.site = msgspec.json.decode(headers.get_header(SITE_HEADER, "null"), type=str | None)
        record.columns = msgspec.json.decode(headers.get_header(COLUMNS_HEADER, "{}"), type=dict[str, str])
    except msgspec.DecodeError as error:
        raise Refusal("unreadable", f"a damaged Smallprint header: {error}") from None


def _read(entry: Any, record: Record, limits: Limits) -> None:
    http = entry.http_headers
    media = (http.get_header("Content-Type") if http else entry.content_type) or ""
    if entry.rec_type == "revisit":
        raise Refusal("empty", "a revisit record, which only refers to an earlier capture")
    if http and not http.get_statuscode().startswith("2"):
        raise Refusal("not_policy", f"the server answered {http.statusline[:60]}")
    if _ASSET.match(media):
        raise Refusal("not_policy", f"not a page, but {media[:60]}")
    record.name = "page.html" if "html" in media else ""
    record.charset = match[1] if (match := CHARSET.search(media)) else None
    body = entry.raw_stream.read(limits.file_bytes + 1)
    if len(body) <= limits.file_bytes:
        headers = entry.rec_headers
        if headers.get_header("WARC-Truncated") or headers.get_header("WARC-Segment-Number"):
            raise cut_off("the crawler stored only its start")
        if getattr(entry.raw_stream, "limit", 0):
            raise cut_off("the file ends inside it")
        body = decoded_body(body, http, limits.file_bytes + 1) if http else body
    if len(body) > limits.file_bytes:
        raise too_large(limits)
    record.content = body
