"""What is worth a person's look in a site's latest standing: how likely each lead is, and how much it matters."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date

import numpy as np

from smallprint.conf.history import OF_DISCLOSURE, History, load_hints
from smallprint.conf.region import reaches
from smallprint.conf.topic import SELLS
from smallprint.udfs.clean.sites import site_key
from smallprint.udfs.history.case import NAMES_AREA, Case, Lead
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.doubts import OF_READING
from smallprint.udfs.history.government import is_government
from smallprint.udfs.history.mandates import CODES, WORST_DISCLOSED, Mandate
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.statements.statement import DENIES

_NO_OPT_OUT, _WITHDRAWN, _LOSS, _OWED, _STALE = 3.0, 2.5, 1.5, 1.5, 0.2
"""What each kind matters. A gap matters by its label's weight, to which `_LOSS` adds, and which `_OWED` multiplies."""
_MAYBE_STUB, _MAYBE_OFFERED, _MAYBE_ELSEWHERE, _MAYBE_REWORDED = 0.3, 0.3, 0.3, 0.7
_WHOLE_WORDS = 1000
_TRUE_CONTRADICTION = 0.5


def why_left_out(names: Sequence[str], latest: Standing, area: str | None, history: History) -> str | None:
    if history.coverage is not None and history.coverage.isdisjoint(map(site_key, names)):
        return "not on the coverage list"
    if any(capture.is_government for capture in latest.captures) or is_government(names, ""):
        return "a government site"
    if not latest.is_for(area):
        return "an edition for another region"
    return "read only in part" if latest.is_partial else None


def _absences(case: Case) -> Iterator[Lead]:
    latest = case.latest
    numbers = np.array([mandate.number for mandate in case.mandates])
    is_absent = np.isin(latest.codes[numbers], (CODES["not_found"], CODES["other_region"]))
    for at in np.flatnonzero(is_absent).tolist():
        mandate = case.mandates[at]
        last = _last_change(case, mandate)
        if (last and _may_still_stand(last)) or mandate.number in latest.deciding(mandate).not_owed:
            continue
        yield _gap(case, mandate)
        if latest.seller.sells == "yes" and mandate.label in load_hints().opt_outs[:1]:
            yield _no_opt_out(case, mandate)


def _may_still_stand(last: Change) -> bool:
    """The text showed the disclosure and was not seen to lose it, or the archive may be why it is gone."""
    return last.kind in ("added", "moved") or last.doubt not in (None, *OF_READING)


def _last_change(case: Case, mandate: Mandate) -> Change | None:
    changes = case.by_mandate.get(mandate.number, ())
    return next((change for change in reversed(changes) if change.kind in OF_DISCLOSURE), None)


def _gap(case: Case, mandate: Mandate) -> Lead:
    capture, title = case.latest.deciding(mandate), mandate.rule.title
    disclosure = capture.disclosures[mandate.label]
    likelihood, weight = _sureness(case, mandate) * case.applies(mandate), load_hints().weight(mandate.label)
    if case.latest.verdict(mandate) == "other_region":
        summary, passage = f"{title}: granted only in another region", capture.quote(disclosure.evidence)
        return Lead(mandate, "gap", summary, passage, likelihood, weight, capture)
    if mandate.number in capture.owed:
        summary = f"{title}: not found, though the policy shows that it is owed"
        passage = capture.quote([capture.owed[mandate.number]])
        return Lead(mandate, "gap", summary, passage, likelihood, _OWED * weight, capture)
    return Lead(mandate, "gap", f"{title}: not found", capture.nearest(mandate.label), likelihood, weight, capture)


def _sureness(case: Case, mandate: Mandate) -> float:
    """That the site does not make the disclosure."""
    main = case.latest.main
    is_whole = main.has_basics and main.words > _WHOLE_WORDS
    if mandate.label in main.dates or case.latest.verdict(mandate) == "other_region":
        unmade = 0.7
    else:
        unmade = 1 - max(capture.disclosures[mandate.label].score for capture in case.latest.captures)
    # Only the texts of policies that name the law are read again. The others rank low as it is.
    is_read = case.applies(mandate) >= NAMES_AREA
    unmade *= _MAYBE_ELSEWHERE if not is_read or case.points_vaguely else 1
    unmade *= _MAYBE_REWORDED if not is_read or case.may_make(mandate.label) else 1
    return unmade * (1 if is_whole else _MAYBE_STUB)


def _no_opt_out(case: Case, mandate: Mandate) -> Lead:
    seller = case.latest.seller
    may_offer = any(
        capture.do_not_sell_link
        or any(capture.disclosures[label].evidence for label in load_hints().opt_outs if label in capture.disclosures)
        for capture in case.latest.captures
    )
    likelihood = _sureness(case, mandate) * case.applies(mandate)
    summary = "Admits selling personal information or sharing it for advertising, and describes no opt-out"
    passage = seller.quote(seller.sale_evidence)
    return Lead(
        mandate, "no_opt_out", summary, passage, likelihood * (_MAYBE_OFFERED if may_offer else 1), _NO_OPT_OUT, seller
    )


def _losses(case: Case) -> Iterator[Lead]:
    for mandate in case.mandates:
        last = _last_change(case, mandate)
        if (
            not last
            or last.kind not in ("removed", "narrowed")
            or last.doubt
            or not _is_still_lost(case, mandate, last)
        ):
            continue
        capture = case.latest.deciding(mandate)
        what = "gone" if last.kind == "removed" else "granted only in another region"
        summary = f"{mandate.rule.title}: there on {last.before.day}, {what} on {last.after.day}"
        regions = last.old.disclosures[mandate.label].regions
        was_for_others = bool(regions and mandate.area and not reaches(regions, mandate.area))
        weight = load_hints().weight(mandate.label) + (0 if was_for_others else _LOSS * case.fading(last))
        # A business that once made the disclosure has shown that it may owe it.
        likelihood = max(case.applies(mandate), NAMES_AREA) * (
            1 if last.kind == "narrowed" else _sureness(case, mandate)
        )
        yield Lead(mandate, "removal", summary, last.before_text, likelihood, weight, capture)


def _is_still_lost(case: Case, mandate: Mandate, loss: Change) -> bool:
    latest = case.latest
    if latest.verdict(mandate) in ("not_found", "other_region"):
        return mandate.number not in latest.deciding(mandate).not_owed
    if latest.verdict(mandate) != "found" or not mandate.area or not _is_in_force(latest, mandate):
        return False
    # Under a law that counts a right whoever it is granted to, a narrowed one is still found.
    grants = (capture.disclosures[mandate.label] for capture in latest.captures)
    return loss.kind == "narrowed" and not any(
        reaches(each.regions or (), mandate.area) for each in grants if each.evidence
    )


def _is_in_force(latest: Standing, mandate: Mandate) -> bool:
    return (latest.day or date.today()) >= mandate.rule.in_force_from


def _withdrawn_promises(case: Case) -> Iterator[Lead]:
    if case.latest.seller.sells == "no":
        return
    for changes in case.by_mandate.values():
        of_sale = [change for change in changes if change.kind in ("dropped_denial", "began_selling")]
        last = next((change for change in reversed(of_sale) if change.old.sells == "no"), None)
        if not last or not last.mandate or last.doubt or not _is_in_force(case.latest, last.mandate):
            continue
        if any(capture.said(SELLS, DENIES) for capture in case.latest.captures):
            continue
        summary = f"{last.summary} (between {last.before.day} and {last.after.day})"
        likelihood = 0.8 * max(case.applies(last.mandate), NAMES_AREA)
        if not last.after_text and (case.latest.pointer or case.points_vaguely):
            likelihood *= _MAYBE_ELSEWHERE
        passage = " → ".join(filter(None, (last.before_text, last.after_text)))
        weight = _WITHDRAWN * case.fading(last) ** 2
        yield Lead(last.mandate, "withdrawn_promise", summary, passage, likelihood, weight, case.latest.seller)


def _contradictions(case: Case) -> Iterator[Lead]:
    asked: dict[str, Mandate] = {}
    for label in load_hints().sale_labels:
        asked = {mandate.law: mandate for mandate in case.mandates if mandate.label == label} | asked
    for capture in case.latest.captures:
        for found in sorted(each for each in capture.contradictions if each.act == "sell")[:1]:
            summary = "Admits selling personal information, though it denies that elsewhere"
            passage = capture.quote([found.denial, found.admission])
            for mandate in asked.values():
                yield Lead(mandate, "contradiction", summary, passage, _TRUE_CONTRADICTION, _WITHDRAWN, capture)


def _stale_dates(case: Case) -> Iterator[Lead]:
    latest = case.latest
    dated = [capture for capture in latest.captures if capture.last_updated]
    if not dated or any(capture.freshness != "stale" for capture in dated):
        return
    for mandate in case.mandates:
        if mandate.label not in latest.main.dates or not mandate.rule.yearly or not _is_in_force(latest, mandate):
            continue
        capture = latest.deciding(mandate)
        if latest.codes[mandate.number] <= WORST_DISCLOSED and capture.last_updated:
            summary = f"Last updated {capture.last_updated}, over 12 months before the capture"
            passage = capture.quote(capture.disclosures[mandate.label].evidence[:1])
            yield Lead(mandate, "stale", summary, passage, case.applies(mandate), _STALE, capture)


FINDERS: tuple[Callable[[Case], Iterable[Lead]], ...] = (
    _absences,
    _losses,
    _withdrawn_promises,
    _contradictions,
    _stale_dates,
)
"""A new kind of lead is one more function here."""


def leads_of(case: Case) -> list[Lead]:
    """One a mandate, the most pressing, since a reviewer's decision is kept by mandate."""
    leads = sorted((lead for find in FINDERS for lead in find(case)), key=lambda lead: lead.priority)
    return list({lead.mandate.number: lead for lead in leads}.values())
