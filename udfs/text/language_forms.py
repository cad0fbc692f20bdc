"""Reads the forms of a language other than English: the ends of its sentences, its dates and its names of places."""

import re
from functools import cache

from dateutil.parser import parserinfo

from smallprint.conf.language import ENGLISH, folded, load_languages
from smallprint.udfs.text.dates import StatedDate, dates_in
from smallprint.udfs.text.segment import ENGLISH_SENTENCES, SentenceForms

_SENTENCE_END = re.compile(r"[.!?][\"'”“’»)]{0,2} (?=[\"“„«(]? ?[A-ZÀ-ÖØ-Þ•])")
_ORDINALS = [f"{day:0{digits}}" for day in range(1, 32) for digits in (1, 2)]
_NUMERIC_DATE = re.compile(r"(?<![\d.])(\d\d?) ?[-./] ?(\d\d?) ?[-./] ?(?:20)?(\d\d)(?!\.?\d)")
_ORDINAL_SIGN = re.compile(r"(?<=\d)(?:o|eme)\b")


@cache
def sentence_forms(code: str) -> SentenceForms:
    """Return how the language ends its sentences."""
    if code == ENGLISH:
        return ENGLISH_SENTENCES
    language = load_languages()[code]
    words = language.abbreviations.lower().split() + _ORDINALS * language.has_ordinal_stop
    return SentenceForms(_SENTENCE_END, frozenset(opening + word for word in words for opening in ("", "(")))


@cache
def english_months(code: str) -> dict[str, str]:
    """Return the English name for each of the language's names of a month, which are without accents."""
    months = zip(load_languages()[code].months, parserinfo.MONTHS, strict=True)
    return {name: english[-1] for names, english in months for name in folded(names).split()}


def dates_in_language(text: str, code: str) -> list[StatedDate]:
    """Return the text's dates. In one that is all numbers, the day comes before the month."""
    months = english_months(code)
    translated = re.sub("[a-z]+", lambda word: months.get(word[0], word[0]), _ORDINAL_SIGN.sub("", folded(text)))
    return dates_in(_NUMERIC_DATE.sub(r"\1.\2.20\3", translated))


@cache
def _region_names(code: str) -> dict[str, re.Pattern[str]]:
    return {region: re.compile(rf"\b(?:{names})\b") for region, names in load_languages()[code].regions.items()}


def regions_named(text: str, code: str) -> tuple[str, ...]:
    """Return the ids of the regions that the text names."""
    plain = folded(text)
    return tuple(sorted(region for region, names in _region_names(code).items() if names.search(plain)))
