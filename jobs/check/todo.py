"""A result of `check` as a to-do list: each label once, however many laws ask for it, and the gaps first."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from smallprint.conf.concern import charged_cases
from smallprint.conf.label import Labels
from smallprint.conf.questions import Questions
from smallprint.conf.region import load_regions
from smallprint.conf.rules import SOURCED, Laws, Rule
from smallprint.jobs.check.result import CheckedFinding, CheckedSegment, CheckResult, day_of
from smallprint.udfs.judge.findings import UNDATED
from smallprint.udfs.judge.verdicts import NOT_REQUIRED, ONLY_IF, REFUSED, REQUIRED_SINCE

CONCERN = "concern"
STALE = "stale"
"""No verdict: the date is there, but is over 12 months old where a law asks for a yearly update."""
TO_FIX, ELSEWHERE, NOT_ASSESSED, IF_IT_APPLIES, LATER, WAIVED, RULED_OUT, DISCLOSED = HEADINGS = (
    *("To fix", "To look for in the state notice", "Not assessed"),
    *("To fix only if it applies", "Not required yet", "Waived", "Not required, by the business's facts", "Disclosed"),
)
OPEN = (TO_FIX, ELSEWHERE, IF_IT_APPLIES)
_HEADING_OF = {
    "not_found": TO_FIX,
    "other_region": TO_FIX,
    STALE: TO_FIX,
    "refers_elsewhere": ELSEWHERE,
    "not_assessed": NOT_ASSESSED,
    "conditional": IF_IT_APPLIES,
    "not_in_force": LATER,
    NOT_REQUIRED: RULED_OUT,
    "found": DISCLOSED,
    "stated_none": DISCLOSED,
}


@dataclass(frozen=True)
class Demand:
    """What one law asks for, and what was found."""

    law: str
    rule: Rule
    finding: CheckedFinding
    state: str
    """The verdict, or `stale`."""

    @property
    def reason(self) -> str | None:
        return None if self.finding["reason"] == UNDATED else self.finding["reason"]

    @property
    def is_deniable(self) -> bool:
        """Whether neither the policy nor the business has shown that the rule's condition holds."""
        return not _shows_condition(self) and not (self.reason or "").startswith(REQUIRED_SINCE)

    @property
    def cited(self) -> str:
        since = f" from {self.rule.in_force_from}" if self.state == "not_in_force" else ""
        return f"{self.law}{since}: {self.rule.citation} [{self.rule.sourced or SOURCED[None]}]"

    @property
    def heading(self) -> str:
        heading = IF_IT_APPLIES if (self.reason or "").startswith(ONLY_IF) else _HEADING_OF[self.state]
        return WAIVED if heading in OPEN and self.finding["waived"] else heading


@dataclass(frozen=True)
class Quote:
    caption: str
    position: int
    text: str


@dataclass(frozen=True)
class Item:
    """One label. `demands` leave out the laws that it already meets, unless it meets all."""

    demands: list[Demand]
    passages: list[Quote]

    @property
    def worst(self) -> Demand:
        return self.demands[0]

    @property
    def name(self) -> str:
        title, label = self.worst.rule.title, self.worst.rule.mandate
        return title if title.lower() == label.replace("_", " ") else f"{title} ({label})"

    @property
    def groups(self) -> dict[tuple[str, str | None], list[Demand]]:
        """The demands that came out alike, by their state and what explains it."""
        groups: dict[tuple[str, str | None], list[Demand]] = {}
        for each in self.demands:
            groups.setdefault((each.state, each.reason), []).append(each)
        return groups

    @property
    def advice(self) -> str:
        worst, rule = self.worst, self.worst.rule
        if worst.state == STALE:
            return f"Review the policy and show a new date. It is dated {worst.finding['last_updated']}."
        if worst.state == "other_region":
            return (
                f"It is granted only to people in {places(worst.finding)}. Extend it to those whom these laws protect."
            )
        advice = rule.advice or f"{rule.requires}."
        # A denial is a way out only if every law takes it, and the policy does not show the opposite.
        binding = [each for each in self.demands if each.heading == worst.heading]
        may_deny = all(each.rule.accepts_none and each.is_deniable for each in binding)
        exceptions = [each.rule.exception for each in binding if each.rule.exception]
        return f"{advice} Or, if true, say that {max(exceptions, key=len)}." if may_deny and exceptions else advice


def places(finding: CheckedFinding) -> str:
    """Those whose people have a right."""
    return ", ".join(load_regions()[region].name for region in finding["regions"] or ())


def rank(ids: Collection[str]) -> int:
    """Return the place of the most pressing of these labels and concerns, by what regulators have charged."""
    return next((at for at, item in enumerate(charged_cases()) if item in ids), len(charged_cases()))


def todo_list(result: CheckResult, laws: Laws, labels: Labels) -> dict[str, list[Item]]:
    """By heading, in order. `labels` are the model's."""
    by_label: dict[str, list[Demand]] = {}
    for demand in demands_of(result, laws, labels):
        by_label.setdefault(demand.rule.mandate, []).append(demand)
    listed: dict[str, list[Item]] = {heading: [] for heading in HEADINGS}
    for demands in by_label.values():
        demands.sort(key=lambda each: (HEADINGS.index(each.heading), list(_HEADING_OF).index(each.state)))
        unmet = [each for each in demands if each.heading != DISCLOSED] or demands
        listed[unmet[0].heading].append(Item(unmet, list(_passages(unmet, result["segments"]))))
    listed[TO_FIX].sort(key=lambda item: rank([item.worst.rule.mandate]))
    return {heading: items for heading, items in listed.items() if items}


def answered(result: CheckResult, questions: Questions) -> Iterator[tuple[str, str, Quote | None]]:
    """Each question, its verdict, and the passage that says yes or else comes nearest."""
    for each in result["disclosures"]:
        if each["label"] in questions:
            position, caption = (each["evidence"][0], "It says") if each["evidence"] else (each["nearest"], "Nearest")
            passage = None
            if position is not None and each["score"]:
                passage = Quote(caption, position, result["segments"][position]["text"])
            yield questions[each["label"]].question, each["verdict"], passage


def fails(result: CheckResult, laws: Laws, labels: Labels, states: Collection[str]) -> bool:
    """Whether `--fail-on` is met. What was not judged must not pass for sound."""
    demands = [each for each in demands_of(result, laws, labels) if each.heading != WAIVED]
    found = {state for each in demands for state in (each.state, each.finding["verdict"])}
    found |= {CONCERN for each in result["concerns"] if not each["waived"]}
    return bool(states) and not found.isdisjoint({*states, "not_assessed"})


def demands_of(result: CheckResult, laws: Laws, labels: Labels) -> Iterator[Demand]:
    """Yield each finding with its rule as it stood on the day."""
    day = day_of(result)
    is_old = result["facts"].get("freshness") == STALE
    in_force = [rule.on(day) for rules in laws for rule in rules.rules]
    for rule, finding in zip(in_force, result["findings"], strict=True):
        is_due = finding["verdict"] == "found" and labels[rule.mandate].is_date and rule.yearly
        is_stale = is_due and is_old and day >= rule.in_force_from
        yield Demand(finding["law"], rule, finding, STALE if is_stale else finding["verdict"])


def _shows_condition(demand: Demand) -> bool:
    return demand.state == "not_found" and bool(demand.finding["evidence"])


def _passages(demands: list[Demand], segments: list[CheckedSegment]) -> Iterator[Quote]:
    worst = demands[0]
    cited = next(filter(_shows_condition, demands), worst)
    evidence, nearest = cited.finding["evidence"][:1], worst.finding["nearest"]
    caption = {"not_found": "Shown by", "refers_elsewhere": "Pointer"}.get(cited.state, "It says")
    caption = "It says" if cited.reason == REFUSED else caption
    for position in evidence:
        yield Quote(caption, position, segments[position]["text"])
    if nearest is not None and nearest not in evidence and worst.heading == TO_FIX:
        yield Quote("Nearest", nearest, segments[nearest]["text"])
