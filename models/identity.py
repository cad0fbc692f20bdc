"""What each stage's output rests on: a declared version, weights and parsed settings. The stages' ids hash these.

Source code, the comments in a settings file and the versions of libraries are no part of an id.
"""

import hashlib
import json
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from smallprint.conf import settings
from smallprint.conf.versions import VERSIONS

Basis = dict[str, str]
"""The stage's `version`, and a hash of each file that it reads, by the file's path in the package."""

_ROOTS = {"conf": settings.FOLDER, "models": Path(__file__).parent}
_GATE = "models/common_weights/gate.npz"
_AUDIENCE = ("conf/lexicons/audience.toml", "models/common_weights/audience.npz")
_SHARED = ("conf/lexicons/*.toml", "conf/regions/*.toml", "models/common_weights/*.npz")
_STANCES = ("conf/topics/*.toml", *(f"models/stance_weights/*.{suffix}" for suffix in ("npz", "onnx", "json")))
_LANGUAGES = ("conf/languages/*/*.toml", "conf/languages/*/*.npz")
_READS = {
    "clean": (*_LANGUAGES, _GATE, *_AUDIENCE),
    "annotate": (*_LANGUAGES, *_SHARED, *_STANCES, "conf/terms/laws.toml"),
    "questions": tuple(f"models/question_weights/*.{suffix}" for suffix in ("npz", "onnx", "json")),
    "audit": (*_SHARED, "conf/topics/*.toml", "conf/terms/terms.toml", "conf/rulebooks/shared/charged.toml"),
}
"""Whole folders where that can be, so that a new file counts unless `_IGNORES` says otherwise."""
_IGNORES = {
    "annotate": (
        _GATE,
        "models/common_weights/edits.npz",
        "conf/lexicons/history.toml",
        "conf/lexicons/measures.toml",
    ),
    "audit": (_GATE, *_AUDIENCE, "models/common_weights/dates.npz"),
}


@cache
def basis_of(stage: str) -> Basis:
    """Return what the stage's output rests on in this release, besides the model and the options of a run."""
    basis = {"version": str(VERSIONS[stage])}
    for pattern in _READS[stage]:
        root, _, below = pattern.partition("/")
        files = {f"{root}/{path.relative_to(_ROOTS[root])}": path for path in sorted(_ROOTS[root].glob(below))}
        basis |= {name: _content_hash(path) for name, path in files.items() if name not in _IGNORES.get(stage, ())}
    return basis


def differences(stage: str, stored: Mapping[str, str] | None) -> list[str]:
    """Return, in words, how this release's basis of the stage differs from the one that a lake stored."""
    if stored is None:
        return ["it was run by a release that declared no versions"]
    basis = basis_of(stage)
    changed = sorted(name for name in basis.keys() | stored.keys() if basis.get(name) != stored.get(name))
    return [
        f"its version went from {stored[name]} to {basis[name]}" if name == "version" else f"{name} has changed"
        for name in changed
    ]


def digest(path: Path) -> str:
    """Return the SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _content_hash(path: Path) -> str:
    """Hash weights by their bytes, and settings by their values, in their order."""
    if path.suffix not in (".toml", ".json"):
        return digest(path)[:16]
    parsed = (tomllib.loads if path.suffix == ".toml" else json.loads)(path.read_text(encoding="utf-8"))
    return hashlib.sha256(json.dumps(parsed, default=str).encode()).hexdigest()[:16]
