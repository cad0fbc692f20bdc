"""Raises the concerns of a law, by testing a text's terms and statements against its rulebook."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from smallprint.conf.concern import ConcernRule, Criterion
from smallprint.conf.language import ENGLISH
from smallprint.conf.rules import Rules
from smallprint.conf.term import bundled_terms
from smallprint.conf.topic import POINTER
from smallprint.udfs.judge.verdicts import takes_state_notice
from smallprint.udfs.statements.description import Description, is_for
from smallprint.udfs.statements.statement import AFFIRMS, Statement
from smallprint.udfs.statements.terms import set_aside, statements_on, term_value

_FACT_OF = {"sells": "sells", "targets_ads": "advertises"}
"""The fact by which a business admits a practice on which its policy may be silent."""
Proof = list[Statement] | None
"""The statements by which a test holds, which may be none. None if it does not hold."""


@dataclass(frozen=True)
class Concern:
    """Something that a policy says, and that one law forbids or finds too little."""

    law: str
    rule: ConcernRule
    evidence: tuple[int, ...]
    """The positions of the segments that it rests on, the one to quote first."""
    score: float
    """The probability of the least likely statement that it rests on."""

    @property
    def concern(self) -> str:
        return self.rule.concern

    def row(self, text: Description) -> dict[str, Any]:
        """Return the concern as `check` prints it and the table `concerns` holds it."""
        return {
            "law": self.law,
            "concern": self.concern,
            "title": self.rule.title,
            "citation": self.rule.citation,
            "sourced": self.rule.sourced,
            "evidence": list(self.evidence),
            "score": self.score,
            "quote": text.segments[self.evidence[0]].text if self.evidence else None,
            "unfair_if": self.rule.unfair_if,
        }


def concerns_of(
    text: Description, laws: Iterable[Rules], on: date, *, is_partial: bool = False, facts: Mapping[str, Any] = {}
) -> list[Concern]:
    """Return the concerns that the laws raise on a day, at most one of each id for each law.

    `facts` are what is known beside the text: the business's own facts, and a document's `do_not_sell_link`.
    """
    examiner = _Examiner(text, facts)
    found = []
    for rules in laws:
        is_whole = not is_partial and not (takes_state_notice(rules) and text.pointer(rules.protects) is not None)
        if takes_state_notice(rules) and not text.was_read_for(POINTER):
            continue
        cases: dict[str, list[Concern]] = {}
        for rule in rules.concerns:
            is_testable = rule.is_in_force(on) and (is_whole or not rule.from_absence) and _is_read(text, rule)
            if is_testable and (concern := examiner.concern(rule, rules, on)):
                cases.setdefault(rule.concern, []).append(concern)
        for held in cases.values():
            evidence = dict.fromkeys(position for each in reversed(held) for position in each.evidence)
            found.append(replace(held[-1], evidence=tuple(evidence)))
    return found


def _is_read(text: Description, rule: ConcernRule) -> bool:
    """Return whether the text's language is read for all that would clear the text of the concern."""
    if text.language == ENGLISH:
        return True
    needs_whole_term = any(test.lacks or test.fewer_than or test.aside for test in rule.when)
    is_excepted = any(test.term or not all(map(text.was_read_for, test.topics)) for test in rule.unless)
    return not (rule.from_absence or needs_whole_term or is_excepted)


def _without_admissions(text: Description, test: Criterion) -> Description:
    """Return what the text says on the test's topics, without the admissions in the passages that it sets aside."""
    positions = set_aside(text, test.aside)
    said = (each for topic in test.topics for each in text.said(topic))
    return replace(text, statements=[each for each in said if each.position not in positions or each.stance != AFFIRMS])


class _Examiner:
    """Tests one text under any number of laws."""

    def __init__(self, text: Description, facts: Mapping[str, Any]) -> None:
        self._text, self._facts = text, facts

    def concern(self, rule: ConcernRule, rules: Rules, on: date) -> Concern | None:
        """Return the concern if the case holds. It cites each test's best passage, then the first test's others."""
        proofs = []
        for test in rule.when:
            found = self._test(test, rules, on)
            if found is None:
                return None
            firm = [each for each in found if each.score >= rule.least]
            if found and not firm:
                return None
            proofs.append(firm)
        if any(self._test(test, rules, on, is_exception=True) is not None for test in rule.unless):
            return None
        best = [each[0] for each in proofs if each]
        evidence = dict.fromkeys(each.position for each in (*best, *proofs[0][1:]))
        return Concern(rules.law, rule, tuple(evidence), min((each.score for each in best), default=1.0))

    def _test(self, test: Criterion, rules: Rules, on: date, *, is_exception: bool = False) -> Proof:
        if test.fact:
            return [] if self._facts.get(test.fact) is test.equals else None
        region = rules.protects
        if test.topics:
            text = self._text if is_exception or not test.aside else _without_admissions(self._text, test)
            said = [
                each
                for topic in test.topics
                for stance in test.stances
                for each in (text.said(topic, stance) if is_exception else statements_on(text, topic, stance, region))
                if is_for(each, region)
            ]
            is_stated = AFFIRMS in test.stances and any(self._facts.get(_FACT_OF.get(each, "")) for each in test.topics)
            return [max(said, key=lambda each: each.score)] if said else [] if is_stated else None
        term = next((each for each in rules.terms if each.id == test.term), None) or bundled_terms()[str(test.term)]
        stated = term_value(self._text, term, region).stated
        if not stated:
            return None
        if aside := set_aside(self._text, test.aside):
            kept = {value: [each for each in said if each.position not in aside] for value, said in stated.items()}
            stated = {value: said for value, said in kept.items() if said}
        if not stated.keys().isdisjoint(test.lacks) or (test.fewer_than and len(stated) >= test.fewer_than):
            return None
        required = test.required and {rule.mandate for rule in rules.rules if rule.in_force_from <= on}
        proof = [
            statement
            for value, statements in stated.items()
            for statement in statements
            if (not test.has or value in test.has)
            and (test.above is None or int(value) > test.above)
            and (required is False or value in required)
            and (not test.addressed or statement.included)
        ]
        return sorted(proof, key=lambda each: -each.score) or None
