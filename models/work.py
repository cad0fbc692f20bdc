"""What a run asks of a model: which tasks, and by which method it finds flows."""

import importlib.util
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from smallprint.conf.errors import InputError, ModelError
from smallprint.conf.recipe import TASKS
from smallprint.models.folder import ModelFolder
from smallprint.models.identity import digest

FLOW_METHODS = ("combined", "bert", "hmm", "dp", "srl", "ci-srl")


@dataclass(frozen=True)
class Work:
    model: ModelFolder
    tasks: tuple[str, ...]
    flow_method: str
    srl_archive: Path | None = None

    @classmethod
    def of(
        cls,
        model: ModelFolder,
        tasks: str | list[str] | None = None,
        flow_method: str | None = None,
        srl_archive: str | Path | None = None,
    ) -> "Work":
        """Check the request against what the model can do. With no `tasks`, ask for all that it does."""
        asked = task_names(tasks)
        # These methods need no head of their own.
        able = [*model.tasks, *(["flows"] if flow_method in ("dp", "srl", "ci-srl") or srl_archive else [])]
        for task in asked:
            if task not in able:
                raise ModelError(f"The model {model.id} cannot do {task}. It does: {', '.join(model.tasks)}.")
        if not able:
            raise ModelError(f"The model {model.id} labels only semantic roles. Give --flow-method ci-srl.")
        method = flow_method or ("ci-srl" if srl_archive else "combined" if model.manifest.get("encoder") else "hmm")
        if method not in FLOW_METHODS:
            also = " The method qa is for `smallprint evaluate flows` only." * (method == "qa")
            raise InputError(f"The flow method is one of {', '.join(FLOW_METHODS)}, not {method!r}.{also}")
        if srl_archive and "srl" not in method:
            raise InputError(f"An SRL archive serves the flow methods srl and ci-srl, not {method}.")
        return cls(
            model, tuple(task for task in TASKS if task in (asked or able)), method, checked_archive(srl_archive)
        )

    @cached_property
    def ids(self) -> dict[str, str]:
        """What each task's `model` column holds. That of flows also names the method, unless it is the model's own."""
        ids = dict.fromkeys(self.tasks, self.model.id)
        if "flows" in ids and self.flow_method != ("combined" if self.model.manifest.get("encoder") else "hmm"):
            ids["flows"] += f"-{self.flow_method}"
        if "flows" in ids and (archive := self.srl_archive):
            ids["flows"] += f"-{digest(archive / 'weights.th' if archive.is_dir() else archive)[:8]}"
        return ids


def task_names(tasks: str | list[str] | None) -> list[str]:
    """Return the tasks in a list, or in one string with commas between. An unknown one is an error."""
    names = [task.strip().lower() for task in (tasks.split(",") if isinstance(tasks, str) else tasks or ())]
    if unknown := [task for task in names if task not in TASKS]:
        raise InputError(f"There is no task {unknown[0]!r}. The tasks are: {', '.join(TASKS)}.")
    return names


def checked_archive(path: str | Path | None) -> Path | None:
    if path and not (Path(path).is_file() or Path(path, "weights.th").is_file()):
        raise ModelError(f"No AllenNLP archive at {path}: give a .tar.gz, or a folder that holds weights.th.")
    if path and not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise ModelError("An AllenNLP archive needs torch. Run `pip install '.[train]'` in the checkout.")
    return Path(path).resolve() if path else None
