"""Cleans again the inputs that a repair has marked unread, each with the options that it had."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache
from typing import Any

import msgspec
import pyarrow.compute as pc

from smallprint.conf.errors import SmallprintError
from smallprint.jobs.clean.inputs import repository_of, stamp_of
from smallprint.jobs.clean.job import clean_groups
from smallprint.jobs.runtime.engines import Engines
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import INPUTS
from smallprint.lake.selecting import having, strings
from smallprint.lake.sources import Source, find_sources
from smallprint.lake.writer import LakeWriter

Row = dict[str, Any]


def replay(lake: LakeWriter, engines: Engines) -> bool:
    """Clean the unread inputs that are still unchanged, and return whether there were any."""
    runs: dict[tuple[str, date | None], dict[str, Source]] = defaultdict(dict)
    found_at = cache(_found_at)
    for row in _unread(lake):
        source = _unchanged(row, found_at)
        if source:
            runs[row["settings"], row["date"]][source.location] = source
    for (settings, day), sources in runs.items():
        reading = msgspec.structs.replace(lake.manifest.reading(settings), captured_at=day)
        clean_groups([(reading, list(sources.values()))], lake, engines)
    return bool(runs)


def _unread(lake: Lake) -> Iterator[Row]:
    """Return the last reading of each unread input under each --date. One with no `source` cannot be read again."""
    inputs = lake.read(INPUTS, INPUTS.schema.names)
    latest = inputs.group_by("location", use_threads=False).aggregate([("version", "last")])
    locations = strings(latest.filter(pc.field("version_last") == "")["location"])
    rows = {(row["location"], row["date"]): row for row in having(inputs, "location", locations).to_pylist()}
    return (row for row in rows.values() if row["source"])


def _found_at(place: str) -> dict[str, Source]:
    """Map the location of each input at a path to its source. Empty if the path is gone."""
    try:
        return {source.location: source for source in find_sources([place])}
    except SmallprintError:
        return {}


def _unchanged(row: Row, found_at: Callable[[str], dict[str, Source]]) -> Source | None:
    """Return the source of a row of `_inputs`, or None if it is gone or has changed since it was read.

    A file that has changed would give today's text under an earlier date.
    """
    location = row["location"]
    repository = repository_of(location)
    source = found_at(str(repository)).get(location) if repository else next(iter(found_at(location).values()), None)
    if not source or row["stamp"] not in (None, stamp_of(source)):
        return None
    return source._replace(given=row["source"], location=location, site=row["site"], day=row["day"])
