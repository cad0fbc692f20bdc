"""Builds the lists of leads and changes. The columns to filter by are loaded at once, and passages only when shown."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.report.parts import Parts
from smallprint.jobs.report.sites import Sites
from smallprint.lake.files import gathered
from smallprint.lake.lake import Lake
from smallprint.lake.selecting import strings
from smallprint.udfs.leads.decisions import is_dismissal, stamped
from smallprint.udfs.leads.ranking import site_priority

_OF_LEADS = [
    *("law", "mandate", "kind", "summary", "citation", "captured_at", "doc_id"),
    *("priority", "rank", "decision", "note"),
]
_LEAD_DETAILS = ["passage", "source", "url", "sha256", "decided_on"]
_OF_CHANGES = ["law", "mandate", "change", "summary", "before", "after", "doubt", "alternates", "audience"]
_CHANGE_DETAILS = ["before_text", "after_text", "before_doc_id", "after_doc_id"]
_ROWS_A_PIECE = 2000


def leads(lake: Lake, parts: Parts, sites: Sites) -> pa.Table:
    """Return the leads by site, the most pressing first. `rank` is that of the business under the lead's law alone.

    A case file is for people outside, so it gets no notes.
    """
    rows = _of_sites(lake, "leads", [*_OF_LEADS, *_LEAD_DETAILS], sites)
    if not sites.is_whole:
        rows = rows.drop_columns("note").append_column("note", pa.nulls(len(rows), pa.string()))
    rows = stamped(rows)
    rows = rows.sort_by([*_ascending("law", "rank", "site"), ("priority", "descending"), ("mandate", "ascending")])
    dismissals = strings(filter(is_dismissal, rows["decision"].unique().to_pylist()))
    rows = rows.append_column("is_dismissed", pc.is_in(rows["decision"], dismissals))
    ranks = _ranks_by_law(rows)
    listed = _without_details(rows.drop_columns("rank").append_column("rank", ranks), "leads", _LEAD_DETAILS, parts)
    return listed.sort_by([("site", "ascending"), ("priority", "descending")])


def _ranks_by_law(rows: pa.Table) -> pa.Array:
    """Return for each lead the rank of its business under the lead's law, or null if all there are dismissed.

    The rows are in the order of the lake's ranks, which breaks ties.
    """
    leads = rows.select(["law", "site", "priority", "is_dismissed"]).to_pylist()
    open_leads: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for lead in leads:
        if not lead["is_dismissed"]:
            open_leads[lead["law"]][lead["site"]].append(lead["priority"])
    ranks: dict[tuple[str, int], int] = {}
    for law, by_site in open_leads.items():
        priorities = {site: site_priority(each) for site, each in by_site.items()}
        in_order = sorted(priorities, key=priorities.__getitem__, reverse=True)
        ranks |= {(law, site): rank for rank, site in enumerate(in_order, 1)}
    return pa.array([ranks.get((lead["law"], lead["site"])) for lead in leads], pa.int32())


def changes(lake: Lake, parts: Parts, sites: Sites) -> pa.Table:
    """Return the changes by law, the latest first."""
    rows = _of_sites(lake, "changes", [*_OF_CHANGES, *_CHANGE_DETAILS], sites)
    order = [("law", "ascending"), ("after", "descending"), *_ascending("site", "mandate", "change", "summary")]
    return _without_details(rows.sort_by(order), "changes", _CHANGE_DETAILS, parts)


def _ascending(*names: str) -> list[tuple[str, str]]:
    return [(name, "ascending") for name in names]


def _of_sites(lake: Lake, table: str, columns: list[str], sites: Sites) -> pa.Table:
    """Return these sites' rows of a table, with each site's number in place of its name."""
    batches = lake.batches(table, columns=["site", *columns])
    empty = next(batches)
    numbered = (rows.set_column(0, "site", sites.numbers(rows["site"])) for rows in (empty, *gathered(batches)))
    return pa.concat_tables(rows.filter(pc.field("site").is_valid()) for rows in numbered)


def _without_details(rows: pa.Table, table: str, details: list[str], parts: Parts) -> pa.Table:
    """Move the `details` columns into parts, and return the rows with the `piece` and `row` that hold them."""
    pieces = (rows.select(details).slice(start, _ROWS_A_PIECE) for start in range(0, len(rows), _ROWS_A_PIECE))
    names = pa.array([parts.add_by_content(table, piece) for piece in pieces], pa.string())
    piece, row = np.divmod(np.arange(len(rows)), _ROWS_A_PIECE)
    return rows.drop_columns(details).append_column("piece", names.take(piece)).append_column("row", [row])
