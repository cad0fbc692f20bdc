"""Bytes to text, in whatever encoding they were saved."""

import chardet
from chardet.registry import lookup_encoding

from smallprint.udfs.clean.refusal import Refusal

_USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Given every encoding that it knows, chardet takes twice as long and reads some English as DOS's.
_REGIONAL = (
    *("mac-roman", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("iso8859-1", "iso8859-2", "koi8-r", "cp932", "euc-jp", "iso2022-jp", "cp949", "gb18030", "big5"),
)
# What starts as ASCII may go on as UTF-8, and browsers read Latin-1 as Windows-1252.
_READ_AS = {"ascii": "utf-8", "iso8859-1": "cp1252"}
# What a crawler leaves when it empties a file and writes on from where it was.
_PADDING = bytes(4)


def decode(content: bytes, declared: str | None = None) -> str:
    """Return the text, with `\\n` line ends. `declared` is a charset from an HTTP header."""
    if content.startswith(_PADDING):
        content = content.lstrip(b"\0")
    text = content.decode(detect_encoding(content, declared), "replace")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff")


def detect_encoding(content: bytes, declared: str | None = None) -> str:
    """The codec for `content`, which may be just the start of a file. A BOM or a `<meta>` charset counts."""
    named = lookup_encoding(declared or "")
    candidates = (*_USUAL, named) if named else (*_USUAL, *_REGIONAL)
    found = chardet.detect(content, include_encodings=candidates, max_bytes=len(content) + 1, compat_names=False)
    if found["encoding"] is None:
        raise Refusal("unreadable", "binary content of a kind that is not supported")
    return _READ_AS.get(found["encoding"], found["encoding"])
