"""Decides the options with which each input is read. One that the lake has read keeps those that it had."""

import datetime
import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import msgspec
import pyarrow.compute as pc

from smallprint.conf.errors import StorageError
from smallprint.conf.settings import Reading, fingerprint
from smallprint.jobs.clean.documents import storable
from smallprint.jobs.clean.inputs import mark_of, stamp_of
from smallprint.jobs.clean.layout import SourceGroup, may_fit_layout
from smallprint.jobs.runtime.progress import say
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import DOCUMENTS, INPUTS
from smallprint.lake.selecting import having, strings
from smallprint.lake.sources import Source


class _InputRead(NamedTuple):
    """One time that the lake read a file."""

    location: str
    stamp: str | None
    settings: str | None
    date: datetime.date | None
    staged: str | None
    mark: str | None
    site: str | None
    day: datetime.date | None


def by_reading(sources: Sequence[Source], lake: Lake, reading: Reading, given: Collection[str]) -> list[SourceGroup]:
    """Group the sources by their options. `reading` is for new files, and `given` names the fields that the run set.

    A given option reaches files that were read before only if the run names no file that it could be meant for
    instead: none that is new, has changed, or has that option already. It never replaces a file's capture date.
    """
    latest, merged = _last_reads(lake, sources)
    stored = cache(lake.manifest.reading)

    @cache
    def options_of(settings: str | None, day: datetime.date | None) -> dict[str, Any]:
        return msgspec.structs.asdict(stored(settings) if settings else reading) | {"captured_at": day}

    asked = {name: getattr(reading, name) for name in given}
    unchanged = {each.location for each in sources if _is_unchanged(each, merged.get(each.location))}
    had = [options_of(*key) for key in {(merged[each].settings, merged[each].date) for each in unchanged}]
    corrections = {
        name: value
        for name, value in asked.items()
        if len(unchanged) == len(sources) and all(options[name] != value for options in had)
    }
    dated_pages = {} if reading.captured_at else _dated_pages(lake, latest, unchanged)
    groups: dict[str, SourceGroup] = {}

    @cache
    def group_of(
        settings: str | None, day: datetime.date | None, is_unchanged: bool, fits_layout: bool
    ) -> list[Source]:
        options = options_of(settings, day) | (corrections if is_unchanged else asked)
        if is_unchanged and day:
            options["captured_at"] = day
        if not fits_layout:
            options["layout"] = None
        own = Reading(**options)
        return groups.setdefault(fingerprint(own), (own, []))[1]

    for source in sources:
        named = source
        if read := latest.get(source.location):
            # A page with other content may be a later capture, and must not get the date of the one that it overwrote.
            is_other_page = source.location in dated_pages and _digest(source) not in dated_pages[source.location]
            key = read.settings, None if is_other_page else read.date, source.location in unchanged, True
            if read.location == storable(source.location) and "layout" not in corrections:
                named = source._replace(site=read.site, day=read.day)
        else:
            key = None, None, False, "layout" in given or may_fit_layout(source, reading.layout)
        group_of(*key).append(named)
    _say_who_keeps(list(groups.values()), asked)
    return list(groups.values())


def _is_unchanged(source: Source, read: _InputRead | None) -> bool:
    return read is not None and read.stamp in (None, stamp_of(source))


def _last_reads(lake: Lake, sources: Sequence[Source]) -> tuple[dict[str, _InputRead], dict[str, _InputRead]]:
    """Return the last read of each source by location, and the last that a run merged. Both follow a moved file."""
    reads = list(
        map(_InputRead._make, zip(*lake.read(INPUTS, list(_InputRead._fields)).to_pydict().values(), strict=True))
    )
    found = []
    for some in (reads, [read for read in reads if not read.staged]):
        by_location, by_mark = {read.location: read for read in some}, {read.mark: read for read in some if read.mark}
        lasts = (
            (each.location, by_location.get(storable(each.location)) or by_mark.get(mark_of(each.location) or ""))
            for each in (sources if some else ())
        )
        found.append({location: read for location, read in lasts if read})
    return found[0], found[1]


def _dated_pages(lake: Lake, latest: dict[str, _InputRead], unchanged: set[str]) -> dict[str, set[str]]:
    """Return the hashes of the earlier contents of each changed file that is one document, and had a --date."""
    changed = {read.location: location for location, read in latest.items() if read.date and location not in unchanged}
    hashes = defaultdict(set)
    if changed:
        documents = lake.read(DOCUMENTS, ["location", "member", "sha256", "captured_at"])
        for row in having(documents, "location", strings(changed)).filter(pc.field("member") == "").to_pylist():
            if row["captured_at"] == latest[location := changed[row["location"]]].date:
                hashes[location].add(row["sha256"])
    return hashes


def _digest(source: Source) -> str | None:
    with suppress(OSError, StorageError), source.open() as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    return None


def _say_who_keeps(groups: list[SourceGroup], asked: dict[str, Any]) -> None:
    for name, value in asked.items():
        if count := sum(len(sources) for own, sources in groups if getattr(own, name) != value):
            option = "date" if name == "captured_at" else name.replace("_", "-")
            cure = "`forget --source` them first" if name == "captured_at" else "scan them alone with it"
            say(f"clean: {count:,} files that were read before keep their {option}. To give them this run's, {cure}.")
