"""Turns the API's keywords into checked settings, before any work starts."""

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from smallprint.conf.errors import InputError
from smallprint.conf.profile import load_profile
from smallprint.conf.questions import Questions, labels_of, load_questions, refuse_taken_ids
from smallprint.conf.rule_files import load_laws
from smallprint.conf.rules import DEFAULT, LawNames, Laws
from smallprint.conf.settings import COLUMN_ROLES, Reading

if TYPE_CHECKING:
    from smallprint.jobs.runtime.engines import Engines
    from smallprint.models.work import Work

Place = str | Path
"""A local path or an s3:// address."""
Inputs = Place | Iterable[Place]
Day = str | datetime.date | None
T = TypeVar("T")


def as_list(given: Any) -> list[Any]:
    """Return an argument that may be one value, several or None as a list."""
    return [given] if isinstance(given, str | int | os.PathLike) else list(given or ())


def as_settings(kind: type[T], **values: Any) -> T:
    """Build settings of type `kind` from the values, raising InputError for one that is not valid."""
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"An option is not valid: {error}") from None


def parse_day(date: Day) -> datetime.date | None:
    """Return the day of a date, a datetime or a YYYY-MM-DD string, and None for none."""
    try:
        return datetime.date.fromisoformat(date if isinstance(date, str) else f"{date:%Y-%m-%d}") if date else None
    except ValueError:
        raise InputError(f"The date {date!r} is not a day written as YYYY-MM-DD.") from None


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of a run, as a caller gave them, with None for each that was omitted.

    The methods fill in the defaults. For a run on a lake, `RunSettings` fills in the lake's settings.
    """

    tasks: str | list[str] | None = None
    model: Place | None = None
    flow_method: str | None = None
    srl_archive: Place | None = None
    date: Day = None
    date_order: str | None = None
    columns: Mapping[str, str] | None = None
    layout: str | None = None
    assume_policy: bool | None = None
    rules: LawNames | None = None
    questions: Place | None = None
    aliases: Place | None = None
    coverage: Place | None = None
    regions: Place | None = None
    period: str | None = None
    standing_days: int | None = None
    panel: Sequence[str] | None = None
    by: str | Sequence[str] | None = None
    reset: str | Sequence[str] = ()
    sites: str | Sequence[str] = ()
    profile: Place = "local"
    verbose: bool = False

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> "Options":
        """Pick the options out of a function's or a command's arguments, ignoring any others."""
        return cls(**{field.name: arguments[field.name] for field in fields(cls) if field.name in arguments})

    def engines(self) -> "Engines":
        """Return the Spark and Ray engines of the profile, which start only when they are used."""
        from smallprint.jobs.runtime.engines import Engines

        return Engines(load_profile(self.profile), verbose=self.verbose)

    def reading(self) -> Reading:
        """Return the checked settings of `clean`."""
        if self.date_order not in (None, "mdy", "dmy"):
            raise InputError(f"The date order is mdy or dmy, not {self.date_order!r}.")
        if unknown := [role for role in self.columns or () if role not in COLUMN_ROLES]:
            roles = ", ".join(COLUMN_ROLES)
            raise InputError(f"A column cannot be {unknown[0]!r}. Give ROLE=NAME, with one of: {roles}.")
        if self.layout:
            from smallprint.udfs.clean.layout_pattern import compile_layout

            compile_layout(self.layout)
        return Reading(
            captured_at=parse_day(self.date),
            assume_policy=bool(self.assume_policy),
            columns=dict(self.columns or {}),
            date_order=self.date_order,
            layout=self.layout,
            limits=load_profile(self.profile).limits,
        )

    def work(self) -> "Work":
        """Return the checked settings of `annotate`: the model, and the tasks that it is to do."""
        from smallprint.jobs.model_source import find_model
        from smallprint.models.work import Work

        work = Work.of(find_model(self.model), self.tasks, self.flow_method, self.srl_archive)
        if self.given_questions:
            refuse_taken_ids(self.given_questions, work.model.labels)
            # Answers are judged beside the model's own labels.
            work = Work.of(work.model, [*work.tasks, "mandates"], self.flow_method, self.srl_archive)
        return work

    @cached_property
    def given_questions(self) -> Questions | None:
        """The user's questions. None if none were given, and empty if they are to be removed."""
        return None if self.questions is None else load_questions(self.questions)

    def laws(self) -> Laws:
        """Rules may name the questions that are given."""
        return load_laws(DEFAULT if self.rules is None else self.rules, labels_of(self.given_questions or {}))
