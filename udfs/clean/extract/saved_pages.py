"""A page that a browser saved as one file with its frames and images: MHTML, or Safari's web archive."""

import email
import plistlib
import re
from contextlib import suppress
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from email.utils import parsedate_to_datetime

from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.extract.html import read_html
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.text.blocks import Page

_MIME_HEADERS = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,60}?content-type: *(?:multipart/|text/html)", re.I)


def is_mhtml(content: bytes) -> bool:
    head = content[:4096]
    return b"mime-version:" in head.lower() and bool(_MIME_HEADERS.match(_as_sent(head)))


def read_mhtml(content: bytes) -> Page:
    message = email.message_from_bytes(_as_sent(content))
    parts = [part for part in message.walk() if part.get_content_type() in ("text/html", "application/xhtml+xml")]
    if not parts:
        raise Refusal("unreadable", "a MIME file that holds no HTML page; save the page again as HTML")
    frames = {str(part.get("Content-Location")): _text(part) for part in parts[1:]}
    frames |= {f"cid:{str(part.get('Content-ID')).strip('<>')}": _text(part) for part in parts[1:]}
    page = read_html(_text(parts[0]), frames)
    address = "".join(str(message.get("Snapshot-Content-Location") or parts[0].get("Content-Location")).split())
    page.url = address if address.startswith(("http://", "https://")) else page.url
    with suppress(ValueError):
        page.saved_on = parsedate_to_datetime(message.get("Date", "")).date() if page.url else None
    is_cut_off = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)
    if is_cut_off and list(message.walk())[-1] in parts:
        page.partial = "the file is cut off; save the page again"
    return page


def read_web_archive(content: bytes) -> Page:
    archive = plistlib.loads(content)
    if not isinstance(archive, dict) or "WebMainResource" not in archive:
        raise Refusal("unreadable", "binary content of a kind that is not supported")
    resources = [each["WebMainResource"] for each in (archive, *archive.get("WebSubframeArchives", ()))]
    texts = [decode(each["WebResourceData"], each.get("WebResourceTextEncodingName")) for each in resources]
    addresses = [each.get("WebResourceURL", "") for each in resources]
    page = read_html(texts[0], dict(zip(addresses[1:], texts[1:], strict=True)))
    page.url = addresses[0] if addresses[0].startswith("http") else page.url
    return page


def _as_sent(content: bytes) -> bytes:
    """Remove what an editor may have added: a BOM, and spaces at line ends, which mean nothing in MIME."""
    return b"\n".join(line.rstrip() for line in content.removeprefix(b"\xef\xbb\xbf").lstrip().splitlines())


def _text(part: Message) -> str:
    body = part.get_payload(decode=True)
    return decode(body, part.get_content_charset()) if isinstance(body, bytes) else ""
