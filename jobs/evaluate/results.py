"""What scoring reads of a line of `check --json`. Another tool may leave out whatever it does not do."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from smallprint.conf.errors import InputError
from smallprint.udfs.evaluate.counts import ratio
from smallprint.udfs.text.words import words

Figures = dict[str, Any]
"""Numbers by measure, and under `by_label` a row of them for each label."""


class Verdict(Struct):
    verdict: str
    label: str = ""
    mandate: str = ""
    score: float | None = None
    evidence: list[int] = []
    granted_to: str | None = None

    @property
    def is_disclosed(self) -> bool:
        return self.verdict in ("found", "stated_none")


class Flow(Struct):
    action: str | None = None
    negated: bool = False
    receiver_kinds: list[str] = []
    sender: list[str] = []
    receiver: list[str] = []
    subject: list[str] = []
    attribute: list[str] = []
    transmission_principle: list[str] = []


class TaggedSegment(Struct):
    text: str = ""
    mandates: list[str] = []
    practices: list[str] = []
    flows: list[Flow] = []


class Sharing(Struct):
    category: str
    receiver_kind: str
    stance: str = "affirmed"


class TermValue(Struct):
    value: str | int | bool | list[str] | None = None


class Result(Struct):
    id: str | None = None
    source: str = ""
    status: str = "ok"
    last_updated: str | UnsetType | None = UNSET
    facts: dict[str, Any] = {}
    terms: dict[str, TermValue] = {}
    segments: list[TaggedSegment] = []
    disclosures: list[Verdict] = []
    findings: list[Verdict] = []
    sharing: list[Sharing] = []

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {each.label or each.mandate: each for each in self.disclosures or self.findings}

    @property
    def flows(self) -> list[Flow]:
        return [flow for segment in self.segments for flow in segment.flows]

    def first_quote(self, verdict: Verdict) -> str:
        return self.segments[verdict.evidence[0]].text if verdict.evidence and self.segments else ""


_VERDICTS = ("found", "stated_none", "not_found", "not_assessed")


def as_results(rows: Iterable[Any], origin: str) -> list[Result]:
    """Parse and check the lines of `check --json`. `origin` names them in errors."""
    results = []
    for number, row in enumerate(rows, 1):
        try:
            results.append(_checked(msgspec.convert(row, Result)))
        except ValueError as error:
            raise InputError(f"Result {number} of {origin} is not as `check --json` prints it: {error}.") from None
    return results


def _checked(result: Result) -> Result:
    for each in result.disclosures:
        if each.verdict not in _VERDICTS:
            raise ValueError(f"the verdict {each.verdict!r} is not one of {', '.join(_VERDICTS)}")
    for each in result.verdicts.values() if result.segments else ():
        if not all(0 <= at < len(result.segments) for at in each.evidence):
            raise ValueError(f"the evidence of {each.label or each.mandate} lies outside its segments")
    return result


def share(outcomes: Sequence[float]) -> float | None:
    return ratio(sum(outcomes), len(outcomes)) if outcomes else None


def word_runs(texts: Iterable[str]) -> set[tuple[str, ...]]:
    """Return every run of four words, by which texts compare however each was cut into segments."""
    runs: set[tuple[str, ...]] = set()
    for each in map(words, texts):
        runs.update(zip(each, each[1:], each[2:], each[3:], strict=False))
    return runs
