"""A change between two standings of a site."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from smallprint.conf.rules import QUESTIONS
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.mandates import Mandate, Mandates
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.history.steps import Step


@dataclass(eq=False, kw_only=True)
class Change:
    """A row of the table `changes`."""

    subject: str
    """The id of a label or term, or `sells`, `sharing`, `contradictions`, `categories`, `third_parties` or `date`."""
    kind: str
    direction: str
    summary: str
    before: Standing
    after: Standing
    old: Capture
    new: Capture
    """The two versions of the page that changed."""
    before_text: str | None
    after_text: str | None
    """None where that version has nothing on the subject."""
    went: tuple[int, ...] = ()
    came: tuple[int, ...] = ()
    """The positions in `old` and `new` of the passages that it rests on."""
    doubt: str | None = None
    alternates: bool = False
    law: str = ""
    mandate: Mandate | None = None
    """What it is filed under. None if the law asks for nothing that it bears on."""

    @classmethod
    def of(cls, step: Step, subject: str, kind: str, direction: str, summary: str) -> "Change":
        """Return the change that a step makes. A side with no answer quotes what the other side's passage is there."""
        before_text, after_text = (
            answer.quote() or (found.capture.quote([found.position]) if found.capture else None)
            for answer, found in ((step.had, step.came), (step.has, step.went))
        )
        went, came = (tuple(each.position for each in answer.firm) for answer in (step.had, step.has))
        return cls(
            **{name: getattr(step, name) for name in ("before", "after", "old", "new", "doubt", "alternates")},
            subject=subject,
            kind=kind,
            direction=direction,
            summary=summary,
            before_text=before_text,
            after_text=after_text,
            went=went,
            came=came,
        )

    def under_each_law(self, mandates: Mandates, labels: Iterable[str] = ()) -> Iterator["Change"]:
        """Yield a copy for each law, filed under the first of these labels that the law asks for."""
        for law, asked in mandates.by_law.items():
            if law != QUESTIONS:
                yield replace(self, law=law, mandate=next(filter(None, map(asked.get, labels)), None))

    def row(self) -> dict[str, object]:
        return {
            "mandate": self.mandate and self.mandate.label,
            "change": self.kind,
            **{name: getattr(self, name) for name in ("law", "subject", "direction", "summary", "doubt", "alternates")},
            "revision": revision_id(self.after),
            "before": self.before.day,
            "after": self.after.day,
            "before_text": self.before_text,
            "after_text": self.after_text,
            "audience": self.after.audience,
            "page": self.new.page_name or None,
            "before_doc_id": self.old.doc_id,
            "after_doc_id": self.new.doc_id,
        }


def revision_id(after: Standing) -> str:
    """Return what names the revision that led to a standing: the `doc_id` of the first of that day's documents."""
    return next((each for each in after.captures if each.captured_at == after.day), after.main).doc_id
