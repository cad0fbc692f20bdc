"""Finds the files that the user's inputs name, and opens them."""

import glob
import io
import os
import stat
from collections.abc import Callable, Container, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import IO, NamedTuple

from smallprint.conf.errors import InputError
from smallprint.conf.settings import is_clutter
from smallprint.lake import git_history
from smallprint.lake.outputs import Output, receipt_of
from smallprint.lake.storage import MANIFEST, S3, Storage, open_input, reaching, require_bucket, s3


class Source(NamedTuple):
    """One input file, or one version of a policy in a git repository."""

    given: str
    """The path as the user gave it, followed by the way down from there."""
    location: str
    """The same file always has the same location, however it was named."""
    size: int
    stamp: str
    """Changes when the file does."""
    version: git_history.Version | None = None
    root: str = ""
    """The folder in which it was found: one that the user named, or the one in which a glob starts."""
    site: str | None = None
    day: date | None = None
    """These two are what its path names. `jobs.clean.layout` fills them in."""

    def open(self) -> IO[bytes]:
        if self.version:
            return io.BytesIO(git_history.read(self.version))
        # Opening a pipe would wait for ever.
        if not self.location.startswith(S3) and stat.S_IFMT(Path(self.location).stat().st_mode) not in _OPENABLE:
            raise OSError(0, "not a regular file")
        return open_input(self.location)


_OPENABLE = (stat.S_IFREG, stat.S_IFDIR)
_LAKE_ENTRIES = {"report", "vectors", "studies", "checkpoints", "_retired", "_journal", "_lease", "_lock"}
_LAKE_ENTRIES |= {MANIFEST, "_lake.spare.json", "_jobs.json"}


def find_sources(inputs: Sequence[str | Path]) -> list[Source]:
    """Return the files that paths, folders, globs and `s3://` prefixes name, in the order given and each once.

    Raise if an input names nothing.
    """
    if not inputs:
        raise InputError("No input was given. Name files, folders or s3:// prefixes.")
    sources: dict[str, Source] = {}
    is_lake = cache(lambda folder: Storage(folder or "/").size(MANIFEST) is not None)
    for given in map(str, inputs):
        if "://" in given and not given.startswith(S3):
            raise InputError(f"Cannot read {given}: inputs are files, folders or s3:// prefixes. Save the page first.")
        found = list(_on_s3(given) if given.startswith(S3) else _on_disk(given))
        if not found:
            raise InputError(f"{given} holds no files to read.")
        for source in found:
            if not _is_part_of_a_lake(source.location, is_lake):
                sources.setdefault(source.location, source)
    if not sources:
        raise InputError(f"{inputs[0]} is part of a lake, which holds results and no policies.")
    return list(sources.values())


def _is_part_of_a_lake(location: str, is_lake: Callable[[str], bool]) -> bool:
    """Return whether a lake wrote the file. A glob reaches such files without passing through the lake's folder."""
    parts = location.split("/")
    first = len(f"{S3}bucket".split("/")) if location.startswith(S3) else 1
    entries = _LAKE_ENTRIES
    if location.endswith(".parquet"):
        from smallprint.lake.schemas import ALL  # It loads Arrow, which `check` of a page must not wait for.

        entries = {*entries, *ALL}
    if entries.isdisjoint(parts):
        return False
    return any(parts[at] in entries and is_lake("/".join(parts[:at])) for at in range(first, len(parts)))


def _on_disk(given: str) -> Iterator[Source]:
    """Yield the files that one path or glob names."""
    given = os.path.expanduser(given)  # noqa: PTH111  (pathlib would respell the path)
    paths = [given] if os.path.lexists(given) else sorted(glob.glob(given, recursive=True))  # noqa: PTH207
    if not paths:
        raise InputError(f"{given} {'matches no file' if glob.has_magic(given) else 'does not exist'}.")
    start = os.path.realpath(_before_wildcards(given))
    for path in paths:
        absolute = Path(path).absolute()
        if not absolute.is_dir():
            # Not the file's own link: two names for one file are two captures.
            location = str(absolute.parent.resolve() / absolute.name)
            yield _file(path, location, start if location.startswith(f"{start}/") else "")
        elif versions := git_history.policy_versions(absolute.resolve()):
            for version in versions:
                location = f"{version.repository}/{version.path}@{version.commit}"
                yield Source(f"{path.rstrip('/')}/{version.path}", location, 0, version.blob, version)
        else:
            root = str(absolute.resolve())
            yield from _walk(path.rstrip("/"), root, root, frozenset())


def _before_wildcards(given: str) -> str:
    """Return the folder in which a glob starts."""
    return "/".join(takewhile(lambda part: not glob.has_magic(part), given.split("/")))


def _walk(given: str, folder: str, root: str, above: frozenset[str]) -> Iterator[Source]:
    """Yield the files below a folder, without clutter, lakes and our own outputs.

    `given` is the folder as the user spelt it. `above` holds the real paths of its parents, to detect a loop of links.
    """
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield _file(given, folder, root)
        return
    real = os.path.realpath(folder)
    if real in above or any(entry.name == MANIFEST for entry in entries):  # a loop of links, or a lake
        return
    paths = {entry.path for entry in entries}
    for entry in entries:
        if is_clutter(entry.name) or _is_our_output(entry.path, paths) or _describes_dataset(entry.path, paths):
            continue
        if entry.is_dir():
            yield from _walk(f"{given}/{entry.name}", entry.path, root, above | {real})
        else:
            yield _file(f"{given}/{entry.name}", entry.path, root)


def _is_our_output(location: str, neighbours: Container[str]) -> bool:
    """Return whether a file is an export or page just as we wrote it. It quotes policies, and would pass for one."""
    return receipt_of(location.removeprefix(S3)) in neighbours and Output.at(location).is_replaceable()


def _describes_dataset(path: str, neighbours: Container[str]) -> bool:
    """Return whether a file is one of those that Hugging Face's `save_to_disk` writes beside the Arrow files."""
    folder, _, name = path.rpartition("/")
    is_listed = name in ("dataset_info.json", "state.json") and f"{folder}/dataset_info.json" in neighbours
    return is_listed or name == "dataset_dict.json"


def _file(given: str, location: str, root: str) -> Source:
    try:
        status = os.stat(location)  # noqa: PTH116
    except OSError:  # It becomes an unreadable document.
        return Source(given, location, 0, "", root=root)
    return Source(given, location, status.st_size, f"{status.st_size}-{status.st_mtime_ns}", root=root)


def _on_s3(given: str) -> Iterator[Source]:
    """Yield the objects that one key, prefix or glob names, without clutter, lakes and our own outputs."""
    require_bucket(given)
    path = given.removeprefix(S3).rstrip("/")
    with reaching(given):
        objects = s3().find(path, detail=True)
        if not objects and glob.has_magic(path):
            matches = s3().glob(path, detail=True)
            objects = {key: about for key, about in matches.items() if about["type"] == "file"}
            for folder in set(matches) - set(objects):
                objects |= s3().find(folder, detail=True)
    lakes = tuple(key.removesuffix(MANIFEST) for key in objects if key.endswith(f"/{MANIFEST}"))
    for key, about in sorted(objects.items()):
        below = key.removeprefix(path).split("/")
        if (
            about["type"] == "file"
            and not key.endswith("/")
            and not key.startswith(lakes)
            and not any(map(is_clutter, below))
            and not _is_our_output(S3 + key, objects)
            and not _describes_dataset(key, objects)
        ):
            root = _before_wildcards(S3 + path) if key != path else ""
            yield Source(S3 + key, S3 + key, about["size"], about.get("ETag", ""), root=root)
