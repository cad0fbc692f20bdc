"""The stages of a scan, in Python. Each function is the command of the same name, with its options as keywords.

An option that is omitted, or None, is as the lake last had it. `reset` names those to set back to their defaults.

Stages are imported where they are used, so that `check` starts without Spark, Ray or Arrow.
"""

import datetime
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from smallprint.api.arguments import Day, Inputs, Options, Place, as_list, parse_day
from smallprint.conf.rules import LawNames

if TYPE_CHECKING:
    from smallprint.jobs.status.job import Status
    from smallprint.lake.lake import Lake


def scan(
    inputs: Inputs,
    out: Place,
    *,
    tasks: str | list[str] | None = None,
    model: Place | None = None,
    flow_method: str | None = None,
    srl_archive: Place | None = None,
    date: Day = None,
    date_order: str | None = None,
    columns: Mapping[str, str] | None = None,
    layout: str | None = None,
    assume_policy: bool | None = None,
    rules: LawNames | None = None,
    questions: Place | None = None,
    aliases: Place | None = None,
    coverage: Place | None = None,
    regions: Place | None = None,
    period: str | None = None,
    standing_days: int | None = None,
    panel: Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    sites: str | Sequence[str] = (),
    reset: str | Sequence[str] = (),
    profile: Place = "local",
    verbose: bool = False,
) -> "Lake":
    """Clean, annotate, audit and report in one go. Run again, it does only what is new."""
    from smallprint.api.kept import RunSettings
    from smallprint.jobs.scan import scan
    from smallprint.lake.sources import find_sources

    options = Options.from_arguments(locals())
    engines, checked = options.engines(), RunSettings(options, out, "clean", "annotate", "audit").for_scan()
    scan(find_sources(as_list(inputs)), out, checked, engines)
    return open_lake(out)


def clean(
    inputs: Inputs,
    out: Place,
    *,
    date: Day = None,
    date_order: str | None = None,
    columns: Mapping[str, str] | None = None,
    layout: str | None = None,
    assume_policy: bool | None = None,
    reset: str | Sequence[str] = (),
    profile: Place = "local",
    verbose: bool = False,
) -> "Lake":
    """Add the inputs to the lake's `documents` and `segments`."""
    from smallprint.api.kept import RunSettings
    from smallprint.jobs.clean.job import clean
    from smallprint.jobs.keeping import keep_settings, restored_if_refused
    from smallprint.lake.sources import find_sources
    from smallprint.lake.writer import writing

    options = Options.from_arguments(locals())
    run = RunSettings(options, out, "clean")
    sources = find_sources(as_list(inputs))
    with writing(out, create=True) as lake, options.engines() as engines:
        before = keep_settings(lake, run.settings, run.questions)
        with restored_if_refused(lake, before):
            clean(sources, lake, run.reading, run.given_reading, engines)
    return open_lake(out)


def annotate(
    lake: Place,
    *,
    tasks: str | list[str] | None = None,
    model: Place | None = None,
    flow_method: str | None = None,
    srl_archive: Place | None = None,
    questions: Place | None = None,
    reset: str | Sequence[str] = (),
    profile: Place = "local",
    verbose: bool = False,
) -> "Lake":
    """Read the texts that the model has not read yet, and make it the lake's current model for its tasks.

    `questions` take the place of the lake's. Given alone, for a lake that has been read, they leave its model as it is.
    """
    from smallprint.api.kept import RunSettings
    from smallprint.jobs.keeping import keep_settings
    from smallprint.jobs.questions.job import answer_questions, needs_only_answers
    from smallprint.jobs.scan import annotate_all
    from smallprint.lake.writer import writing

    options = Options.from_arguments(locals())
    engines, run = options.engines(), RunSettings(options, lake, "annotate")
    is_only_asked = questions and not any((tasks, model, flow_method, srl_archive, reset))
    works = [] if is_only_asked and needs_only_answers(open_lake(lake)) else run.works
    with ExitStack() as lock, engines:
        writer = lock.enter_context(writing(lake))
        keep_settings(writer, run.settings, run.questions)
        answer_questions(annotate_all(writer, lock, works, engines), engines)
    return open_lake(lake)


def annotate_as_job(lake: Place, options: Options) -> None:
    """Do a Ray job's part of `annotate`. Its model is a passing copy, so the lake's settings are left as they are."""
    from smallprint.jobs.annotate.job import annotate
    from smallprint.jobs.questions.job import answer_questions
    from smallprint.lake.writer import writing

    with writing(lake) as writer, options.engines() as engines:
        annotate(writer, options.work(), engines)
        answer_questions(writer, engines)


def audit(
    lake: Place,
    *,
    rules: LawNames | None = None,
    aliases: Place | None = None,
    coverage: Place | None = None,
    regions: Place | None = None,
    period: str | None = None,
    standing_days: int | None = None,
    panel: Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    reset: str | Sequence[str] = (),
    profile: Place = "local",
    verbose: bool = False,
) -> "Lake":
    """Judge every document by the rules in force on its capture date, and follow each site over time."""
    from smallprint.api.kept import RunSettings
    from smallprint.jobs.audit.job import audit
    from smallprint.jobs.keeping import keep_settings, restored_if_refused
    from smallprint.lake.writer import writing

    options = Options.from_arguments(locals())
    engines, run = options.engines(), RunSettings(options, lake, "audit")
    with writing(lake) as writer, engines:
        before = keep_settings(writer, run.settings, run.questions)
        with restored_if_refused(writer, before):
            audit(writer, run.laws, run.settings.history, engines)
    return open_lake(lake)


def report(lake: Place, *, sites: str | Sequence[str] = ()) -> str:
    """Write the HTML report, and return where it is."""
    from smallprint.jobs.report.job import report
    from smallprint.lake.writer import writing

    with writing(lake) as writer:
        return report(writer, as_list(sites))


def review(lake: Place, sheet: Place, *, overrule: bool = False) -> int:
    """Read decisions back from an exported sheet of leads, and return how many were new.

    A decision that conflicts with the lake's raises once the others are saved. With `overrule`, it replaces the lake's.
    """
    from smallprint.jobs.audit.review import review
    from smallprint.jobs.sheets.export import release_reviewed
    from smallprint.lake.writer import writing

    with writing(lake) as writer:
        changed = review(writer, sheet, overrule=overrule)
    release_reviewed(str(sheet))
    return changed


def digest(lake: Place, *, since: Day = None, to: Place | None = None) -> dict[str, Any]:
    """Return what is new: changes for the worse, new leads, and sites whose captures began to fail.

    New are the captures from the day `since` on, or else those that the last scan added. `to` is a .md or .json file.
    """
    from smallprint.jobs.digest.job import digest, write_digest

    found = digest(open_lake(lake), parse_day(since), datetime.date.today())
    if to:
        write_digest(found, to)
    return found


def open_lake(lake: Place) -> "Lake":
    """Open a lake for reading: `open_lake(LAKE).table("findings")` is a `pyarrow.Table`."""
    from smallprint.lake.lake import Lake

    return Lake.open(lake)


def status(lake: Place) -> "Status":
    """Return what the lake holds, and what is left to do."""
    from smallprint.jobs.status.job import status

    return status(open_lake(lake))


def export(lake: Place, table: str, to: Place, *, model: str | None = None) -> int:
    """Write a table as .csv, .jsonl, .parquet or .xlsx, and return its number of rows."""
    from smallprint.jobs.sheets.export import export

    return export(open_lake(lake), table, str(to), model=model)
