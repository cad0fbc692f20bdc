"""What a text says as a whole, whatever the law. Each answer is a query over its statements."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from operator import attrgetter
from typing import Any

from smallprint.conf.label import Labels
from smallprint.conf.language import ENGLISH, LANGUAGE_TOPIC
from smallprint.conf.region import reaches, regions_but
from smallprint.conf.topic import POINTER, SELLS, load_topics
from smallprint.udfs.annotate.tags import Disclosure
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, REFUSES, SILENT, STATE_NOTICE, Statement
from smallprint.udfs.text.dates import StatedDate
from smallprint.udfs.text.segment import Segment

_MOST_EVIDENCE = 5
_FIRM = 0.85
"""The probability that a passage needs to undo a likelier denial or refusal, or to widen a likelier grant to all."""


def regions_of(statement: Statement) -> list[str]:
    """Return the regions whose people a statement is for. No regions means everyone."""
    return regions_but(statement.included, statement.excluded)


def is_for(statement: Statement, region: str | None) -> bool:
    """Return whether a statement speaks to some of the region's people. Every statement is for the region None."""
    return region is None or not (statement.included or statement.excluded) or reaches(regions_of(statement), region)


@dataclass
class Description:
    segments: Sequence[Segment]
    """For quoting only."""
    statements: list[Statement]
    labels: Labels
    """Those that were looked for."""

    def __post_init__(self) -> None:
        self.by_topic: dict[str, list[Statement]] = {}
        """The statements on each topic that has any, the likeliest first."""
        self._by_stance: dict[tuple[str, str], list[Statement]] = {}
        for statement in sorted(self.statements, key=attrgetter("score"), reverse=True):
            self.by_topic.setdefault(statement.topic, []).append(statement)
            self._by_stance.setdefault(statement[:2], []).append(statement)
        self._disclosures: dict[str, Disclosure | None] = {}
        self.answers: dict[object, Any] = {}
        """What other modules have worked out from the statements, kept so that each law need not do so again."""

    @classmethod
    def together(cls, parts: Sequence["Description"]) -> "Description":
        """Describe several texts that make one policy, such as a policy and its state notice. Positions run on.

        A pointer is left out if its notice is among the texts. The first text that states a date gives it.
        """
        notices = [states for part in parts if (states := part._states_addressed()) is not None]
        dated = next((part for part in parts if part.updated), parts[0])

        def stays(statement: Statement, part: Description) -> bool:
            if statement.stance == SILENT and not all(each.was_read_for(statement.topic) for each in parts):
                return False
            if statement.topic == POINTER:
                return not any(not states or any(is_for(statement, each) for each in states) for states in notices)
            return statement.topic != STATE_NOTICE and (part is dated or statement.topic not in part._date_labels)

        starts = accumulate((len(part.segments) for part in parts), initial=0)
        statements = [
            statement.shifted(start)
            for part, start in zip(parts, starts, strict=False)
            for statement in part.statements
            if stays(statement, part)
        ]
        return cls([segment for part in parts for segment in part.segments], statements, parts[0].labels)

    @cached_property
    def language(self) -> str:
        """The ISO 639-1 code of the language in which the text was read."""
        return next(iter(self.values(LANGUAGE_TOPIC)), ENGLISH)

    def was_read_for(self, topic: str) -> bool:
        """Return whether the text's language has a model for the topic. If not, the text may say anything of it."""
        return self.language == ENGLISH or topic in self.by_topic

    def said(self, topic: str, *stances: str) -> list[Statement]:
        """Return the statements on a topic that take one of the stances, or any stance, the likeliest first.

        Like all answers, the list is shared between callers, and must not be changed.
        """
        if len(stances) == 1:
            return self._by_stance.get((topic, stances[0]), [])
        found = self.by_topic.get(topic, [])
        return [each for each in found if each.stance in stances] if stances else found

    def admissions(self, topic: str) -> list[Statement]:
        """Return the statements that affirm a topic, unless all are weak beside a likelier denial or refusal."""
        affirmed = self.said(topic, AFFIRMS)
        if not affirmed or affirmed[0].score >= _FIRM:
            return affirmed
        denied = self.said(topic, DENIES, REFUSES)
        return [] if denied and affirmed[0].score < denied[0].score else affirmed

    def denials(self, topic: str) -> list[Statement]:
        """Return the statements that deny a practice outright. None counts if the text also admits it."""
        return [] if self.admissions(topic) else self.said(topic, DENIES)

    def grants(self, label: str) -> list[Statement]:
        """Return the statements that make a disclosure. For a right, those that are for everyone come first."""
        about = self.labels[label]
        affirmed = self.admissions(about.topic)
        if not about.is_right or len(affirmed) < 2:
            return affirmed
        firm = [each for at, each in enumerate(affirmed) if not at or each.included or each.score >= _FIRM]
        return sorted(firm, key=lambda each: bool(each.included or each.excluded))

    def refusals(self, label: str, region: str | None) -> list[Statement]:
        """Return the statements that refuse a right to the region's people, unless another grants it to them."""
        refusals = [each for each in self.said(label, REFUSES) if is_for(each, region)]
        return [] if refusals and any(is_for(each, region) for each in self.grants(label)) else refusals

    def disclosure(self, label: str, *, part_denial_counts: bool = False) -> Disclosure | None:
        """Return whether the text makes or denies a disclosure, or None for a label that was not looked for.

        `part_denial_counts` takes a denial of the label's `partly_denied_by` for a denial of the label.
        """
        if label not in self._disclosures:
            self._disclosures[label] = self._whole_disclosure(label)
        found = self._disclosures[label]
        if part_denial_counts and found and not found.evidence and (part := self.labels[label].partly_denied_by):
            return self._denial(label, part) or found
        return found

    def _whole_disclosure(self, label: str) -> Disclosure | None:
        about = self.labels.get(label)
        if not about or not (said := self.by_topic.get(about.topic)):
            return None
        if grants := self.grants(label):
            return _disclosure(label, grants, denied=False, regions=_regions_of_all(grants) if about.is_right else None)
        denial = self._denial(label, label) if about.denial else None
        return denial or Disclosure(label, round(1 - said[-1].score, 4), [], said[-1].position, False)

    @cached_property
    def disclosures(self) -> list[Disclosure]:
        """One for each label that was looked for."""
        return list(filter(None, map(self.disclosure, self.labels)))

    @property
    def facts(self) -> list[Disclosure]:
        """Whether the text sells and whether it points to a state notice, as the table `disclosures` has them."""
        admitted, pointers = self.admissions(SELLS), self.said(POINTER, AFFIRMS)
        return [
            _disclosure(topic, found, denied=not affirms, regions=None) if found else Disclosure(topic, 0, [], 0, False)
            for topic, affirms, found in ((SELLS, admitted, admitted or self.denials(SELLS)), (POINTER, True, pointers))
            if self.was_read_for(topic)
        ]

    def _denial(self, label: str, denied: str) -> Disclosure | None:
        """Return the label as denied if the text denies `denied`, as denials of sale and sharing deny the opt-out."""
        denials = list(map(self.denials, _topics_that_deny(denied)))
        if not all(denials):
            return None
        # Each topic's best first, so that the first few are the whole proof.
        proof = [each[0] for each in denials] + [rest for each in denials for rest in each[1:]]
        return _disclosure(label, proof, denied=True, regions=None)

    @cached_property
    def sale(self) -> tuple[str, list[int]]:
        """Whether the text sells (`yes`, `no` or `unclear`), and the segments that say so."""
        for answer, statements in (("yes", self.admissions(SELLS)), ("no", self.denials(SELLS))):
            if statements:
                return answer, _positions(statements)
        return "unclear", []

    @cached_property
    def _date_labels(self) -> Collection[str]:
        return [label.id for label in self.labels.values() if label.is_date]

    @cached_property
    def updated(self) -> StatedDate | None:
        """The date of the last update that the text states."""
        stated = (each.value for label in self._date_labels for each in self.said(label, AFFIRMS))
        return next((StatedDate.fromisoformat(value) for value in stated if value), None)

    def values(self, topic: str) -> list[str]:
        """Return the distinct values that the text gives for a topic."""
        return list(dict.fromkeys(each.value for each in self.said(topic) if each.value))

    @property
    def is_state_notice(self) -> bool:
        return bool(self.said(STATE_NOTICE))

    def pointer(self, region: str | None = None) -> int | None:
        """Return the position of a passage that sends the region's people, or anybody, to a separate state notice."""
        pointers = [] if self.is_state_notice else self.said(POINTER, AFFIRMS)
        return next((each.position for each in pointers if is_for(each, region)), None)

    def _states_addressed(self) -> set[str] | None:
        """Return the states whose notice this text is, empty for all of them, or None if it is no state notice."""
        limited = (each.included for label in self.labels for each in self.grants(label))
        states = {region for regions in limited for region in regions if reaches([region], "us")}
        return states if self.pointer() is None and (states or self.is_state_notice) else None


@cache
def _topics_that_deny(label: str) -> list[str]:
    return [topic.id for topic in load_topics().values() if label in topic.denial_meets] or [label]


def _regions_of_all(grants: Sequence[Statement]) -> list[str]:
    """Return the regions that the grants are for together. No regions means everyone."""
    if not grants[0].included and not grants[0].excluded:
        return []
    places = list(map(regions_of, grants))
    return sorted(set().union(*places)) if all(places) else []


def _positions(statements: Sequence[Statement]) -> list[int]:
    return list(dict.fromkeys([each.position for each in statements]))[:_MOST_EVIDENCE]


def _disclosure(label: str, statements: Sequence[Statement], *, denied: bool, regions: list[str] | None) -> Disclosure:
    score = max([each.score for each in statements])
    return Disclosure(label, score, _positions(statements), statements[0].position, denied, regions)
