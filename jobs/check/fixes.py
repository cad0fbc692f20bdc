"""The concerns and gaps of a result of `check`, grouped by what fixes them and ranked by what regulators charge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from smallprint.conf.concern import ConcernRule, charged_cases
from smallprint.conf.label import Labels
from smallprint.conf.rules import SOURCED, Laws
from smallprint.jobs.check import todo
from smallprint.jobs.check.result import CheckedConcern, CheckResult, day_of
from smallprint.jobs.check.todo import Item, Quote

_MOST_QUOTES = 3


@dataclass(frozen=True)
class Raised:
    """One concern, with its row under each law that raises it."""

    rule: ConcernRule
    """The case under the first of those laws."""
    rows: list[CheckedConcern]
    passages: list[Quote]

    @property
    def cited(self) -> list[str]:
        return [f"{row['law']}: {row['citation']} [{row['sourced'] or SOURCED[None]}]" for row in self.rows]

    @property
    def waived(self) -> str | None:
        return self.rows[0]["waived"]


@dataclass(frozen=True)
class Fix:
    """One edit to the policy, and the concern or the gaps that it settles."""

    title: str
    ids: list[str]
    laws: list[str]
    advice: str | None
    wording: list[str]
    passages: list[Quote]
    unfair_if: str | None = None

    @property
    def charged(self) -> str | None:
        """Cases in which a regulator charged the like."""
        return next((cases for item, cases in charged_cases().items() if item in self.ids), None)


def raised_concerns(result: CheckResult, laws: Laws) -> list[Raised]:
    """Return each concern once, however many laws raise it, the most pressing first."""
    by_id: dict[str, list[CheckedConcern]] = {}
    for row in sorted(result["concerns"], key=lambda row: todo.rank([row["concern"]])):
        by_id.setdefault(row["concern"], []).append(row)
    found = []
    for concern, rows in by_id.items():
        key = (concern, rows[0]["title"], rows[0]["citation"], rows[0]["unfair_if"])
        cases = (case for case in laws[rows[0]["law"]].concerns if case.is_in_force(day_of(result)))
        rule = next(case for case in cases if (case.concern, case.title, case.citation, case.unfair_if) == key)
        positions = list(dict.fromkeys(at for row in rows for at in row["evidence"]))[:_MOST_QUOTES]
        found.append(Raised(rule, rows, [Quote("It says", at, result["segments"][at]["text"]) for at in positions]))
    return found


def fixes(concerns: Sequence[Raised], gaps: Sequence[Item], labels: Labels) -> list[Fix]:
    """Return what to fix, the most pressing first. A refused right is fixed once, with its concern."""
    open_concerns = [each for each in concerns if not each.waived]
    found = [
        Fix(
            each.rule.title,
            [each.rule.concern],
            [row["law"] for row in each.rows],
            each.rule.advice,
            [each.rule.wording] if each.rule.wording else [],
            each.passages,
            each.rule.unfair_if,
        )
        for each in open_concerns
    ]
    quoted = {at for each in open_concerns if each.rule.concern == "right_refused" for at in _positions(each)}
    unquoted = [item for item in gaps if quoted.isdisjoint(item.worst.finding["evidence"])]
    return sorted([*found, *_gap_fixes(unquoted, labels)], key=lambda fix: todo.rank(fix.ids))


def _positions(concern: Raised) -> list[int]:
    return [at for row in concern.rows for at in row["evidence"]]


def _gap_fixes(gaps: Sequence[Item], labels: Labels) -> Iterator[Fix]:
    """Yield a fix for each gap. Absent rights share one, and so do rights that are limited to the same places."""
    groups: dict[str, list[Item]] = {}
    for item in gaps:
        worst = item.worst
        if worst.state == "other_region":
            title = f"Rights are granted only to people in {todo.places(worst.finding)}"
        elif worst.state == todo.STALE:
            title = "The policy is over 12 months old"
        elif labels[worst.rule.mandate].is_right and not worst.finding["evidence"]:
            title = "Rights and ways to use them are missing"
        else:
            title = f"Missing: {worst.rule.title}"
        groups.setdefault(title, []).append(item)
    for title, items in groups.items():
        is_limited, is_one = items[0].worst.state == "other_region", len(items) == 1
        names = "; ".join(item.worst.rule.title for item in items)
        advice = f"{'Extend these to the people whom the laws protect' if is_limited else 'Add'}: {names}."
        absent = [item.worst.rule for item in items if item.worst.state == "not_found"]
        yield Fix(
            title,
            [item.worst.rule.mandate for item in items],
            list(dict.fromkeys(each.law for item in items for each in item.demands if each.heading == todo.TO_FIX)),
            items[0].advice if is_one and not is_limited else advice,
            [rule.wording for rule in absent if rule.wording],
            [passage for passage in items[0].passages if passage.caption != "Nearest"],
        )
