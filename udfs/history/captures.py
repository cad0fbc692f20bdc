"""A judged document, as the history of its site sees it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np

from smallprint.conf.history import load_hints
from smallprint.conf.language import ENGLISH
from smallprint.conf.term import bundled_terms
from smallprint.conf.topic import SELLS
from smallprint.udfs.annotate.parties.finder import ThirdParty
from smallprint.udfs.annotate.sharing.aspects import DENIED
from smallprint.udfs.annotate.sharing.table import Shared
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.compare.alignment import Alignment, Text, align
from smallprint.udfs.history.mandates import CODES, EUROPE, US, Codes
from smallprint.udfs.history.pages import archive_of, column_of, page_of
from smallprint.udfs.judge.concerns import Concern
from smallprint.udfs.judge.verdicts import ONLY_IF, Finding
from smallprint.udfs.statements.contradictions import Contradiction
from smallprint.udfs.statements.description import Description
from smallprint.udfs.statements.statement import AFFIRMS, AREA, SILENT, Statement
from smallprint.udfs.statements.terms import TermValue, term_values
from smallprint.udfs.text.blocks import ends_sentence
from smallprint.udfs.text.segment import Segment

OF_DOCUMENT = (
    *("doc_id", "captured_at", "source", "location", "member", "url", "sha256", "columns", "words", "text_id"),
    *("do_not_sell_link",),
)
BETWEEN_PASSAGES = " […] "
_MOST_QUOTED = 4
Origin = tuple[str, str | None, str]
_OF_FACTS = ("audience", "last_updated", "precision", "freshness", "is_state_notice", "pointer", "generator")


class Raised(NamedTuple):
    """A concern that a law raises on a capture."""

    case: str
    """Which of the concern's cases in the rulebook holds."""
    evidence: tuple[int, ...]
    score: float


class Capture(msgspec.Struct, eq=False, dict=True, kw_only=True):
    doc_id: str
    given_site: str | None
    captured_at: date | None
    source: str
    location: str
    member: str
    url: str | None
    sha256: str | None
    columns: str | None
    words: int
    text_id: str
    do_not_sell_link: bool | None
    is_partial: bool
    audience: str
    language: str = ENGLISH
    laws_named: list[str]
    """The areas whose laws it names: any of `us`, `europe` and `other`."""
    last_updated: date | None
    precision: str | None
    freshness: str
    is_state_notice: bool
    pointer: str | None
    generator: str | None = None
    sells: str
    sale_evidence: list[int]
    disclosures: dict[str, Disclosure]
    """By label, whatever the law."""
    statements: dict[str, list[Statement]]
    """By topic, the likeliest first, without the silent ones."""
    topics: dict[str, str]
    """The topic of each label that is not its own topic."""
    terms: dict[str, TermValue]
    """Those whose changes are followed, if its language is read for them."""
    has_basics: bool
    """Whether it makes the disclosures that nearly every whole policy makes."""
    dates: list[str]
    """The labels that stand for the date of the last update."""
    rights: list[str]
    """The labels that are rights."""
    concerns: dict[str, dict[str, Raised]] = msgspec.field(default_factory=dict)
    """By law, and then by id."""
    verdicts: bytes
    """A code for each of the audit's `Mandates`. The next two name mandates by their place there."""
    owed: dict[int, int]
    """For a gap under a condition, the passage that shows that the condition holds."""
    not_owed: list[int]
    """Granted in another region, under a condition that is not shown to hold."""
    ends_in_heading: bool
    """Whether its last segment is a heading that follows a sentence. One that follows none may be of a footer."""
    quotes: dict[int, str] = msgspec.field(default_factory=dict)
    """The segments that a lead is likely to quote, by position, so that most sites' texts need not be read again."""
    sharing: list[Shared] | None = None
    """What it admits. None for a text that was not read for flows."""
    contradictions: list[Contradiction] = msgspec.field(default_factory=list)
    third_parties: list[ThirdParty] = msgspec.field(default_factory=list)

    @classmethod
    def of(
        cls,
        document: Mapping[str, Any],
        description: Description,
        facts: Mapping[str, Any],
        findings: Mapping[str, Sequence[Finding]],
        concerns: Iterable[Concern],
    ) -> "Capture":
        """Return the capture that has these rows of `documents` and `facts`, these findings by law, and concerns."""
        judged = [finding for under_one_law in findings.values() for finding in under_one_law]
        disclosures = {each.label: each for each in description.disclosures}
        sells, sale_evidence = description.sale
        labels = description.labels
        topics = dict.fromkeys([each.topic for each in description.statements if each.stance != SILENT])
        segments = description.segments
        capture = cls(
            **{name: document[name] for name in OF_DOCUMENT},
            **{name: facts[name] for name in _OF_FACTS},
            given_site=document["site"],
            language=description.language,
            is_partial=bool(document["partial"]),
            laws_named=description.values(AREA),
            sells=sells,
            sale_evidence=sale_evidence,
            disclosures=disclosures,
            statements={topic: description.by_topic[topic] for topic in topics},
            topics={label.id: label.topic for label in labels.values() if label.topic != label.id},
            terms=term_values(description, [bundled_terms()[name] for name in load_hints().term_labels]),
            has_basics=all(each.evidence for each in disclosures.values() if labels[each.label].is_basic),
            dates=[label.id for label in labels.values() if label.is_date],
            rights=[label.id for label in labels.values() if label.is_right],
            verdicts=bytes([CODES[finding.verdict] for finding in judged]),
            owed={
                at: each.evidence[0] for at, each in enumerate(judged) if each.verdict == "not_found" and each.evidence
            },
            not_owed=[
                at
                for at, each in enumerate(judged)
                if each.verdict == "other_region" and (each.reason or "").startswith(ONLY_IF)
            ],
            ends_in_heading=len(segments) > 1 and segments[-1].kind == "heading" and ends_sentence(segments[-2].text),
        )
        for concern in concerns:
            raised = Raised(concern.rule.case, concern.evidence, concern.score)
            capture.concerns.setdefault(concern.law, {})[concern.concern] = raised
        if document.get("sharing") is not None:
            admitted = (row for row in document["sharing"] if row["stance"] != DENIED)
            capture.sharing = [Shared(*(row[name] for name in Shared._fields)) for row in admitted]
        for row in document.get("contradictions") or ():
            capture.contradictions.append(Contradiction(*(row[name] for name in Contradiction._fields)))
        for row in document.get("third_parties") or ():
            capture.third_parties.append(
                row if isinstance(row, ThirdParty) else ThirdParty(*map(row.get, ThirdParty._fields))
            )
        capture.quotes = {position: segments[position].text for position in capture._likely_quoted()}
        return capture.reading(lambda: segments)

    def _likely_quoted(self) -> Iterator[int]:
        yield from self.owed.values()
        for label in (SELLS, *self.rights, *self.dates):
            yield from [each.position for each in self.statements.get(label, ()) if each.stance == AFFIRMS]
        for raised in self.concerns.values():
            for each in raised.values():
                yield from each.evidence[:_MOST_QUOTED]
        for contradiction in self.contradictions:
            yield from (contradiction.denial, contradiction.admission)

    def reading(self, read: Callable[[], Sequence[Segment]]) -> "Capture":
        """Set the function that loads this capture's segments on first use, and return the capture."""
        self.__dict__["_read"] = read
        return self

    @cached_property
    def text(self) -> Text:
        return Text(self.__dict__["_read"]())

    def aligned_with(self, later: "Capture") -> Alignment:
        """Return the alignment of this capture's text with a later one's, which is worked out once."""
        if later.text_id not in self._alignments:
            self._alignments[later.text_id] = align(self.text, later.text)
        return self._alignments[later.text_id]

    @cached_property
    def _alignments(self) -> dict[str, Alignment]:
        return {}

    def said(self, topic: str, *stances: str) -> list[Statement]:
        """Return the statements on a topic that take one of the stances, or any stance, the likeliest first."""
        found = self.statements.get(topic, [])
        return [each for each in found if each.stance in stances] if found and stances else found

    def said_of(self, label: str, *stances: str) -> list[Statement]:
        """Return `said` for the topic of a label or a question."""
        return self.said(self.topics.get(label, label), *stances)

    @cached_property
    def codes(self) -> Codes:
        return np.frombuffer(self.verdicts, np.uint8)

    @property
    def day(self) -> date:
        assert self.captured_at
        return self.captured_at

    def quote(self, positions: Sequence[int]) -> str:
        quoted = (self.quotes.get(at) or self.text.segments[at].text for at in positions[:_MOST_QUOTED])
        return BETWEEN_PASSAGES.join(quoted)

    def column(self, name: str) -> str | None:
        return column_of(self.columns, name)

    @cached_property
    def collection(self) -> str:
        """The user's `archive` or `source` column, else where it lies."""
        return self.column("archive") or self.column("source") or archive_of(self.location, self.member)[0]

    @cached_property
    def origin(self) -> Origin:
        """Next month's crawl may lie in another folder, but it names its sites and files alike."""
        named = self.column("archive") or self.column("source")
        return self.collection, named or self.given_site, archive_of(self.location, self.member)[1]

    @cached_property
    def page_name(self) -> str:
        return page_of(self.location, self.member, self.url, self.given_site, self.captured_at)

    @property
    def page(self) -> tuple[bool, str]:
        """Which of the site's documents this is a capture of."""
        return self.is_state_notice, self.page_name

    @cached_property
    def archive_note(self) -> str | None:
        """The message of its commit, if that says that the archive changed how it reads the page."""
        message = self.column("commit_message")
        return message if message and re.search(load_hints().archive_changes, message, re.I) else None

    def is_for(self, area: str | None) -> bool:
        """Whether it may be written for the people there. A global policy is for all."""
        if area == US:
            return self.audience != "non_us"
        if area is None or area in self.laws_named:
            return True
        return area != EUROPE or (self.audience != "us" and "other" not in self.laws_named)
