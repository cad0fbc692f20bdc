"""Which column of a table plays which role, whatever the case and spacing of its name."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from smallprint.conf.settings import COLUMN_ROLES
from smallprint.udfs.clean.refusal import Refusal

_OTHER_NAMES = {
    "text": "policytext privacypolicytext fulltext pagetext plaintext documenttext markdown",
    "html": "policyhtml pagehtml rawhtml",
    "site": "sitename company companyname business businessname organization organisation brand vendor",
    "url": "policyurl privacypolicyurl privacyurl pageurl sourceurl policylink link",
    "website": "website domain homepage host hostname websiteurl siteurl",
    "date": (
        "capturedat datecaptured capturedate captured capturedon crawldate datecrawled crawledat snapshotdate "
        "dateretrieved retrieved retrievedat retrievedon dateaccessed accessed accessdate datecollected "
        "collectiondate datescraped scrapedat fetchedat datesaved datedownloaded downloaddate timestamp"
    ),
}
"""In order of preference. Each counts only in a table that lacks the role's own name."""
_NESTS = ("metadata", "meta")
"""Columns that hold further columns, as in the tables of datatrove and Hugging Face."""


def flattened(row: dict[str, object]) -> dict[str, object]:
    """Add a column such as `metadata.url` for each key of a nested column, which may be an object or its JSON."""
    for nest in _NESTS:
        nested = row.get(nest)
        if isinstance(nested, str):
            with suppress(ValueError, RecursionError):
                nested = json.loads(nested)
        if isinstance(nested, dict):
            row = {f"{nest}.{key}": value for key, value in nested.items()} | row
    return row


class Columns:
    """Finds a table's columns for text, site, date and the other roles. `renamed` is the user's `--column`."""

    def __init__(self, renamed: Mapping[str, str]) -> None:
        self._renamed = renamed
        self._roles = _roles_by_key(tuple(renamed.items()))

    def role(self, name: object) -> str | None:
        return self._roles.get(_key(str(name)), (None, 0))[0]

    def is_header(self, cells: Sequence[object]) -> bool:
        return any(self.role(cell) in ("text", "html") for cell in cells)

    def chosen(self, row: Mapping[str, object]) -> dict[str, list[str]]:
        """Map each role to the columns with its best name: several, if the header repeats that name."""
        ranked = sorted((self._roles[key], name) for name in row if (key := _key(str(name))) in self._roles)
        best: dict[str, int] = {}
        chosen: dict[str, list[str]] = {}
        for (role, rank), name in ranked:
            if best.setdefault(role, rank) == rank:
                chosen.setdefault(role, []).append(name)
        return chosen

    def values(self, row: Mapping[str, object]) -> dict[str, object]:
        """Map each role to the row's value for it."""
        return {
            role: next((row[name] for name in names if row[name] not in (None, "")), None)
            for role, names in self.chosen(row).items()
        }

    def file_name(self, row: Mapping[str, object], role: str) -> str:
        """Return a name whose extension says what markup the row's `text` or `html` is expected to have."""
        is_markdown = any(_key(name) == "markdown" for name in self.chosen(row).get(role, ()))
        return "row.html" if role == "html" else "row.md" if is_markdown else "row.txt"

    def carried(self, row: Mapping[str, object]) -> list[str]:
        """The columns to keep beside a document. `Company` is among them, so that trends can be grouped by it."""
        used = {
            name
            for role, names in self.chosen(row).items()
            for name in names
            if role in ("text", "html") or _key(name) == "capturedat" or not self._roles[_key(name)][1]
        }
        return [name for name in row if name not in used]

    def require_one_of_each(self, row: Mapping[str, object]) -> None:
        chosen = self.chosen(row)
        if absent := [name for role, name in self._renamed.items() if role not in chosen]:
            raise Refusal("unreadable", f"no column {absent[0]!r}, which --column names, among: {', '.join(row)[:200]}")
        for role, names in chosen.items():
            if len({str(row[name]).strip() for name in names if row[name] is not None} - {""}) > 1:
                named = " and ".join(map(repr, names))
                raise Refusal("unreadable", f"the columns {named} give two values for its {role}; rename or remove one")


@lru_cache
def _roles_by_key(renamed: tuple[tuple[str, str], ...]) -> dict[str, tuple[str, int]]:
    """Map the key of each name to its role, and to how far down the names for that role it stands."""
    taken = {role for role, _ in renamed}
    taken |= {"text", "html"} if {"text", "html"} & taken else set()
    roles: dict[str, tuple[str, int]] = {}
    for role in {*COLUMN_ROLES, *_OTHER_NAMES} - taken:
        names = [role] * (role in COLUMN_ROLES) + _OTHER_NAMES.get(role, "").split()
        if role not in ("id", "text", "html"):
            names += [nest + name for nest in _NESTS for name in names]
        roles |= {name: (role, rank + (role not in COLUMN_ROLES)) for rank, name in enumerate(names)}
    return roles | {_key(name): (role, 0) for role, name in renamed}


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r" \(\d+\)$", "", name[:200]).lower())
