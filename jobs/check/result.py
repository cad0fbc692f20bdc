"""The result of `check`. It is a plain dict of JSON values, and these types say what its keys hold.

A position is an index into `segments`, a date is a YYYY-MM-DD string, and a score is a probability.
"""

from collections.abc import Sequence
from datetime import date
from typing import Any, NotRequired, TypedDict


class CheckedSegment(TypedDict):
    """One sentence, heading, list item or table cell of the policy, with what the model found in it."""

    text: str
    context: str
    """The headings and lead-in that it stands under."""
    kind: str
    block: int
    """The segments of one paragraph or row share this number."""
    mandates: list[str]
    """Those of the labels L1 to L12 that it is a passage of."""
    practices: list[str]
    flows: list[dict[str, Any]]
    """Who sends what to whom, as docs/flows.md describes."""


class Verdict(TypedDict):
    """The keys that a disclosure and a finding share."""

    verdict: str
    score: float | None
    """The probability that the text makes the disclosure."""
    evidence: list[int]
    """The positions of the segments that the verdict rests on, the one to cite first."""
    nearest: int | None
    """For an absent disclosure, the position of the segment that came closest."""
    granted_to: str | None
    regions: list[str] | None
    """For a right, the only places whose people have it. Empty if everyone has it."""
    reason: str | None
    """Why it was not assessed, or the condition on which it is required."""


class CheckedDisclosure(Verdict):
    """Whether the policy makes one disclosure, whatever the law."""

    label: str


class CheckedFinding(Verdict):
    """The verdict on one requirement of one law."""

    law: str
    mandate: str
    """The id of the label that the law asks for."""
    quote: str | None
    """The text of the first segment of `evidence`."""
    citation: str
    sourced: str | None
    """How well the citation is sourced: `read`, `secondary` or `memory`."""
    last_updated: str | None
    age_days: int | None
    waived: str | None
    """The reason of the business's waiver, if one covers it."""


class CheckedTerm(TypedDict):
    """The value that the policy gives for one term."""

    value: str | int | bool | list[str] | None
    evidence: list[int]
    score: float | None
    """None if the value is `not_assessed`."""


class CheckedConcern(TypedDict):
    """Something that the policy says, and that one law forbids or finds too little."""

    law: str
    concern: str
    title: str
    citation: str
    sourced: str | None
    evidence: list[int]
    score: float
    quote: str | None
    unfair_if: str | None
    """An exception that the text may not show."""
    waived: str | None


class CheckedInput(TypedDict):
    """Where a document came from, and whether it could be judged."""

    doc_id: str
    source: str
    """The file that it was read from."""
    member: str
    """Its place in that file, for an archive or a table."""
    status: str
    """`ok` if it was judged. Otherwise `reason` says why not."""
    reason: str | None


class CheckedPart(CheckedInput):
    """One of the inputs that `together` judged as one policy."""

    first_segment: int | None
    """The position at which its segments start. None if it was not judged."""


class CheckResult(CheckedInput):
    """All that `check` says of one document."""

    id: str
    """The input's own id, or else `doc_id`."""
    site: str | None
    url: str | None
    captured_at: str | None
    partial: str | None
    """Why only a part of it was read, if so. Nothing is then reported as absent."""
    audience: str | None
    language: str | None
    not_read: str | None
    """For a language other than English, why terms, most concerns, practices, flows and questions are not assessed."""
    format: str | None
    text_id: str | None
    do_not_sell_link: bool | None
    words: int | None
    last_updated: str | None
    """The date that the policy states."""
    facts: dict[str, Any]
    """The columns of the table `facts`, such as `freshness` and `sells`. Empty if it was not judged."""
    model: str
    tasks: list[str]
    """What the model looked for."""
    flow_method: str | None
    rules: str
    """The id of the laws, with a hash of their rules."""
    segments: list[CheckedSegment]
    disclosures: list[CheckedDisclosure]
    """One for each of the model's labels and each question."""
    findings: list[CheckedFinding]
    """One for each requirement of each law."""
    terms: dict[str, CheckedTerm]
    """By the term's id. Empty if it was not judged."""
    concerns: list[CheckedConcern]
    lapsed_waivers: list[str]
    """The ids of the labels and concerns whose waivers were given for other passages."""
    statements: list[dict[str, Any]]
    """What each passage says on each topic, and for whom: the rows of the table `statements`."""
    sharing: list[dict[str, Any]]
    """Which categories of data go to which kinds of receiver, as docs/flows.md describes."""
    contradictions: list[dict[str, Any]]
    """Denials that another passage contradicts, with the positions of both."""
    third_parties: list[dict[str, Any]]
    """The companies and products that it names as getting data, each with its `company`, `kind` and `evidence`."""
    parts: NotRequired[list[CheckedPart]]
    """Only with `together`."""


def inputs_of(result: CheckResult) -> Sequence[CheckedInput]:
    """Return the documents that a result is of: its parts, or else itself."""
    return result.get("parts", (result,))


def day_of(result: CheckResult) -> date:
    """Return the day whose rules apply: that of the capture, or else today."""
    return date.fromisoformat(result["captured_at"]) if result["captured_at"] else date.today()
