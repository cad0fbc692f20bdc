"""The languages besides English that are read. Each is a folder in `languages/`, named by its ISO 639-1 code."""

import re
import unicodedata
from functools import cache
from typing import Annotated

import msgspec

from smallprint.conf.region import load_regions
from smallprint.conf.settings import FOLDER, Settings, load_settings

ENGLISH = "en"
LANGUAGES = FOLDER / "languages"
SETTINGS, WEIGHTS = "language.toml", "weights.npz"
LANGUAGE_TOPIC = "language"
"""The topic of the statement whose value is a text's language. An English text has none."""
NOT_ASSESSED = "not_assessed"


class Language(Settings, frozen=True, kw_only=True):
    """The forms of one language. Its word lists are strings with spaces between the words."""

    name: str
    """In English, such as "German"."""
    abbreviations: str
    """The words after which a full stop ends no sentence."""
    has_ordinal_stop: bool = False
    """Whether a full stop makes a number an ordinal, as in "25. Mai"."""
    months: Annotated[tuple[str, ...], msgspec.Meta(min_length=12, max_length=12)]
    """The names of each month, January's first."""
    policy_links: tuple[str, ...]
    """What a link to a privacy policy says, for the crawler."""
    regions: dict[str, str]
    """The names of places, by the ids of `regions/`, as regular expressions over lower case without accents."""
    cues: dict[str, str]
    """Groups of words that are alike, where `*` stands for any letters. They are the model's features, and no rules."""
    never_absent: tuple[str, ...] = ()
    """The labels that are not assessed unless found. Nearly every policy makes them, so most gaps would be false."""

    def __post_init__(self) -> None:
        for region, names in self.regions.items():
            if region not in load_regions():
                raise ValueError(f"{region!r} is not the id of a region")
            try:
                re.compile(names)
            except re.error as error:
                raise ValueError(f"the names of {region!r} are no regular expression: {error}") from None


@cache
def load_languages() -> dict[str, Language]:
    """Return every language that has a folder, by its code. One with no weights can be trained, but not read."""
    paths = sorted(LANGUAGES.glob(f"*/{SETTINGS}"))
    return {path.parent.name: load_settings(Language, path, folder="languages") for path in paths}


@cache
def readable_languages() -> dict[str, Language]:
    """Return the languages that have their weights, by code."""
    return {code: each for code, each in load_languages().items() if (LANGUAGES / code / WEIGHTS).is_file()}


def not_read_in(code: str, label: str | None = None) -> str:
    """Return the reason for `not_assessed` where a text's language has no model for what was asked, or a weak one."""
    language = load_languages().get(code)
    name = language.name if language else code
    if language and label in language.never_absent:
        return f"the policy is in {name}, in which this disclosure is too often missed to be called absent"
    return f"the policy is in {name}, which is read only for the disclosures of the GDPR"


def without_accents(text: str) -> str:
    """Return the text in lower case, with no accents and no soft hyphens."""
    return re.sub("[\u0300-\u036f\u00ad]", "", unicodedata.normalize("NFKD", text.casefold().replace("œ", "oe")))


def folded(text: str) -> str:
    """Return the text in lower case and ASCII. Accents are dropped, and other signs become spaces."""
    return re.sub(r"[^\0-\x7f]", " ", without_accents(text))
