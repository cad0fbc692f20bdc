"""Gets what a set's authors publish: an archive, or single files from a repository's history."""

import os
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from smallprint.conf.errors import InputError, StorageError
from smallprint.jobs.runtime.progress import say
from smallprint.lake.downloads import download

GITHUB = "https://github.com"
_BLOBS_AT_ONCE = 500


@dataclass(frozen=True)
class Repository:
    name: str
    commit: str | None = None

    def __str__(self) -> str:
        return f"{GITHUB}/{self.name}" + (f" at {self.commit}" if self.commit else "")

    def archive(self, github: str) -> str:
        return f"{github}/{self.name}/archive/{self.commit}.zip"


def unpacked(source: str, scratch: Path) -> Path:
    """Return a folder with the contents of `source`, which is a URL, an archive or a folder."""
    copy, folder = Path(source), scratch / "unpacked"
    if "://" in source:
        say(f"datasets: fetching {source}")
        download(source, copy := scratch / "archive")
    if copy.is_dir():
        return copy
    if not copy.exists():
        raise InputError(f"{source} does not exist.")
    try:
        if zipfile.is_zipfile(copy):
            shutil.unpack_archive(copy, folder, "zip")
        else:
            shutil.unpack_archive(copy, folder, "tar", filter="data")
    except (shutil.ReadError, tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"{source} is not a whole zip or tar archive: {error}") from None
    return folder


class Clones:
    """Repositories with their whole history. Each is cloned once, into `folder`."""

    def __init__(self, github: str, folder: Path) -> None:
        self._github, self._folder = github, folder
        self._cloned: dict[str, str] = {}

    def blobs(self, repository: Repository, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the hash and content of each file that the repository ever held, among git's hashes in `names`."""
        clone = self._clone(repository)
        for first in range(0, len(names), _BLOBS_AT_ONCE):
            asked = names[first : first + _BLOBS_AT_ONCE]
            answers, at = _git(repository.name, "-C", clone, "cat-file", "--batch", given="\n".join(asked)), 0
            for name in asked:
                start = answers.index(b"\n", at) + 1
                header, at = answers[at:start].split(), start
                if len(header) == 3:  # Hash, type and size, where it is not missing.
                    end = start + int(header[2])
                    at = end + 1
                    yield name, answers[start:end]

    def _clone(self, repository: Repository) -> str:
        if repository.name not in self._cloned:
            url, clone = f"{self._github}/{repository.name}.git", tempfile.mkdtemp(dir=self._folder)
            say(f"datasets: cloning {url}")
            _git(url, "clone", "--quiet", "--bare", "--", url, clone)
            self._cloned[repository.name] = clone
        return self._cloned[repository.name]


def _git(source: str, *arguments: str, given: str = "") -> bytes:
    if not shutil.which("git"):
        raise InputError(f"Fetching {source} needs git, which is not installed.")
    # A repository that is gone must be an error, and not a prompt for a password.
    variables = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
    done = subprocess.run(["git", *arguments], input=given.encode(), capture_output=True, env=variables)
    if done.returncode:
        raise StorageError(f"Cannot fetch {source}: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout
