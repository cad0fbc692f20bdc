"""Stores a run's settings in its lake, and tells the user which of them changed."""

from collections.abc import Iterator
from contextlib import contextmanager

from smallprint.conf.errors import InputError
from smallprint.conf.lake_settings import LakeSettings, fields_of
from smallprint.conf.questions import Questions
from smallprint.jobs.questions.job import set_questions
from smallprint.jobs.runtime.progress import say
from smallprint.lake.earlier_settings import settings_of
from smallprint.lake.writer import LakeWriter


def keep_settings(lake: LakeWriter, settings: LakeSettings, questions: Questions | None) -> LakeSettings:
    """Commit the settings before any work, so that a killed run goes on with them. Return the earlier ones.

    `questions` take the place of the lake's, unless they are None.
    """
    before, asked = settings_of(lake.manifest), lake.manifest.questions
    if questions is not None:
        set_questions(lake, questions)
        if questions != asked:
            say(f"settings: questions are now {','.join(questions) or 'none'} (were {','.join(asked) or 'none'})")
    for name, (was, now) in settings.changes_from(before).items():
        say(f"settings: {name} is now {now} (was {was})")
    if settings != lake.manifest.settings:
        lake.commit(settings=settings)
    return before


@contextmanager
def restored_if_refused(lake: LakeWriter, before: LakeSettings, *names: str) -> Iterator[None]:
    """Put back the named settings, or all, if a stage refuses its options. A mistake must not outlast its run."""
    try:
        yield
    except InputError:
        now = settings_of(lake.manifest)
        restored = now.replace(**fields_of(before, names)) if names else before
        if restored != now:
            lake.commit(settings=restored)
        if undone := restored.changes_from(now):
            say(f"settings: the change of {', '.join(undone)} is undone")
        raise
