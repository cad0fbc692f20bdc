"""The lake's store of word vectors. A set counts once the manifest names it."""

import re
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from smallprint.conf.errors import InputError
from smallprint.lake.files import open_parquet
from smallprint.lake.lake import Lake

FOLDER = "vectors"
BIN, VEC, PARQUET, SETTINGS = "vectors.bin", "vectors.vec", "vectors.parquet", "settings.json"
OUR_FILE = re.compile(rf"{FOLDER}/[^/]+/[0-9a-f]{{12}}/(?:{BIN}|{VEC}|{PARQUET}|{SETTINGS}|\.[0-9a-f]{{32}}\.partial)")


def folder_of(name: str, vectors_id: str) -> str:
    return f"{FOLDER}/{name}/{vectors_id}"


def stored_vectors(lake: Lake) -> dict[str, dict[str, Any]]:
    """Map the name of each set of word vectors to its settings and its folder."""
    manifest = lake.manifest
    return {
        name: msgspec.json.decode(manifest.provenance[own]) | {"folder": lake.storage.url(folder_of(name, own))}
        for name, own in manifest.vectors.items()
    }


def read_vectors(lake: Lake, name: str | None) -> tuple[list[str], NDArray[np.float32]]:
    """Return the words, the commonest first, and their vectors, of shape (words, dimensions).

    A lake with only one set needs no `name`.
    """
    stored = lake.manifest.vectors
    name = name or (next(iter(stored)) if len(stored) == 1 else "default")
    if name not in stored:
        cure = f"It has: {', '.join(stored)}." if stored else "`smallprint embed` trains some."
        raise InputError(f"{lake.storage.location} has no vectors named {name!r}. {cure}")
    with open_parquet(lake.storage, f"{folder_of(name, stored[name])}/{PARQUET}") as parquet:
        table = parquet.read()
    return table["word"].to_pylist(), table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
