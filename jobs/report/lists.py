"""Builds the lists of leads and changes. The columns to filter by are loaded at once, and passages only when shown."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.history import WORSE
from smallprint.jobs.report.parts import Parts
from smallprint.jobs.report.sites import Sites
from smallprint.lake.files import gathered
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import REVIEWS
from smallprint.lake.selecting import looked_up, strings
from smallprint.udfs.leads.decisions import is_dismissal, stamped
from smallprint.udfs.leads.failures import FAILED
from smallprint.udfs.leads.ranking import site_priority

_OF_LEADS = [
    *("law", "mandate", "kind", "summary", "citation", "captured_at", "doc_id"),
    *("priority", "rank", "decision", "note"),
]
_LEAD_DETAILS = [
    *("passage", "position", "source", "url", "sha256", "decided_on"),
    *("requires", "charged", "unfair_if", "since"),
]
_OF_CHANGES = [
    *("law", "mandate", "subject", "change", "direction", "summary"),
    *("before", "after", "doubt", "alternates", "audience"),
]
_CHANGE_DETAILS = ["before_text", "after_text", "before_doc_id", "after_doc_id", "revision"]
_GRAVEST_FIRST = (
    *("began_selling", "dropped_denial", "refused", "removed", "weakened_denial", "narrowed", "term_changed"),
    *("began_contradicting", "began_sharing"),
)
"""Kinds of change for the worse. Any other comes after these."""
_FIRST_LEADS = 3
_ROWS_A_PIECE = 2000


def leads(lake: Lake, parts: Parts, sites: Sites) -> pa.Table:
    """Return the leads by site, the most pressing first. `rank` is that of the business under the lead's law alone.

    `overall_rank` is its rank under all laws. A case file is for people outside, so it gets no notes.
    """
    rows = _of_sites(lake, "leads", [*_OF_LEADS, *_LEAD_DETAILS], sites)
    if not sites.is_whole:
        rows = rows.drop_columns("note").append_column("note", pa.nulls(len(rows), pa.string()))
    rows = stamped(rows)
    rows = rows.sort_by([*_ascending("law", "rank", "site"), ("priority", "descending"), ("mandate", "ascending")])
    dismissals = strings(filter(is_dismissal, rows["decision"].unique().to_pylist()))
    rows = rows.append_column("is_dismissed", pc.is_in(rows["decision"], dismissals))
    ranks = _ranks_by_law(rows)
    rows = rows.rename_columns({"rank": "overall_rank"}).append_column("rank", ranks)
    listed = _without_details(rows, "leads", _LEAD_DETAILS, parts)
    return listed.sort_by([("site", "ascending"), ("priority", "descending")])


def first_leads(all_leads: pa.Table) -> pa.Table:
    """Return each business's most pressing open leads under any law, in the order of the businesses' overall ranks.

    A subject that several laws raise is there once, and `laws` counts them.
    """
    rows = all_leads.filter(~pc.field("is_dismissed"))
    rows = rows.sort_by([*_ascending("overall_rank", "site"), ("priority", "descending"), ("law", "ascending")])
    subjects = _first_of_each(rows, ["site", "mandate"], counted_as="laws")
    site = subjects["site"].to_numpy()
    starts = np.flatnonzero(np.diff(site, prepend=-1))
    place = np.arange(len(site)) - starts.repeat(np.diff(starts, append=len(site)))
    shown = ["site", "law", "laws", "mandate", "kind", "summary", "citation", "captured_at", "doc_id"]
    return subjects.filter(place < _FIRST_LEADS).select([*shown, "decision", "note", "as_exported"])


def _first_of_each(rows: pa.Table, keys: list[str], *, counted_as: str) -> pa.Table:
    """Return the first row of each combination of the keys, in order, with the number of its rows as a new column."""
    groups = rows.append_column("at", [np.arange(len(rows))]).group_by(keys).aggregate([("at", "min"), ("at", "count")])
    groups = groups.sort_by("at_min")
    return rows.take(groups["at_min"]).append_column(counted_as, groups["at_count"])


def reviews(lake: Lake, sites: Sites) -> pa.Table:
    """Return the decisions that the lake holds, also on leads that are gone, so that a browser can forget its own."""
    rows = lake.read(REVIEWS, ["site", "law", "mandate", "decision"])
    return rows.set_column(0, "site", sites.numbers(rows["site"])).filter(pc.field("site").is_valid())


def _ranks_by_law(rows: pa.Table) -> pa.ChunkedArray:
    """Return for each lead the rank of its business under the lead's law, or null if all there are dismissed.

    The rows are in the order of the lake's ranks, which breaks ties.
    """
    is_open = pc.invert(rows["is_dismissed"])
    keys = pc.binary_join_element_wise(rows["law"], rows["site"].cast(pa.string()), " ")
    open_leads = pa.table({"key": keys, "law": rows["law"], "priority": rows["priority"]}).filter(is_open)
    ranked = _first_of_each(open_leads.drop_columns("priority"), ["key"], counted_as="leads")
    lists = open_leads.group_by("key", use_threads=False).aggregate([("priority", "list")])
    priorities = map(site_priority, looked_up(ranked["key"], lists, "key", "priority_list").to_pylist())
    ranked = ranked.append_column("priority", pa.array(priorities, pa.float64()))
    ranked = ranked.sort_by([("law", "ascending"), ("priority", "descending")])
    ranks = np.arange(1, len(ranked) + 1, dtype=np.int32) - pc.index_in(ranked["law"], ranked["law"]).to_numpy()
    return pa.array(ranks).take(pc.index_in(keys, ranked["key"]))


def changes(lake: Lake, parts: Parts, sites: Sites) -> pa.Table:
    """Return the changes by law, the latest first, and of one site and day the worst first.

    `gravity` is higher for a graver kind of firm change for the worse, and 0 for any other change.
    """
    rows = _of_sites(lake, "changes", [*_OF_CHANGES, *_CHANGE_DETAILS], sites)
    place = pc.index_in(rows["change"], pa.array(_GRAVEST_FIRST)).fill_null(len(_GRAVEST_FIRST))
    # A lake from before format 3 gives no direction.
    is_worse = pc.coalesce(pc.equal(rows["direction"], WORSE), pc.is_in(rows["change"], pa.array(_GRAVEST_FIRST)))
    is_firm = pc.and_not(rows["doubt"].is_null(), rows["alternates"].fill_null(False))
    gravity = pc.if_else(pc.and_(is_worse, is_firm), pc.subtract(len(_GRAVEST_FIRST) + 1, place), 0)
    rows = rows.append_column("gravity", gravity)
    order = [("law", "ascending"), ("after", "descending"), ("site", "ascending"), ("gravity", "descending")]
    rows = rows.sort_by([*order, *_ascending("mandate", "change", "summary")])
    return _without_details(rows, "changes", _CHANGE_DETAILS, parts)


def worsenings(all_changes: pa.Table, omitted: pa.Table, us_laws: list[str], last_day: date) -> pa.Table:
    """Return the gravest firm change for the worse of each site and day, under any law. `changes` counts that day's.

    Those of the twelve months up to `last_day` come first, the gravest first, and then those of each earlier year.
    Nothing counts under a law that leaves the site out of its leads, nor under a US law in an edition for elsewhere.
    """
    left_out = omitted.filter(pc.field("reason") != FAILED).select(["site", "law"])
    is_abroad = pc.field("audience").isin(["non_us"]) & pc.field("law").isin(strings(us_laws))
    rows = all_changes.filter((pc.field("gravity") > 0) & ~is_abroad).join(
        left_out, ["site", "law"], join_type="left anti"
    )
    years = (np.datetime64(last_day) - rows["after"].to_numpy()).astype(int) // 365
    order = [("years", "ascending"), ("gravity", "descending"), ("after", "descending")]
    rows = rows.append_column("years", [years]).sort_by([*order, *_ascending("site", "law", "summary")])
    distinct = _first_of_each(rows, ["site", "after", "change", "subject"], counted_as="laws")
    gravest = _first_of_each(distinct, ["site", "after"], counted_as="changes")
    return gravest.select(["site", "law", "mandate", "change", "summary", "before", "after", "changes"])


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
