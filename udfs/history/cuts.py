"""Captures that are only a part or a stub of another, rather than a shorter version of the policy."""

from collections.abc import Sequence

import numpy as np

from smallprint.udfs.compare.alignment import Side
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.text.blocks import ends_sentence
from smallprint.udfs.text.segment import Segment

_STUB_WORDS = 600
_FOLDED_SECTIONS, _REWRITTEN = 3, 0.2


def is_stub(short: Capture, whole: Capture) -> bool:
    """A banner or a home page can pass the gates, even with a date. A policy says what is collected and shared."""
    if short.words >= 0.35 * whole.words or whole.words <= 2 * _STUB_WORDS:
        return False
    if short.words <= _STUB_WORDS:
        return not (short.has_basics and short.last_updated and short.words > 0.15 * whole.words)
    return not (short.has_basics or short.last_updated)


def is_cut_off(short: Capture, whole: Capture) -> bool:
    if is_stub(short, whole):
        return True
    # An archive that narrowed its own view of the page will keep it so. What went is reported, with a doubt.
    if short.archive_note:
        return False
    if breaks_off(short, whole):
        return True
    if short.words >= 0.85 * whole.words or not _is_part(short, whole):
        return False
    if short.last_updated and whole.last_updated and short.last_updated != whole.last_updated:
        return short.words < 0.35 * whole.words
    if not _is_beginning(short, whole):
        return short.words < 0.55 * whole.words
    headings_lost = sum(segment.kind == "heading" for segment in whole.text.segments[len(short.text.segments) :])
    return short.words < (0.85 if headings_lost >= 3 else 0.7) * whole.words


def breaks_off(short: Capture, whole: Capture) -> bool:
    """Whether a capture is the beginning of another, and stops inside a sentence."""
    if not 0 < short.words < 0.99 * whole.words:
        return False
    last = short.text.segments[-1].text
    if ends_sentence(last) or any(segment.text == last for segment in whole.text.segments):
        return False
    if not _is_part(short, whole) or not _is_beginning(short, whole):
        return False
    start = short.text.keys[-1]
    return any(key.startswith(start) for key in whole.text.keys)


def is_folded(having: Side, lacking: Side) -> bool:
    """Return whether a text has a list's opening, or several headings, without what the other text has under them.

    A page that unfolds its sections only on a click is captured so. A rewrite moves its headings about as well.
    """
    if len(lacking.changed) > _REWRITTEN * len(lacking.text.segments):
        return False
    emptied = [
        having.text.segments[at]
        for at, there in having.kept.items()
        if there is not None and at + 1 in having.changed
        if _is_bare(lacking.text.segments, there) and not _is_bare(having.text.segments, at)
    ]
    return len(emptied) >= _FOLDED_SECTIONS or any(each.kind != "heading" for each in emptied)


def _is_bare(segments: Sequence[Segment], at: int) -> bool:
    opens = segments[at].kind == "heading" or segments[at].text.endswith(":")
    return opens and all(each.kind == "heading" for each in segments[at + 1 : at + 2])


def _is_part(short: Capture, whole: Capture) -> bool:
    return whole.text.share_held(short.text) >= 0.9


def _is_beginning(short: Capture, whole: Capture) -> bool:
    held = short.text.holds(whole.text)
    # The best place to say that the text stops: mostly held before it, and mostly not after.
    stop = int(np.argmax(np.cumsum(held - 0.6))) + 1
    return bool(held[:stop].mean() > 0.9 and stop < len(held) and held[stop:].mean() < 0.45)
