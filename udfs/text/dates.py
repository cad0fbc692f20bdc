"""Finds the dates that a text states, in any usual spelling."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

from smallprint.udfs.text.patterns import Searchable

_UNITS = "first second third fourth fifth sixth seventh eighth ninth".split()
_TEENS = "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth".split()
_ORDINALS = [*_UNITS, *_TEENS, "twentieth", *(f"twenty-{unit}" for unit in _UNITS), "thirtieth", "thirty-first"]
_MONTH_NAMES = sorted({name.lower() for names in parser.parserinfo.MONTHS for name in names}, key=len, reverse=True)

_MONTH = rf"(?:{'|'.join(_MONTH_NAMES)}|febuary)(?![a-z])"
_DAY = rf"(?:\d\d?(?!\d)(?: ?(?:st|nd|rd|th|er)|[º°])?|\b(?:{'|'.join(_ORDINALS).replace('-', '[- ]')}))"
_YEAR = r"(?:19[7-9]|20\d)\d(?!\d)"
_GAP = r"[-–‑/.,_ ]{0,3}(?:(?:day )?of )?(?:the )?"
_MARK = r" ?[-–‑/._] ?"
# These only find where a date stands. dateutil reads it.
_SHAPES = {
    "year_first": rf"{_YEAR}(?:{_MARK}\d\d?{_MARK}|年 ?\d\d?月 ?|{_GAP}{_MONTH}{_GAP})\d\d?(?!\d)(?:st|nd|rd|th|日)?"
    rf"(?!,? {_YEAR})",
    "compact": r"20[0-3]\d[01]\d[0-3]\d(?![-\d])",
    "day_first": rf"{_DAY}{_GAP}{_MONTH}(?:{_GAP}{_YEAR}|(?:[-/.]|,? ['’])\d\d(?![-/.,]? ?\d))(?!,? {_YEAR})",
    "month_first": rf"{_MONTH}{_GAP}{_DAY}(?:{_GAP}{_YEAR}|(?:[-/]|,? ['’]|, )\d\d(?=[.)]?$)|[-/]\d\d(?!\d))",
    "numeric": rf"\d\d?(?:{_MARK}\d\d?{_MARK}{_YEAR}|(?P<mark>[-/.])\d\d?(?P=mark)\d\d(?![-/.]?\d)| \d\d {_YEAR})",
    "month": rf"{_MONTH}(?:{_GAP}{_YEAR}| ?['’]\d\d(?!\d))|(?:\d\d? ?/ ?|[01]\d[-.]){_YEAR}(?![-/]\w)",
    "year_month": rf"{_YEAR}(?:[-/.](?:0[1-9]|1[0-2])(?![-/.]?\d)|[-/ ](?!may [a-z]){_MONTH}(?!{_GAP}\d))",
    "year": rf"{_YEAR}(?!\.\d)",
}
# A look at the first letters spares most places of a text the trial of every shape.
_FIRST_LETTERS = "".join(f"[{''.join(sorted({word[at] for word in _MONTH_NAMES + _ORDINALS}))}]" for at in range(3))
_DATE = re.compile(
    rf"(?=\d|{_FIRST_LETTERS})(?<![\d$])(?:{'|'.join(f'(?P<{name}>{shape})' for name, shape in _SHAPES.items())})", re.I
)
_MAY_HOLD_A_YEAR = re.compile(r"19[7-9]\d|20\d\d|[-/.'’]\d\d|\d, \d\d")
_NUMERIC = re.compile(r"(?<![\d.])(\d\d?) ?([-–‑/._ ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![-/.]?\d)")
_US_CONTACT = re.compile(r"\b[A-Z]{2},? \d{5}\b|(?:\([2-9]\d\d\) ?|(?<![\d+] )\b[2-9]\d\d[-.])\d{3}[-.]\d{4}\b")
"""A state with its ZIP code, or a telephone number as Americans write one."""
_US_PLACE = re.compile(r"United States|California|\bU\.S\.|\bUSA\b")
_LONGEST_BEFORE_YEAR = 60
_PARTS = re.compile(rf"\d+|{_MONTH}|{'|'.join(reversed(_ORDINALS)).replace('-', '[- ]')}")
_CUE = re.compile(
    r"updat|revis|modifi|amend|chang|review|edited|effect|in force|publish|posted|version|issued|adopted|approved"
    r"|as of|applies from|valid from|\b(?:dated?|rev|upd|eff|mod|ver)\b"
)
_ISO_LENGTHS = {"day": 10, "month": 7, "year": 4}


class StatedDate(NamedTuple):
    day: date
    """The first day of the month or year, where no more is stated."""
    precision: str
    """`day`, `month` or `year`."""
    start: int = 0
    end: int = 0
    """Where it stands in its text."""

    def isoformat(self) -> str:
        """Return as much as is stated: `2023-03-04`, `2023-03` or `2023`."""
        return self.day.isoformat()[: _ISO_LENGTHS[self.precision]]

    @classmethod
    def fromisoformat(cls, stated: str) -> "StatedDate":
        precision = next(name for name, length in _ISO_LENGTHS.items() if length == len(stated))
        return cls(date.fromisoformat(f"{stated}-01-01"[:10]), precision)


def dates_in(text: str) -> list[StatedDate]:
    """Return the text's dates in order. In `9/3/23` the month comes first, as in America; in `9.3.2023` the day."""
    if not (year := _MAY_HOLD_A_YEAR.search(text)):
        return []
    found = []
    for match in _DATE.finditer(text, max(year.start() - _LONGEST_BEFORE_YEAR, 0)):
        if read := _read(match[0].lower(), match.lastgroup or ""):
            found.append(StatedDate(*read, start=match.start(), end=match.end()))
    return found


def as_far_as_sure(stated: StatedDate, line: str, lines: Sequence[str]) -> StatedDate:
    """Settle a date such as 02-04-2026 in `line` by the rest of its text. If nothing shows the order, keep the year."""
    numbers = _NUMERIC.fullmatch(line, stated.start, stated.end)
    if not numbers or stated.day.day > 12 or stated.day.day == stated.day.month:
        return stated
    text = "\n".join(lines)
    pairs = [(int(found[1]), int(found[3])) for found in _NUMERIC.finditer(text) if dates_in(found[0])]
    day_first = {first > 12 for first, second in pairs if max(first, second) > 12}
    if not day_first and numbers[2] == "." and len(numbers[4]) == 4:
        day_first = {True}
    elif not day_first and (_US_CONTACT.search(text) or (numbers[2] == "/" and _US_PLACE.search(text))):
        day_first = {False}
    if len(day_first) != 1:
        return stated._replace(day=date(stated.day.year, 1, 1), precision="year")
    day, month = (numbers[1], numbers[3]) if day_first.pop() else (numbers[3], numbers[1])
    return stated._replace(day=date(stated.day.year, int(month), int(day)))


def dates_by_line(lines: Sequence[str]) -> list[tuple[StatedDate, int]]:
    """Return every date in the lines, each with the index of its line."""
    dated = Searchable(lines).matching(_MAY_HOLD_A_YEAR.pattern)
    return [(stated, at) for at in dated for stated in dates_in(lines[at])]


@lru_cache(maxsize=4096)
def _read(written: str, shape: str) -> tuple[date, str] | None:
    """Parse a date that matched one of `_SHAPES`. Return its day and precision, or None if there is no such day."""
    parts = [_plain(part) for part in _PARTS.findall(written)]
    year_first = shape in ("year_first", "year_month", "compact")
    if not year_first and len(parts[-1]) == 2:
        parts[-1] = ("20" if parts[-1] < "70" else "19") + parts[-1]
    day_first = shape == "day_first" or (shape == "numeric" and "." in written and written[-4:].isdigit())
    try:
        read = parser.parse("/".join(parts), default=datetime(2000, 1, 1), dayfirst=day_first, yearfirst=year_first)
    except (ValueError, OverflowError):
        return None
    return read.date(), {"month": "month", "year_month": "month", "year": "year"}.get(shape, "day")


def _plain(part: str) -> str:
    part = part.replace(" ", "-")
    if part in _ORDINALS:
        return str(_ORDINALS.index(part) + 1)
    return part if part.isdigit() else part[:3]


def has_date_cue(text: str) -> bool:
    """Return whether the text has a word such as "updated", so that extraction keeps what may date a policy."""
    return bool(_CUE.search(text.lower()))


def is_dated_line(text: str) -> bool:
    """Return whether the text has both a date and a word such as "updated"."""
    return bool(_MAY_HOLD_A_YEAR.search(text)) and has_date_cue(text) and bool(dates_in(text))
