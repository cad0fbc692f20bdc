"""The companies and products that policies often name, with their owners (`lexicons/companies.toml`)."""

import re
from functools import cache
from typing import NamedTuple

from smallprint.conf.settings import Settings, load_settings

ANY_KIND = "other_third_party"
"""The kind of a company, such as Google, that is many things to a business."""


class _Listed(Settings, frozen=True, kw_only=True):
    also_words: list[str]
    """Names that mean something else in lower case."""
    owned: dict[str, dict[str, list[str]]]
    """Names, by kind of receiver and then by owner."""
    independent: dict[str, list[str]]
    """Names that stand for their own company, by kind of receiver."""


class Company(NamedTuple):
    """A company or one of its products."""

    name: str
    owner: str
    kind: str


@cache
def load_companies() -> dict[str, Company]:
    """Return the listed companies and products, under each of their spellings."""
    listed = _listed()
    groups = [(kind, owner, names) for kind, owners in listed.owned.items() for owner, names in owners.items()]
    groups += [(kind, "", names) for kind, names in listed.independent.items()]
    companies: dict[str, Company] = {}
    for kind, owner, names in groups:
        for spellings in (each.split(" | ") for each in names):
            companies |= dict.fromkeys(spellings, Company(spellings[0], owner or spellings[0], kind))
    return companies


@cache
def lower_case_patterns() -> dict[str, list[str]]:
    """Return, by kind of receiver, a pattern for each name that can be told in a text that has lost its capitals."""
    patterns: dict[str, list[str]] = {kind: [] for kind in _listed().independent if kind != ANY_KIND}
    for spelling, company in load_companies().items():
        if company.kind != ANY_KIND and spelling not in _listed().also_words:
            patterns[company.kind].append(re.escape(spelling.lower()).replace(r"\ ", " ") + r"(?!\w)")
    return patterns


@cache
def _listed() -> _Listed:
    return load_settings(_Listed, "companies", folder="lexicons")
