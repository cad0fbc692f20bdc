"""The dated rules that turn what a text contains into a verdict."""

from datetime import date
from pathlib import Path

from smallprint.conf.settings import Settings, fingerprint, load_settings

MANDATES = tuple(f"L{number}" for number in range(1, 13))


class Rule(Settings, frozen=True, kw_only=True):
    mandate: str
    title: str
    requires: str
    citation: str
    in_force_from: date
    accepts_none: bool = False
    """Whether saying "we do not do this" meets the mandate."""
    none_covers_sharing_from: date | None = None
    """From this day on, denying sale is not enough: sharing must be denied too."""


class Rules(Settings, frozen=True, kw_only=True):
    name: str
    caveat: str
    rules: tuple[Rule, ...]

    def __post_init__(self) -> None:
        named = [rule.mandate for rule in self.rules]
        if not named or len(set(named)) < len(named) or set(named) - set(MANDATES):
            raise ValueError(f"each rule needs a mandate of its own from L1 to L12, got {named}")

    @property
    def id(self) -> str:
        return f"ccpa-{fingerprint(self, length=8)}"


def load_rules(name_or_path: str | Path = "ccpa") -> Rules:
    return load_settings(Rules, name_or_path, folder="rulebooks")
