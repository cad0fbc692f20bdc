"""Which archive a capture is from, and which of its site's pages it is, going by where it lies."""

import calendar
import json
import re
from datetime import date
from pathlib import PurePosixPath

from smallprint.conf.history import load_hints

_DATED = re.compile(r"\d{4}-\d\d-\d\d")
_COMMIT = re.compile(r"@[0-9a-f]{40,64}$")
_FILE = re.compile(r"\.[a-z]{2,5}$")
_ADDRESS = re.compile(r"^(?:https?://web\.archive\.org/web/\w+/)?(?:\w+://)?(?:www\.)?([^?#]*?)/*(?:[?#].*)?$")
_MONTHS = {name.lower() for name in (*calendar.month_name, *calendar.month_abbr)}
_NO_NAME = {"privacy", "policy", "index", "www", "t", "z", *_MONTHS}


def column_of(columns: str | None, name: str) -> str | None:
    """From the JSON of a document's other columns."""
    values = {key.strip().lower(): value for key, value in json.loads(columns).items()} if columns else {}
    return values.get(name.strip().lower()) or None


def page_of(location: str, member: str, url: str | None, site: str | None, day: date | None) -> str:
    """What is left of a file's path below its site once the date is taken out, or else its address.

    `shop/2025-06-01.html` and `Shop/Privacy Policy.md` give an empty name, and `shop/2025-06-01-ca.html` gives `ca`.
    """
    path, commits = _COMMIT.subn("", str(PurePosixPath(location, member)).lower())
    if commits:
        stem = PurePosixPath(path).stem
        return "" if site and stem == site.lower() else _name(stem)
    path, is_file = _FILE.subn("", path)
    if is_file and site and site.lower() in path and day and str(day.year) in path:
        return _name(path.rpartition(site.lower())[2])
    if is_file and _DATED.match(PurePosixPath(path).name):
        return _name(PurePosixPath(path).name)
    return _ADDRESS.sub(r"\1", (url or "").lower())


def _name(path: str) -> str:
    return " ".join(word for word in re.findall(r"[^\W\d_]+", path) if word not in _NO_NAME)


def is_side_page(page: str) -> bool:
    """Whether it is for other people than the site's customers. The site's own name says nothing of that."""
    below_host = page.partition("/")[2] if "." in page else page
    return not load_hints().side_pages.isdisjoint(re.findall("[a-z]+", below_host))


def archive_of(location: str, member: str) -> tuple[str, str]:
    """The folder above the sites', else the file or repository. Then the type of file, for a dated one."""
    inner = PurePosixPath(location, member)
    if _DATED.match(inner.name):
        return inner.parent.parent.name, inner.suffix.lower()
    path = PurePosixPath(location)
    return path.name if member else path.parents[1 if _COMMIT.search(location) else 0].name, ""
