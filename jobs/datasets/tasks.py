"""Reads the labelled data sets of a task: practices, flows or roles."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from smallprint.conf.errors import InputError
from smallprint.jobs.datasets.opp115 import Opp115
from smallprint.jobs.datasets.propbank import read_propbank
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


def read_sets(task: str, data: Path) -> Sets:
    """Read a task's data sets. `data` is the task's own data, or a folder that holds it."""
    if not data.exists():
        raise InputError(f"{data} does not exist. docs/models.md says what data each task needs.")
    folder, read = _TASKS[task]
    if not (data / folder).is_dir():
        return read(data)
    return read(data / folder) | (read_sharing(data) if task == "flows" else {})


def training_part(sets: Sets) -> list[Any]:
    """Return the items of every set's train split."""
    return [item for splits in sets.values() for item in splits.train]
