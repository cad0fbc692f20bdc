"""Turns a text's links into the rows of the table `sharing`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from smallprint.udfs.annotate.sharing.aspects import STANCES
from smallprint.udfs.annotate.sharing.linker import Link


class Shared(NamedTuple):
    """A row, as the history of a site needs it."""

    category: str
    receiver_kind: str
    stance: str
    score: float
    evidence: list[int]


def sharing_rows(links: Iterable[Link]) -> list[dict[str, Any]]:
    """Keep the best link for each category, kind of receiver and purpose.

    An admission outweighs a denial, and then a link that needs no reference outweighs one that does.
    """
    best: dict[tuple[str, str, str], Link] = {}
    for link in sorted(links, key=lambda link: (STANCES.index(link.stance), link.by_reference, -link.score)):
        best.setdefault((link.category, link.receiver_kind, link.purpose or ""), link)
    return [dict(zip(Link._fields[1:], best[key][1:], strict=True)) for key in sorted(best)]
