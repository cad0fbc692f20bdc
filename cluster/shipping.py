"""Copies this package for the workers of a standing cluster, so that they run the very code of the driver."""

import shutil
from importlib import import_module
from pathlib import Path

_PARTS = ("cluster", "conf", "jobs", "lake", "models", "udfs")
_SHIPPED_MODEL = "fast"
"""Audits load it. A run sends any other model only when it uses it."""


def copy_package(folder: Path) -> Path:
    """Copy this package, with its data and small weights, to `folder/smallprint`, and return that path."""
    target = folder / "smallprint"
    # A checkout keeps the parts in folders of their own.
    for part in ("", *_PARTS):
        source = Path(import_module(f"smallprint.{part}".rstrip(".")).__path__[0])
        if not (target / part).exists():
            shutil.copytree(source, target / part, ignore=_left_out, copy_function=shutil.copyfile)
    return target


def _left_out(folder: str, names: list[str]) -> list[str]:
    """Return the names in a folder that workers do not need: caches, large models and training labels."""
    models = [name for name in names if Path(folder, name, "model.json").exists() and name != _SHIPPED_MODEL]
    training_labels = [name for name in names if Path(folder, name, "ordinary.jsonl").exists()]
    return ["__pycache__", "kubernetes", *models, *training_labels]
