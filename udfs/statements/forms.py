"""Statements that a text makes by a form and not by a claim: its date, its title, and the names that it uses."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from smallprint.conf.lexicon import load_lexicon
from smallprint.conf.term import law_names
from smallprint.udfs.statements.addressees import addressees
from smallprint.udfs.statements.blanks import blanks
from smallprint.udfs.statements.particulars import particulars
from smallprint.udfs.statements.statement import AFFIRMS, CATEGORY, LAW, MENTIONS, NAME, SILENT, STATE_NOTICE, Statement
from smallprint.udfs.statements.updated import Update, last_updates
from smallprint.udfs.text.patterns import Searchable, judged_lines
from smallprint.udfs.text.segment import Segment

_NAMES = {
    "ccpa": "ccpa|cpra|california consumer privacy act|california privacy rights act",
    "opt_out_signal": "global privacy control|preference signal|universal opt[- ]out|[ (]gpc",
}
_STATE_NOTICE = re.compile(
    r"(?:californi\w+|ccpa|cpra|u\.?s\.? state|state[- ]specific|state privacy).{0,40}"
    r"(?:notice|policy|statement|supplement|addendum|disclosure)"
    r"|(?:notice|policy|statement|supplement|addendum) (?:for|to) california"
)
_TOP, _LONGEST_TITLE = 12, 120


def statements_by_form(texts: Sequence[Sequence[Segment]], date_labels: Sequence[str]) -> list[list[Statement]]:
    """Return each text's date under each of `date_labels`, a state notice's title, particulars, blanks and names."""
    updates = zip(texts, last_updates(texts), strict=True)
    return [list(_by_form(segments, update, date_labels)) for segments, update in updates]


def _by_form(segments: Sequence[Segment], update: Update, date_labels: Sequence[str]) -> Iterator[Statement]:
    for label in date_labels:
        if update.date:
            yield Statement(label, AFFIRMS, update.probability, update.position, value=update.date.isoformat())
        else:
            yield Statement(label, SILENT, round(1 - update.probability, 4), update.position)
    if (title := state_notice_title(segments)) is not None:
        yield Statement(STATE_NOTICE, AFFIRMS, 1.0, title)
    yield from particulars(segments)
    yield from blanks(segments)
    lowered = list(map(str.lower, judged_lines(segments)))
    yield from addressees(lowered, _title(segments))
    positions = Searchable(lowered).first_of_each(tuple(_names().values()))
    for (topic, name), position in zip(_names(), positions, strict=True):
        if position is not None:
            yield Statement(topic, MENTIONS, 1.0, position, value=name)


@cache
def _names() -> dict[tuple[str, str], str]:
    """Return the pattern of each name that is looked for, by its topic and the name."""
    names = {(NAME, name): pattern for name, pattern in _NAMES.items()}
    names |= {(CATEGORY, name): "|".join(category.names) for name, category in load_lexicon().categories.items()}
    return names | {(LAW, name): rf"\b(?:{pattern})\b" for name, pattern in law_names().items()}


def state_notice_title(segments: Sequence[Segment]) -> int | None:
    """Return the position of the text's title if that is a state notice's. A link or a later heading is no title."""
    at = _title(segments)
    return at if at is not None and _STATE_NOTICE.search(segments[at].text.lower()) else None


def _title(segments: Sequence[Segment]) -> int | None:
    """Return the position of the line that names the policy, if the text opens with one that names nothing else."""
    opening = [
        (at, each.text.lower()) for at, each in enumerate(segments[:_TOP]) if each.kind in ("heading", "paragraph")
    ]
    at, title = next(((at, line) for at, line in opening[:4] if "privacy" in line or "ccpa" in line), (None, ""))
    return at if len(title) < _LONGEST_TITLE and not title.endswith(".") and " and " not in title else None
