"""Each site's verdicts on each date, under each law: all that the page needs to filter sites and count them."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.rules import Laws, Rules
from smallprint.jobs.report.columns import lists_by
from smallprint.jobs.report.sites import Sites
from smallprint.lake.files import gathered
from smallprint.lake.lake import Lake
from smallprint.udfs.judge.verdicts import VERDICTS

_COLUMNS = ["site", "captured_at", "law", "mandate", "verdict", "doc_id", "groups"]
_ORDER = [("site", "ascending"), ("day", "ascending")]
_KEY = ["site", "day"]


def standings_by_law(lake: Lake, sites: Sites, laws: Laws) -> Iterator[tuple[Rules, pa.Table]]:
    """Yield each law with its standings: a row for each site and `day`, in that order.

    `verdicts` has a digit for each rule, which is an index into `VERDICTS`. `documents` are indices among the site's
    documents.
    """
    batches = lake.batches("standings", columns=_COLUMNS)
    empty = _numbered(next(batches), sites)
    by_law: dict[str, list[pa.Table]] = defaultdict(list)
    for batch in gathered(batches):
        rows = _numbered(batch, sites)
        for rules in laws:
            by_law[rules.law].append(_by_date(rows.filter(pc.field("law") == rules.law), rules))
    for rules in laws:
        yield rules, _joined(pa.concat_tables([_by_date(empty, rules), *by_law.pop(rules.law, [])]), sites, rules)


def _numbered(rows: pa.Table, sites: Sites) -> pa.Table:
    """Return rows of `standings` with numbers in place of sites, documents and verdicts."""
    columns = {
        "site": sites.numbers(rows["site"]),
        "day": rows["captured_at"],
        "document": pc.index_in(rows["doc_id"], sites.documents["doc_id"]),
        "verdict": pc.index_in(rows["verdict"], pa.array(VERDICTS)),
        **{name: rows[name] for name in ("law", "mandate", "groups")},
    }
    return pa.table(columns).filter(pc.field("site").is_valid())


def _by_date(rows: pa.Table, rules: Rules) -> pa.Table:
    """Return a row for each site, day and deciding document, with the rules that it decides and their verdicts."""
    places = pc.index_in(rows["mandate"], pa.array([rule.mandate for rule in rules.rules]))
    rows = rows.append_column("rule", places)
    grouped = rows.group_by([*_KEY, "groups", "document"], use_threads=False)
    return grouped.aggregate([("rule", "list"), ("verdict", "list")])


def _joined(rows: pa.Table, sites: Sites, rules: Rules) -> pa.Table:
    """Join the rows of `_by_date` into one for each site and day."""
    rows = rows.sort_by(_ORDER).combine_chunks()
    site = rows["site"].to_numpy()
    day = rows["day"].cast(pa.int32()).fill_null(0).to_numpy()
    is_new = (np.diff(site, prepend=-1) != 0) | (np.diff(day, prepend=0) != 0)
    standing = np.cumsum(is_new) - 1
    digits = np.full((is_new.sum(), len(rules.rules)), VERDICTS.index("not_assessed"), np.uint8)
    decided = standing.repeat(pc.list_value_length(rows["rule_list"]).to_numpy())
    digits[decided, pc.list_flatten(rows["rule_list"]).to_numpy()] = pc.list_flatten(rows["verdict_list"]).to_numpy()
    verdicts = pa.array((digits + ord("0")).view(f"S{len(rules.rules)}").ravel(), pa.binary()).cast(pa.string())
    places = pa.table({"standing": standing, "place": rows["document"].to_numpy() - sites.starts[site]})
    standings = rows.select([*_KEY, "groups"]).filter(is_new).append_column("verdicts", verdicts)
    return standings.append_column("documents", lists_by(places, ["standing"], "place")["place"])


def latest_texts(standings: pa.Table, sites: Sites) -> pa.Table:
    """Return the `site`, `document`, `doc_id` and `text_id` of each document in a site's latest standing."""
    is_latest = np.diff(standings["site"].to_numpy(), append=-1) != 0
    latest = standings.filter(is_latest)
    site = latest["site"].to_numpy().repeat(pc.list_value_length(latest["documents"]).to_numpy())
    place = pc.list_flatten(latest["documents"]).to_numpy()
    ids = sites.documents.select(["doc_id", "text_id"]).take(sites.starts[site] + place)
    return ids.append_column("site", [site]).append_column("document", [place])
