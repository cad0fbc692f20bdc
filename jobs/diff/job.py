"""Diff: two versions of a policy, from two files or from a lake."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pyarrow.compute as pc

from smallprint.conf.errors import InputError
from smallprint.conf.history import OF_DISCLOSURE
from smallprint.conf.rules import Laws
from smallprint.jobs.diff.site_documents import described, site_documents, with_sharing
from smallprint.lake.lake import Lake
from smallprint.udfs.clean.sites import known_as, site_key
from smallprint.udfs.history.captures import Capture
from smallprint.udfs.history.change import Change
from smallprint.udfs.history.cuts import is_cut_off
from smallprint.udfs.history.lineage import settle_editions
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.pages import column_of, is_side_page, page_of
from smallprint.udfs.history.revisions import revisions_of
from smallprint.udfs.history.standings import Standing
from smallprint.udfs.judge.concerns import concerns_of
from smallprint.udfs.judge.facts import fact_row
from smallprint.udfs.judge.findings import findings_by_law
from smallprint.udfs.judge.verdicts import Judge
from smallprint.udfs.statements.description import Description

Row = dict[str, Any]
Version = tuple[Row, Description | None]
"""A row of `documents`, and what its text says."""
_OF_EDIT = ("kind", "weight", "before_text", "after_text", "heading")


class NotJudgedError(InputError):
    """One of the two is no policy, or could not be read."""


def on_two_dates(lake: Lake, site: str, days: Sequence[date | None]) -> list[Version]:
    """The site's main page as it stood on each day. With no days, its last two versions."""
    key = site_key(known_as(site, lake.manifest.history.aliases) or "")
    names = {name for rows in lake.batches("facts", columns=["site"]) for name in pc.unique(rows["site"]).to_pylist()}
    documents = site_documents(lake, [name for name in names if name and site_key(name) == key])
    dated = sorted((each for each in documents if each["captured_at"]), key=_oldest_first)
    if not dated:
        raise InputError(f"The lake has no dated and judged policy of {site!r}.")
    before, after = days
    first = dated[0]["captured_at"]
    later = _main([each for each in dated if not after or each["captured_at"] <= after], site, first)
    if before:
        earlier = [each for each in dated if each["captured_at"] <= before]
    else:
        earlier = [each for each in dated if each["captured_at"] < later["captured_at"]]
    earlier = [each for each in earlier if each["language"] == later["language"]] or earlier
    # A page that has no earlier capture may have had another address.
    same_page = [each for each in earlier if _page(each) == _page(later)]
    same_kind = [each for each in earlier if _kind(each) == _kind(later)]
    versions = _main(same_page or same_kind, site, first), later
    return [(with_sharing(lake, each), described(lake, each)) for each in versions]


def _oldest_first(document: Row) -> tuple[object, ...]:
    return document["captured_at"], column_of(document["columns"], "committed_at") or "", document["words"]


def _page(document: Row) -> tuple[bool, str]:
    place = (document[name] for name in ("location", "member", "url", "given_site", "captured_at"))
    return document["facts"]["is_state_notice"], page_of(*place)


def _kind(document: Row) -> tuple[bool, bool]:
    is_state_notice, name = _page(document)
    return is_side_page(name), is_state_notice


def _main(documents: list[Row], site: str, first: date) -> Row:
    """The latest capture of the general policy, if there is one."""
    if not documents:
        raise InputError(f"The lake has no earlier capture of that page of {site}. Its first capture is of {first}.")
    return min(reversed(documents), key=_kind)


def diff(before: Version, after: Version, laws: Laws) -> dict[str, Any]:
    old, new = as_capture(*before, laws), as_capture(*after, laws)
    mandates = Mandates(laws)
    standings = Standing(None, [old]), Standing(None, [new])
    caution = _caution(old, new, before[0]["partial"] or after[0]["partial"])
    revision = None if caution else next(revisions_of(standings, mandates), None)
    changes = revision.changes if revision else []
    of_disclosures = {(each.law, each.subject): each for each in changes if each.kind in OF_DISCLOSURE}
    removed, added = ([side.text.segments[at].text for at in side.changed] for side in old.aligned_with(new))
    return {
        "before": _about(old),
        "after": _about(new),
        "caution": caution,
        "worse": revision.worse() if revision else [],
        "mandates": [
            {"law": mandate.law, "mandate": mandate.label, "title": mandate.rule.title}
            | {"before": standings[0].verdict(mandate), "after": standings[1].verdict(mandate)}
            | _change(of_disclosures.get((mandate.law, mandate.label)))
            for mandate in mandates.all
        ],
        "practices": [
            {"law": change.law, "mandate": change.mandate and change.mandate.label, "subject": change.subject}
            | _change(change)
            for change in changes
            if change.kind not in OF_DISCLOSURE
        ],
        "edits": [{name: getattr(edit, name) for name in _OF_EDIT} for edit, _ in (revision.edits if revision else ())],
        "removed": removed,
        "added": added,
    }


def as_capture(document: Row, description: Description | None, laws: Laws) -> Capture:
    if document["status"] != "ok" or not description:
        raise NotJudgedError(f"{document['source']} cannot be compared ({document['status']}): {document['reason']}.")
    day = document["captured_at"]
    findings = findings_by_law(Judge(description, document["partial"]), laws, status="ok", on=day or date.today())
    facts = fact_row(description, url=document["url"], captured_at=day)
    link = {"do_not_sell_link": document["do_not_sell_link"]}
    concerns = concerns_of(description, laws, day or date.today(), is_partial=bool(document["partial"]), facts=link)
    return Capture.of(document, description, facts, findings, concerns)


def _caution(old: Capture, new: Capture, unread: str | None) -> str | None:
    if unread:
        return f"A capture was read only in part ({unread}), so nothing is reported as a change."
    if old.language != new.language:
        return "These are editions in different languages, so nothing is reported as a change."
    if is_cut_off(new, old):
        return "The later capture looks cut off, so nothing is reported as a change."
    settle_editions([old, new])
    if {old.audience, new.audience} == {"us", "non_us"}:
        return "These look like editions for different regions, so nothing is reported as a change."
    return None


def _about(capture: Capture) -> dict[str, str | None]:
    values = {name: getattr(capture, name) for name in ("source", "captured_at", "last_updated")}
    return {name: value and str(value) for name, value in values.items()}


def _change(change: Change | None) -> Row:
    row = change.row() if change else {}
    return {name: row.get(name) for name in ("change", "direction", "summary", "doubt", "before_text", "after_text")}
