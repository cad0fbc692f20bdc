"""Finds the model that `--model` names: a bundled one, a folder, or a URL that is fetched once."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from smallprint.conf.errors import ModelError, StorageError
from smallprint.conf.settings import fingerprint
from smallprint.lake.downloads import download
from smallprint.models.folder import DEFAULT, MANIFEST, ModelFolder


def find_model(name: str | Path | None) -> ModelFolder:
    name = str(name or DEFAULT)
    return _fetched(name.rstrip("/")) if "://" in name else ModelFolder.open(name)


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
