"""Orders a business's leads, with what reviewers decided, and says why and how high the business ranks."""

from collections.abc import Iterable, Iterator, Sequence

from smallprint.udfs.leads.decisions import Reviews, Row, decision_on, is_dismissal

RANK_ORDER = (
    *(("site_priority", "descending"), ("site", "ascending"), ("priority", "descending")),
    *(("law", "ascending"), ("mandate", "ascending")),
)
"""The order of the table `leads`. Nulls sort last, so dismissed leads come after all others."""
_FURTHER = 0.15
"""Each further lead counts this much of the one before, so many small leads never outweigh a grave one."""


def weighed(leads: Sequence[Row], reviews: Reviews) -> list[Row]:
    """Return the leads of one business, the most pressing first, with their decisions, `site_priority` and `why`.

    A dismissed lead has neither of the last two.
    """
    decided = [lead | decision_on(lead, leads, reviews) for lead in leads]
    decided.sort(key=lambda lead: (is_dismissal(lead["decision"]), -lead["priority"], lead["law"], lead["mandate"]))
    live = [lead for lead in decided if not is_dismissal(lead["decision"])]
    by_label: dict[str, Row] = {}
    for lead in live:
        by_label.setdefault(lead["mandate"], lead)
    priority = site_priority(lead["priority"] for lead in by_label.values())
    ranked = {"site_priority": priority, "why": _why(list(by_label.values()))} if live else {}
    dismissed = {"site_priority": None, "why": None}
    return [lead | ranked for lead in live] + [lead | dismissed for lead in decided[len(live) :]]


def site_priority(priorities: Iterable[float]) -> float:
    """Return what a business is ranked by, given the priorities of its open leads from the highest down."""
    return round(sum(priority * _FURTHER**place for place, priority in enumerate(priorities)), 4)


def numbered(leads: Iterable[Row]) -> Iterator[Row]:
    """Give each lead the `rank` of its business. The leads must be in the order of `RANK_ORDER`."""
    rank, site = 0, None
    for lead in leads:
        if lead["site_priority"] is None:
            yield lead | {"rank": None}
            continue
        rank += lead["site"] != site
        site = lead["site"]
        yield lead | {"rank": rank}


def _why(leads: Sequence[Row]) -> str:
    """Return why a business ranks as it does: its top lead, the law and cases behind it, and the capture's date."""
    top, others = leads[0], len(leads) - 1
    # A lead that an earlier release stored has neither `requires` nor `charged`.
    sentences = [
        top["summary"] + (f" ({top['citation']})" if top["citation"] else ""),
        top["requires"] and f"The law asks: {top['requires']}",
        top["charged"] and f"Regulators have charged this: {top['charged']}",
        f"Captured on {top['captured_at']}" if top["captured_at"] else "The capture is undated",
        others and f"It has {others} more lead{'s' * (others > 1)}",
    ]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)
