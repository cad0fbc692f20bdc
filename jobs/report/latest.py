"""Builds the lists of the sharing, terms and concerns in the sites' latest policies. Earlier ones do not count."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.rules import Rules
from smallprint.conf.term import SILENT
from smallprint.jobs.report.columns import lists_by
from smallprint.lake.files import gathered
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import SHARING
from smallprint.lake.selecting import having, strings

_CELL = ["category", "receiver_kind", "stance", "purpose"]


def has_sharing(lake: Lake) -> bool:
    """Return whether the lake has a table `sharing`. A model that was not trained on sharing gives only flows."""
    return bool(lake.files(SHARING))


def lists_of_area(lake: Lake, latest: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """Yield the lists that do not depend on the law, each after its name.

    `latest` has the `site`, `document`, `doc_id` and `text_id` of the documents that count.
    """
    shared = _of_sites(lake, "sharing", _CELL, latest) if has_sharing(lake) else _flows_as_sharing(lake, latest)
    yield "sharing", lists_by(shared, _CELL, "site")
    yield "practices", lists_by(_of_sites(lake, "practices", ["label"], latest), ["label"], "site")
    yield "parties", lists_by(_of_sites(lake, "third_parties", ["company"], latest), ["company"], "site")
    terms = _of_sites(lake, "terms", ["term", "value"], latest).filter(pc.field("value").is_valid())
    counted = [term.id for term in lake.manifest.laws.terms.values() if term.in_trends]
    stated = terms.filter(pc.field("term").isin(counted) & ~pc.field("value").isin([SILENT, "false"]))
    yield "terms", lists_by(stated, ["term", "value"], "site")
    pairs = _of_sites(lake, "contradictions", ["act", "about", "denial", "admission", "score"], latest)
    order = [("score", "descending"), *((name, "ascending") for name in ("site", "document", "denial", "admission"))]
    yield "contradictions", pairs.sort_by(order).drop_columns(["doc_id", "text_id", "score"])


def concerns(lake: Lake, rules: Rules, latest: pa.Table) -> pa.Table:
    """Return a row for each site and concern under a law, in the law's order of concerns and then the surest first.

    A concern that another page of the site could answer counts only if all its pages raise it.
    """
    batches = lake.batches("concerns", columns=["doc_id", "law", "concern", "score"])
    kept = (having(rows.filter(pc.field("law") == rules.law), "doc_id", latest["doc_id"]) for rows in batches)
    rows = pa.concat_tables(kept).join(latest, "doc_id", join_type="inner")
    rows = rows.sort_by([("score", "descending"), ("document", "ascending")])
    found = rows.group_by(["site", "concern"], use_threads=False).aggregate(
        [("document", "first"), ("score", "max"), ([], "count_all")]
    )
    found = found.join(latest.group_by("site").aggregate([("document", "count")]), "site")
    answerable = strings(case.concern for case in rules.concerns if case.from_absence or case.unless)
    found = found.filter(~pc.field("concern").isin(answerable) | (pc.field("count_all") == pc.field("document_count")))
    in_order = pa.array(dict.fromkeys(case.concern for case in rules.concerns), pa.string())
    found = found.append_column("place", pc.index_in(found["concern"], in_order))
    found = found.sort_by([("place", "ascending"), ("score_max", "descending"), ("site", "ascending")])
    return found.select(["site", "concern", "document_first"]).rename_columns(["site", "concern", "document"])


def _flows_as_sharing(lake: Lake, latest: pa.Table) -> pa.Table:
    """Return the flows that send a named kind of data to a named kind of outsider, as rows of `sharing`."""
    batches = lake.batches("flows", columns=["text_id", "action", "negated", "categories", "receiver_kinds"])
    empty = next(batches)
    kept = (
        having(rows.filter(pc.field("action") == "send"), "text_id", latest["text_id"]) for rows in gathered(batches)
    )
    flows = pa.concat_tables([empty, *kept])
    for lists, name in (("categories", "category"), ("receiver_kinds", "receiver_kind")):
        items = flows[lists].combine_chunks()
        flows = flows.drop_columns([lists]).take(pc.list_parent_indices(items)).append_column(name, items.flatten())
    flows = flows.filter(~pc.field("receiver_kind").isin(["first_party", "user"]))
    flows = flows.append_column("stance", pc.if_else(flows["negated"], "denied", "affirmed"))
    return flows.append_column("purpose", pa.repeat("", len(flows))).join(latest, "text_id", join_type="inner")


def _of_sites(lake: Lake, table: str, columns: list[str], latest: pa.Table) -> pa.Table:
    """Return the distinct values of these columns for each text of `latest`, joined to its site and document."""
    names = ["text_id", *columns]
    batches = lake.batches(table, columns=names)
    empty = next(batches)
    kept = (having(rows, "text_id", latest["text_id"]).group_by(names).aggregate([]) for rows in gathered(batches))
    return pa.concat_tables([empty, *kept]).join(latest, "text_id", join_type="inner")
