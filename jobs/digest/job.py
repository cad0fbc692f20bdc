"""Gathers what is new in a lake: changes for the worse, new leads, and sites whose captures began to fail."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.errors import InputError
from smallprint.conf.history import WORSE
from smallprint.jobs.digest.markdown import as_markdown
from smallprint.lake.lake import Lake
from smallprint.lake.outputs import Output
from smallprint.lake.schemas import ARRIVALS, DOCUMENTS
from smallprint.lake.selecting import strings
from smallprint.udfs.leads.failures import FAILED
from smallprint.udfs.text.redaction import public_name, public_text, public_url

Row = dict[str, Any]
_OF_CHANGE = ("site", "before", "after", "subject", "change", "summary", "before_text", "after_text")
_OF_LEAD = (
    *("rank", "site", "mandate", "kind", "summary", "citation", "requires", "charged", "unfair_if", "passage"),
    *("since", "captured_at", "url", "decision"),
)
_PUBLIC = {"site": public_name, "url": public_url, "detail": public_text}


def digest(lake: Lake, since: date | None, today: date) -> Row:
    """Return what captures from a day on have shown, or else those that the last scan added. Days are strings."""
    # Only an audit of this release gives changes a direction and leads a first capture.
    if not lake.findings_are_current or not lake.manifest.audit_basis:
        raise InputError(f"The findings of {lake.storage.location} are missing or out of date. Run `smallprint audit`.")
    new = _new_documents(lake, since)

    def is_new(column: str) -> pc.Expression:
        return pc.field(column).isin(new)

    is_worse = (pc.field("direction") == WORSE) & is_new("after_doc_id")
    worse = _once(_rows(lake, "changes", is_worse), (*_OF_CHANGE, "doubt"), ("site", "after", "summary", "doubt"))
    worse.sort(key=lambda change: (change["site"], change["after"], change["summary"]))
    # An older capture that is added late moves a lead's beginning, and makes no new lead.
    has_begun = pc.field("since") >= since if since else is_new("since_doc_id") & is_new("doc_id")
    open_leads = _rows(lake, "leads", has_begun & pc.field("rank").is_valid())
    ranked = sorted(open_leads, key=lambda lead: (lead["rank"], -lead["priority"], lead["law"], lead["mandate"]))
    leads = _once(ranked, _OF_LEAD, ("site", "mandate", "kind"))
    failing = _rows(lake, "left_out", (pc.field("reason") == FAILED) & is_new("doc_id"))
    broken = _once(sorted(failing, key=lambda row: row["site"]), ("site", "captured_at", "detail"), ("site",))
    for lead in leads:
        lead["age_days"] = lead["captured_at"] and (today - lead["captured_at"]).days
    return {
        "since": since and since.isoformat(),
        "documents": len(new),
        "worse": [_public(change, "doubt", "laws") for change in worse if not change["doubt"]],
        "worse_in_doubt": sum(bool(change["doubt"]) for change in worse),
        "leads": [_public(lead) for lead in leads],
        "broken": [_public(site, "laws") for site in broken],
    }


def _new_documents(lake: Lake, since: date | None) -> pa.Array:
    if since:
        documents = lake.read(DOCUMENTS, ["doc_id", "captured_at"])
        return strings(documents.filter(pc.field("captured_at") >= since)["doc_id"])
    if not lake.files(ARRIVALS):
        raise InputError("The lake does not record which documents its last scan added. Give --since DATE.")
    return strings(lake.read(ARRIVALS, ["doc_id"])["doc_id"])


def _rows(lake: Lake, table: str, is_wanted: pc.Expression) -> Iterable[Row]:
    return (row for batch in lake.batches(table) for row in batch.filter(is_wanted).to_pylist())


def _once(rows: Iterable[Row], columns: Sequence[str], key: Sequence[str]) -> list[Row]:
    """Return the columns of the first of the rows that share a key, with the `laws` of them all."""
    found: dict[tuple[object, ...], Row] = {}
    for row in rows:
        kept = found.setdefault(tuple(map(row.get, key)), {name: row[name] for name in columns} | {"laws": []})
        if row["law"] not in kept["laws"]:
            kept["laws"].append(row["law"])
    return list(found.values())


def _public(row: Row, *dropped: str) -> Row:
    """Return a row as JSON holds it, with no local path, password or token."""
    plain = {name: str(value) if isinstance(value, date) else value for name, value in row.items()}
    plain |= {name: redact(row[name]) for name, redact in _PUBLIC.items() if row.get(name)}
    return {name: value for name, value in plain.items() if name not in dropped}


def rendered(found: Row, *, as_json: bool) -> str:
    return json.dumps(found) + "\n" if as_json else as_markdown(found)


def write_digest(found: Row, to: str | Path) -> None:
    """Write a digest as Markdown or JSON, by the end of the file's name."""
    media_type = {".md": "text/markdown", ".json": "application/json"}.get(Path(to).suffix.lower())
    if not media_type:
        raise InputError(f"Cannot tell what to write to {to}. Name a file that ends in .md or .json.")
    content = rendered(found, as_json=media_type == "application/json").encode()
    Output.at(to).write(content, media_type=f"{media_type}; charset=utf-8")
