"""Cleans one document: bytes in, segments and a status out."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from smallprint.conf.language import ENGLISH, readable_languages
from smallprint.conf.settings import Reading
from smallprint.udfs.clean import completeness, gates
from smallprint.udfs.clean.audience import audience_of
from smallprint.udfs.clean.extract.formats import read_page
from smallprint.udfs.clean.extract.mail_links import placed_links
from smallprint.udfs.clean.language import edition_of
from smallprint.udfs.clean.records.record import Record
from smallprint.udfs.clean.refusal import Refusal
from smallprint.udfs.text.minhash import signature
from smallprint.udfs.text.segment import Segment, as_segments, segment, text_id

MOST_SEGMENTS = 50_000


@dataclass
class Cleaned:
    """One document after cleaning: its status, its segments and what was learnt of it on the way."""

    status: str
    reason: str | None = None
    format: str | None = None
    url: str | None = None
    do_not_sell_link: bool | None = None
    mail_links: str | None = None
    partial: str | None = None
    """What of the document could not be read, and the cure."""
    saved_on: date | None = None
    site: str | None = None
    """Whose policy it is, where a corpus says so in a note above it."""
    audience: str = "unknown"
    text_id: str | None = None
    language: str | None = None
    """An ISO 639-1 code, if there is a text."""
    words: int = 0
    signature: bytes | None = None
    columns: tuple[tuple[Any, ...], ...] = ()
    """The segments, as a tuple for each field of `Segment`. So they are quick to pickle, and to give to Arrow."""

    @cached_property
    def segments(self) -> list[Segment]:
        return as_segments(zip(*self.columns, strict=True))


def clean_record(record: Record, reading: Reading) -> Cleaned:
    """Clean one record. Any failure becomes its status and reason."""
    try:
        return _clean(record, reading)
    except Exception as error:
        refusal = Refusal.of(error)
        return Cleaned(refusal.status, refusal.reason)


def _clean(record: Record, reading: Reading) -> Cleaned:
    kind, page = read_page(record.content, name=record.name, charset=record.charset, limits=reading.limits)
    cleaned = Cleaned("ok", format=kind, url=page.url, do_not_sell_link=page.do_not_sell_link)
    cleaned.site, cleaned.saved_on = page.site, page.saved_on
    segments = segment(page.blocks)
    if len(segments) > MOST_SEGMENTS:
        raise Refusal("too_large", f"has more than {MOST_SEGMENTS:,} segments")
    if all(each.kind == "dialog" for each in segments):
        cleaned.status, cleaned.reason = "empty", "no text without running its scripts" if page.scripted else "no text"
        return cleaned
    language, segments, outline = edition_of(page.blocks, segments)
    hashes = outline.words.hashes
    cleaned.columns, cleaned.text_id, cleaned.words = tuple(zip(*segments, strict=True)), text_id(segments), len(hashes)
    cleaned.language, cleaned.signature = language, signature(hashes)
    cleaned.mail_links = placed_links(page.mail_links, segments)
    cleaned.audience = audience_of(" ".join(outline.lines).lower(), record.url or page.url, language).region
    is_english = language == ENGLISH
    missing = completeness.no_body(segments, page) if is_english else None
    refusal = None
    if not reading.assume_policy:
        refusal = (
            (missing or gates.not_policy(outline, page)) if is_english else gates.not_policy_in(language, segments)
        )
    if refusal:
        cleaned.status, cleaned.reason = refusal.status, refusal.reason
    elif language in readable_languages():  # The signs of a missing part are English words.
        cleaned.partial = page.partial
    else:
        cleaned.partial = page.partial or (missing.reason if missing else completeness.missing_part(segments, page))
    return cleaned
