"""The folder that `train --out` names. An earlier model in it is replaced only where nobody has edited it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from smallprint.conf.errors import InputError
from smallprint.lake.outputs import Output
from smallprint.models.folder import MANIFEST, WEIGHT_FILES, replacing
from smallprint.models.identity import digest

_DESCRIPTIONS = (MANIFEST, "scores.json", "README.md")
"""The files that need receipts. The manifest has the hashes of the weights."""


@contextmanager
def new_model_folder(out: Path) -> Iterator[Path]:
    """Yield an empty folder to train into, which then replaces the model in `out`."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        _require_unedited_model(out)
    with replacing(out) as folder:
        yield folder
        for name in _DESCRIPTIONS:
            Output.at(folder / name).adopt()


def _require_unedited_model(out: Path) -> None:
    try:
        manifest = json.loads((out / MANIFEST).read_bytes())
        _, digests = manifest["format"], dict(manifest["files"])
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{out} exists and is no model folder. Choose another --out.") from None
    for name in {*WEIGHT_FILES, *digests}:
        if (out / name).is_file() and digest(out / name) != digests.get(name):
            raise InputError(f"{out / name} is not as training left it. Move it away, or choose another --out.")
    # A model that was trained before there were receipts has none.
    if Output.at(out / MANIFEST).has_receipt:
        for name in _DESCRIPTIONS:
            Output.at(out / name).require_replaceable()
