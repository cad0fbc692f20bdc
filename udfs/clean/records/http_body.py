"""The page in a stored HTTP response, with its chunks and compression undone. One that is cut off is refused."""

import http.client
import io
import re
import zlib
from types import SimpleNamespace
from typing import Any, cast

import brotli

from smallprint.udfs.clean.records.zstandard import zstd
from smallprint.udfs.clean.refusal import Refusal

_FIRST_CHUNK = re.compile(rb"[0-9a-fA-F]{1,8} *(?:;.*)?\r\n")
_RANGE = re.compile(r"bytes (\d+)-(\d+)/(\d+|\*)")
_PLAIN = re.compile(rb"(?:\xef\xbb\xbf)?(?:%PDF|[\t\r\n -~]{16})")


def cut_off(how: str) -> Refusal:
    return Refusal("unreadable", f"the capture was cut off ({how}); capture the page again")


def decoded_body(body: bytes, headers: Any, most: int) -> bytes:
    """Undo a body's chunks and compression, up to about `most` bytes.

    Some crawlers store it decoded, and leave the headers that say it is not.
    """
    _require_whole_range(headers)
    transfer = _codings(headers, "Transfer-Encoding")
    declared = (headers.get_header("Content-Length") or "").strip()
    codings = [*_codings(headers, "Content-Encoding"), *(coding for coding in transfer if coding != "chunked")]
    if "chunked" in transfer and _FIRST_CHUNK.match(body):
        body = _unchunked(body)
    elif not transfer and declared.isdecimal() and len(body) < int(declared):
        raise cut_off(f"{len(body):,} of {int(declared):,} bytes")
    for coding in reversed(codings):
        if body and not _PLAIN.match(body) and len(body) < most:
            body = _decompressed(body, coding, most)
    return body


def _codings(headers: Any, name: str) -> list[str]:
    values = ",".join(value for key, value in headers.headers if key.lower() == name.lower())
    return [coding for coding in re.findall(r"[\w-]+", values.lower()) if coding != "identity"]


def _require_whole_range(headers: Any) -> None:
    if headers.get_statuscode() == "206":
        sent = _RANGE.search(headers.get_header("Content-Range") or "")
        if not sent or int(sent[1]) > 0 or str(int(sent[2]) + 1) != sent[3]:
            raise cut_off("the server sent only a range of it")


def _unchunked(body: bytes) -> bytes:
    stored = io.BytesIO(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + body)
    response = http.client.HTTPResponse(cast(Any, SimpleNamespace(makefile=lambda mode: stored)))
    response.begin()
    try:
        return response.read()
    except http.client.HTTPException:
        raise cut_off("its last chunk is missing") from None


def _decompressed(body: bytes, coding: str, most: int) -> bytes:
    try:
        if coding == "br":
            decoder = brotli.Decompressor()
            page, is_whole = decoder.process(body, output_buffer_limit=most), decoder.is_finished()
        elif coding == "zstd":
            page, is_whole = zstd.open(io.BytesIO(body)).read(most), True
        elif coding in ("gzip", "x-gzip", "deflate"):
            # Servers send "deflate" with and without zlib's header.
            has_header = body.startswith(b"\x1f\x8b") or int.from_bytes(body[:2]) % 31 == 0
            decoder = zlib.decompressobj(47 if has_header else -15)
            page, is_whole = decoder.decompress(body, most), decoder.eof
        else:
            return body
    except EOFError:
        page, is_whole = b"", False
    except (brotli.error, zlib.error, zstd.ZstdError) as error:
        raise Refusal("unreadable", f"its {coding} compression is damaged: {error}") from None
    if not is_whole and len(page) < most:
        raise cut_off(f"its {coding} stream has no end")
    return bytes(page)
