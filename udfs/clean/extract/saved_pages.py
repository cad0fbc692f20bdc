"""Reads a page that was saved as one file with its other parts: MHTML, an email, or Safari's web archive."""

import email
import plistlib
import re
from contextlib import suppress
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from email.utils import parsedate_to_datetime

from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.extract.exported import ungarbled
from smallprint.udfs.clean.extract.html import read_html
from smallprint.udfs.clean.extract.plain import read_plain
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.text.blocks import Page

_FIRST_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From \S+ .*\n)?[\w-]+:")
_MIME_HEADERS = re.compile(rb"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?content-type:\s*(?:multipart|text)/", re.I)
_LONGEST_HEADERS = 1 << 16
_ATTACHED_DOCUMENTS = (".pdf", ".doc", ".docx")


def is_mime(content: bytes) -> bool:
    if not _FIRST_HEADER.match(content):
        return False
    head = content[:_LONGEST_HEADERS]
    return b"mime-version:" in head.lower() and bool(_MIME_HEADERS.match(_as_sent(head)))


def read_mime(content: bytes) -> tuple[str, Page]:
    """Return the format, `email` or `mhtml`, and the text."""
    message = email.message_from_bytes(_as_sent(content))
    if "To" in message or "Received" in message or message.get_content_type() == "text/plain":
        return "email", _read_email(message)
    return "mhtml", _read_mhtml(message)


def _read_email(message: Message) -> Page:
    if pages := _parts(message, "text/html"):
        page = read_html("".join(map(_text, pages)))
    else:
        page = Page(read_plain("\n\n".join(map(_text, _parts(message, "text/plain")))))
    names = (part.get_filename() or "" for part in message.walk())
    if attached := next((name for name in names if name.lower().endswith(_ATTACHED_DOCUMENTS)), None):
        page.partial = f"the attachment {attached[:100]} was not read; save and scan that file"
    return page


def _parts(message: Message, *media_types: str) -> list[Message]:
    return [part for part in message.walk() if part.get_content_type() in media_types]


def _read_mhtml(message: Message) -> Page:
    parts = _parts(message, "text/html", "application/xhtml+xml")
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
    return ungarbled(decode(body, part.get_content_charset())) if isinstance(body, bytes) else ""
