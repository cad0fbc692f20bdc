"""`diff`, in Python."""

from dataclasses import replace
from typing import Any

from smallprint.api.arguments import Day, Options, Place, parse_day
from smallprint.conf.errors import InputError
from smallprint.conf.profile import load_profile
from smallprint.conf.questions import labels_of, with_questions
from smallprint.conf.rule_files import load_laws
from smallprint.conf.rules import DEFAULT, LawNames


def diff(
    before: Place,
    after: Place,
    *,
    model: Place | None = None,
    rules: LawNames = DEFAULT,
    questions: Place | None = None,
    assume_policy: bool = False,
) -> dict[str, Any]:
    """Compare two files of one policy, and return what `diff --json` prints."""
    from smallprint.cluster.machine import cores
    from smallprint.jobs.check.job import described
    from smallprint.jobs.diff.job import diff
    from smallprint.lake.sources import find_sources

    options = Options(tasks="mandates", model=model, rules=rules, questions=questions, assume_policy=assume_policy)
    laws, reading, work = options.laws(), options.reading(), options.work()
    if "flows" in work.model.tasks:
        work = replace(work, tasks=("mandates", "flows"))
    threads = min(cores(load_profile(options.profile)), 4)
    versions = []
    for path in (before, after):
        documents = list(
            described(find_sources([path]), reading, work, threads=threads, questions=options.given_questions)
        )
        if len(documents) != 1:
            raise InputError(f"{path} holds {len(documents)} documents, and diff compares one with one.")
        versions.append((documents[0].row, documents[0].description))
    return diff(versions[0], versions[1], with_questions(laws, options.given_questions or {}))


def diff_site(
    lake: Place, site: str, *, before: Day = None, after: Day = None, rules: LawNames | None = None
) -> dict[str, Any]:
    """Compare a site of a lake as it stood on two days, and return what `diff --json` prints.

    By default these are its last two captures, under the lake's laws.
    """
    from smallprint.jobs.diff.job import diff, on_two_dates
    from smallprint.lake.lake import Lake

    opened = Lake.open(lake)
    old, new = on_two_dates(opened, site, [parse_day(before), parse_day(after)])
    questions = opened.manifest.questions
    laws = load_laws(rules, labels_of(questions)) if rules else opened.manifest.laws
    return diff(old, new, with_questions(laws, questions))
