"""Why the business may have changed nothing, though two captures of its page differ."""

from datetime import timedelta

from smallprint.conf.topic import POINTER
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.cuts import is_folded
from smallprint.udfs.history.mandates import EUROPE, US
from smallprint.udfs.statements.description import is_for

_DATE_SLACK = timedelta(90)
_EDITED, _REWRITTEN_LENGTH = 0.7, 0.6
_SECTION_WORDS = 500
ALTERNATES = "the site goes back and forth between two texts"
MAYBE_MOVED = "the later text sends some readers to another page, which may say it"
MAYBE_NEVER_MADE = "the passage that went may not have said this"
MAYBE_REWORDED = "the later text may say it in other words"
MAYBE_NOT_MADE = "the new passage may not say this"
MAYBE_SAID_BEFORE = "the earlier text may have said it in other words"
OF_READING = (MAYBE_NEVER_MADE, MAYBE_REWORDED, MAYBE_NOT_MADE, MAYBE_SAID_BEFORE)
"""These doubt the model's reading of the texts. The others doubt that the texts are the site's whole word."""


def doubt_about(old: Capture, new: Capture, *, is_loss: bool) -> str | None:
    """Return why the archive may be what changed. `is_loss` says that the later capture is the one that lacks text."""
    if new.archive_note:
        return f'the archive changed how it reads the page ("{new.archive_note}")'
    if _is_other_edition(old, new):
        return "the archive may have been served an edition for another region"
    if old.last_updated and new.last_updated and new.last_updated < old.last_updated - _DATE_SLACK:
        return "the later capture bears an earlier date, so it may be an old copy or another edition"
    having, lacking = (old, new) if is_loss else (new, old)
    alignment = old.aligned_with(new)
    if is_folded(*(alignment if is_loss else alignment[::-1])):
        return "one capture has headings or a list's opening with nothing under them, so it may lack a part of the page"
    if lacking.ends_in_heading and not having.ends_in_heading:
        return "one capture ends in a bare heading, so it may be cut off"
    is_slighter = is_loss and (lacking.words < _REWRITTEN_LENGTH * having.words or not lacking.has_basics)
    if is_slighter and having.text.share_held(lacking.text) < _EDITED:
        return "the later capture is another and much slighter text, so it may be a summary or another page"
    return None


def _is_other_edition(old: Capture, new: Capture) -> bool:
    """A site shows or hides the section for a place by where its visitor is."""
    if (old.audience == "non_us") != (new.audience == "non_us"):
        return True
    gained, lost = set(new.laws_named) - set(old.laws_named), set(old.laws_named) - set(new.laws_named)
    if (US in lost and EUROPE in gained) or (US in gained and EUROPE in lost):
        return True
    if US in lost and EUROPE in new.laws_named and old.words > 2 * _SECTION_WORDS:
        return True
    if EUROPE in lost and old.audience != "us" and old.words > 2 * _SECTION_WORDS:
        return True
    if abs(old.words - new.words) < _SECTION_WORDS:
        return False
    if (gained or lost) and old.last_updated and old.last_updated == new.last_updated:
        return True
    return US in lost and old.text.share_held(new.text) >= _EDITED


def points_anew(old: Capture, new: Capture, region: str | None) -> bool:
    """Return whether a passage that came with the later text may send the region's people to another notice."""
    changed = old.aligned_with(new).after.changed
    return any(each.position in changed and is_for(each, region) for each in new.said(POINTER))
