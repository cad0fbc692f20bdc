"""Finds the model that `--model` names: a bundled one, a folder, or a URL that is fetched once."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from smallprint.conf.errors import InputError, ModelError, StorageError
from smallprint.conf.settings import fingerprint
from smallprint.lake.downloads import download
from smallprint.models.folder import DEFAULT, MANIFEST, ModelFolder

TASKS = ("mandates", "practices", "flows")


def find_model(name: str | Path | None, tasks: str | list[str] | None = None) -> ModelFolder:
    """`tasks` are those that the caller asks of it; None is all that it has."""
    name = str(name or DEFAULT)
    model = _fetched(name.rstrip("/")) if "://" in name else ModelFolder.open(name)
    for task in [task.strip() for task in tasks.split(",")] if isinstance(tasks, str) else tasks or ():
        if task not in TASKS:
            raise InputError(f"There is no task {task!r}. The tasks are: {', '.join(TASKS)}.")
        if task not in model.tasks:
            raise ModelError(f"The model {model.id} cannot do {task}. It does: {', '.join(model.tasks)}.")
    return model


def _fetched(url: str) -> ModelFolder:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "smallprint", "models")
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        folder = Path(scratch, "model")
        folder.mkdir()
        download(f"{url}/{MANIFEST}", folder / MANIFEST)
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            names = list(manifest["files"])
        except (ValueError, KeyError, TypeError):
            raise ModelError(f"{url}/{MANIFEST} is not a model's manifest.") from None
        kept = cache / fingerprint(manifest, length=16)
        if not kept.exists():
            for name in names:
                if Path(name).name != name:
                    raise ModelError(f"The model at {url} lists {name!r}, which is not a plain file name.")
                download(f"{url}/{name}", folder / name)
            with suppress(StorageError):  # Scores are optional.
                download(f"{url}/scores.json", folder / "scores.json")
            ModelFolder.open(folder)
            with suppress(OSError):  # Another run fetched it meanwhile.
                folder.rename(kept)
    return ModelFolder.open(kept)
