"""Where a policy denies what it admits elsewhere: a query over its statements and its rows of `sharing`.

A contradiction accuses, so the stance models and the linker must agree on both of its passages.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from smallprint.conf.topic import SELLS
from smallprint.udfs.annotate.sharing.aspects import AFFIRMED, CATEGORIES, DEIDENTIFIED, DENIED, OTHER, PERSONAL
from smallprint.udfs.annotate.sharing.table import SALE, Row
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, DENIES_IN_PART, Statement

_FIRM = 0.8
_LEAST_LINKED = 0.65
"""An accusation asks more of a row than `sharing` does."""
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


def without_denials_of_goods(stated: Sequence[Row], flows: Sequence[Row]) -> list[Row]:
    """Drop each denial in whose passage no flow names any data, such as "we never sell puppies"."""
    naming_data = {flow["position"] for flow in flows if flow["attribute"]}
    return [row for row in stated if row["stance"] != DENIED or row["evidence"][-1] in naming_data]


def may_contradict(stated: Sequence[Row]) -> bool:
    """Return whether the rows both deny and admit selling. Few texts do, and no other needs its statements read."""
    return all(_sales(stated))


def find_contradictions(statements: Sequence[Statement], stated: Sequence[Row]) -> list[Contradiction]:
    """Return the likeliest pair of a flat denial of selling and an admission of it, if there is one.

    `stated` has the rows of every passage, before the best is kept for `sharing`.
    """
    denied, sold = _sales(stated)
    firm = [each for each in statements if each.topic == SELLS and each.score >= _FIRM]
    denials = [each for each in firm if each.stance == DENIES and each.position in denied]
    # What is denied only in part is done in part, and the linker has found that part.
    admissions = [each for each in firm if each.stance in (AFFIRMS, DENIES_IN_PART) and each.position in sold]
    # A topic has only a few statements, however long the text is.
    found = [
        Contradiction(no.position, yes.position, "sell", sold[yes.position], round(no.score * yes.score, 4))
        for no, yes in product(denials, admissions)
        if abs(yes.position - no.position) > _NEAR and _covers(no, yes)
    ]
    return sorted(found, key=lambda each: -each.score)[:1]


def _sales(stated: Sequence[Row]) -> tuple[set[int], dict[int, str]]:
    """Return the positions that deny every sale, and for each admission of a sale its first category in the statute."""
    denied: set[int] = set()
    sold: dict[int, str] = {}
    sales = (row for row in stated if row["purpose"] == SALE and row["score"] >= _LEAST_LINKED)
    for row in sorted(sales, key=lambda row: -CATEGORIES.index(row["category"])):
        stance, category, kind = row["stance"], row["category"], row["receiver_kind"]
        if (stance, category, kind) == (DENIED, PERSONAL, OTHER):
            denied.add(row["evidence"][-1])
        elif stance == AFFIRMED and category != DEIDENTIFIED and kind != "buyers":
            sold |= dict.fromkeys(row["evidence"], category)
    return denied, sold


def _covers(denial: Statement, admission: Statement) -> bool:
    """Return whether the denial is made to everyone, or to the very people to whom the admission is made."""
    scope = [*denial.included], [*denial.excluded]
    return not any(scope) or scope == ([*admission.included], [*admission.excluded])
