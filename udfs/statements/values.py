"""Reads the value that a statement gives, where its topic has one. Values are forms, such as numbers and addresses."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from math import ceil
from typing import NamedTuple

from smallprint.conf.region import reaches
from smallprint.conf.term import bundled_terms
from smallprint.udfs.statements.places import named_places
from smallprint.udfs.text.segment import Segment

_TOLL_FREE = re.compile(
    r"(?<!\d)1?8(?:00|33|44|55|66|77|88)[-.)‐‑– ]{0,3}"
    r"(?:\d{3}[-.‐‑– ]?\d{4}\b|[a-z0-9]{1,7}-[a-z0-9-]{2,}\b|[a-z]{7,}\b)"
)
_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: at for at, word in enumerate(_SMALL.split(), 1)} | {
    word: 10 * at for at, word in enumerate(_TENS.split(), 2)
}
_WORD = rf"(?:{'|'.join(_WORDS)}|hundred)\b"
_NUMBER = rf"\b(?:(?<!\d[.,])\d{{1,4}}(?:\.\d)?(?!\d)|{_WORD}(?:[-‐‑– ](?:(?<=hundred )and )?{_WORD}){{0,3}})"
_DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "fortnight": 14, "month": 30, "year": 365}
_PERIOD = re.compile(
    rf"(?P<number>{_NUMBER}|\ban?\b)\)?(?: ?\([\w -]{{1,30}}\))?[-‐‑– ]?"
    rf"(?:(?:calendar|business|working|full|additional|more|further|consecutive) ){{0,2}}"
    rf"(?P<unit>{'|'.join(_DAYS_IN)})s?\b"
)
_AGE = re.compile(rf"(?<![$§/]){_NUMBER}(?![.,/:]\d|\)? (?:u\.?s\.?c|c\.?f\.?r|(?:business )?days|hours|months))")
_AGES = range(6, 26)
_CLAUSE_END = re.compile(r"[,;] | (?:and|or|but) | \((?=[^()]{14})")
_ACKNOWLEDGED_DAYS = 15


class Period(NamedTuple):
    """A length of time as a passage gives it, and where."""

    number: float
    unit: str
    start: int
    end: int

    @property
    def days(self) -> int:
        return ceil(self.number * _DAYS_IN[self.unit])

    def __str__(self) -> str:
        return f"{self.number:g} {self.unit}{'s' * (self.number != 1)}"


def periods(passage: str) -> Iterator[Period]:
    """Yield the lengths of time in a passage, such as "forty-five (45) calendar days" or "a month"."""
    for found in _PERIOD.finditer(passage.lower()):
        yield Period(_number(found["number"]), found["unit"], *found.span())


def _number(written: str) -> float:
    if written[0].isdecimal():
        return float(written)
    number = 0
    for word in re.findall(r"[a-z]+", written):
        number = max(number, 1) * 100 if word == "hundred" else number + _WORDS.get(word, 0)
    return number or 1


def _days(passage: str) -> str | None:
    """Return a deadline in days.

    Of several periods it is the first of over 15 days and under a year, if any is. Shorter ones tend to be for an
    acknowledgement, later ones for an extension, and a year for how far back a request reaches.
    """
    days = [period.days for period in periods(passage) if period.days not in (360, 365)]
    return str(next((each for each in days if each > _ACKNOWLEDGED_DAYS), max(days))) if days else None


def _age(passage: str) -> str | None:
    """Return the lowest number that can be an age limit."""
    numbers = (int(_number(found[0])) for found in _AGE.finditer(passage.lower()))
    ages = [number for number in numbers if number in _AGES]
    return str(min([age for age in ages if age >= 12] or ages)) if ages else None


NUMBER_FORMS: dict[str, Callable[[str], str | None]] = {"days": _days, "age": _age}
"""The readers of a number, by the name that a term gives as its `form`."""


def number_for_region(form: str, passage: str, region: str) -> str | None:
    """Return a region's number, if a passage ties several to places, as in "45 days, or a month in Europe"."""
    read = NUMBER_FORMS[form]
    clauses = [(clause, number) for clause in _CLAUSE_END.split(passage) if (number := read(clause))]
    places = named_places([Segment(clause, "", "paragraph", 0) for clause, _ in clauses]) if len(clauses) > 1 else []
    own = [place.position for place in places if reaches(place.regions, region)]
    unplaced = [at for at in range(len(clauses)) if all(place.position != at for place in places)]
    return read("; ".join(clauses[at][0] for at in own or unplaced)) if places else None


@cache
def _readers() -> dict[str, Callable[[str], str | None]]:
    numbers = {
        clue.topic: NUMBER_FORMS[term.form] for term in bundled_terms().values() if term.form for clue in term.clues
    }
    return numbers | dict.fromkeys(("request_methods.phone", "contact.phone"), _kind_of_phone)


def _kind_of_phone(passage: str) -> str | None:
    """Return `toll_free` or `phone`. A North American number decides, whatever the passage calls it.

    A bare "call us" gives neither, since the number that follows it may be either.
    """
    passage = passage.lower()
    is_called_free = re.search("toll[- ]?free", passage) and not re.search(r"\d{3}\W{1,2}\d{3}\W\d{4}", passage)
    if is_called_free or _TOLL_FREE.search(passage):
        return "toll_free"
    return "phone" if re.search(r"\d(?:\W{0,3}\d){5}", passage) else None


def value_of(topic: str, passage: str) -> str | None:
    """Return the value that a passage gives on a topic, or None."""
    reader = _readers().get(topic)
    return reader(passage) if reader else None
