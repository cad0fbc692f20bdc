"""What a text says as a whole, whatever the law. Each answer is a query over its statements."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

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
    return region is None or reaches(regions_of(statement), region)


@dataclass
class Description:
    segments: Sequence[Segment]
    """For quoting only."""
    statements: list[Statement]
    labels: Labels
    """Those that were looked for."""

    def __post_init__(self) -> None:
        self._by_topic: dict[str, list[Statement]] = defaultdict(list)
        for statement in sorted(self.statements, key=lambda each: -each.score):
            self._by_topic[statement.topic].append(statement)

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
        return self.language == ENGLISH or bool(self._by_topic.get(topic))

    def said(self, topic: str, *stances: str) -> list[Statement]:
        """Return the statements on a topic that take one of the stances, or any stance, the likeliest first."""
        return [each for each in self._by_topic.get(topic, ()) if not stances or each.stance in stances]

    def admissions(self, topic: str) -> list[Statement]:
        """Return the statements that affirm a topic, unless all are weak beside a likelier denial or refusal."""
        affirmed, denied = self.said(topic, AFFIRMS), self.said(topic, DENIES, REFUSES)
        return [] if affirmed and denied and affirmed[0].score < min(_FIRM, denied[0].score) else affirmed

    def denials(self, topic: str) -> list[Statement]:
        """Return the statements that deny a practice outright. None counts if the text also admits it."""
        return [] if self.admissions(topic) else self.said(topic, DENIES)

    def grants(self, label: str) -> list[Statement]:
        """Return the statements that make a disclosure. For a right, those that are for everyone come first."""
        affirmed = self.admissions(self.labels[label].topic)
        if not self.labels[label].is_right:
            return affirmed
        firm = [each for at, each in enumerate(affirmed) if not at or each.included or each.score >= _FIRM]
        return sorted(firm, key=lambda each: bool(each.included or each.excluded))

    def refusals(self, label: str, region: str | None) -> list[Statement]:
        """Return the statements that refuse a right to the region's people, unless another grants it to them."""
        if any(is_for(each, region) for each in self.grants(label)):
            return []
        return [each for each in self.said(label, REFUSES) if is_for(each, region)]

    def disclosure(self, label: str, *, part_denial_counts: bool = False) -> Disclosure | None:
        """Return whether the text makes or denies a disclosure, or None for a label that was not looked for.

        `part_denial_counts` takes a denial of the label's `partly_denied_by` for a denial of the label.
        """
        if label not in self.labels or not self.said(self.labels[label].topic):
            return None
        about = self.labels[label]
        if grants := self.grants(label):
            places = list(map(regions_of, grants))
            regions = sorted(set().union(*places)) if all(places) else []
            return _disclosure(label, grants, denied=False, regions=regions if about.is_right else None)
        denials = self._denials_of(label) if about.denial else []
        if not denials and part_denial_counts and about.partly_denied_by:
            denials = self._denials_of(about.partly_denied_by)
        if denials:
            return _disclosure(label, denials, denied=True, regions=None)
        nearest = self.said(about.topic)[-1]
        return Disclosure(label, round(1 - nearest.score, 4), [], nearest.position, False)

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

    def _denials_of(self, label: str) -> list[Statement]:
        """Return the denials that together deny a label, as those of sale and of sharing deny the opt-out."""
        topics = [topic.id for topic in load_topics().values() if label in topic.denial_meets] or [label]
        denials = list(map(self.denials, topics))
        # Each topic's best first, so that the first few are the whole proof.
        return [each[0] for each in denials] + [rest for each in denials for rest in each[1:]] if all(denials) else []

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


def _positions(statements: Sequence[Statement]) -> list[int]:
    return list(dict.fromkeys(each.position for each in statements))[:_MOST_EVIDENCE]


def _disclosure(label: str, statements: Sequence[Statement], *, denied: bool, regions: list[str] | None) -> Disclosure:
    score = max(each.score for each in statements)
    return Disclosure(label, score, _positions(statements), statements[0].position, denied, regions)
