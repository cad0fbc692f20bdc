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
_OPENING, _USUAL_LENGTH = 2500, 5000
"""In characters."""


class Audience(NamedTuple):
    region: str
    evidence: str | None = None


def audience_of(text: str, url: str | None = None, language: str = ENGLISH) -> Audience:
    """Return the region that a lower-case text is for.

    Naming US law outweighs most else, since a global policy names other laws too.
    """
    if language in readable_languages():
        return Audience("non_us", f"written in {readable_languages()[language].name}")
    known = load_audience_cues()
    american = _first_spans(text, known.us_laws)
    if len(american) > 1:
        return _with_evidence("us", text, american)
    for cue in known.cues.values():
        if cue.decides and _cue_spans(text, cue):
            return _with_evidence("non_us", text, _cue_spans(text, cue))
    if american:
        return _with_evidence("us", text, american)
    if "united states" not in text:
        if url and _LOCALE.search(url.lower()):
            return Audience("non_us", url)
        foreign = _first_spans(text, known.other_laws)
        if len(foreign) > 1:
            return _with_evidence("non_us", text, foreign)
    weights = common_arrays(AUDIENCE)
    weighed = {name: float(weights[name]) * value for name, value in cue_values(text).items()}
    if weights["bias"] + sum(weighed.values()) <= 0:
        return Audience("unknown")
    strongest = max(weighed, key=weighed.__getitem__)
    return _with_evidence("non_us", text, _cue_spans(text, known.cues[strongest]))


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


def laws_named(text: str) -> list[str]:
    """Return whose law the text names: any of `us`, `europe` and `other`. Europe's takes two terms."""
    known = load_audience_cues()
    least = {"us": (known.us_laws, 1), "europe": (known.european_laws, 2), "other": (known.other_laws, 1)}
    return [area for area, (phrases, count) in least.items() if len(_first_spans(text, phrases)) >= count]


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


def _with_evidence(region: str, text: str, places: list[Span]) -> Audience:
    """Return the region, with the words around the first of `places` as its evidence."""
    start, end = min(places)
    before = text[max(start - 80, 0) : start].split(" ")[-9:]
    after = text[end : end + 80].split(" ")[:9]
    return Audience(region, " ".join(before) + text[start:end] + " ".join(after))
