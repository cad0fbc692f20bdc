"""Builds the lists of what the sites' latest policies say that they share and do. Earlier versions do not count."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.report.columns import lists_by
from smallprint.lake.files import gathered
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import SHARING
from smallprint.lake.selecting import having

_CELL = ["category", "receiver_kind", "stance", "purpose"]


def has_sharing(lake: Lake) -> bool:
    """Return whether the lake has a table `sharing`. A model that was not trained on sharing gives only flows."""
    return bool(lake.files(SHARING))


def sharing_lists(lake: Lake, latest: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """Yield the lists `sharing`, `practices` and `contradictions`, each after its name.

    `latest` has the `site`, `document` and `text_id` of the documents that count.
    """
    shared = _of_sites(lake, "sharing", _CELL, latest) if has_sharing(lake) else _flows_as_sharing(lake, latest)
    yield "sharing", lists_by(shared, _CELL, "site")
    yield "practices", lists_by(_of_sites(lake, "practices", ["label"], latest), ["label"], "site")
    pairs = _of_sites(lake, "contradictions", ["act", "about", "denial", "admission", "score"], latest)
    order = [("score", "descending"), *((name, "ascending") for name in ("site", "document", "denial", "admission"))]
    yield "contradictions", pairs.sort_by(order).drop_columns(["text_id", "score"])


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
