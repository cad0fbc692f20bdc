"""The findings and facts of one document, as `audit` stores them and `check` prints them."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from smallprint.conf.rules import Rules
from smallprint.udfs.judge.verdicts import Finding, Judge
from smallprint.udfs.statements.description import Description

UNDATED = "undated, so judged by the rules in force on the day of the audit"
NOT_READ = "no model has read this text"
FINDING_COLUMNS = (
    *("mandate", "verdict", "score", "evidence", "nearest", "granted_to", "law", "regions", "reason"),
    *("last_updated", "age_days", "quote"),
)


def findings_by_law(judge: Judge | None, laws: Iterable[Rules], *, status: str, on: date) -> dict[str, list[Finding]]:
    """`judge` is None for a text that no model has read."""
    if judge and status == "ok":
        return {rules.law: judge.findings(rules, on) for rules in laws}
    reason = why_not_judged(status)
    return {
        rules.law: [Finding(rule.mandate, "not_assessed", law=rules.law, reason=reason) for rule in rules.rules]
        for rules in laws
    }


def why_not_judged(status: str) -> str:
    return NOT_READ if status == "ok" else f"the document is {status}"


def finding_rows(
    findings: dict[str, list[Finding]], text: Description | None, captured_at: date | None
) -> list[tuple[Any, ...]]:
    """Return the `FINDING_COLUMNS` of a document's findings, given by law. `text` is None if it is unjudged."""
    updated = text.updated.day if text and text.updated else None
    age = (captured_at - updated).days if captured_at and updated else None
    reason = UNDATED if text and not captured_at else None
    return [
        (
            each.mandate,
            each.verdict,
            each.score,
            list(each.evidence),
            each.nearest,
            each.granted_to,
            each.law,
            each.regions,
            each.reason or reason,
            updated,
            age,
            text.segments[each.evidence[0]].text if text and each.evidence else None,
        )
        for under_one_law in findings.values()
        for each in under_one_law
    ]


def rows_of(
    findings: dict[str, list[Finding]], text: Description | None, captured_at: date | None
) -> list[dict[str, Any]]:
    """Return `finding_rows` as dicts."""
    return [dict(zip(FINDING_COLUMNS, row, strict=True)) for row in finding_rows(findings, text, captured_at)]
