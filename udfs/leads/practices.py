"""Leads on what a policy says: concerns, contradictions, and promises or terms that it went back on."""

from collections.abc import Iterator
from functools import partial

from smallprint.conf.concern import ConcernRule
from smallprint.conf.history import BETTER, WORSE, load_hints
from smallprint.conf.rules import Rules
from smallprint.conf.topic import SELLS
from smallprint.udfs.history.captures import Capture, Raised
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.leads.case import MAYBE, NAMES_AREA, Case
from smallprint.udfs.leads.gaps import before_and_after
from smallprint.udfs.leads.lead import Lead, quoting
from smallprint.udfs.statements.statement import AFFIRMS, DENIES

_RETREATS = ("dropped_denial", "weakened_denial", "began_selling")
_TRUE_CHANGE, _TRUE_CONTRADICTION = 0.8, 0.5
_BESIDE_ADS = 1.5
"""How many times a withdrawn promise weighs more where the policy now admits selling or targeted advertising."""
_OPENLY = 0.5
"""What is left of the weight of a sale that began with an opt-out, or of a term that broke no stated promise."""


def concerns(case: Case) -> Iterator[Lead]:
    """Yield a lead for each concern that the law raises on the latest standing."""
    for name, (capture, raised) in _raised(case.rules, case.latest).items():
        rule = _rule(case.rules, name, raised)
        # An exception that the policy does not state may be in a notice that it speaks of.
        read = case.read_all if rule.from_absence else MAYBE if rule.unless and case.points_vaguely else 1
        yield Lead(
            law=case.rules.law,
            subject=name,
            kind="concern",
            summary=rule.title,
            citation=rule.citation,
            requires=rule.requires or rule.advice,
            unfair_if=rule.unfair_if,
            capture=capture,
            since=case.since(partial(_raises, case.rules, name)),
            likelihood=raised.score * case.applies * read,
            weight=load_hints().weight(name),
            **quoting(capture, *raised.evidence[: max(len(rule.when), 2)]),
        )


def _rule(rules: Rules, concern: str, raised: Raised) -> ConcernRule:
    return next(rule for rule in rules.concerns if (rule.concern, rule.case) == (concern, raised.case))


def _raises(rules: Rules, concern: str, standing: Standing) -> bool:
    return concern in _raised(rules, standing)


def _raised(rules: Rules, standing: Standing) -> dict[str, tuple[Capture, Raised]]:
    """Return a standing's concerns by id. One that another page could answer must be raised by all its pages."""
    by_page = [capture.concerns.get(rules.law, {}) for capture in standing.captures]
    found: dict[str, tuple[Capture, Raised]] = {}
    for capture, of_page in zip(standing.captures, by_page, strict=True):
        for name, raised in of_page.items():
            rule = _rule(rules, name, raised)
            if not (rule.from_absence or rule.unless) or all(name in other for other in by_page):
                found.setdefault(name, (capture, raised))
    return found


def withdrawn_promises(case: Case) -> Iterator[Lead]:
    """Yield a lead if the site firmly gave up its denial of selling, and has not made it again."""
    latest = case.latest
    last = next((each for each in reversed(case.changes) if each.kind in _RETREATS and each.old.sells == "no"), None)
    if not last or not last.mandate or last.doubt or not case.is_in_force(last.mandate):
        return
    if any(capture.said(SELLS, DENIES) for capture in latest.captures):
        return
    may_have_moved = not last.after_text and (latest.pointer or case.points_vaguely)
    advertises = any(capture.said(topic, AFFIRMS) for capture in latest.captures for topic in (SELLS, "targets_ads"))
    offers_opt_out = any(each.said_of(load_hints().opt_outs[0], AFFIRMS) for each in latest.captures)
    gravity = _OPENLY if offers_opt_out and last.kind == "began_selling" else _BESIDE_ADS if advertises else 1
    yield Lead.under(
        last.mandate,
        latest.seller,
        kind="withdrawn_promise",
        summary=_dated(last) + ", and allows targeted advertising" * (advertises and last.kind != "began_selling"),
        passage=before_and_after(last),
        since=last.after,
        likelihood=_TRUE_CHANGE * max(case.applies, NAMES_AREA) * (MAYBE if may_have_moved else 1),
        weight=load_hints().weight("withdrawn_promise") * case.fading(last) * gravity,
    )


def _dated(change: Change) -> str:
    return f"{change.summary} (between {change.before.day} and {change.after.day})"


def worsened_terms(case: Case) -> Iterator[Lead]:
    """Yield a lead for each term whose last turn was firmly for the worse."""
    turns = {each.subject: each for each in case.changes if each.kind == "term_changed" and each.direction == WORSE}
    undone = {(each.subject, each.after.day) for each in case.changes if each.direction == BETTER}
    for term, last in turns.items() if any(map(case.is_in_force, case.mandates)) else ():
        assert last.after.day
        is_undone = any(subject == term and day and day >= last.after.day for subject, day in undone)
        if last.doubt or is_undone or term not in load_hints().worsened:
            continue
        # A passage that is gone may be said in other words. One that came proves itself.
        likelihood = _TRUE_CHANGE * max(case.applies, NAMES_AREA) * (1 if last.came else case.read_all / 2)
        unfiled = partial(Lead, law=case.rules.law, citation=None, requires=None)
        is_filed = last.mandate and case.is_in_force(last.mandate)
        yield (partial(Lead.under, last.mandate) if last.mandate and is_filed else unfiled)(
            capture=case.latest.version_of(last.new, last.after) or case.latest.main,
            subject=term,
            kind="worsened_term",
            summary=_dated(last),
            passage="(not stated) → " * (not last.before_text) + before_and_after(last),
            since=last.after,
            likelihood=likelihood,
            weight=load_hints().worsened[term] * case.fading(last) * (1 if last.went else _OPENLY),
        )


def contradictions(case: Case) -> Iterator[Lead]:
    """Yield a lead if a page both denies and admits selling."""
    asked = {mandate.label: mandate for mandate in case.mandates}
    mandate = next(filter(None, map(asked.get, load_hints().sale_labels)), None)
    capture = next(filter(_of_sale, case.latest.captures), None)
    if mandate and capture:
        yield Lead.under(
            mandate,
            capture,
            kind="contradiction",
            summary="Admits selling personal information, though it denies that elsewhere",
            since=case.since(lambda standing: any(map(_of_sale, standing.captures))),
            likelihood=_TRUE_CONTRADICTION,
            weight=load_hints().weight("contradiction"),
            **quoting(capture, *min(_of_sale(capture))),
        )


def _of_sale(capture: Capture) -> list[tuple[int, int]]:
    """Return the positions of the denial and the admission of each contradiction on selling."""
    return [(each.denial, each.admission) for each in capture.contradictions if each.act == "sell"]
