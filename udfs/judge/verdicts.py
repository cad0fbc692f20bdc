"""Models describe, rules judge: the verdict on each mandate, for one text on one date."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache, partial

from smallprint.conf.language import ENGLISH, not_read_in
from smallprint.conf.region import people_of, reaches
from smallprint.conf.rules import QUESTIONS, Condition, Rule, Rules
from smallprint.conf.topic import POINTER
from smallprint.udfs.statements.description import Description, is_for

DISCLOSED = ("found", "stated_none")
VERDICTS = (
    *DISCLOSED,
    *("refers_elsewhere", "not_found", "not_in_force", "not_assessed", "conditional", "other_region"),
)
"""When it changes, lakes are audited again."""
NOT_REQUIRED = "not_required"
"""A verdict of `check` alone: the facts that a business states rule out the condition."""
HAS_STATE_NOTICES = ("us",)
LACKS_LABEL = "the model has no such label: give --model one that has it, or --questions with examples of it"
REFUSED = "the policy refuses it"
REQUIRED_SINCE = "required, since "
ONLY_IF = "required only if "
"""How a finding's reason starts when the text does not show that the rule's condition holds."""


@dataclass
class Finding:
    mandate: str
    verdict: str
    score: float | None = None
    evidence: tuple[int, ...] = ()
    """What the verdict rests on: the disclosure, a refusal, a pointer, or what shows that a condition holds."""
    nearest: int | None = None
    """For an absent mandate, the segment that the model found closest to it."""
    granted_to: str | None = None
    law: str | None = None
    regions: list[str] | None = None
    reason: str | None = None


def findings_of(text: Description, rules: Rules, on: date) -> list[Finding]:
    return Judge(text).findings(rules, on)


def verdicts_of(rules: Rules) -> list[str]:
    """Those that the law can give."""
    if rules.law == QUESTIONS:
        return ["found", "not_found", "not_assessed"]
    is_given = {
        "conditional": any(each.condition for rule in rules.rules for each in rule.versions),
        "other_region": rules.protects is not None and not rules.counts_any_region,
        "refers_elsewhere": takes_state_notice(rules),
    }
    return [verdict for verdict in VERDICTS if is_given.get(verdict, True)]


def takes_state_notice(rules: Rules) -> bool:
    """Return whether what the law asks for may stand in a separate US state notice."""
    return rules.law != QUESTIONS and _has_state_notices(rules.protects)


@cache
def _has_state_notices(region: str | None) -> bool:
    return region is None or reaches(HAS_STATE_NOTICES, region)


class Judge:
    """Judges one text under any number of laws."""

    def __init__(self, text: Description, unread: str | None = None, facts: Mapping[str, bool] = {}) -> None:
        """`unread` says why only part of the text was read, if so. `facts` are those that its business states."""
        self._text, self._unread, self._facts = text, unread, facts
        self._disclosure = text.disclosure

    def findings(self, rules: Rules, on: date) -> list[Finding]:
        return [self._finding(rule.on(on), rules, on) for rule in rules.rules]

    def disclosures(self) -> list[Finding]:
        """One for each of the model's labels, whatever the law."""
        return [self._whatever_the_law(label) for label in self._text.labels]

    def _whatever_the_law(self, label: str) -> Finding:
        disclosure = self._disclosure(label)
        if not disclosure:
            return Finding(label, "not_assessed", reason=not_read_in(self._text.language, label))
        finding = partial(Finding, label, score=disclosure.score)
        if not disclosure.evidence:
            if not self._unread and (refusals := self._text.refusals(label, None)):
                return finding(
                    "not_found", evidence=(refusals[0].position,), nearest=disclosure.nearest, reason=REFUSED
                )
            verdict = "not_assessed" if self._unread else "not_found"
            return finding(verdict, nearest=disclosure.nearest, reason=self._unread)
        evidence, regions = tuple(disclosure.evidence), disclosure.regions
        if disclosure.denied:
            return finding("stated_none", evidence=evidence)
        return finding("found", evidence=evidence, granted_to=_people(regions), regions=regions)

    def _finding(self, rule: Rule, rules: Rules, on: date) -> Finding:
        needs_whole_denial = rule.none_covers_sharing_from is not None and on >= rule.none_covers_sharing_from
        disclosure = self._disclosure(rule.mandate, part_denial_counts=not needs_whole_denial)
        if not disclosure:
            is_lacking = rule.mandate not in self._text.labels or self._text.language == ENGLISH
            why = LACKS_LABEL if is_lacking else not_read_in(self._text.language, rule.mandate)
            return Finding(rule.mandate, "not_assessed", law=rules.law, reason=why)
        finding = partial(Finding, rule.mandate, score=disclosure.score, law=rules.law)
        evidence, regions = tuple(disclosure.evidence), disclosure.regions
        stated = rule.condition.settled_by(self._facts) if rule.condition and self._facts else None
        if disclosure.denied and rule.accepts_none and not stated:
            return finding("stated_none", evidence=evidence)
        is_made = bool(evidence) and not disclosure.denied
        protected = None if rules.counts_any_region else rules.protects
        if is_made and (not protected or reaches(regions or (), protected)):
            if regions and protected:  # Cite the grants to this law's people.
                evidence = tuple(each.position for each in self._text.grants(rule.mandate) if is_for(each, protected))
            return finding("found", evidence=evidence, granted_to=_people(regions), regions=regions)

        nearest = evidence[0] if evidence else disclosure.nearest
        if self._unread:
            return finding("not_assessed", nearest=nearest, reason=self._unread)
        if takes_state_notice(rules) and not self._text.was_read_for(POINTER):
            return finding("not_assessed", nearest=nearest, reason=not_read_in(self._text.language))
        if on < rule.in_force_from:
            return finding("not_in_force", nearest=nearest)
        if refusals := self._text.refusals(rule.mandate, protected):
            return finding("not_found", evidence=(refusals[0].position,), nearest=refusals[0].position, reason=REFUSED)
        shown = self._showing(rule.condition) if rule.condition else ()
        reason = _why_required(rule.condition, is_shown=bool(shown), is_stated=bool(stated))
        if rule.condition and not shown and stated is False:
            return finding(NOT_REQUIRED, nearest=nearest, reason=f"the business denies that {rule.condition.text}")
        if rule.condition and not shown and not stated and not is_made:
            return finding("conditional", nearest=nearest, reason=reason)
        if takes_state_notice(rules) and (pointer := self._text.pointer(protected)) is not None:
            return finding("refers_elsewhere", evidence=(pointer,), nearest=nearest, reason=reason)
        if is_made:
            granted_to = _people(regions)
            return finding("other_region", evidence=evidence, granted_to=granted_to, regions=regions, reason=reason)
        return finding("not_found", evidence=shown, nearest=nearest, reason=reason)

    def _showing(self, condition: Condition) -> tuple[int, ...]:
        """Return the first passage that shows that the condition holds, or none."""
        for name in condition.shown_by:
            if disclosure := self._disclosure(name):
                evidence = [] if disclosure.denied else disclosure.evidence
            else:
                evidence = [each.position for each in self._text.admissions(name)]
            if evidence:
                return (evidence[0],)
        return ()


def _people(regions: list[str] | None) -> str | None:
    return None if regions is None else people_of(regions)


def _why_required(condition: Condition | None, *, is_shown: bool, is_stated: bool) -> str | None:
    if not condition:
        return None
    if is_shown or is_stated:
        return f"{REQUIRED_SINCE}the {'policy shows' if is_shown else 'business states'} that {condition.text}"
    return ONLY_IF + condition.text
