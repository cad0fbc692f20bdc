"""Capture dates as people and spreadsheets write them. An ambiguous one is refused, never guessed."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from smallprint.udfs.clean.refusal import Refusal

_NUMERIC = re.compile(r"(\d\d?)[-/. ](\d\d?)[-/. ](\d{4}|\d\d)(?:[ T,].*)?")
_YEAR_FIRST = re.compile(
    r"(\d{4}) ?[-/._年] ?(\d\d?) ?[-/._月] ?(\d\d?)(?!\d).*"
    r"|((?:19|20)\d\d)(\d\d)(\d\d)(?:[T_ -].*|(?:\d\d){1,3}(?:\d{3})?)?"
)
_MISSING = frozenset(("", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "\\n"))
_YEARS = range(1990, 2100)


class AmbiguousDate(Refusal):
    """The refusal of a date that may be month or day first."""


def capture_date(value: object, order: str | None) -> date | None:
    """Parse a cell as the day written, or None if it is blank. `order` is `mdy` or `dmy`."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    text = _tidy(value)
    if text.lower() in _MISSING:
        return None
    try:
        if (found := _parse(text, order)).year in _YEARS:
            return found
    except (ValueError, OverflowError, OSError):
        pass
    raise Refusal("unreadable", f"the date {text[:40]!r} is not a day that can be read; write it as YYYY-MM-DD")


def date_order(values: Iterable[object]) -> str | None:
    """Return `mdy` or `dmy` if a column's dates show exactly one of these orders."""
    pairs = [(int(match[1]), int(match[2])) for value in values if (match := _NUMERIC.fullmatch(_tidy(value)))]
    orders = {"dmy" if first > 12 else "mdy" for first, second in pairs if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


def _tidy(value: object) -> str:
    return "" if value is None else " ".join(str(value).split()).lstrip("'")


def _parse(text: str, order: str | None) -> date:
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = (int(part) for part in match.groups() if part)
        return date(year, month, day)
    if match := _NUMERIC.fullmatch(text):
        first, second, year = map(int, match.groups())
        if order is None and first != second and max(first, second) <= 12:
            raise AmbiguousDate(
                "unreadable", f"the date {text!r} may be month or day first; give --date-order mdy or dmy"
            )
        month, day = (second, first) if order == "dmy" or (order is None and first > 12) else (first, second)
        return date(year if year > 99 else year + (1900 if year >= 90 else 2000), month, day)
    if re.fullmatch(r"\d+(?:\.\d+)?", text):
        number = float(text)
        if number < 100_000:  # a spreadsheet's count of days
            return date(1899, 12, 30) + timedelta(int(number))
        return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC).date()
    # dateutil fills in what is missing, so two different defaults expose a partial date.
    one, other = (
        parser.parse(text, default=datetime(year, year - 2000, year - 2000), ignoretz=True) for year in (2001, 2003)
    )
    if one != other:
        raise ValueError(text)
    return one.date()
