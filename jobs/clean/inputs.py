"""The lake's record of the files that it has read."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from smallprint.conf.errors import StorageError
from smallprint.jobs.runtime.edits import Edits
from smallprint.lake.files import TableWriter, gathered, read_row_groups
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import INPUTS
from smallprint.lake.selecting import lacking, strings
from smallprint.lake.sources import Source
from smallprint.lake.storage import S3, reaching, s3

_IN_GIT = re.compile(r"(.*)@[0-9a-f]{40,}")


def mark_of(location: str) -> str | None:
    """Return a local file's inode, size and time, by which it is known again after a rename."""
    with suppress(OSError, ValueError):
        status = Path(location).stat()
        return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"
    return None


def stamp_of(source: Source) -> str:
    """Return the file's own stamp, without the site and date that its path added."""
    return source.stamp.partition(" ")[0]


def repository_of(location: str) -> Path | None:
    """Return the repository of a location that is a version in a git history."""
    version = _IN_GIT.fullmatch(location)
    above = Path(version[1]).parents if version else ()
    return next((folder for folder in above if (folder / ".git").exists()), None)


def is_gone(location: str) -> bool:
    """Return whether a location is known to exist no more."""
    try:
        with reaching(location), suppress(FileNotFoundError, NotADirectoryError):
            if location.startswith(S3):
                s3(patient=False).info(location)
            elif not repository_of(location):
                os.lstat(location)
            return False
    except StorageError:
        return False
    return True


def wholly_staged(lake: Lake) -> set[str]:
    """Return the locations whose stripes are all cleaned, and wait to be merged."""
    rows = lake.read(INPUTS, ["location", "version", "staged"]).drop_null()
    stripes: dict[str, tuple[str, set[str]]] = {}
    for location, version, stripe in zip(*rows.to_pydict().values(), strict=True):
        if location not in stripes or stripes[location][0] != version:
            stripes[location] = version, set()
        stripes[location][1].add(stripe)
    return {location for location, (_, seen) in stripes.items() if len(seen) == int(min(seen).partition("/")[2])}


def staged_after_change(lake: Lake) -> set[str]:
    """Return the locations that wait to be merged, and held another file when they were last merged."""
    rows = lake.read(INPUTS, ["location", "stamp", "staged"])
    merged: dict[str, str | None] = {}
    changed = set()
    for location, stamp, staged in zip(*rows.to_pydict().values(), strict=True):
        if not staged:
            merged[location] = stamp
        elif merged.get(location) not in (None, stamp):
            changed.add(location)
    return changed


def rewrite_inputs(edits: Edits, *, unread: Collection[str] = (), forgotten: Collection[str] = ()) -> None:
    """Mark all inputs as merged. The next scan opens `unread` again, and `forgotten` leave no trace."""
    files, storage = edits.files(INPUTS.name), edits.lake.storage
    with TableWriter(storage, INPUTS) as writer:
        for rows in gathered(read_row_groups(storage, files)):
            version = pc.if_else(pc.is_in(rows["location"], strings(unread)), "", rows["version"])
            rows = rows.drop_columns(["version", "staged"]).append_column("version", version)
            rows = rows.append_column("staged", pa.nulls(len(rows), pa.string()))
            writer.write(lacking(rows, "location", strings(forgotten)))
    edits.replace(files, writer.files)
