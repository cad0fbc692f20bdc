"""Cuts blocks into segments: sentence-sized pieces, each with the headings above it."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import NamedTuple

from smallprint.udfs.text.blocks import NUMBERING, Block

LONGEST_SEGMENT = 1000
_BOLD_LEVEL, _PLAIN_LEVEL = 7, 8
_CONTEXT_HEADINGS = 3
_REST_OF_DATE = re.compile(
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.? (?:\d{4}|\d\d?\.(?! ?\d))"
)
"""What follows the first dot in "12. Oct. 2024" and "2024. Nov. 18."."""
_NOT_A_WORD = re.compile(r"\(?(?:[a-z]|(?:[a-z]\.)+[a-z])", re.I)


class SentenceForms(NamedTuple):
    """How a language ends its sentences."""

    end: re.Pattern[str]
    abbreviations: frozenset[str]
    """The words, in lower case, after which a full stop ends no sentence."""


ENGLISH_SENTENCES = SentenceForms(
    re.compile(r"[.!?][\"'”’)]{0,2} (?=[\"“(]?[A-Z•])"),
    frozenset(
        "inc ltd co corp llc no nos st ave blvd rd ste dr mr mrs ms vs v etc cal civ sec art attn dept fig seq".split()
    ),
)


class Segment(NamedTuple):
    """A sentence, heading or cell. Its `context` is the headings and table headers above it, joined by " > "."""

    text: str
    context: str
    kind: str
    """`heading`, `paragraph`, `item`, `cell`, `link` (a line that is only a link) or `dialog` (cookie settings)."""
    block: int
    """Segments of one paragraph, item or cell share this number."""


def as_segments(rows: Iterable[tuple[str, str, str, int]]) -> list[Segment]:
    # Several times faster than the constructor, which is written in Python.
    return list(map(tuple.__new__, repeat(Segment), rows))


def segment(blocks: list[Block], forms: SentenceForms = ENGLISH_SENTENCES) -> list[Segment]:
    rows: list[tuple[str, str, str, int]] = []
    headings: list[tuple[int, str]] = []
    above = ""
    for number, (block, following) in enumerate(zip(blocks, [*blocks[1:], None], strict=False)):
        if block.kind == "dialog":
            rows += [(text, "", "dialog", number) for text in sentences(block.text, forms)]
        elif block.margin:
            rows += [(text, block.margin, "paragraph", number) for text in _bounded(block.text)]
        elif level := _heading_level(block, following):
            while headings and headings[-1][0] >= level:
                headings.pop()
            rows.append((block.text, _context(_path(headings), block), "heading", number))
            headings.append((level, block.text))
            above = _path(headings)
        else:
            kind = "link" if block.linked and block.kind != "cell" else block.kind
            context = _context(above, block)
            for text in sentences(block.text, forms):
                rows.append((text, context, kind, number))
    return as_segments(rows)


def _path(headings: list[tuple[int, str]]) -> str:
    return " > ".join([text for _, text in headings[-_CONTEXT_HEADINGS:]])


def _context(headings: str, block: Block) -> str:
    return " > ".join(filter(None, (headings, *block.headers))) if block.headers else headings


def _heading_level(block: Block, following: Block | None) -> int:
    """Return the block's rank as a heading, or 0 for none. Many policies mark theirs only in bold, or not at all."""
    if block.kind == "heading":
        return block.level
    text = block.text
    if block.kind == "cell" or len(text) > 100 or following is None or text.endswith((",", ";")):
        return 0
    if block.bold:
        return _BOLD_LEVEL
    if block.kind != "paragraph" or block.linked or text.endswith((".", ":")) or text.count(" ") > 11:
        return 0
    return _PLAIN_LEVEL if (text[0].isupper() or NUMBERING.match(text)) and following.is_prose else 0


def sentences(text: str, forms: SentenceForms = ENGLISH_SENTENCES) -> list[str]:
    """Split a text into sentences of at most `LONGEST_SEGMENT` characters."""
    found, start = [], 0
    end = forms.end.search(text)
    while end:
        stop, after = end.span()
        word = text[max(text.rfind(" ", start, stop) + 1, start) : stop]
        is_numbering = stop - start < 8 and not word.isalpha()
        is_in_date = word.isdigit() and _REST_OF_DATE.match(text, after)
        if not (is_numbering or is_in_date or word.lower() in forms.abbreviations or _NOT_A_WORD.fullmatch(word)):
            found.append(text[start : after - 1])
            start = after
        end = forms.end.search(text, after)
    found.append(text[start:])
    if len(text) <= LONGEST_SEGMENT or max(map(len, found)) <= LONGEST_SEGMENT:
        return found
    return [part for sentence in found for part in _bounded(sentence)]


def _bounded(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > LONGEST_SEGMENT:
        earliest, latest = start + LONGEST_SEGMENT // 4, start + LONGEST_SEGMENT
        cuts = (text.rfind(mark, earliest, latest) + len(mark) for mark in ("; ", ". ", ", ", " "))
        cut = next((cut for cut in cuts if cut > earliest), latest)
        yield text[start:cut].strip()
        start = cut
    yield text[start:].strip()


def text_id(segments: Iterable[Segment]) -> str:
    """Return a hash of everything in the segments that a model may read."""
    joined = "\n".join([f"{text}\t{context}\t{kind}\t{block}" for text, context, kind, block in segments])
    return hashlib.sha256(joined.encode()).hexdigest()[:32]
