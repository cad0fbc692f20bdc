"""Scores verdicts on whole policies against labels by the guide. A `partial` is neither right nor wrong."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET

from smallprint.conf.language import NOT_ASSESSED
from smallprint.jobs.datasets.c3pa import MANDATES
from smallprint.jobs.datasets.guide import BEST_MARKED
from smallprint.jobs.evaluate.results import Figures, Result, Verdict, share, word_runs
from smallprint.udfs.evaluate.counts import F1Counts
from smallprint.udfs.text.words import words

_CORE_RIGHTS = ("L5", "L6", "L7")


class _Case(NamedTuple):
    is_made: bool
    is_found: bool
    score: float | None


def score_policies(pairs: Iterable[tuple[dict[str, Any], Result]], *, is_english: bool = True) -> Figures:
    """Score the verdicts on whole policies.

    In English, C3PA's twelve and the others have their own rates. In another language, `not_assessed` is no gap,
    and its share is given.
    """
    tally = _Tally(is_english)
    for policy, result in pairs:
        tally.add(policy, result)
    return tally.figures()


class _Tally:
    def __init__(self, is_english: bool) -> None:
        self._is_english = is_english
        self._cases: dict[str, list[_Case]] = defaultdict(list)
        self._outcomes: dict[str, list[bool]] = defaultdict(list)
        self._denials, self._europeans_only = F1Counts(), F1Counts()
        self._lacking: set[str] = set()

    def add(self, policy: dict[str, Any], result: Result) -> None:
        is_judged = result.status == "ok"
        if not policy.get("policy", True):
            self._outcomes["other_pages_stopped"].append(not is_judged)
            return
        self._outcomes["policies_judged"].append(is_judged)
        if not is_judged:
            return
        verdicts = result.verdicts
        for name, label in policy["labels"].items():
            if name not in verdicts:
                self._lacking.add(name)
            elif label["value"] != "partial":
                if not self._is_english:
                    self._outcomes[NOT_ASSESSED].append(is_withheld := verdicts[name].verdict == NOT_ASSESSED)
                    if is_withheld:
                        continue
                case = _Case(label["value"] != "no", verdicts[name].is_disclosed, verdicts[name].score)
                self._cases[name].append(case)
                if case.is_made and case.is_found:
                    self._add_details(name, policy, result, verdicts[name])
        self._add_facts(policy, result)

    def _add_details(self, name: str, policy: dict[str, Any], result: Result, verdict: Verdict) -> None:
        label = policy["labels"][name]
        self._denials.add({True} & {verdict.verdict == "stated_none"}, {True} & {label["value"] == "none"})
        if name in _CORE_RIGHTS and label.get("eu") is not None:
            self._europeans_only.add({True} & {verdict.granted_to == "europeans"}, {True} & {label["eu"]})
        if name not in BEST_MARKED and label.get("evidence") and result.segments:
            marked = [policy["segments"][at]["text"] for at in label["evidence"]]
            self._outcomes["first_evidence"].append(_lies_in(result.first_quote(verdict), marked))

    def _add_facts(self, policy: dict[str, Any], result: Result) -> None:
        if "date" in policy and result.last_updated is not UNSET:
            # A label may give only the year or the month.
            self._outcomes["date"].append((result.last_updated or "none").startswith(policy["date"] or "none"))
        if policy.get("sells") in ("yes", "no") and "sells" in result.facts:
            self._outcomes["sells"].append(result.facts["sells"] == policy["sells"])
        if "pointer" in policy and "pointer" in result.facts and (policy["pointer"] or result.facts["pointer"]):
            self._outcomes["pointer"].append(bool(policy["pointer"] and result.facts["pointer"]))

    def figures(self) -> Figures:
        figures: Figures = {"policies": len(self._outcomes["policies_judged"])}
        for group, is_in_c3pa in (("twelve", True), ("further", False)) if self._is_english else ():
            cases = [case for name, each in self._cases.items() if (name in MANDATES) == is_in_c3pa for case in each]
            figures |= {f"{group}_{measure}": value for measure, value in _rates(cases).items() if cases}
        every = [case for each in self._cases.values() for case in each]
        figures |= {} if self._is_english else _rates(every)
        errors = [(case.score - case.is_made) ** 2 for case in every if case.score is not None]
        by_label = {name: _rates(cases) for name, cases in self._cases.items()}
        figures |= {
            "lowest_accuracy": min((rates["accuracy"] for rates in by_label.values()), default=None),
            "brier_score": share(errors),
            "stated_none_f1": self._denials.f1 if self._denials.true else None,
            "europeans_only_f1": self._europeans_only.f1 if self._europeans_only.true else None,
            **{name: share(outcomes) for name, outcomes in sorted(self._outcomes.items())},
            "labels_not_answered": len(self._lacking),
            "by_label": by_label,
        }
        return {measure: value for measure, value in figures.items() if value is not None}


def _rates(cases: Sequence[_Case]) -> Figures:
    return {
        "verdicts": len(cases),
        "accuracy": share([case.is_made == case.is_found for case in cases]),
        "gap_precision": share([not case.is_made for case in cases if not case.is_found]),
        "false_gap_rate": share([not case.is_found for case in cases if case.is_made]),
        "false_found_rate": share([case.is_found for case in cases if not case.is_made]),
    }


def _lies_in(quote: str, passages: Sequence[str]) -> bool:
    """Return whether half of the quote or more lies in the passages. One under four words must lie in one whole."""
    if runs := word_runs([quote]):
        return len(runs & word_runs(passages)) >= len(runs) / 2
    return bool(quote) and any(" ".join(words(quote)) in " ".join(words(passage)) for passage in passages)
