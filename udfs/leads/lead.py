"""A lead: one thing in a site's latest standing that is worth a person's look."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from smallprint.conf.concern import charged_cases
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import revision_id
from smallprint.udfs.history.mandates import Mandate
from smallprint.udfs.history.standings import Standing

_OF_CAPTURE = ("captured_at", "source", "url", "sha256", "doc_id")
_COPIED = ("law", "kind", "summary", "citation", "requires", "passage", "position", "unfair_if", "priority")


@dataclass(frozen=True, kw_only=True)
class Lead:
    """A row of the table `leads`, before it is ranked."""

    law: str
    subject: str
    """The id of a label, a concern or a term. The table calls it `mandate`."""
    kind: str
    summary: str
    citation: str | None
    requires: str | None
    """What the law asks. None, like the citation, for a term on which the law asks nothing."""
    capture: Capture
    passage: str | None
    """The words that prove it. None for a gap that only the whole text shows."""
    position: int | None = None
    """The first segment of `capture` that the passage quotes."""
    since: Standing
    """The first standing of the unbroken run in which it has held."""
    likelihood: float
    weight: float
    unfair_if: str | None = None

    @classmethod
    def under(cls, mandate: Mandate, capture: Capture, **fields: Any) -> "Lead":
        """Return a lead that is filed under a mandate, as the law worded that on the day of the capture."""
        rule = mandate.rule.on(capture.captured_at or date.today())
        filed = {"law": mandate.law, "subject": mandate.label, "citation": rule.citation, "requires": rule.requires}
        return cls(capture=capture, **{**filed, **fields})

    @property
    def priority(self) -> float:
        return round(self.likelihood * self.weight, 3)

    def row(self) -> dict[str, Any]:
        return {
            "mandate": self.subject,
            **{name: getattr(self, name) for name in _COPIED},
            **{name: getattr(self.capture, name) for name in _OF_CAPTURE},
            "likelihood": round(self.likelihood, 2),
            "charged": charged_cases().get(self.subject),
            "since": self.since.day,
            "since_doc_id": revision_id(self.since),
        }


def quoting(capture: Capture, *positions: int) -> dict[str, Any]:
    """Return the `passage` and `position` of a lead that quotes these segments, or none."""
    return {"passage": capture.quote(positions) or None, "position": next(iter(positions), None)}
