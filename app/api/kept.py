"""Lays the options that a run was given over the settings that its lake keeps."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from smallprint.api.arguments import Options, Place, as_list, as_settings
from smallprint.conf.errors import InputError, ModelError
from smallprint.conf.history import History
from smallprint.conf.lake_settings import OF_HISTORY, OF_READING, RESETTABLE, LakeSettings, fields_of
from smallprint.conf.questions import Questions, labels_of, refuse_taken_ids
from smallprint.conf.recipe import TASKS
from smallprint.conf.rule_files import bundled_laws, load_laws, load_rules
from smallprint.conf.rules import Laws
from smallprint.conf.settings import Limits, Reading
from smallprint.jobs.model_source import find_model
from smallprint.jobs.scan import ScanOptions
from smallprint.jobs.sheets.reading import read_aliases, read_coverage, read_regions
from smallprint.lake.earlier_settings import settings_of
from smallprint.lake.lake import Lake
from smallprint.lake.manifest import Manifest
from smallprint.lake.storage import Storage, is_lake
from smallprint.models.folder import DEFAULT, bundled_names
from smallprint.models.work import Work, checked_archive, task_names
from smallprint.udfs.history.trends import OWN_DIMENSIONS, Periods


class RunSettings:
    """The checked settings of one run on a lake, which need not exist yet.

    `stages` are those of clean, annotate and audit that the run does.
    """

    def __init__(self, options: Options, lake: Place, *stages: str) -> None:
        self._options, self._stages = options, stages
        self._manifest = Lake(lake).manifest if is_lake(Storage(lake).location) else Manifest()
        self._before = settings_of(self._manifest)
        self._reset = _reset_names(options)
        self._given = self._given_fields()
        self.questions: Questions | None = {} if "questions" in self._reset else options.given_questions
        """None keeps the lake's."""
        with self._naming_kept("model", "tasks", "flow-method", "srl-archive"):
            self.settings = self._with_models(self._before.replace(**self._given))
        with self._naming_kept("period", "panel"):
            periods, panel = Periods(self.settings.period), self.settings.panel
            if panel and periods.named(panel[0]) > periods.named(panel[1]):
                raise InputError(f"The panel ends, in {panel[1]}, before it starts.")

    @property
    def reading(self) -> Reading:
        """The options for files that the lake has not read."""
        return Reading(captured_at=self._options.reading().captured_at, **fields_of(self.settings, OF_READING))

    @property
    def given_reading(self) -> list[str]:
        """The fields of `reading` that this run sets."""
        return [name for name in OF_READING if name in self._given] + ["captured_at"] * bool(self._options.date)

    @property
    def laws(self) -> Laws:
        return Laws(laws=tuple(load_rules(each) if isinstance(each, str) else each for each in self.settings.rules))

    @cached_property
    def works(self) -> list[Work]:
        """What each model is to do."""
        settings, tasks_of = self.settings, defaultdict(list)
        tasks = {*(self._asked_tasks or settings.tasks or settings.models), *["mandates"] * bool(self.questions)}
        for task in sorted(tasks, key=TASKS.index):
            tasks_of[settings.models.get(task) or _main_model(settings)].append(task)
        with self._naming_kept("model", "tasks", "flow-method", "srl-archive"):
            works = [
                Work.of(find_model(name), tasks, settings.flow_method, settings.srl_archive)
                for name, tasks in tasks_of.items()
            ]
        refuse_taken_ids(self.questions or {}, works[0].model.labels)
        return works

    def for_scan(self) -> ScanOptions:
        return ScanOptions(
            settings=self.settings,
            reading=self.reading,
            given_reading=self.given_reading,
            works=self.works,
            laws=self.laws,
            sites=as_list(self._options.sites),
            questions=self.questions,
        )

    @property
    def _asked_tasks(self) -> list[str]:
        return task_names(self._options.tasks)

    def _given_fields(self) -> dict[str, Any]:
        """The settings that the run gives or resets, parsed. Models and tasks are left to `_with_models`."""
        options = self._options
        given = fields_of(LakeSettings(), tuple(self._reset - {"model", "questions"}))
        reading = options.reading()
        given |= {name: getattr(reading, name) for name in OF_READING if getattr(options, name, None) is not None}
        if "clean" in self._stages and reading.limits != Limits():
            given["limits"] = reading.limits
        history = _history(options)
        given |= {name: getattr(history, name) for name in OF_HISTORY if getattr(options, name) is not None}
        if options.rules is not None:
            questions = self._manifest.questions if options.given_questions is None else options.given_questions
            laws = load_laws(options.rules, labels_of(questions))
            given["rules"] = tuple(
                each.law if each.law in bundled_laws() and each == load_rules(each.law) else each for each in laws
            )
        if options.flow_method or options.srl_archive:
            # They are one choice: an archive implies its method, and only the methods with roles can use one.
            archive = checked_archive(options.srl_archive)
            given["flow_method"] = options.flow_method
            if archive or "srl" not in (options.flow_method or ""):
                given["srl_archive"] = archive and str(archive)
        return given

    def _with_models(self, settings: LakeSettings) -> LakeSettings:
        """A model takes over those of the lake's tasks that it does, and the other tasks keep their models.

        A scan's tasks replace the lake's. Those of `annotate` are added, so that each may have a model of its own.
        """
        options, asked = self._options, self._asked_tasks
        named = DEFAULT if "model" in self._reset else options.model and _lasting_name(options.model)
        if not (named or "annotate" in self._stages):
            return settings
        if settings.models and not (named or asked or {"tasks", "flow_method"} & self._given.keys()):
            return settings
        name = named or _main_model(settings)
        able = Work.of(find_model(name), None, settings.flow_method, settings.srl_archive).tasks
        taken = asked or [task for task in able if task in (settings.tasks or able)] or list(able)
        models = dict.fromkeys([*able, *asked], name) | settings.models | dict.fromkeys(taken if named else (), name)
        tasks: set[str] | None
        if asked and ("clean" in self._stages or not settings.models):
            tasks = set(asked)
        else:
            tasks = {*settings.tasks, *(taken if named else asked)} if settings.tasks else None
        if tasks and self.questions:
            tasks.add("mandates")  # Answers are judged beside the model's own labels.
        return settings.replace(
            models={task: models[task] for task in TASKS if task in models},
            tasks=tuple(task for task in TASKS if task in tasks) if tasks else None,
        )

    @contextmanager
    def _naming_kept(self, *names: str) -> Iterator[None]:
        """Add to an error those of the named settings that came from the lake, since the user did not type them."""
        try:
            yield
        except (InputError, ModelError) as error:
            kept = [
                f"--{name} {value}"
                for name, value in self._before.chosen().items()
                if name in names and getattr(self._options, field := name.replace("-", "_")) is None
                if field not in self._reset
            ]
            if not kept:
                raise
            raise type(error)(f"{error} The lake keeps {' and '.join(kept)}. Give another, or use --reset.") from None


def _main_model(settings: LakeSettings) -> str:
    return next(iter(settings.models.values()), DEFAULT)


def _lasting_name(model: Place) -> str:
    """Return a name that finds the model from any working directory."""
    return str(model) if "://" in str(model) or str(model) in bundled_names() else str(Path(model).resolve())


def _reset_names(options: Options) -> set[str]:
    names = {name.strip().lower().replace("-", "_") for each in as_list(options.reset) for name in each.split(",")}
    names = {"columns" if name == "column" else name for name in names}
    if unknown := names - {*RESETTABLE, "all"}:
        known = ", ".join(RESETTABLE).replace("_", "-")
        raise InputError(f"There is no setting {min(unknown)!r} to reset. Give `all`, or some of: {known}.")
    given = {name for name in RESETTABLE if getattr(options, name, None) is not None}
    if both := names & given:
        raise InputError(f"The setting {min(both).replace('_', '-')} is both given and reset. Leave out one.")
    # Dropping questions deletes their answers, so that must be asked for by name.
    return (names - {"all"}) | ({*RESETTABLE} - given - {"questions"}) if "all" in names else names


def _history(options: Options) -> History:
    """Return the given options of an audit, with the defaults in place of the others."""
    if taken := [column for column in as_list(options.by) if column in OWN_DIMENSIONS]:
        raise InputError(f"Trends cannot be grouped by a column named {taken[0]!r}. Rename it.")
    plain = {name: value for name in ("period", "standing_days") if (value := getattr(options, name)) is not None}
    return as_settings(
        History,
        **plain,
        panel=(options.panel and [str(each) for each in options.panel]) or None,
        by=[column for column in as_list(options.by) if column not in ("source", "audience")],
        aliases=read_aliases(options.aliases) if options.aliases else {},
        coverage=read_coverage(options.coverage) if options.coverage else None,
        regions=read_regions(options.regions) if options.regions else {},
    )
