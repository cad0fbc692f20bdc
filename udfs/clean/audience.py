"""Whether a policy was written for the United States or for another region, and what shows it."""

import math
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from smallprint.conf.audience import Cue, load_audience_cues
from smallprint.conf.language import ENGLISH, readable_languages
from smallprint.models.common import AUDIENCE, common_arrays
from smallprint.udfs.text.patterns import Phrases, may_match
from smallprint.udfs.text.sentence import Span

_LOCALE = re.compile(
    r"\.(?:uk|au|nz|ie|ca|de|fr|nl|eu|in|za|sg)(?:/|$)|/(?:en[-_](?:gb|au|ca|ie|in|nz|eu|sg)|uk|eea|eu)(?:/|$)"
)
_US_ADDRESS = re.compile(r"[a-z], (?:[a-z]{2}|[a-z ]{4,14}) \d{5}(?:-\d{4})?\b(?! [a-z]+, )")
_OPENING, _CLOSING, _USUAL_LENGTH = 2500, 1500, 5000
"""In characters."""


class Audience(NamedTuple):
    region: str
    start: int | None = None
    """Where in the text the first words that show it begin, if any do."""


def audience_of(text: str, url: str | None = None, language: str = ENGLISH) -> Audience:
    """Return the region that a lower-case text is for.

    Naming US law outweighs most else, since a global policy names other laws too.
    """
    if language in readable_languages():
        return Audience("non_us")
    known = load_audience_cues()
    american = _first_spans(text, known.us_laws)
    if len(american) > 1:
        return Audience("us", min(american)[0])
    for cue in known.cues.values():
        if cue.decides and _cue_spans(text, cue):
            return Audience("non_us", min(_cue_spans(text, cue))[0])
    if american:
        return Audience("us", min(american)[0])
    if "united states" not in text and len(foreign := _first_spans(text, known.other_laws)) > 1:
        return Audience("non_us", min(foreign)[0])
    if is_foreign_address(url):
        return Audience("non_us")
    if _is_american_business(text):
        return Audience("unknown")
    weights = common_arrays(AUDIENCE)
    weighed = {name: float(weights[name]) * value for name, value in cue_values(text).items()}
    if weights["bias"] + sum(weighed.values()) <= 0:
        return Audience("unknown")
    strongest = max(weighed, key=weighed.__getitem__)
    return Audience("non_us", min(_cue_spans(text, known.cues[strongest]))[0])


def is_foreign_address(url: str | None) -> bool:
    """Return whether a URL's domain or path names a country other than the United States."""
    return bool(url and _LOCALE.search(url.lower()))


def _is_american_business(text: str) -> bool:
    """Return whether the text opens with a US form of company or ends with a US address, and with no foreign company.

    Such a business may name the GDPR and spell as the British do, and still be writing for Americans.
    """
    cues = load_audience_cues().cues
    is_american = _cue_spans(text, cues["american_company"]) or _US_ADDRESS.search(text[-_CLOSING:])
    return bool(is_american) and not _cue_spans(text, cues["foreign_company"])


def cue_values(text: str) -> dict[str, float]:
    """Return the features of the audience regression: for each weighed cue, log(1 + its count in the text)."""
    scale = max(_USUAL_LENGTH / (len(text) + 1), 1)
    return {
        name: math.log1p(
            len(_cue_spans(text, cue)) if cue.pattern else scale * sum(map(text.count, _present(text, cue.phrases)))
        )
        for name, cue in load_audience_cues().cues.items()
        if not cue.decides
    }


def laws_named(text: str) -> dict[str, int]:
    """Map `us`, `europe` and `other` to where the text first names their law, if it does. Europe takes two terms."""
    known = load_audience_cues()
    least = {"us": (known.us_laws, 1), "europe": (known.european_laws, 2), "other": (known.other_laws, 1)}
    spans = {area: _first_spans(text, phrases) for area, (phrases, _) in least.items()}
    return {area: min(spans[area])[0] for area, (_, count) in least.items() if len(spans[area]) >= count}


def _cue_spans(text: str, cue: Cue) -> list[Span]:
    if cue.pattern:
        opening = text[:_OPENING]
        return [found.span() for found in re.finditer(cue.pattern, opening)] if may_match(cue.pattern, opening) else []
    return _first_spans(text, cue.phrases)


def _first_spans(text: str, phrases: Iterable[str]) -> list[Span]:
    starts = ((text.find(phrase), len(phrase)) for phrase in _present(text, phrases))
    return [(start, start + length) for start, length in starts]


def _present(text: str, phrases: Iterable[str]) -> Iterable[str]:
    return filter(_found_in(text).__contains__, phrases)


@lru_cache(1)
def _found_in(text: str) -> frozenset[str]:
    return _all_phrases().found_in(text)


@cache
def _all_phrases() -> Phrases:
    known = load_audience_cues()
    of_cues = (phrase for cue in known.cues.values() for phrase in cue.phrases)
    return Phrases([*known.us_laws, *known.european_laws, *known.other_laws, *of_cues])
