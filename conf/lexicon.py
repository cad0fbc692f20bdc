"""The word lists in `lexicons/`, by which flows are classified and a model gets its keyword features."""

from functools import cache

from smallprint.conf.companies import lower_case_patterns
from smallprint.conf.settings import Settings, load_settings


class Category(Settings, frozen=True, kw_only=True):
    """One of the CCPA's categories of personal information, with the words that name it."""

    names: list[str]
    """The statute's own words for it."""
    examples: list[str]
    """Kinds of data that fall under it."""


class Lexicon(Settings, frozen=True, kw_only=True):
    """The English words for acts on data, for categories of data and for receivers (`lexicons/english.toml`)."""

    verbs: dict[str, list[str]]
    """The verbs of each action, such as collecting or sending."""
    irregular: dict[str, str]
    categories: dict[str, Category]
    receivers: dict[str, list[str]]
    cues: dict[str, list[str]]

    @property
    def companies(self) -> dict[str, list[str]]:
        """Patterns for the names of well-known companies in a lower-case text, by kind of receiver."""
        return lower_case_patterns()


@cache
def load_lexicon() -> Lexicon:
    return load_settings(Lexicon, "english", folder="lexicons")
