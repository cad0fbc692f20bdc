"""Revisions: all that changed between two neighbouring standings of a site, as one event."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from smallprint.conf.history import NEUTRAL, WORSE
from smallprint.conf.language import ENGLISH
from smallprint.udfs.compare.edits import Edit, edits_of
from smallprint.udfs.history import doubts
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import Change, revision_id
from smallprint.udfs.history.disclosures import disclosure_changes
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.sale import sale_changes
from smallprint.udfs.history.sharing import sharing_changes
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.history.terms import term_changes
from smallprint.udfs.text.dates import dates_in

Row = dict[str, object]
Finder = Callable[[Sequence[Standing], Mandates], Iterable[Change]]
FINDERS: tuple[Finder, ...] = (disclosure_changes, sale_changes, term_changes, sharing_changes)
"""A new kind of change is one more function here, and its name in `conf.history.OF_PRACTICE`."""
_NO_IDS = ("sharing", "contradictions", "categories", "third_parties")
"""Subjects that are no label or term."""
_OF_SUBSTANCE = 0.6
"""The weight of an edit that the date of update should have followed."""


class PageEdits(NamedTuple):
    """The edits between two versions of one page."""

    old: Capture
    new: Capture
    edits: list[Edit]
    doubt: str | None
    """Why the archive, and not the business, may have changed."""


@dataclass(eq=False)
class Revision:
    before: Standing
    after: Standing
    changes: list[Change]
    """Under every law."""
    pages: list[PageEdits]

    @property
    def edits(self) -> list[tuple[Edit, PageEdits]]:
        """The edits of all its pages, the weightiest first."""
        return sorted(((edit, page) for page in self.pages for edit in page.edits), key=lambda each: -each[0].weight)

    def worse(self, *, is_firm: bool = False) -> list[str]:
        """Return the labels and terms, and `sells`, that changed to the consumer's cost."""
        found = (each for each in self.changes if each.direction == WORSE and not (is_firm and each.doubt))
        return sorted({each.subject for each in found}.difference(_NO_IDS))

    def gist(self) -> tuple[object, ...]:
        """Return what two archives' records of one revision have in common."""
        changes = frozenset((each.law, each.summary) for each in self.changes)
        return self.after.day, changes or frozenset((edit.before_text, edit.after_text) for edit, _ in self.edits)

    def row(self) -> Row:
        """Return its row of `revisions`."""
        edits = self.edits
        return self._key() | {
            "worse": self.worse(is_firm=True),
            "changes": len({(each.subject, each.kind) for each in self.changes}),
            "edits": len(edits),
            "weight": edits[0][0].weight if edits else 0.0,
            "date_unchanged": any(each.kind == "date_unchanged" for each in self.changes),
            "doubt": next((page.doubt for page in self.pages if page.doubt), None),
            "audience": self.after.audience,
            "before_doc_id": (self.pages[0].old if self.pages else self.changes[0].old).doc_id,
            "after_doc_id": (self.pages[0].new if self.pages else self.changes[0].new).doc_id,
        }

    def edit_rows(self) -> Iterator[Row]:
        """Yield its rows of `edits`."""
        for rank, (edit, page) in enumerate(self.edits, 1):
            documents = {"before_doc_id": page.old.doc_id, "after_doc_id": page.new.doc_id}
            about = {"rank": rank, "doubt": page.doubt, "page": page.new.page_name or None}
            yield self._key() | edit._asdict() | documents | about

    def _key(self) -> Row:
        return {"revision": revision_id(self.after), "before": self.before.day, "after": self.after.day}


def revisions_of(series: Sequence[Standing], mandates: Mandates) -> Iterator[Revision]:
    """Yield the revisions that have a change or an edit. `series` is of one archive and edition, in order of date."""
    read = [standing for standing in series if not standing.is_partial]
    if len(read) < 2:
        return
    found: dict[Standing, list[Change]] = defaultdict(list)
    for find in FINDERS:
        for change in find(read, mandates):
            found[change.after].append(change)
    seen: set[str] = set()
    for before, after in pairwise(read):
        seen.update(capture.text_id for capture in before.captures)
        changes = found[after]
        versions = ((old, after.version_of(old, before)) for old in before.captures)
        pages = [
            _page_edits(old, new, changes, is_return=new.text_id in seen)
            for old, new in versions
            if new and new.text_id != old.text_id
        ]
        revision = Revision(before, after, changes, [page for page in pages if page.edits])
        for page in revision.pages:
            if undated := _undated(revision, page):
                changes += undated.under_each_law(mandates, page.new.dates)
        if revision.changes or revision.pages:
            yield revision


def _page_edits(old: Capture, new: Capture, changes: Sequence[Change], *, is_return: bool) -> PageEdits:
    worse = [each for each in changes if each.direction == WORSE and not each.doubt]
    went = {at for each in worse if each.old is old for at in each.went}
    came = {at for each in worse if each.new is new for at in each.came}
    edits = edits_of(old.aligned_with(new), went, came) if new.language == ENGLISH else []
    doubt = doubts.doubt_about(old, new, is_loss=new.words < old.words) if edits else None
    return PageEdits(old, new, edits, doubt or (doubts.ALTERNATES if is_return else None))


def _undated(revision: Revision, page: PageEdits) -> Change | None:
    """Return the change of a page whose substance changed while the day of update that it states did not."""
    old, new, (top, *_), doubt = page
    if top.weight < _OF_SUBSTANCE or old.last_updated != new.last_updated or new.precision != "day":
        return None
    # A page may state several dates, of which the one that is read need not be the one that moved.
    changed = old.aligned_with(new).after.changed
    if any(dates_in(new.text.segments[at].text) for at in changed):
        return None
    return Change(
        subject="date",
        kind="date_unchanged",
        direction=NEUTRAL,
        summary=f"The text changed in substance, and still gives {new.last_updated} as its last update",
        before=revision.before,
        after=revision.after,
        old=old,
        new=new,
        before_text=top.before_text,
        after_text=top.after_text,
        doubt=doubt,
        alternates=doubt == doubts.ALTERNATES,
    )
