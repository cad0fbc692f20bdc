"""Where a policy denies what it admits elsewhere: a query over its statements and its links.

A contradiction accuses, so the stance models and the linker must agree on both of its passages.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from smallprint.conf.topic import SELLS
from smallprint.udfs.annotate.sharing.aspects import AFFIRMED, CATEGORIES, DEIDENTIFIED, DENIED, OTHER, PERSONAL, SALE
from smallprint.udfs.annotate.sharing.linker import Link
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, DENIES_IN_PART, Statement

_FIRM = 0.8
_NEAR = 5
"""Segments. So close to a denial, an admission is its stated exception."""


class Contradiction(NamedTuple):
    """A row of the table `contradictions`."""

    denial: int
    admission: int
    act: str
    about: str
    """The category of data that the admission is about."""
    score: float


def may_contradict(links: Sequence[Link]) -> bool:
    """Return whether the links both deny and admit selling. Few texts do, and no other needs its statements read."""
    return all(_sales(links))


def find_contradictions(statements: Sequence[Statement], links: Sequence[Link]) -> list[Contradiction]:
    """Return the likeliest pair of a flat denial of selling and an admission of it, if there is one."""
    denied, sold = _sales(links)
    firm = [each for each in statements if each.topic == SELLS and each.score >= _FIRM]
    denials = [each for each in firm if each.stance == DENIES and each.position in denied]
    # What is denied only in part is done in part, and the linker has found that part.
    admissions = [each for each in firm if each.stance in (AFFIRMS, DENIES_IN_PART) and each.position in sold]
    # "We do so only if you opt in" limits the sentence before it.
    limited = {each.position - 1 for each in firm if each.stance == DENIES_IN_PART and each.position not in sold}
    # A topic has only a few statements, however long the text is.
    found = [
        Contradiction(no.position, yes.position, "sell", sold[yes.position], round(no.score * yes.score, 4))
        for no, yes in product(denials, admissions)
        if abs(yes.position - no.position) > _NEAR and yes.position not in limited and _covers(no, yes)
    ]
    return sorted(found, key=lambda each: -each.score)[:1]


def _sales(links: Sequence[Link]) -> tuple[set[int], dict[int, str]]:
    """Return the positions that deny every sale, and for each admission of a sale its first category in the statute."""
    denied: set[int] = set()
    sold: dict[int, str] = {}
    sales = (link for link in links if link.purpose == SALE)
    for link in sorted(sales, key=lambda link: -CATEGORIES.index(link.category)):
        # A denial that rests on a table's row or a list's lead-in speaks only of that.
        if (link.stance, link.category, link.receiver_kind) == (DENIED, PERSONAL, OTHER) and len(link.evidence) == 1:
            denied.add(link.position)
        elif link.stance == AFFIRMED and link.category != DEIDENTIFIED and link.receiver_kind != "buyers":
            sold |= dict.fromkeys(link.evidence, link.category)
    return denied, sold


def _covers(denial: Statement, admission: Statement) -> bool:
    """Return whether the denial is made to everyone, or to the very people to whom the admission is made."""
    scope = [*denial.included], [*denial.excluded]
    return not any(scope) or scope == ([*admission.included], [*admission.excluded])
