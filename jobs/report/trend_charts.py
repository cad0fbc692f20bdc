"""What the charts of trends are drawn from: the periods, and those in which each standing counts.

The page adds these up, so each point leads to exactly the sites behind it, in any group.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.jobs.report.sites import Sites
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import BREAKDOWNS, DOCUMENTS, TRENDS
from smallprint.lake.selecting import having
from smallprint.udfs.history.trends import ALL, wilson

_COMPANIES_CHARTED = 12


def intervals(lake: Lake) -> pa.Table:
    """Return `low` and `high` for each pair of `disclosing` and `sites` that occurs in the lake's trends."""
    names = ["disclosing", "sites"]
    of_panel = lake.read(TRENDS, ["panel_disclosing", "panel_sites"]).rename_columns(names)
    counts = pa.concat_tables([lake.read(TRENDS, names), lake.read(BREAKDOWNS, names), of_panel])
    pairs = counts.filter(pc.field("sites") > 0).group_by(names).aggregate([])
    pairs = pairs.sort_by([(name, "ascending") for name in names])
    bounds = list(map(wilson, pairs["disclosing"].to_pylist(), pairs["sites"].to_pylist()))
    pairs = pairs.append_column("low", pa.array([low for _, low, _ in bounds], pa.float64()))
    return pairs.append_column("high", pa.array([high for _, _, high in bounds], pa.float64()))


def topic_trends(lake: Lake) -> Iterator[tuple[str, pa.Table]]:
    """Yield each term's id with its trends over all sites, and `third_party` with those of the commonest companies."""
    columns = ["dimension", "topic", "name", "answer", "period", "sites", "saying", "share", "low", "high"]
    batches = lake.batches("topic_trends", columns=columns)
    rows = pa.concat_tables(each.filter(pc.field("dimension") == ALL) for each in batches).drop_columns("dimension")
    terms, parties = (rows.filter(pc.field("topic") == topic) for topic in ("term", "third_party"))
    for name in sorted(terms["name"].unique().to_pylist()):
        yield name, terms.filter(pc.field("name") == name)
    totals = parties.group_by("name").aggregate([("saying", "sum")])
    commonest = totals.sort_by([("saying_sum", "descending"), ("name", "ascending")])["name"][:_COMPANIES_CHARTED]
    if len(commonest):
        yield "third_party", having(parties, "name", commonest)


@dataclass(frozen=True)
class Calendar:
    """The lake's periods, with their names and last days, and how many days a capture stands for its site."""

    names: list[str]
    ends: list[date]
    last_day: date
    """Of the latest capture."""
    standing_days: int

    @classmethod
    def of(cls, lake: Lake) -> "Calendar":
        periods = lake.read(TRENDS, ["period", "ends"]).group_by(["period", "ends"]).aggregate([]).sort_by("ends")
        documents = lake.read(DOCUMENTS, ["status", "captured_at"]).filter(pc.field("status") == "ok")
        last_day = pc.max(documents["captured_at"]).as_py() or date.min
        days = lake.manifest.history.standing_days
        return cls(periods["period"].to_pylist(), periods["ends"].to_pylist(), last_day, days)

    def with_spans(self, standings: pa.Table, sites: Sites) -> pa.Table:
        """Return standings with the periods in which each counts, as in `Tally`: from `first` until before `end`."""
        site = standings["site"].to_numpy()
        day = standings["day"].fill_null(date.max).to_numpy()
        ends = np.array(self.ends, "datetime64[D]")
        first = np.searchsorted(ends, day)
        has_next = np.diff(site, append=-1) == 0
        replaced = np.where(has_next, np.roll(first, -1), len(ends))
        counted_on = np.minimum(ends, np.datetime64(self.last_day))
        expired = np.searchsorted(counted_on, day + self.standing_days, side="right")
        end = np.minimum(replaced, np.maximum(expired, first + 1))
        is_file = sites.table()["is_file"].to_numpy()[site]
        return standings.append_column("first", [first]).append_column("end", [np.where(is_file, first, end)])
