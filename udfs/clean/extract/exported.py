"""Undoes what scrapers and data frames do to a text, and refuses the forms that are no text at all."""

import re
from functools import lru_cache

from smallprint.udfs.clean.refusal import Refusal

# UTF-8's lead bytes for Latin letters and punctuation, as Windows-1252 or Mac Roman shows them.
_GARBLED_STARTS = "ÂÃâ‚ï"
_GARBLED = re.compile(r"[ÂÃÄÅâïð‚¬√](?:[^\x00-\x7f]+\w?|(?<=[ÂÃ]) \w?)")
_ENTITY = re.compile(r"&#?\w{2,24};")
_LITERAL = re.compile(r"""\s*(?:b(['"]).*\1|\[\s*[bu]?['"].*['"],?\s*\]|c\(".*"\))\s*""", re.S)
_SOURCE_FILES = (".jsx", ".tsx", ".js", ".ts", ".vue", ".svelte", ".astro")
_SOURCE_CODE = re.compile(r"""\s*(?:import [^;]{1,300}? from ['"]|['"]use client['"]|export default |<template>\s)""")
_GLUED_STARTS = re.compile(r"[A-Z](?:(?<=[a-z][.:].)[a-z]+|(?<=[a-z].)(?:e|ou|our|he|his|o|f)) ")
"""A word after a full stop and no space, or one that starts sentences, such as "We", straight after a letter."""
_LONGEST_MEAN_LINE = 600


def ungarbled(text: str) -> str:
    """Mend UTF-8 that was once decoded as a code page, as in "donâ€™t". ftfy is slow, so it sees only such words."""
    if text.isascii() or not any(start in text for start in _GARBLED_STARTS):
        return text
    return _GARBLED.sub(lambda garbled: _fixed_encoding(garbled[0]), text)


@lru_cache(maxsize=4096)
def _fixed_encoding(garbled: str) -> str:
    import ftfy

    # ftfy needs a letter before the marks to know that they stand in a text.
    return ftfy.fix_encoding(f"a{garbled}")[1:]


def refuse_code(text: str, name: str) -> None:
    """Refuse a program's source or a printed value. Read as prose, either would lose or distort sentences."""
    if _LITERAL.fullmatch(text):
        raise Refusal("unreadable", "a Python or R literal, such as b'...' or a list; export the text that it holds")
    if name.endswith(_SOURCE_FILES) or (_SOURCE_CODE.match(text) and not name.endswith((".md", ".mdx", ".html"))):
        raise Refusal("unreadable", "a page's source code, such as React or Vue; save the page as a browser shows it")


def with_line_breaks(text: str) -> str:
    """Decode the escapes in a one-line text whose line breaks are spelt out, as database exports write them."""
    if text.find("\n", 0, len(text) - 2) >= 0 or text.count("\\n") < 3 or "<script" in text:
        return text
    from ftfy.fixes import decode_escapes

    return decode_escapes(text).replace("\r\n", "\n").encode(errors="replace").decode()


def without_entities(text: str) -> str:
    """Decode references such as `&rsquo;` in a text whose tags were stripped."""
    if not _ENTITY.search(text):
        return text
    from ftfy.fixes import unescape_html

    return unescape_html(unescape_html(text))


def is_glued(text: str) -> bool:
    """Return whether a page's blocks were joined with nothing between them, at most of its sentences' ends."""
    if len(text) < _LONGEST_MEAN_LINE * (text.count("\n", 0, -1) + 1):
        return False
    return len(_GLUED_STARTS.findall(text)) >= max(5, text.count(". "))
