"""Reads the labelled data sets of a task: practices, flows or roles."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.jobs.datasets import practices
from smallprint.jobs.datasets.open_data import Credit
from smallprint.jobs.datasets.opp115 import Opp115
from smallprint.jobs.datasets.propbank import read_policy_roles, read_propbank
from smallprint.jobs.datasets.sharing import read_sharing
from smallprint.jobs.datasets.splits import Splits
from smallprint.jobs.datasets.statements import read_statements

Sets = dict[str, Splits[Any]]
"""A task's data sets, by name."""


def _opp115(path: Path) -> Sets:
    opp115 = Opp115(path)
    return {"opp115": opp115.published_split() if opp115.has_published_split else opp115.policy_split()}


_TASKS: dict[str, tuple[str, Callable[[Path], Sets]]] = {
    "practices": ("opp115", _opp115),
    "flows": ("flows", read_statements),
    "roles": ("flows", lambda path: {"propbank": read_propbank(path)}),
}
"""For each task, its subfolder when several tasks share one `--data`, and the reader of its data."""


def read_sets(task: str, data: Path, *, only_open: bool = False) -> Sets:
    """Read a task's data sets. `data` is the task's own data, or a folder that holds it.

    With `only_open`, a set that is for research keeps only its test split, and our practices stand in for OPP-115's.
    """
    if not data.exists():
        raise InputError(f"{data} does not exist. docs/models.md says what data each task needs.")
    folder, read = _TASKS[task]
    if only_open and task == "practices" and (data / practices.FILE).is_file():
        sets: Sets = {"model-labelled": practices.read_practices(data)}
        sets |= read(data / folder) if (data / folder).is_dir() else {}
    elif (data / folder).is_dir():
        sets = read(data / folder)
        sets |= read_sharing(data, only_open=only_open) if task == "flows" else {}
        sets |= read_policy_roles(data) if task == "roles" else {}
    else:
        sets = read(data)
    if only_open:
        sets |= {name: replace(each, train=[], dev=[]) for name, each in sets.items() if each.for_research}
        if not training_part(sets):
            raise InputError(f"{data} has no data for {task} that allows any use, and the recipe sets open_data.")
    return sets


def credit_of(sets: Sets) -> Credit:
    """Return the credit for the sets that a model learns from or is calibrated on."""
    used = [splits for splits in sets.values() if splits.train or splits.dev]
    return Credit(" ".join(splits.credit for splits in used), any(splits.for_research for splits in used))


def training_part(sets: Sets) -> list[Any]:
    """Return the items of every set's train split."""
    return [item for splits in sets.values() for item in splits.train]
