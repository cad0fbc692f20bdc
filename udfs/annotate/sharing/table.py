"""Turns a text's links into the rows of the table `sharing`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from smallprint.udfs.annotate.sharing.aspects import AFFIRMED, CONDITIONAL, DENIED, OTHER, PERSONAL, PURPOSES, STANCES
from smallprint.udfs.annotate.sharing.linker import Link
from smallprint.udfs.annotate.sharing.passages import ScoredPassage

Row = dict[str, Any]

SALE = "sale"
"""A purpose, so that a denial of selling does not read as a denial of sharing."""
_MAY_SELL = 0.1
_USUAL_RECEIVERS = {
    "advertising": ("advertisers", "social_networks", "business_partners", "data_brokers"),
    "analysis": ("analytics",),
    "service": ("service_providers",),
    "legal": ("government",),
    "security": ("government",),
    "merger": ("buyers",),
}


class Shared(NamedTuple):
    """A row, as the history of a site needs it."""

    category: str
    receiver_kind: str
    stance: str
    score: float
    evidence: list[int]


def stated_rows(passages: Sequence[ScoredPassage], links: Sequence[Link]) -> list[Row]:
    """Return a row for each link and purpose. A denial that is limited in a way that no column shows is conditional."""
    kinds_at: dict[tuple[int, bool], set[str]] = defaultdict(set)
    for link in links:
        kinds_at[link.position, link.stance == DENIED].add(link.receiver_kind)
    rows = []
    for link in links:
        is_limited = (link.category, link.receiver_kind) == (PERSONAL, OTHER) and "limited" in passages[
            link.position
        ].aspects
        for purpose in _purposes(passages, link, has_company=len(kinds_at[link.position, link.stance == DENIED]) > 1):
            stance = CONDITIONAL if link.stance == DENIED and is_limited and purpose in (SALE, None) else link.stance
            row = {"category": link.category, "receiver_kind": link.receiver_kind, "purpose": purpose, "stance": stance}
            rows.append(
                row | {"score": round(link.score, 4), "evidence": link.evidence, "by_reference": link.by_reference}
            )
    return rows


def sharing_rows(stated: Iterable[Row]) -> list[Row]:
    """Keep the best row for each category, kind of receiver and purpose.

    An admission outweighs a denial, and then a row that needs no reference outweighs one that does.
    """
    best: dict[tuple[str, str, str], Row] = {}
    for row in sorted(stated, key=lambda row: (STANCES.index(row["stance"]), row["by_reference"], -row["score"])):
        best.setdefault((row["category"], row["receiver_kind"], row["purpose"] or ""), row)
    return [best[key] for key in sorted(best)]


def _purposes(passages: Sequence[ScoredPassage], link: Link, *, has_company: bool) -> list[str | None]:
    """Return a link's purposes, or one None. `has_company` says that its passage has other receivers too.

    In "vendors, and the police where the law requires it", the law is no reason why vendors get the data. So among
    several receivers, a purpose goes only to those that usually have it.
    """
    here = passages[link.position]
    # In "share or sell", the other verb drowns the sale.
    also_sells = "sells" in here.cues and here.probability(["sells"]) >= _MAY_SELL and link.stance == AFFIRMED
    own = here.aspects | {"sells"} if also_sells else here.aspects
    stated = [own, *([] if here.lead_in is None else [passages[here.lead_in].aspects])]
    sale, other = {"sells"}, {"shares", "shares_on_condition"}
    if link.stance == DENIED:
        sale, other = {"denies_selling"}, {"denies_sharing"}
    elif link.stance != AFFIRMED:
        sale, other = sale | {"denies_selling"}, other | {"denies_sharing"}
    acts = next(filter(None, (each & (sale | other) for each in stated)), other)
    purposes = next(filter(None, (each.intersection(PURPOSES) for each in stated)), frozenset())
    fitting: list[str | None] = [
        each for each in sorted(purposes) if not has_company or link.receiver_kind in _USUAL_RECEIVERS[each]
    ]
    return [*[SALE] * bool(acts & sale), *((fitting or [None]) if acts & other else [])]
