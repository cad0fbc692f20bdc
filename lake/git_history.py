"""Lists and reads the versions of policies in a git repository.

Open Terms Archive keeps `<Service>/Privacy Policy.md`, and the Princeton-Leuven corpus `f/fe/fer/<domain>.md`.
"""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from smallprint.conf.errors import InputError

_POLICIES = (":(glob,icase)*/*privacy*.md", ":(glob)?/*/*/*.*.md", ":(glob)?/*/*/*.*.html")
_OPEN_TERMS = re.compile(r"[^/]+/Privacy Policy\.md")
_PRINCETON = re.compile(r"([^/])/\1[^/]?/\1[^/]{0,2}/(?P<site>\1[^/]*\.[^/]+)\.(?:md|html)")
_PRINCETON_COLUMNS = ("categories", "analysis_subcorpus", "parked_domain", "cross_domain_homepage_redir")


class Version(NamedTuple):
    """One policy file as one commit left it."""

    repository: str
    path: str
    commit: str
    blob: str
    committed_at: datetime
    message: str
    """Its first line, in which an archive says whether it changed its own way of reading the page."""

    @property
    def site(self) -> str:
        in_corpus = _PRINCETON.fullmatch(self.path)
        return in_corpus["site"] if in_corpus else self.path.partition("/")[0]

    @property
    def committed_on(self) -> date:
        return self.committed_at.date()

    @property
    def columns(self) -> dict[str, str]:
        """The commit's message and time, and what the Princeton-Leuven corpus lists in it, for `documents.columns`."""
        columns = {"commit_message": self.message, "committed_at": self.committed_at.isoformat()}
        if _PRINCETON.fullmatch(self.path):
            with suppress(OSError, ValueError, TypeError):
                listed = json.loads(
                    _git(self.repository, "show", "-s", "--no-show-signature", "--format=%b", self.commit)
                )
                columns |= {name: _as_in_database(listed[name]) for name in _PRINCETON_COLUMNS if name in listed}
        return columns


def _as_in_database(value: object) -> str:
    return str(int(value) if isinstance(value, bool) else value)


def policy_versions(folder: Path) -> list[Version]:
    """Return every version of each policy in a repository, oldest first, or none for any other kind of folder."""
    is_bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    is_clone = (folder / ".git").exists() and any(
        any(folder.glob(each)) for each in ("*/Privacy Policy.md", "?/??/???")
    )
    if not is_bare and not is_clone:
        return []
    if not shutil.which("git"):
        raise InputError(f"{folder} is a git history of policies, and git is not installed.")
    options = "--raw -z --no-abbrev --no-renames --no-show-signature --root --reverse --diff-filter=AM"
    try:
        log = _git(str(folder), "log", *options.split(), "--format=%H %at %s", "--", *_POLICIES)
    except OSError as error:
        raise InputError(f"Cannot read the git history in {folder}: {error.strerror}") from None
    versions = []
    commit, moment, message = "", datetime.min, ""
    fields = iter(log.decode(errors="replace").split("\0"))
    for field in map(str.strip, fields):
        if field.startswith(":"):
            versions.append(Version(str(folder), next(fields), commit, field.split()[3], moment, message))
        elif field:
            commit, seconds, message = f"{field} ".split(" ", 2)
            moment, message = datetime.fromtimestamp(int(seconds), UTC), message.strip()
    if any(_OPEN_TERMS.fullmatch(version.path) for version in versions):
        return [version for version in versions if version.path.count("/") == 1]
    return [version for version in versions if _PRINCETON.fullmatch(version.path)]


def read(version: Version) -> bytes:
    """Return the content of the policy file at that version."""
    return _git(version.repository, "cat-file", "blob", version.blob)


def _git(repository: str, *arguments: str) -> bytes:
    """Run git in a repository and return its output. Raise OSError if it fails."""
    # A partial clone must not fetch what it lacks.
    variables = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, env=variables)
    if done.returncode:
        raise OSError(0, done.stderr.decode(errors="replace").strip().partition("\n")[0])
    return done.stdout
