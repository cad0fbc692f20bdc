"""A model folder: `model.json`, the weights that it lists, `scores.json` and a card."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from smallprint.conf.errors import ModelError
from smallprint.conf.label import Label, Labels, released_labels
from smallprint.conf.settings import fingerprint
from smallprint.models.identity import basis_of, digest

FORMAT = 2
MANIFEST = "model.json"
BUNDLED = Path(__file__).parent / "bundled"
DEFAULT, FAST = "default", "fast"
WEIGHTS, TOKENIZER, CONFIG = "encoder.onnx", "tokenizer.json", "config.json"
NGRAMS, PRACTICE_NGRAMS, HMM, ROLES = "ngrams.npz", "practices.npz", "hmm.npz", "roles.onnx"
VERBS = "verbs.npz"
WEIGHT_FILES = (WEIGHTS, TOKENIZER, CONFIG, NGRAMS, PRACTICE_NGRAMS, HMM, ROLES, VERBS)


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: dict[str, Any]
    id: str
    """The model's name and a hash of all that decides its output."""

    @classmethod
    def open(cls, name_or_path: str | Path) -> "ModelFolder":
        path = BUNDLED / name_or_path if str(name_or_path) in bundled_names() else Path(name_or_path).resolve()
        if not (path / MANIFEST).is_file():
            raise ModelError(
                f"No model at {name_or_path}: give a folder that holds {MANIFEST}, or one of: "
                f"{', '.join(bundled_names())}."
            )
        try:
            content = (path / MANIFEST).read_bytes()
            manifest = json.loads(content)
            if manifest["format"] > FORMAT:
                raise ModelError(f"The model at {path} has format {manifest['format']}: upgrade smallprint to use it.")
            for name, expected in manifest["files"].items():
                if digest(path / name) != expected:
                    raise ModelError(f"{path / name} is damaged or was changed. Copy or train the model again.")
            model_id = fingerprint(
                manifest, manifest.get("labels") or released_labels(), basis_of("annotate"), length=8
            )
            return cls(path, manifest, f"{manifest['name']}-{model_id}")
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"The model at {path} is incomplete or damaged: {error!r}") from None

    @classmethod
    def write(cls, path: Path, *, name: str, files: list[str], **settings: Any) -> "ModelFolder":
        """Write `model.json` for the weights that already lie in `path`, and open the folder."""
        manifest = {"format": FORMAT, "name": name, **settings, "files": {file: digest(path / file) for file in files}}
        (path / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")
        return cls.open(path.resolve())

    @property
    def tasks(self) -> list[str]:
        return self.manifest["tasks"]

    @cached_property
    def labels(self) -> Labels:
        """The labels that the model can find in a text."""
        if "labels" not in self.manifest:
            return released_labels()
        return {label.id: label for label in msgspec.convert(self.manifest["labels"], list[Label])}

    def arrays(self, name: str) -> dict[str, Any]:
        """Return the arrays in one of the model's `.npz` files, or nothing if it has no such file."""
        if name not in self.manifest["files"]:
            return {}
        with np.load(self.path / name, allow_pickle=False) as stored:
            return dict(stored)

    @property
    def scores(self) -> dict[str, Any]:
        path = self.path / "scores.json"
        return json.loads(path.read_text()) if path.is_file() else {}


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `out` once it is whole. The user's own files in `out` are kept."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        yield new
        if out.exists():
            ours = {*WEIGHT_FILES, *(each.name for each in new.iterdir())}
            shutil.copytree(
                out, new, symlinks=True, dirs_exist_ok=True, ignore=lambda at, _: ours if Path(at) == out else ()
            )
            out.rename(old)
        new.rename(out)


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{MANIFEST}"))
