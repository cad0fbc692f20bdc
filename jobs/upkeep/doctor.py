"""Doctor: tries what a run depends on, and says what is wrong and the cure."""

import importlib.util
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from smallprint.cluster.java import find_java
from smallprint.conf.errors import DamageError, SmallprintError, StorageError
from smallprint.jobs.model_source import find_model
from smallprint.lake.damage import damaged_vectors, refuse_damage
from smallprint.lake.lake import Lake
from smallprint.lake.lease_on_s3 import probe
from smallprint.lake.manifest import read_manifest
from smallprint.lake.storage import Storage, reaching
from smallprint.models.folder import bundled_names
from smallprint.models.work import Work
from smallprint.udfs.reader import Reader
from smallprint.udfs.text.segment import Segment

_LEAST_FREE_GB = 1


class Diagnosis(NamedTuple):
    subject: str
    is_well: bool
    detail: str


def diagnose(lake: str | None, model: str | None) -> Iterator[Diagnosis]:
    yield _tried("Java", _java)
    yield _tried("Scratch space", _scratch)
    yield _tried("Storage", lambda: _storage(lake or "."))
    if lake:
        yield _tried("Lake", partial(_lake, lake))
    for name in [model] if model else bundled_names():
        yield _tried(f"Model {name}", partial(_model, name))
    yield _tried("Training", _training)
    yield _tried("GPU", _gpu)


def _tried(subject: str, attempt: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(subject, True, attempt())
    except SmallprintError as error:
        return Diagnosis(subject, False, str(error))


def _java() -> str:
    java = find_java()
    return f"version {java.version} at {java.home}"


def _scratch() -> str:
    folder = tempfile.gettempdir()
    free = shutil.disk_usage(folder).free / 1e9
    if free < _LEAST_FREE_GB:
        raise StorageError(f"{folder} has only {free:.1f} GB free. Free some, or set TMPDIR to another disk.")
    return f"{free:.0f} GB free in {folder}"


def _storage(location: str) -> str:
    storage = Storage(location)
    if storage.is_s3:
        storage.make_root()
        probe(storage)
    else:
        folder = Path(storage.location)
        with reaching(storage.location):
            tempfile.TemporaryFile(dir=next(path for path in (folder, *folder.parents) if path.exists())).close()
    return f"{storage.location} can be written"


def _lake(location: str) -> str:
    lake = Lake(location)
    manifest = read_manifest(lake.storage)
    if not manifest:
        return "none there yet"
    refuse_damage(lake.storage, manifest, reading_all=True)
    for name, fault in damaged_vectors(lake).items():
        raise DamageError(lake.storage.location, f"the word vectors {name!r} are {fault}")
    return f"format {manifest.format}; all {len(manifest.files):,} files are whole"


def _model(name: str) -> str:
    model = find_model(name)
    Reader(Work.of(model)).read([Segment("You may ask us to delete your information.", "", "paragraph", 0)])
    return f"{model.id} loads and runs; it does {', '.join(model.tasks)}"


def _training() -> str:
    if all(map(importlib.util.find_spec, ("torch", "transformers", "scipy"))):
        return "the `train` extra is installed"
    return "not installed, and scans do not need it. To train, run `pip install '.[train]'` in the checkout."


def _gpu() -> str:
    if not shutil.which("nvidia-smi"):
        return "none found. Scans run on the CPU."
    cards = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True)
    if cards.returncode:
        return "nvidia-smi fails, so the driver needs repair. Scans run on the CPU."
    found = f"{len(cards.stdout.splitlines())} found."
    if not importlib.util.find_spec("torch"):
        return f"{found} To use them, run `pip install '.[gpu]'` in the checkout."
    import torch

    if not torch.cuda.is_available():
        return f"{found} This torch cannot use CUDA. Install a CUDA build of it."
    from smallprint.models.runtimes.kernels import require_kernels

    for card in range(torch.cuda.device_count()):
        require_kernels(f"cuda:{card}")
    return f"{found} A kernel ran on each, so `train --gpu` can use them, or a scan whose profile sets gpu.per_actor."
