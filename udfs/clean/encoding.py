"""Bytes to text, in whatever encoding they were saved."""

import codecs
import re
from contextlib import suppress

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
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1f]")
_ENGLISH_IN_WINDOWS = bytes(range(128)) + "…‘’“”•–—™\xa0§©®·×«»‹›£€°\xad".encode("cp1252")
_BORROWED_LETTERS = "áàâäçéëíîñóôöúüßÉ".encode("cp1252")
_BORROWED_AS_A = bytes.maketrans(_BORROWED_LETTERS, b"\xe1" * len(_BORROWED_LETTERS))


def decode(content: bytes, declared: str | None = None) -> str:
    """Return the text, with `\\n` line ends. `declared` is a charset from an HTTP header."""
    if content.startswith(_PADDING):
        content = content.lstrip(b"\0")
    text = _decoded(content, declared)[1]
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff")


def detect_encoding(content: bytes, declared: str | None = None) -> str:
    """The codec for `content`, which may be just the start of a file. A BOM or a `<meta>` charset counts."""
    return _decoded(content, declared)[0]


def _decoded(content: bytes, declared: str | None) -> tuple[str, str]:
    """Return the codec and the text. chardet takes longer than parsing a page, so it is spared two plain cases."""
    # UTF-16 has NULs, ISO-2022 has escapes, and binary formats start with control characters.
    if not (b"\0" in content or b"\x1b" in content or _CONTROL.search(content, 0, 512)):
        with suppress(UnicodeDecodeError):
            return "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8", content.decode()
        if not declared and _is_english_in_windows(content):
            return "cp1252", content.decode("cp1252")
    encoding = _guessed(content, declared)
    return encoding, content.decode(encoding, "replace")


def _is_english_in_windows(content: bytes) -> bool:
    """Return whether all but ASCII is Windows's punctuation, or a lone accent as in "café". Other scripts have runs."""
    others = content.translate(None, _ENGLISH_IN_WINDOWS)
    return not others or not (
        others.translate(None, _BORROWED_LETTERS) or b"\xe1\xe1" in content.translate(_BORROWED_AS_A)
    )


def _guessed(content: bytes, declared: str | None) -> str:
    import chardet
    from chardet.registry import lookup_encoding

    named = lookup_encoding(declared or "")
    candidates = (*_USUAL, named) if named else (*_USUAL, *_REGIONAL)
    found = chardet.detect(content, include_encodings=candidates, max_bytes=len(content) + 1, compat_names=False)
    if found["encoding"] is None:
        raise Refusal("unreadable", "binary content of a kind that is not supported")
    return _READ_AS.get(found["encoding"], found["encoding"])
