"""Finds the committed files that are missing, cut or corrupt."""

import pyarrow as pa

from smallprint.conf.errors import DamageError
from smallprint.lake import vectors
from smallprint.lake.files import DataFile, open_parquet
from smallprint.lake.lake import Lake
from smallprint.lake.manifest import Manifest
from smallprint.lake.storage import Storage

_SHOWN = 3
Damage = dict[DataFile, str]
"""What is wrong with each file."""


def find_damage(storage: Storage, manifest: Manifest, *, reading_all: bool = False) -> Damage:
    """Return the manifest's files that are missing or of the wrong size, and with `reading_all` the corrupt too."""
    tables = sorted({file.table for file in manifest.files})
    sizes = {name: stored.size for table in tables for name, stored in storage.listing(table).items()}
    damage = {}
    for file in manifest.files:
        if file.name not in sizes:
            damage[file] = "missing"
        elif sizes[file.name] != file.size:
            damage[file] = f"{sizes[file.name]:,} bytes long, not {file.size:,}"
        elif reading_all and not is_readable(storage, file.name):
            damage[file] = "corrupt"
    return damage


def is_readable(storage: Storage, name: str) -> bool:
    """Return whether every row group of a Parquet file can be read and matches its checksums."""
    try:
        with open_parquet(storage, name) as parquet:
            for row_group in range(parquet.num_row_groups):
                parquet.read_row_group(row_group, use_threads=False).validate(full=True)
    except (DamageError, pa.ArrowException, UnicodeError):
        return False
    return True


def refuse_damage(storage: Storage, manifest: Manifest, *, reading_all: bool = False) -> None:
    """Raise `DamageError`, naming the first few files, if `find_damage` finds any that the lake still needs."""
    faults = {file.name: fault for file, fault in find_damage(storage, manifest, reading_all=reading_all).items()}
    if faults:
        # A run may have replaced them since this manifest was read.
        held = {file.name for file in Lake(storage.location).manifest.files}
        messages = [f"{name} is {fault}" for name, fault in faults.items() if name in held]
        if messages:
            more = f"; and {len(messages) - _SHOWN:,} more files" * (len(messages) > _SHOWN)
            raise DamageError(storage.location, "; ".join(messages[:_SHOWN]) + more)


def damaged_vectors(lake: Lake) -> dict[str, str]:
    """Map the name of each damaged set of word vectors to what is wrong with it."""
    faults = {}
    for name, vectors_id in lake.manifest.vectors.items():
        folder = vectors.folder_of(name, vectors_id)
        files = (vectors.BIN, vectors.VEC, vectors.PARQUET, vectors.SETTINGS)
        if missing := [file for file in files if not lake.storage.size(f"{folder}/{file}")]:
            faults[name] = f"without {missing[0]}"
        elif not is_readable(lake.storage, f"{folder}/{vectors.PARQUET}"):
            faults[name] = "corrupt"
    return faults
