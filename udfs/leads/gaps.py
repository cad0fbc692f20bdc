"""Leads on what a policy leaves out: gaps, disclosures that were seen to go, and an overdue update."""

from collections.abc import Iterator
from dataclasses import replace

from smallprint.conf.history import OF_DISCLOSURE, load_hints
from smallprint.conf.region import load_regions, reaches
from smallprint.conf.topic import SELLS
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.doubts import OF_READING
from smallprint.udfs.history.mandates import WORST_DISCLOSED, Mandate
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.leads.case import MAYBE, NAMES_AREA, Case
from smallprint.udfs.leads.lead import Lead, quoting
from smallprint.udfs.statements.statement import AFFIRMS, REFUSES
from smallprint.udfs.text.dates import StatedDate

_ABSENT = ("not_found", "other_region")
_LOSSES = {"removed": "gone", "narrowed": "granted only in another region", "refused": "refused"}
_OWED = 1.5
"""How many times a gap weighs more where the policy itself shows that the disclosure is owed, or refuses it."""
_MAYBE_REWORDED, _BY_FORM = 0.5, 0.7
_LIST_SPAN, _MOST_REGIONS_NAMED = 12, 3


def gaps(case: Case) -> Iterator[Lead]:
    """Yield a lead for each disclosure that is owed and not made."""
    for mandate in case.mandates:
        if _is_absent(case.latest, mandate) and not _may_still_stand(_last_change(case, mandate)):
            yield _gap(case, mandate)


def _is_absent(standing: Standing, mandate: Mandate) -> bool:
    return standing.verdict(mandate) in _ABSENT and mandate.number not in standing.deciding(mandate).not_owed


def _last_change(case: Case, mandate: Mandate) -> Change | None:
    changes = case.by_label.get(mandate.label, ())
    return next((change for change in reversed(changes) if change.kind in OF_DISCLOSURE), None)


def _may_still_stand(last: Change | None) -> bool:
    """Return whether the text was seen to gain the disclosure and not to lose it, or the archive may have lost it."""
    return bool(last and (last.kind in ("added", "moved") or last.doubt not in (None, *OF_READING)))


def _gap(case: Case, mandate: Mandate) -> Lead:
    capture, title = case.latest.deciding(mandate), mandate.rule.title
    disclosure, owed = capture.disclosures[mandate.label], capture.owed.get(mandate.number)
    refusal = next((each for each in capture.said_of(mandate.label, REFUSES) if each.position == owed), None)
    weight, sureness = load_hints().weight(mandate.label), _sureness(case, mandate)
    if refusal:
        what, quoted, weight, sureness = "refused", [refusal.position], _OWED * weight, refusal.score
    elif case.latest.verdict(mandate) == "other_region":
        what, quoted = f"granted only in {_places(disclosure.regions or [])}", disclosure.evidence
    elif owed is not None:
        admissions = [each for each in capture.said(SELLS, AFFIRMS) if each.position == owed]
        what, quoted, weight = "not found, though the policy shows that it is owed", [owed], _OWED * weight
        sureness *= max((each.score * (1 if case.reaches(each) else MAYBE) for each in admissions), default=1)
    else:
        quoted = _list_of_rights(case, capture) if mandate.label in capture.rights else []
        what = "not among the rights that it lists" if quoted else "not found"
    lead = Lead.under(
        mandate,
        capture,
        kind="gap",
        summary=f"{title}: {what}",
        since=case.since(lambda standing: _is_absent(standing, mandate)),
        likelihood=sureness * case.applies,
        weight=weight,
        **quoting(capture, *quoted),
    )
    is_opt_out = mandate.label == load_hints().opt_outs[0] and not refusal
    return _of_opt_out(case, mandate, lead) if is_opt_out else lead


def _places(regions: list[str]) -> str:
    is_few = 0 < len(regions) <= _MOST_REGIONS_NAMED
    return " and ".join(load_regions()[region].name for region in regions) if is_few else "other regions"


def _list_of_rights(case: Case, capture: Capture) -> list[int]:
    """Return the passages that grant the most rights close together to the law's people. None for under two rights."""
    grants = [
        (right, each) for right in capture.rights for each in capture.said_of(right, AFFIRMS) if case.reaches(each)
    ]
    best: dict[str, int] = {}
    # Of two lists that are as long, the one that is addressed to these people is the one that the law is about.
    for _, first in sorted(grants, key=lambda grant: (not grant[1].included, grant[1].position)):
        near = {
            right: each.position
            for right, each in reversed(grants)
            if 0 <= each.position - first.position <= _LIST_SPAN
        }
        best = max(best, near, key=len)
    return sorted(set(best.values())) if len(best) > 1 else []


def _sureness(case: Case, mandate: Mandate) -> float:
    """Return how likely it is that the site does not make the disclosure."""
    captures = case.latest.captures
    if mandate.label in case.latest.main.dates:
        return _BY_FORM * case.read_all
    if case.latest.verdict(mandate) == "other_region":
        return _MAYBE_REWORDED * case.read_all
    unmade = 1 - max(each.disclosures[mandate.label].score for each in captures if mandate.label in each.disclosures)
    may_make = any(capture.said_of(mandate.label) for capture in captures)
    return unmade * case.read_all * (_MAYBE_REWORDED if may_make else 1) * (MAYBE if _wavered(case, mandate) else 1)


def _wavered(case: Case, mandate: Mandate) -> bool:
    """Return whether an earlier version of the page was read as making the disclosure, with no loss seen since."""
    return not _last_change(case, mandate) and any(
        standing.codes[mandate.number] <= WORST_DISCLOSED and standing.main.origin == case.latest.main.origin
        for standing in case.standings
    )


def _of_opt_out(case: Case, mandate: Mandate, gap: Lead) -> Lead:
    """Return `no_opt_out` for a seller that says nothing of any opt-out, to anyone. Otherwise it stays a gap."""
    seller, captures = case.latest.seller, case.latest.captures
    if case.latest.verdict(mandate) == "other_region":
        return gap
    has_link = any(capture.do_not_sell_link for capture in captures)
    if has_link or any(capture.said_of(label) for capture in captures for label in load_hints().opt_outs):
        return replace(gap, likelihood=gap.likelihood * MAYBE)
    admission = next(filter(case.reaches, seller.said(SELLS, AFFIRMS)), None)
    if seller.sells != "yes" or not admission:
        return gap
    return replace(
        gap,
        kind="no_opt_out",
        summary="Admits selling personal information or sharing it for advertising, and describes no opt-out",
        capture=seller,
        since=case.since(lambda standing: _is_absent(standing, mandate) and standing.seller.sells == "yes"),
        likelihood=_sureness(case, mandate) * case.applies * admission.score,
        weight=load_hints().weight("no_opt_out"),
        **quoting(seller, admission.position),
    )


def removals(case: Case) -> Iterator[Lead]:
    """Yield a lead for each disclosure that was firmly seen to go, and has not come back."""
    for mandate in case.mandates:
        last = _last_change(case, mandate)
        if not last or last.kind not in _LOSSES or last.doubt or not _is_still_lost(case, mandate, last):
            continue
        regions = last.old.disclosures[mandate.label].regions
        was_for_others = bool(regions and mandate.area and not reaches(regions, mandate.area))
        yield Lead.under(
            mandate,
            case.latest.deciding(mandate),
            kind="removal",
            summary=f"{mandate.rule.title}: there on {last.before.day}, {_LOSSES[last.kind]} on {last.after.day}",
            passage=last.before_text if last.kind == "removed" else before_and_after(last),
            since=last.after,
            # A business that once made the disclosure has shown that it may owe it.
            likelihood=max(case.applies, NAMES_AREA) * (_sureness(case, mandate) if last.kind == "removed" else 1),
            weight=load_hints().weight(mandate.label) * (1 if was_for_others else 1 + case.fading(last)),
        )


def before_and_after(change: Change) -> str:
    """Return both sides of a change as one passage, or the only side that says anything."""
    return " → ".join(filter(None, (change.before_text, change.after_text)))


def _is_still_lost(case: Case, mandate: Mandate, loss: Change) -> bool:
    latest = case.latest
    if latest.verdict(mandate) in _ABSENT:
        return _is_absent(latest, mandate)
    if latest.verdict(mandate) != "found" or not mandate.area or not case.is_in_force(mandate):
        return False
    # Under a law that counts a right whoever it is granted to, a narrowed one is still found.
    grants = filter(None, (capture.disclosures.get(mandate.label) for capture in latest.captures))
    return loss.kind == "narrowed" and not any(
        reaches(each.regions or (), mandate.area) for each in grants if each.evidence
    )


def stale_dates(case: Case) -> Iterator[Lead]:
    """Yield a lead if the law asks for a yearly update and the policy is older than that."""
    latest = case.latest
    for mandate in case.mandates if _is_stale(latest) else ():
        if mandate.label not in latest.main.dates or not mandate.rule.yearly or not case.is_in_force(mandate):
            continue
        capture = latest.deciding(mandate)
        if latest.codes[mandate.number] <= WORST_DISCLOSED and capture.last_updated:
            stated = StatedDate(capture.last_updated, capture.precision or "day").isoformat()
            yield Lead.under(
                mandate,
                capture,
                kind="stale",
                summary=f"Last updated {stated}, over 12 months before the capture",
                since=case.since(_is_stale),
                likelihood=case.applies,
                weight=load_hints().weight("stale"),
                **quoting(capture, *capture.disclosures[mandate.label].evidence[:1]),
            )


def _is_stale(standing: Standing) -> bool:
    return {capture.freshness for capture in standing.captures if capture.last_updated} == {"stale"}
