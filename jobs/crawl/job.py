"""Crawl, on Ray: each site of a list ends with a row, and with a WARC if it had a policy."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from smallprint.conf.crawling import Crawling
from smallprint.conf.errors import InputError, SmallprintError
from smallprint.conf.settings import CRAWL_TABLE, fingerprint
from smallprint.jobs.crawl.fetcher import FetchFailure
from smallprint.jobs.crawl.pace import Pacer, SharedPacer
from smallprint.jobs.crawl.pages import Visit
from smallprint.jobs.crawl.worker import Entry, SiteRow, crawl_site, row_of
from smallprint.jobs.runtime.engines import Engines
from smallprint.jobs.runtime.progress import progress, say
from smallprint.jobs.sheets.export import as_csv_cell
from smallprint.jobs.sheets.reading import column_key, read_site_list
from smallprint.lake.lock import locked
from smallprint.lake.outputs import Output
from smallprint.lake.storage import MANIFEST, Storage

_STATE = ".crawl"
_RESUME_DAYS = 7
_SITES_A_CPU = 4


def read_entries(path: str | Path) -> list[Entry]:
    entries = []
    for given, columns in read_site_list(path):
        # With both a name and an address, the address is where to start.
        if address := next(
            (
                name
                for name, cell in columns.items()
                if cell and column_key(name) in ("url", "domain", "website", "homepage")
            ),
            None,
        ):
            entries.append(Entry(columns.pop(address), given, columns))
        else:
            entries.append(Entry(given, None, columns))
    if not entries:
        raise InputError(f"{path} lists no site.")
    return entries


def crawl(entries: Sequence[Entry], out: str | Path, settings: Crawling, engines: Engines) -> list[SiteRow]:
    """Visit the entries that are not done yet, and return a row for each entry, in order."""
    storage = Storage(out)
    storage.make_root()
    if storage.read(MANIFEST) is not None:
        raise InputError(f"{storage.location} is a lake. Give the crawl a folder of its own, and scan that.")
    with locked(storage):
        _adopt_tables_without_receipts(storage)
        run = _run_name(storage, settings)
        tables = [Output(storage, folder + CRAWL_TABLE) for folder in ([""] if settings.is_past else ["", f"{run}/"])]
        for table in tables:
            table.require_replaceable()
        stored = {
            Path(name).stem: json.loads(storage.read(name) or b"")
            for name in storage.names(f"{_STATE}/{run}")
            if name.endswith(".json")
        }
        # What failed for a passing reason is tried again, but not at the risk of what was already captured.
        results = {
            key: row for key, row in stored.items() if not row["retry"] or (row["captures"] and not settings.is_past)
        }
        waiting = list({entry.key: entry for entry in entries if entry.key not in results}.values())
        if waiting:
            with engines.ray(), progress("crawl: sites", len(waiting)) as advance:
                for entry, row in _on_ray(waiting, storage, run, settings):
                    storage.write(f"{_STATE}/{run}/{entry.key}.json", json.dumps(row).encode())
                    results[entry.key] = row
                    advance(1)
        rows = [_table_row(entry, results[entry.key]) for entry in entries]
        for table in tables:
            table.write(_as_csv(rows), media_type="text/csv")
        if not settings.is_past:
            storage.write(f"{_STATE}/unfinished", b"")
    say(f"crawl: {len(waiting):,} sites visited, and {len(results) - len(waiting):,} done before")
    return rows


def _adopt_tables_without_receipts(storage: Storage) -> None:
    """Recognise by their header the tables of a crawl that ran before there were receipts."""
    for name in (CRAWL_TABLE, f"{today()}/{CRAWL_TABLE}") if _STATE in storage.top_level() else ():
        table = Output(storage, name)
        if not table.has_receipt and (storage.read(name) or b"").startswith("site,given,".encode("utf-8-sig")):
            table.adopt()


def _run_name(storage: Storage, settings: Crawling) -> str:
    """Name this crawl by the day on which it began. One that was stopped in the last week keeps its day."""
    if settings.is_past:
        return f"past-{fingerprint(settings.since, settings.until or today(), settings.index, length=8)}"
    begun = (storage.read(f"{_STATE}/unfinished") or b"").decode()
    run = begun if begun and (today() - date.fromisoformat(begun)).days <= _RESUME_DAYS else today().isoformat()
    storage.write(f"{_STATE}/unfinished", run.encode())
    return run


def today() -> date:
    return datetime.now(UTC).date()


def _on_ray(entries: list[Entry], storage: Storage, run: str, settings: Crawling) -> Iterator[tuple[Entry, SiteRow]]:
    """Visit the sites, and yield each row as it is ready. A visit mostly waits, so several share a CPU."""
    import ray

    pacer = ray.remote(num_cpus=0)(Pacer).remote()
    visit = ray.remote(num_cpus=1 / _SITES_A_CPU, max_retries=2)(crawl_site)
    most = 2 * _SITES_A_CPU * max(int(ray.cluster_resources().get("CPU", 1)), 1)
    waiting = entries[::-1]
    running: dict[Any, Entry] = {}
    try:
        while waiting or running:
            while waiting and len(running) < most:
                entry = waiting.pop()
                running[visit.remote(entry, storage, run, settings, SharedPacer(pacer))] = entry
            (finished,), _ = ray.wait(list(running))
            entry = running.pop(finished)
            try:
                yield entry, ray.get(finished)
            except ray.exceptions.RayError as error:
                if isinstance(cause := getattr(error, "cause", error), SmallprintError | ray.exceptions.RayActorError):
                    raise
                yield entry, row_of(Visit(problems=[FetchFailure("error", f"the visit failed: {cause!r:.200}")]))
    finally:
        for task in running:
            ray.cancel(task, force=True)
        ray.kill(pacer)


def _table_row(entry: Entry, result: SiteRow) -> dict[str, Any]:
    ours = {"site": entry.site, "given": entry.given} | {
        name: value for name, value in result.items() if name != "retry"
    }
    return ours | {f"your {name}" if name in ours else name: cell for name, cell in entry.columns.items()}


def _as_csv(rows: list[SiteRow]) -> bytes:
    columns, text = list(dict.fromkeys(name for row in rows for name in row)), io.StringIO()
    csv.writer(text).writerows(map(as_csv_cell, cells) for cells in (columns, *(map(row.get, columns) for row in rows)))
    return text.getvalue().encode("utf-8-sig", "replace")
