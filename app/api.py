"""The Python API. Each function is the command of the same name, and its keywords are that command's options.

Stages are imported where they are used, so that `check` starts without Spark, Ray or Arrow.
"""

import datetime
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smallprint.conf.errors import InputError
from smallprint.conf.rules import load_rules
from smallprint.conf.settings import COLUMN_ROLES, Profile, Reading, load_profile

if TYPE_CHECKING:
    from smallprint.jobs.status import Status
    from smallprint.lake.lake import Lake

Place = str | Path
Inputs = Place | Iterable[Place]
Day = str | datetime.date | None


def scan(
    inputs: Inputs,
    out: Place,
    *,
    tasks: str | list[str] | None = None,
    model: Place | None = None,
    rules: Place = "ccpa",
    date: Day = None,
    date_order: str | None = None,
    columns: Mapping[str, str] | None = None,
    assume_policy: bool = False,
    profile: Place = "local",
    verbose: bool = False,
) -> "Lake":
    """Clean, annotate, audit and report in one go. Run again, it does only what is new."""
    from smallprint.jobs import annotate, audit
    from smallprint.jobs.clean.job import clean
    from smallprint.jobs.engines import Engines
    from smallprint.jobs.model_source import find_model
    from smallprint.jobs.report.job import report
    from smallprint.lake.sources import find_sources
    from smallprint.lake.writer import writing

    settings, rulebook, folder = load_profile(profile), load_rules(rules), find_model(model, tasks)
    reading = _reading(settings, date, date_order, columns, assume_policy)
    sources = find_sources(_listed(inputs))
    with writing(out, create=True) as lake, Engines(settings, verbose=verbose) as engines:
        clean(sources, lake, reading, engines)
        annotate.annotate(lake, folder, engines)
        audit.audit(lake, rulebook, engines)
        report(lake)
    return open_lake(out)


def clean(
    inputs: Inputs,
    out: Place,
    *,
    date: Day = None,
    date_order: str | None = None,
    columns: Mapping[str, str] | None = None,
    assume_policy: bool = False,
    profile: Place = "local",
    verbose: bool = False,
) -> "Lake":
    """Add the inputs to the lake's `documents` and `segments`."""
    from smallprint.jobs.clean.job import clean
    from smallprint.jobs.engines import Engines
    from smallprint.lake.sources import find_sources
    from smallprint.lake.writer import writing

    settings = load_profile(profile)
    reading = _reading(settings, date, date_order, columns, assume_policy)
    sources = find_sources(_listed(inputs))
    with writing(out, create=True) as lake, Engines(settings, verbose=verbose) as engines:
        clean(sources, lake, reading, engines)
    return open_lake(out)


def annotate(
    lake: Place,
    *,
    tasks: str | list[str] | None = None,
    model: Place | None = None,
    profile: Place = "local",
    verbose: bool = False,
) -> "Lake":
    """Tag the texts that the model has not read yet, and make it the lake's current model."""
    from smallprint.jobs.annotate import annotate
    from smallprint.jobs.engines import Engines
    from smallprint.jobs.model_source import find_model
    from smallprint.lake.writer import writing

    settings, folder = load_profile(profile), find_model(model, tasks)
    with writing(lake) as writer, Engines(settings, verbose=verbose) as engines:
        annotate(writer, folder, engines)
    return open_lake(lake)


def audit(lake: Place, *, rules: Place = "ccpa", profile: Place = "local", verbose: bool = False) -> "Lake":
    """Judge every document by the rules in force on its capture date."""
    from smallprint.jobs.audit import audit
    from smallprint.jobs.engines import Engines
    from smallprint.lake.writer import writing

    settings, rulebook = load_profile(profile), load_rules(rules)
    with writing(lake) as writer, Engines(settings, verbose=verbose) as engines:
        audit(writer, rulebook, engines)
    return open_lake(lake)


def report(lake: Place) -> str:
    """Write the HTML report, and return where it is."""
    from smallprint.jobs.report.job import report
    from smallprint.lake.writer import writing

    with writing(lake) as writer:
        return report(writer)


def check(
    inputs: Inputs,
    *,
    tasks: str | list[str] | None = None,
    model: Place | None = None,
    rules: Place = "ccpa",
    date: Day = None,
    date_order: str | None = None,
    columns: Mapping[str, str] | None = None,
    assume_policy: bool = False,
    profile: Place = "local",
) -> list[dict[str, Any]]:
    """What `check --json` prints: a result for each document, in input order. Starts no engine."""
    return list(checking(inputs, tasks, model, rules, date, date_order, columns, assume_policy, profile))


def checking(
    inputs: Inputs,
    tasks: str | list[str] | None,
    model: Place | None,
    rules: Place,
    date: Day,
    date_order: str | None,
    columns: Mapping[str, str] | None,
    assume_policy: bool,
    profile: Place,
) -> Iterator[dict[str, Any]]:
    """`check`, one result at a time, for the command line."""
    from smallprint.cluster.machine import cores
    from smallprint.jobs.check import check
    from smallprint.jobs.model_source import find_model
    from smallprint.lake.sources import find_sources

    settings = load_profile(profile)
    reading = _reading(settings, date, date_order, columns, assume_policy)
    threads = min(cores(settings), 4)  # A window is too small to keep more busy.
    return check(find_sources(_listed(inputs)), reading, find_model(model, tasks), load_rules(rules), threads=threads)


def open_lake(lake: Place) -> "Lake":
    """For reading: `open_lake(LAKE).table("findings")` is a `pyarrow.Table`."""
    from smallprint.lake.lake import Lake

    return Lake.open(lake)


def status(lake: Place) -> "Status":
    """What the lake holds, and what is left to do."""
    from smallprint.jobs.status import status

    return status(open_lake(lake))


def export(lake: Place, table: str, to: Place, *, model: str | None = None) -> int:
    """Write a table as .csv, .jsonl, .parquet or .xlsx, and return its number of rows."""
    from smallprint.jobs.export import export

    return export(open_lake(lake), table, str(to), model=model)


def _listed(inputs: Inputs) -> list[Place]:
    return [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)


def _reading(
    profile: Profile, date: Day, date_order: str | None, columns: Mapping[str, str] | None, assume_policy: bool
) -> Reading:
    if date_order not in (None, "mdy", "dmy"):
        raise InputError(f"The date order is mdy or dmy, not {date_order!r}.")
    if unknown := [role for role in columns or () if role not in COLUMN_ROLES]:
        raise InputError(f"A column cannot be {unknown[0]!r}. Give ROLE=NAME, with one of: {', '.join(COLUMN_ROLES)}.")
    try:
        day = datetime.date.fromisoformat(date if isinstance(date, str) else f"{date:%Y-%m-%d}") if date else None
    except ValueError:
        raise InputError(f"The date {date!r} is not a day written as YYYY-MM-DD.") from None
    return Reading(
        captured_at=day,
        assume_policy=assume_policy,
        columns=dict(columns or {}),
        date_order=date_order,
        limits=profile.limits,
    )
