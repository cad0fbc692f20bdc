"""Reviewers' decisions on leads: which one holds for a lead, and what a row of a marked sheet changes.

A review is what the lake stores of a lead: `decision`, `note`, and the document (`decided_on`), `passage` and
`kind` that the reviewer saw. A sheet is merged as in version control. Each row carries a stamp of what it showed when
it was exported, so a cell that nobody touched is told from one that was typed.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import pyarrow as pa

from smallprint.conf.history import load_hints
from smallprint.conf.settings import fingerprint
from smallprint.udfs.clean.sites import site_key
from smallprint.udfs.history.captures import BETWEEN_PASSAGES, Capture
from smallprint.udfs.text.words import words

Row = dict[str, Any]
Subject = tuple[str, str]
"""The key of a site, and the id of a label, concern or term in lower case."""
Reviews = Mapping[Subject, Mapping[str, Row]]
"""The reviews of each subject, by law."""
REOPENED = "reopened, since its passage changed"
STAMP = "as_exported"
"""The column of a sheet that holds `stamp_of` each lead."""
NOTE_SEPARATOR = " | "


class Conflict(Exception):
    """A row gives a lead one decision, and the lake has been given another that the sheet did not show."""


def subject_of(row: Row) -> Subject:
    """Return the site and label that a lead or a review is about, whatever its law."""
    return site_key(row["site"]), row["mandate"].casefold()


def by_subject(reviews: Iterable[Row]) -> dict[Subject, dict[str, Row]]:
    """Index reviews by their subject, and then by their law."""
    index: dict[Subject, dict[str, Row]] = defaultdict(dict)
    for review in reviews:
        index[subject_of(review)][review["law"].casefold()] = review
    return dict(index)


def is_dismissal(decision: str | None) -> bool:
    """Return whether a decision takes its lead out of the ranking, as "dismissed" and "false" do."""
    return " ".join(words(decision or "")) in load_hints().dismissals


def is_same_gap(lead: Row, other: Row) -> bool:
    """Return whether two leads, under any laws, say the same thing of the same document."""
    return all(lead[name] == other[name] for name in ("mandate", "kind", "doc_id"))


def decision_on(lead: Row, leads_of_site: Sequence[Row], reviews: Reviews) -> Row:
    """Return the `decision`, `note` and `decided_on` that hold for a lead.

    The review under the lead's own law comes first, then those of the same gap under other laws. A dismissal of a
    passage that has changed since is returned as `REOPENED`.
    """
    by_law = reviews and reviews.get(subject_of(lead))
    if not by_law:
        return {"decision": None, "note": None, "decided_on": None}
    leads = {each["law"]: each for each in leads_of_site if each["mandate"] == lead["mandate"]}
    holding: list[tuple[Row, Row]] = []
    for law in sorted(by_law, key=lambda law: (law != lead["law"], law)):
        review = by_law[law]
        if law in leads and is_same_gap(lead, leads[law]):
            holding.append((review, leads[law]))
        elif law not in leads and _is_about(review, lead):
            holding.append((review, lead))
    note = next((review["note"] for review, _ in holding if review["note"] is not None), None) or None
    for review, reviewed_lead in holding:
        if decision := review["decision"]:
            is_reopened = is_dismissal(decision) and not _was_seen(review, reviewed_lead)
            return {"decision": REOPENED if is_reopened else decision, "note": note, "decided_on": review["decided_on"]}
    return {"decision": None, "note": note, "decided_on": holding[0][0]["decided_on"] if holding else None}


def with_standing_decision(lead: Row, capture: Capture, reviews: Reviews) -> Row:
    """Return a new lead's row, with the decision on a gap whose reviewer saw a passage that the capture still has.

    Which passage a gap quotes depends on the model and the release. That another is quoted is no change of the policy.
    """
    review = reviews and reviews.get(subject_of(lead), {}).get(lead["law"])
    if not review or lead["kind"] != "gap" or review["kind"] not in (None, "gap", "no_opt_out"):
        return lead
    texts = {segment.text for segment in capture.text.segments}
    is_still_said = texts.issuperset((review["passage"] or "").split(BETWEEN_PASSAGES))
    return lead | {name: review[name] for name in ("decision", "decided_on")} if is_still_said else lead


def _was_seen(review: Row, lead: Row) -> bool:
    """Return whether the reviewer saw this kind of lead in this document, or at least the lead's passage.

    A lead that already shows the review has been found to be the one that was seen.
    """
    is_shown = all(lead.get(name) == review[name] for name in ("decision", "decided_on"))
    return _is_same_lead(review, lead) or is_shown or _has_same_passage(review, lead)


def _is_about(review: Row, lead: Row) -> bool:
    """Return whether a review under a law that now gives no such lead was made on this lead's evidence."""
    return _is_same_lead(review, lead) or (bool(lead["passage"]) and _has_same_passage(review, lead))


def _is_same_lead(review: Row, lead: Row) -> bool:
    """Return whether the review is of this kind of lead in this document, whichever passage it quoted then."""
    return bool(review["decided_on"] == lead["doc_id"]) and review["kind"] in (None, lead["kind"])


def _has_same_passage(review: Row, lead: Row) -> bool:
    return review["passage"] is not None and words(review["passage"]) == words(lead["passage"] or "")


@lru_cache(1000)
def stamp_of(decision: str | None, note: str | None) -> str:
    """Return a short hash of the decision and another of the note, in a form that no spreadsheet takes for a number."""
    meaning = "dismissed" if is_dismissal(decision) else _plain(decision).casefold()
    return f"d{fingerprint(meaning, length=8)}-n{fingerprint(_plain(note), length=8)}"


def stamped(leads: pa.Table) -> pa.Table:
    """Return leads with the further column `STAMP`, as a sheet needs it."""
    stamps = map(stamp_of, leads["decision"].to_pylist(), leads["note"].to_pylist())
    return leads.append_column(STAMP, pa.array(stamps, pa.string()))


def _plain(cell: str | None) -> str:
    return " ".join((cell or "").split())


def changed_cells(row: Row, held: Row, *, overrule: bool = False) -> Row:
    """Return the new `decision` and `note`, or those of the two that a sheet's row changes.

    `held` has the lake's decision and note. A row with no stamp is taken to have been empty when it was exported. Two
    notes that were written apart are both kept. Two such decisions raise `Conflict`, unless `overrule` is set.
    """
    empty = stamp_of(None, None)
    # Where the lake holds nothing, as after a repair, a sheet restores all that it shows.
    stamp = row[STAMP] if "-" in row.get(STAMP, "") and (held["decision"] or held["note"]) else empty
    exported_decision, _, exported_note = stamp.partition("-")
    typed_decision, typed_note = stamp_of(row["decision"], row.get("note")).split("-")
    held_decision, held_note = stamp_of(held["decision"], held["note"]).split("-")
    changed: Row = {}
    if row["decision"] not in ("", REOPENED) and typed_decision not in (exported_decision, held_decision):
        if held["decision"] not in (None, REOPENED) and held_decision != exported_decision and not overrule:
            raise Conflict
        changed["decision"] = row["decision"]
    if "note" in row and typed_note not in (exported_note, held_note):
        note = row["note"] if held_note == exported_note else _both_notes(held["note"] or "", row["note"])
        if note != (held["note"] or ""):
            changed["note"] = note
    return changed


def _both_notes(held: str, typed: str) -> str:
    """Return the held note, followed by what the typed one adds to it."""
    if _plain(typed).startswith(_plain(held)):
        return typed
    known = set(map(_plain, held.split(NOTE_SEPARATOR)))
    added = [part for part in typed.split(NOTE_SEPARATOR) if part and _plain(part) not in known]
    return NOTE_SEPARATOR.join([held, *added])
