"""Scan: clean, annotate, audit and report."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from smallprint.conf.lake_settings import OF_HISTORY, LakeSettings
from smallprint.conf.questions import Questions
from smallprint.conf.rules import Laws
from smallprint.conf.settings import Reading
from smallprint.jobs.annotate.job import annotate
from smallprint.jobs.annotate.remote import annotate_remotely
from smallprint.jobs.audit.job import audit
from smallprint.jobs.clean.job import clean
from smallprint.jobs.keeping import keep_settings, restored_if_refused
from smallprint.jobs.questions.job import answer_questions
from smallprint.jobs.report.job import report
from smallprint.jobs.runtime.engines import Engines
from smallprint.lake.sources import Source
from smallprint.lake.writer import LakeWriter, writing
from smallprint.models.work import Work


@dataclass(frozen=True, kw_only=True)
class ScanOptions:
    settings: LakeSettings
    reading: Reading
    """The options for files that the lake has not read."""
    given_reading: Sequence[str]
    """The fields of `reading` that this run sets."""
    works: Sequence[Work]
    laws: Laws
    sites: Sequence[str] = ()
    """Those that get a case file."""
    questions: Questions | None = None
    """None keeps the lake's."""


def scan(sources: Sequence[Source], out: str | Path, options: ScanOptions, engines: Engines) -> None:
    profile = engines.profile
    # The engines stop first, so that no worker is still writing when the lake is swept.
    with ExitStack() as lock, engines:
        lake = lock.enter_context(writing(out, create=True))
        before = keep_settings(lake, options.settings, options.questions)
        with restored_if_refused(lake, before):
            clean(sources, lake, options.reading, options.given_reading, engines)
        if profile.slurm or profile.spark.master:  # An idle Spark would hold what Ray, or other users, need.
            engines.close()
        lake = annotate_all(lake, lock, options.works, engines)
        answer_questions(lake, engines)
        with restored_if_refused(lake, before, "rules", *OF_HISTORY):
            audit(lake, options.laws, options.settings.history, engines)
        engines.close()
        report(lake, options.sites)


def annotate_all(lake: LakeWriter, lock: ExitStack, works: Sequence[Work], engines: Engines) -> LakeWriter:
    """Run each model, and return the writer to go on with. `lock` holds the lake, and is released for a Ray job."""
    for work in works:
        if engines.profile.ray.jobs:
            lock.close()
            annotate_remotely(lake.storage.location, work, engines.profile)
            lake = lock.enter_context(writing(lake.storage.location))
        else:
            annotate(lake, work, engines)
    return lake
