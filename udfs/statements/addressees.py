"""Statements of whom a text is from and for: its region, the areas whose laws it names, and what kind of page it is."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from smallprint.udfs.clean.audience import audience_of, laws_named
from smallprint.udfs.statements.statement import AFFIRMS, AREA, AUDIENCE, GOVERNMENT, MENTIONS, SIDE_PAGE, Statement

_GOVERNMENT_BANNERS = ("official website of the united states government", "official u.s. government")
_OTHERS = r"(?:job )?(?:applicant|candidate|employee|developer|vendor|supplier|merchant|advertiser|b2b)s?"
_BUSINESSES = r"(?:business|enterprise|corporate) (?:customer|client|contact|partner|user|service)s?"
_POLICY = r"(?:data )?privacy (?:policy|notice|statement)"
_SIDE_TITLE = re.compile(
    rf"\b(?:{_OTHERS}|{_BUSINESSES}|(?:^|for )business(?:es)?)\W{{1,3}}{_POLICY}"
    rf"|{_POLICY}(?: for |\W{{1,3}})(?:our )?(?:{_OTHERS}|{_BUSINESSES}|business(?:es)?)\W*$"
)


def addressees(lines: Sequence[str], title: int | None) -> Iterator[Statement]:
    """Yield the statements. `lines` are the segments in lower case, and `title` is the place of the text's title."""
    text, ends = " ".join(lines), list(accumulate(len(line) + 1 for line in lines))
    audience = audience_of(text)
    if audience.start is not None:
        yield Statement(AUDIENCE, AFFIRMS, 1.0, bisect_right(ends, audience.start), value=audience.region)
    for area, start in laws_named(text).items():
        yield Statement(AREA, MENTIONS, 1.0, bisect_right(ends, start), value=area)
    if starts := [start for start in map(text.find, _GOVERNMENT_BANNERS) if start >= 0]:
        yield Statement(GOVERNMENT, AFFIRMS, 1.0, bisect_right(ends, min(starts)))
    if title is not None and _SIDE_TITLE.search(lines[title]):
        yield Statement(SIDE_PAGE, AFFIRMS, 1.0, title)
