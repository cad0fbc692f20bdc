"""What one name in a path says: a capture date, a domain, a business, or nothing."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from smallprint.udfs.clean.sites import is_domain
from smallprint.udfs.text.dates import dates_in

_EXTENSIONS = re.compile(
    r"(?:\.(?:[smx]?html?|mht|txt|text|md|markdown|pdf|docx?|odt|rtf|php|aspx?|jsp|xml|webarchive|jsonl?|ndjson|[ct]sv"
    r"|xlsx|parquet|w?arc|wacz|wet|zip|tar|tgz|gz|bz2|xz|zst))+$",
    re.I,
)
_TIME = (
    r"(?:(?:[-_T ]| at )[0-2]\d[-_:.h]?[0-5]\d(?:[-_:.m]?[0-5]\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z|[-+]\d\d:?\d\d)?(?!\d))?"
)
_YEAR_FIRST = re.compile(
    rf"(?<!\d)(199\d|20\d\d)(?:[-_. ](\d\d?)[-_. ](\d\d?)(?!\d){_TIME}"
    rf"|(?<![a-f]\d{{4}})(\d\d)(\d\d)(?:(?:\d\d){{1,3}}(?:\d{{3}})?(?:(?:id|if|im)_)?(?!\d)|(?!\d){_TIME}))"
)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)[-_. ](\d\d?)[-_. ](199\d|20\d\d)(?!\d)")
_DOMAIN = re.compile(r"(?:[a-z0-9][a-z0-9-]*\.)+[a-z]{2,}", re.I)
_COMMON_WORDS = (
    "privacy policy policies privacypolicy notice notices statement legal terms cookie cookies ccpa gdpr "
    "california pp index default home page pages about help doc docs document documents content text txt html pdf "
    "md raw clean cleaned capture captures captured snapshot snapshots archive archives archived wayback web "
    "crawl crawls download downloads data corpus files site sites websites http https www history version "
    "versions rev copy final draft old new current latest updated update effective saved batch part run v en us "
    "uk gb eu of the and "
).split()
_COMMON = re.compile(rf"(?:{'|'.join(_COMMON_WORDS)})\d*|\d+|(?=.*\d)[0-9a-f]{{7,}}|", re.I)
_SEPARATORS = re.compile(r"[-_ .,:()\[\]]+")
_OF_THE_DOCUMENT = re.compile(
    r"(?:^|[-_ .]+)(?:privacy[-_ ]?(?:policy|notice|statement)?|policy|snapshot|copy|final|v\d+|\(\d+\))(?![a-z0-9])",
    re.I,
)


class PathPart(NamedTuple):
    """One folder or file name of a path, split into its date and the rest."""

    written: str
    day: date | None
    label: str
    """What is left without the date, the extension and words such as "privacy policy". It may name a business."""
    is_domain: bool
    is_ambiguous: bool = False
    """Whether it holds a date that may be month or day first."""

    @property
    def is_dated(self) -> bool:
        return bool(self.day) or self.is_ambiguous


def without_extensions(name: str) -> str:
    return _EXTENSIONS.sub("", name)


@lru_cache(maxsize=65536)
def read_path_part(written: str, order: str | None, *, is_file: bool) -> PathPart:
    """Split a folder or file name. `order` is `mdy` or `dmy`, for a date such as 01-02-2024."""
    stem = without_extensions(written) if is_file else written
    day, start, end, is_ambiguous = _date_in(stem, order)
    rest = f"{stem[:start].rstrip('-_. ')} {stem[end:].lstrip('-_. ')}".strip()
    domain = next(filter(is_domain, _DOMAIN.findall(rest)), None)
    return PathPart(written, day, domain or _without_common_words(rest), bool(domain), is_ambiguous)


def numeric_dates(paths: list[str]) -> list[str]:
    """Return the paths' dates that end in the year, which may show whether the day or the month comes first."""
    return ["/".join(found) for path in paths for found in _YEAR_LAST.findall(_YEAR_FIRST.sub("", path))]


def _date_in(stem: str, order: str | None) -> tuple[date | None, int, int, bool]:
    """Return a name's date, its start and end, and whether it may be month or day first."""
    for match in _YEAR_FIRST.finditer(stem):
        if day := _day(*(int(part) for part in match.groups() if part)):
            return day, *match.span(), False
    if numeric := _YEAR_LAST.search(stem):
        first, second, year = map(int, numeric.groups())
        readings = {"mdy": _day(year, first, second), "dmy": _day(year, second, first)}
        possible = set(filter(None, readings.values()))
        if possible:
            day = possible.pop() if len(possible) == 1 else readings.get(order or "")
            return day, *numeric.span(), day is None
    for found in dates_in(stem):
        if found.precision == "day" and re.search("[A-Za-z]{3}", stem[found.start : found.end]):
            return found.day, found.start, found.end, False
    return None, 0, 0, False


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _without_common_words(text: str) -> str:
    if all(map(_COMMON.fullmatch, _SEPARATORS.split(text))):
        return ""
    # "New York Times" keeps its common words. Only those that name the document or its version go.
    return _OF_THE_DOCUMENT.sub("", text).strip("-_ .,")
