"""What a text says, whatever the law. Rules judge this, and never the text itself."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

from smallprint.conf.label import FACTS, SELLS_FOR_MONEY, TARGETS_ADS, Labels
from smallprint.models.folder import FAST, ModelFolder
from smallprint.udfs.annotate.disclosures.regions import mentions, with_regions
from smallprint.udfs.annotate.disclosures.tagger import Tagger
from smallprint.udfs.annotate.reader import Reader
from smallprint.udfs.annotate.sharing.claims import AFFIRMED
from smallprint.udfs.annotate.sharing.table import SALE
from smallprint.udfs.annotate.tags import POINTER, SELLS, Disclosure, Tags
from smallprint.udfs.judge.facts import Facts
from smallprint.udfs.judge.updated import last_updated
from smallprint.udfs.text.segment import Segment

_PURPOSE_THAT_SHOWS = {SELLS_FOR_MONEY: SALE, TARGETS_ADS: "advertising"}


class Pointer(NamedTuple):
    """A passage that sends its reader to a separate state notice."""

    position: int
    regions: frozenset[str]
    """The places whose people it sends there. Empty if it names none."""


@cache
def _flow_reader() -> Reader:
    return Reader.of(ModelFolder.open(FAST), "flows")


@cache
def _stand_in() -> Tagger:
    return Tagger(ModelFolder.open(FAST))


class Description:
    def __init__(self, segments: Sequence[Segment], tags: Tags, labels: Labels) -> None:
        """`labels` are those of the model that gave the tags."""
        self.segments, self.labels, self._tags = segments, labels, tags
        self._disclosures = {disclosure.label: disclosure for disclosure in tags.disclosures}
        self.facts = Facts(segments)
        self._update = last_updated(segments)
        self.updated = self._update.date

    @cached_property
    def _read_by_stand_in(self) -> dict[str, Disclosure]:
        """For what the model never learnt: the facts, or the denial of a label."""
        return {each.label: each for each in _stand_in().tag(self.segments, None).disclosures} if self.segments else {}

    def disclosure(self, label: str, *, part_denial_counts: bool = False) -> Disclosure | None:
        """None for a label that the model lacks. `part_denial_counts` accepts the label's `partly_denied_by`."""
        if label not in self.labels:
            return None
        about, disclosure = self.labels[label], self._disclosures[label]
        if about.is_date:  # A promise to post updates is not a date, whatever the model says.
            evidence = [self._update.position] if self.updated else []
            return disclosure._replace(score=self._update.chance, evidence=evidence, denied=False)
        if disclosure.denied is None:
            other = self._read_by_stand_in.get(label) if about.denial else None
            disclosure = other if other and other.denied else disclosure._replace(denied=False)
        if part_denial_counts and about.partly_denied_by and not disclosure.evidence:
            part = self.disclosure(about.partly_denied_by)
            disclosure = part._replace(label=label) if part and part.denied else disclosure
        if disclosure.regions is None and about.is_right:
            (disclosure,) = with_regions([disclosure], self.segments, self.labels)
        return disclosure

    def _fact(self, name: str) -> Disclosure:
        assert name in FACTS
        return self._disclosures.get(name) or self._read_by_stand_in.get(name) or Disclosure(name, 0, [], 0)

    @cached_property
    def sale(self) -> tuple[str, list[int]]:
        """Whether it sells (`yes`, `no` or `unclear`), and the segments that say so."""
        sale = self._fact(SELLS)
        return "unclear" if not sale.evidence else "no" if sale.denied else "yes", sale.evidence

    def admissions(self, name: str) -> list[int]:
        """Return the segments in which the text admits one of `conf.label.ADMISSIONS`, the one to cite first."""
        answer, evidence = self.sale
        if answer != "yes":
            return []
        if name == SELLS:
            return evidence
        return [position for position in evidence if _PURPOSE_THAT_SHOWS[name] in self._purposes_admitted[position]]

    @cached_property
    def _purposes_admitted(self) -> dict[int, set[str]]:
        """Map each passage of `sale` to the purposes of its flows, which tell a sale from sharing for advertising."""
        positions = self.sale[1]
        annotations = _flow_reader().read_all([[self.segments[position]] for position in positions])
        return {
            position: {row["purpose"] for row in annotation.sharing or () if row["stance"] == AFFIRMED}
            for position, annotation in zip(positions, annotations, strict=True)
        }

    @property
    def request_methods(self) -> list[str]:
        labels = [label.id for label in self.labels.values() if label.gives_request_methods]
        return self.facts.request_methods(tag.position for tag in self._tags.labels if tag.label in labels)

    @cached_property
    def pointers(self) -> list[Pointer]:
        """The passages that send the reader to a separate state notice, the one to cite first."""
        positions = [] if self.facts.is_state_notice else self._fact(POINTER).evidence
        return [Pointer(position, self._places_named(position)) for position in positions]

    @property
    def pointer(self) -> int | None:
        """The position of the first of `pointers`, whomever it is for."""
        return self.pointers[0].position if self.pointers else None

    def _places_named(self, position: int) -> frozenset[str]:
        """Return the regions that a passage names, or else those that its headings name."""
        return next((each.regions for each in mentions(self.segments, position) if not each.distance), frozenset())
