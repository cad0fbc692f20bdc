"""The findings and facts of one document, as `audit` stores them and `check` prints them."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from smallprint.conf.rules import Laws, Rules
from smallprint.udfs.judge.verdicts import Finding, Judge
from smallprint.udfs.statements.description import Description

UNDATED = "undated, so judged by the rules in force on the day of the audit"
NOT_READ = "no model has read this text"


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


def shared_columns(text: Description | None, captured_at: date | None) -> dict[str, Any]:
    """What all findings of a document have alike, but for a reason of their own. `text` is None if it is unjudged."""
    updated = text.updated.day if text and text.updated else None
    return {
        "last_updated": updated,
        "age_days": (captured_at - updated).days if captured_at and updated else None,
        "reason": UNDATED if text and not captured_at else None,
    }


def rows_of(
    findings: dict[str, list[Finding]], text: Description | None, captured_at: date | None
) -> list[dict[str, Any]]:
    shared = shared_columns(text, captured_at)
    return [
        {
            **vars(finding),
            **shared,
            "evidence": list(finding.evidence),
            "quote": text.segments[finding.evidence[0]].text if text and finding.evidence else None,
            "reason": finding.reason or shared["reason"],
        }
        for under_one_law in findings.values()
        for finding in under_one_law
    ]


def finding_rows(
    description: Description | None, rules: Rules | Laws, *, status: str, captured_at: date | None, today: date
) -> list[dict[str, Any]]:
    """The rows of a text that was read whole, or of one that no model has read (None)."""
    description = description if status == "ok" else None
    laws = [rules] if isinstance(rules, Rules) else rules
    judge = Judge(description) if description else None
    findings = findings_by_law(judge, laws, status=status, on=captured_at or today)
    return rows_of(findings, description, captured_at)
