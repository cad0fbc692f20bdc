"""The vague terms, and the marks of policy generators, that `lexicons/measures.toml` lists."""

from functools import cache

from smallprint.conf.settings import Positive, Settings, load_settings


class Generator(Settings, frozen=True, kw_only=True):
    """What shows that a tool or a published template wrote a policy."""

    credits: tuple[str, ...] = ()
    """Lines that name the generator. One is enough."""
    phrases: tuple[str, ...] = ()
    """Wording of its template."""
    least: Positive = 3
    """How many of the phrases are enough."""


class MeasureWords(Settings, frozen=True, kw_only=True):
    """The vague terms by category, and the generators by name."""

    vague_terms: dict[str, list[str]]
    generators: dict[str, Generator]


@cache
def load_measure_words() -> MeasureWords:
    return load_settings(MeasureWords, "measures", folder="lexicons")
