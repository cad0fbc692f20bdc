"""Reads reviewers' decisions back from a sheet of leads. They outlive any later audit."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa

from smallprint.conf.errors import InputError
from smallprint.conf.rules import DEFAULT
from smallprint.conf.term import bundled_terms
from smallprint.jobs.runtime.progress import say
from smallprint.jobs.sheets.reading import Sheet, read_sheet
from smallprint.lake.files import read_row_groups, write_table
from smallprint.lake.lake import Lake
from smallprint.lake.row_writer import write_tables
from smallprint.lake.schemas import DOCUMENTS, LEADS, REVIEWS
from smallprint.lake.selecting import having, strings
from smallprint.lake.writer import LakeWriter
from smallprint.udfs.clean.sites import known_as
from smallprint.udfs.leads.decisions import (
    REOPENED,
    Conflict,
    Reviews,
    Row,
    Subject,
    by_subject,
    changed_cells,
    decision_on,
    is_same_gap,
    subject_of,
)
from smallprint.udfs.leads.ranking import RANK_ORDER, numbered, weighed

_TYPED = ("decision", "note")
_ROWS_AT_ONCE = 10_000
BySubject = dict[Subject, dict[str, Row]]


def read_reviews(lake: Lake, aliases: dict[str, str]) -> BySubject:
    """Return the lake's reviews, each under the name that its site now goes by."""
    stored = lake.read(REVIEWS, REVIEWS.schema.names).to_pylist()
    reviews: BySubject = defaultdict(dict)
    for row in stored:
        reviews[_subject(row, aliases)][row["law"].casefold()] = row
    # A decision that was stored without its passage holds for the passage that it has stood beside since.
    without_passage = {_subject(row, aliases) for row in stored if row["passage"] is None}
    for subject, leads in _leads_about(lake, aliases, without_passage).items():
        for law, review in reviews[subject].items():
            if review["passage"] is None and law in leads and leads[law]["decision"] != REOPENED:
                review["passage"] = leads[law]["passage"] or ""
    return dict(reviews)


def review(lake: LakeWriter, sheet: str | Path, *, overrule: bool = False) -> int:
    """Save the decisions and notes that were typed into a sheet, and return how many rows changed something.

    A row whose decision conflicts with the lake's is named and left out, unless `overrule` is set. The other rows are
    saved first, and then `InputError` is raised.
    """
    aliases = lake.manifest.history.aliases
    reviews, rows = read_reviews(lake, aliases), _filled_rows(lake, sheet)
    leads = _leads_about(lake, aliases, {_subject(row, aliases) for _, row in rows})
    concerns = (case.concern for rules in lake.manifest.laws for case in rules.concerns)
    labels = {name.casefold(): name for name in (*bundled_terms(), *concerns, *lake.manifest.labels)}
    merges: dict[Subject, _Merge] = {}
    changed, conflicts = 0, []
    for place, row in rows:
        subject = site, label = _subject(row, aliases)
        # A lead may have gone since the export. Its decision is kept, in case it comes back.
        if label not in labels or not site or not (row["law"] in leads.get(subject, {}) or row.get("doc_id")):
            raise InputError(f"In {sheet}, {place} is no lead: {row['site']!r}, {row['mandate']!r}. Nothing was read.")
        if subject not in merges:
            merges[subject] = _Merge(leads.get(subject, {}), reviews.get(subject, {}))
        held = merges[subject].held_for(row)
        try:
            cells = changed_cells(row, held, overrule=overrule)
        except Conflict:
            lead = f"{row['site']}, {row['law']}, {labels[label]}"
            conflicts.append(f"  {place} ({lead}): the sheet says {row['decision']!r}, the lake {held['decision']!r}")
            continue
        if cells.get("note", row.get("note")) != row.get("note"):
            say(f"review: the lake has another note on the lead in {place}, so both are kept")
        merges[subject].add(row | {"mandate": labels[label]}, cells)
        changed += bool(cells)
    if changed:
        _save(lake, reviews | {subject: merge.reviews() for subject, merge in merges.items()})
    if conflicts:
        raise InputError(
            f"{sheet} conflicts with decisions that the lake already holds:\n"
            + "\n".join(conflicts)
            + f"\nThose rows were not saved. Other rows saved: {changed:,}. To let this sheet win, add --overrule. "
            "To settle them one by one, export a new sheet and decide there."
        )
    return changed


class _Merge:
    """Collects a sheet's changes to one subject, and carries each to the same gap under the other laws."""

    def __init__(self, leads: dict[str, Row], stored: dict[str, Row]) -> None:
        """Both are by law."""
        self._leads, self._stored = leads, stored
        self._changes: dict[str, tuple[Row, Row]] = {}
        """By law, the sheet's row and the cells that it changed."""

    def held_for(self, row: Row) -> Row:
        """Return the decision and note that a row is merged with: the lake's, or those of an earlier row."""
        law = row["law"]
        held = self._before(law)
        # A dismissal is reopened only for a reviewer who has seen the new capture.
        if held["decision"] == REOPENED and (row.get("doc_id") or None) not in (None, self._leads[law]["doc_id"]):
            held = held | {"decision": "dismissed"}
        return held | self._changed(law)

    def add(self, row: Row, cells: Row) -> None:
        if cells:
            self._changes[row["law"]] = row, self._changed(row["law"]) | cells

    def reviews(self) -> dict[str, Row]:
        """Return the subject's reviews by law, with the changes made."""
        reviews = dict(self._stored)
        for law, (row, cells) in self._changes.items():
            reviews[law] = self._amended(reviews.get(law), law, row, cells)
            for other in self._leads if law in self._leads else ():
                if other != law and is_same_gap(self._leads[law], self._leads[other]):
                    # What a reviewer has set apart for the other law stays apart.
                    in_step = {
                        name: cell
                        for name, cell in cells.items()
                        if name not in self._changed(other) and self._before(other)[name] == self._before(law)[name]
                    }
                    if in_step:
                        reviews[other] = self._amended(reviews.get(other), other, row, in_step)
        return reviews

    def _changed(self, law: str) -> Row:
        return self._changes[law][1] if law in self._changes else {}

    def _before(self, law: str) -> Row:
        """Return the decision and note that held under a law before this sheet."""
        if lead := self._leads.get(law):
            return decision_on(lead, list(self._leads.values()), {subject_of(lead): self._stored})
        return self._stored.get(law) or dict.fromkeys(_TYPED)

    def _amended(self, review: Row | None, law: str, row: Row, cells: Row) -> Row:
        """Return a review with the new cells. A new decision records what its reviewer saw; a new note does not."""
        lead = self._leads.get(law, {})
        seen = row.get("doc_id") or lead["doc_id"]
        shown = lead if seen == lead.get("doc_id") else row
        evidence = {"decided_on": seen, "passage": shown.get("passage") or "", "kind": shown.get("kind") or None}
        new = {"site": row["site"], "law": law, "mandate": row["mandate"], **dict.fromkeys(_TYPED), **evidence}
        return (review or new) | cells | (evidence if "decision" in cells else {})


def _subject(row: Row, aliases: dict[str, str]) -> Subject:
    return subject_of(row | {"site": known_as(row["site"], aliases) or ""})


def _leads_about(lake: Lake, aliases: dict[str, str], subjects: Collection[Subject]) -> BySubject:
    """Return the lake's leads on these subjects, by subject and law."""
    columns = ["site", "law", "mandate", "kind", "doc_id", "passage", "decision", "decided_on"]
    batches = read_row_groups(lake.storage, lake.files(LEADS) if subjects else [], columns)
    rows = (row | {"site": known_as(row["site"], aliases)} for batch in batches for row in batch.to_pylist())
    return by_subject(row for row in rows if subject_of(row) in subjects)


def _filled_rows(lake: Lake, sheet: str | Path) -> Sheet:
    """Return the sheet's rows that have a decision or a note, each with its law and its site's name in the lake."""
    laws = [rules.law for rules in lake.manifest.laws]
    rows = [each for each in read_sheet(sheet, ("site", "mandate", "decision")) if any(map(each[1].get, _TYPED))]
    sites = _sites_of(lake, [row["doc_id"] for _, row in rows if row.get("doc_id")])
    for place, row in rows:
        if not row.get("law") and len(laws) > 1 and DEFAULT not in laws:
            raise InputError(f"In {sheet}, {place} names no law. Keep the column `law` of the exported sheet.")
        row["law"] = row.get("law", "").casefold() or (DEFAULT if DEFAULT in laws else laws[0])
        row["site"] = sites.get(row.get("doc_id", ""), row["site"])
    return rows


def _sites_of(lake: Lake, doc_ids: list[str]) -> dict[str, str]:
    """Map documents to their sites, or else their files. The report shortens names that hold a path or a password."""
    documents = having(lake.read(DOCUMENTS, ["doc_id", "site", "source", "member"]), "doc_id", strings(doc_ids))
    return {
        row["doc_id"]: known_as(row["site"], lake.manifest.history.aliases)
        or " ".join(filter(None, (row["source"], row["member"])))
        for row in documents.to_pylist()
    }


def _save(lake: LakeWriter, reviews: Reviews) -> None:
    """Replace the lake's reviews, and its leads with ones that are ranked by them."""
    ranked = write_tables(lake.storage, ((LEADS, lead) for lead in _ranked_again(lake, reviews)))
    rows = [review for by_law in reviews.values() for review in by_law.values()]
    kept = write_table(lake.storage, REVIEWS, REVIEWS.of(rows))
    lake.commit(add=[*ranked, *kept], remove=[*lake.files(LEADS), *lake.files(REVIEWS)])


def _ranked_again(lake: Lake, reviews: Reviews) -> Iterator[Row]:
    by_site = _rows(lake.read(LEADS, LEADS.schema.names).sort_by("site"))
    blocks, rows = [], []
    for _, leads in groupby(by_site, itemgetter("site")):
        rows += weighed(list(leads), reviews)
        if len(rows) >= _ROWS_AT_ONCE:
            blocks.append(LEADS.of(rows))
            rows = []
    return numbered(_rows(pa.concat_tables([*blocks, LEADS.of(rows)]).sort_by(list(RANK_ORDER))))


def _rows(table: pa.Table) -> Iterator[Row]:
    return (row for batch in table.to_batches(_ROWS_AT_ONCE) for row in batch.to_pylist())
