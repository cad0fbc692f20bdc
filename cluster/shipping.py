"""Copies this package for the workers of a standing cluster, so that they run the very code of the driver."""

import shutil
from importlib import import_module
from pathlib import Path

_PARTS = ("cluster", "conf", "jobs", "lake", "models", "udfs")


def copy_package(folder: Path) -> Path:
    """To `folder/smallprint`, without the bundled weights: a run sends the one model that it uses."""
    ignored = shutil.ignore_patterns("__pycache__", "bundled", "kubernetes")
    target = folder / "smallprint"
    # A checkout keeps the parts in folders of their own.
    for part in ("", *_PARTS):
        source = Path(import_module(f"smallprint.{part}".rstrip(".")).__path__[0])
        if not (target / part).exists():
            shutil.copytree(source, target / part, ignore=ignored, copy_function=shutil.copyfile)
    return target
