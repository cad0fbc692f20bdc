"""The last step of an audit, and the only one that looks at all sites: ranks and trends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.errors import InputError
from smallprint.conf.history import History
from smallprint.conf.term import Term
from smallprint.jobs.audit.panel import VERSIONS, Panel, version_row
from smallprint.jobs.runtime.edits import Edits
from smallprint.jobs.runtime.engines import are_quick
from smallprint.jobs.runtime.frames import Row
from smallprint.lake.files import DataFile, TableWriter, open_parquet, read_row_group, read_row_groups
from smallprint.lake.lake import Lake
from smallprint.lake.row_writer import write_tables
from smallprint.lake.schemas import BREAKDOWNS, DOCUMENTS, LEADS, PANEL, PENDING, TIMELINES, TOPIC_TRENDS, TRENDS
from smallprint.lake.storage import Storage
from smallprint.udfs.history.mandates import Mandates
from smallprint.udfs.history.pages import column_of
from smallprint.udfs.history.trends import Counts, Key, Moment, Periods, Tally
from smallprint.udfs.leads.ranking import RANK_ORDER, numbered

_LEADS_A_GROUP = 30_000
_SITES_A_TASK = 10_000
_MOMENTS = msgspec.msgpack.Decoder(list[tuple[str | None, list[Moment]]])


def rank_leads(edits: Edits, last_day: date) -> None:
    """Replace the earlier and the pending leads with one table, in which each business has its rank."""
    files = edits.files(LEADS.name, PENDING[LEADS.name].name)
    rank = partial(_ranked, edits.lake.storage, last_day)
    for _, ranked in edits.engines.each(rank, [files], is_quick=are_quick(files)):
        edits.replace(files, ranked)


def _ranked(storage: Storage, last_day: date, files: list[DataFile]) -> list[DataFile]:
    """Write the leads of these files in the order of their ranks, with their age on a day, and return the new files."""
    leads = pa.concat_tables([LEADS.of([]), *read_row_groups(storage, files)])
    leads = leads.sort_by([*RANK_ORDER, ("doc_id", "ascending")])
    ranks = [lead["rank"] for lead in numbered(leads.select(["site", "site_priority"]).to_pylist())]
    leads = leads.drop_columns("rank").append_column("rank", pa.array(ranks, pa.int32()))
    ages = pc.days_between(leads["captured_at"], pa.scalar(last_day)).cast(pa.int32())
    leads = leads.drop_columns("capture_age_days").append_column("capture_age_days", ages)
    with TableWriter(storage, LEADS) as writer:
        for start in range(0, len(leads), _LEADS_A_GROUP):
            writer.write(leads.slice(start, _LEADS_A_GROUP))
    return writer.files


@dataclass(frozen=True)
class SiteCounter:
    """Counts sites for trends.

    All are counted at each audit, since how long a capture stands depends on the last day.
    """

    storage: Storage
    mandates: Mandates
    history: History
    last_day: date

    def tallies(self) -> dict[str | None, Tally]:
        """Return an empty tally for each area, such as `us` or `europe`."""
        return {area: Tally(asked, self.history) for area, asked in self.mandates.by_area.items()}

    def __call__(self, place: tuple[str, int, int]) -> tuple[dict[str | None, dict[Key, Counts]], pa.Table]:
        """Count one slice of timelines, given as a file, a row group and a first row.

        Return its counts by area, and the versions that count in some period.
        """
        name, row_group, start = place
        sites = read_row_group(self.storage, name, row_group, ["doc_id", "moments"]).slice(start, _SITES_A_TASK)
        tallies, versions = self.tallies(), []
        for site in sites.to_pylist():
            for area, moments in _MOMENTS.decode(site["moments"]):
                key = {"site_doc_id": site["doc_id"], "area": list(tallies).index(area)}
                spans = tallies[area].add_site(moments, self.last_day)
                versions += [key | version_row(*pair) for pair in zip(moments, spans, strict=True) if pair[1]]
        return {area: dict(tally.counts) for area, tally in tallies.items()}, pa.Table.from_pylist(versions, VERSIONS)


def write_trends(edits: Edits, counter: SiteCounter, terms: Mapping[str, Term], origin: Row) -> History:
    """Write the panel and all trends, and return the history settings with the fixed panel that was chosen."""
    files, tallies = edits.files(TIMELINES.name), counter.tallies()
    is_quick = sum(file.rows for file in files) <= _SITES_A_TASK
    slices, versions = list(_timeline_slices(counter.storage, files)), [VERSIONS.empty_table()]
    for _, (counted, own) in edits.engines.each(counter, slices, is_quick=is_quick):
        versions.append(own)
        for area, by_key in counted.items():
            for key, counts in by_key.items():
                tallies[area].counts[key] += counts
    edits.replace(edits.files(PANEL.name, TOPIC_TRENDS.name))
    if sum(map(len, versions)):
        panel = Panel(edits, pa.concat_tables(versions), counter.mandates, terms.values(), counter.history, origin)
        edits.replace([], _write_panel(counter.storage, panel, list(tallies.values())))
    # One fixed panel serves all laws, so that their trends can be set side by side.
    first = next(iter(tallies.values()))
    first.choose_panel()
    for tally in tallies.values():
        tally.panel = first.panel
    for table, rows_of in ((TRENDS, Tally.trends), (BREAKDOWNS, Tally.breakdowns)):
        rows = ((table, row | origin) for tally in tallies.values() for row in rows_of(tally))
        edits.replace(edits.files(table.name), write_tables(counter.storage, rows))
    fixed = first.panel and tuple(map(Periods(counter.history.period).name, first.panel))
    return msgspec.structs.replace(counter.history, panel=fixed)


def _write_panel(storage: Storage, panel: Panel, tallies: list[Tally]) -> list[DataFile]:
    """Write `panel` and `topic_trends` a period at a time, and add to the tallies what only all sites together show."""
    with TableWriter(storage, PANEL) as of_sites, TableWriter(storage, TOPIC_TRENDS) as of_topics:
        for period in panel.periods():
            of_sites.write(panel.rows(period))
            of_topics.write(panel.topic_trends(period))
            panel.count_templates_once(period, tallies)
    return [*of_sites.files, *of_topics.files]


def _timeline_slices(storage: Storage, files: list[DataFile]) -> Iterator[tuple[str, int, int]]:
    """Yield the file, row group and first row of each slice of timelines that one worker counts."""
    for file in files:
        with open_parquet(storage, file.name) as parquet:
            sizes = [parquet.metadata.row_group(number).num_rows for number in range(parquet.num_row_groups)]
        for row_group, size in enumerate(sizes):
            yield from ((file.name, row_group, start) for start in range(0, size, _SITES_A_TASK))


def last_capture_day(lake: Lake, history: History, today: date) -> date:
    """Return the day of the latest capture, or else today. Raise if no document has a column that `--by` names."""
    missing, last_day = set(history.by), None
    for rows in read_row_groups(lake.storage, lake.files(DOCUMENTS), ["status", "captured_at", "columns"]):
        latest = pc.max(rows.filter(pc.field("status") == "ok")["captured_at"]).as_py()
        last_day = max(filter(None, (latest, last_day)), default=None)
        for columns in pc.unique(rows["columns"]).to_pylist() if missing else ():
            missing = {name for name in missing if column_of(columns, name) is None}
    if missing:
        raise InputError(f"No document has a value in a column {min(missing)!r}, so trends cannot be grouped by it.")
    return last_day or today
