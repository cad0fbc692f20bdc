"""A layout that the user spells out, such as `{site}/legal/{date}`."""

import re
from collections.abc import Sequence
from datetime import date

from smallprint.conf.errors import InputError
from smallprint.udfs.clean.capture_dates import date_order
from smallprint.udfs.clean.layout import SiteAndDay
from smallprint.udfs.clean.names import numeric_dates, read_path_part, without_extensions

_MONTH = r"(?:\d\d?|[A-Za-z]{3,9})"
_TIME = r"[-_T ]?\d\d[-_:.]?\d\d(?:[-_:.]?\d\d)?Z?"
_FIELDS = {
    "{site}": r"(?P<site>[^/]+?)",
    "{date}": (
        rf"(?P<date>(?:\d{{8}}|\d{{4}}[-_. ]{_MONTH}[-_. ]\d\d?)(?:{_TIME}|\d\d)?(?:id_)?"
        rf"|{_MONTH}[-_. ]{_MONTH},?[-_. ]\d{{4}})"
    ),
    "{year}": r"(?P<year>\d{4})",
    "{month}": r"(?P<month>\d\d?)",
    "{day}": r"(?P<day>\d\d?)",
    "**/": r"(?:.*/)?",
    "**": r".*",
    "*": r"[^/]*?",
}
_FIELD = re.compile(r"(\{[^{}]*\}|\*\*/?|\*)")


def compile_layout(pattern: str) -> re.Pattern[str]:
    """Turn a layout into a regular expression that matches the end of a path."""
    parts = _FIELD.split(pattern.replace("\\", "/").removeprefix("./"))
    fields = [part for part in parts[1::2] if part[0] == "{"]
    is_known = set(fields) <= set(_FIELDS) and not set("{}") & set("".join(parts[::2]))
    if not fields or not is_known or len(set(fields)) < len(fields):
        raise InputError(
            f"The layout {pattern!r} is not valid. It takes {{site}}, and {{date}} or {{year}}, {{month}} and {{day}}, "
            "each at most once, with * for any part of a name and ** for any folders."
        )
    return re.compile("(?:^|/)" + "".join(_FIELDS.get(part) or re.escape(part) for part in parts) + "$")


def by_pattern(paths: Sequence[str], pattern: str, order: str | None) -> list[SiteAndDay]:
    """Read the site and date of each path by the user's layout."""
    layout = compile_layout(pattern)
    order = order or date_order(numeric_dates(list(paths)))
    found = (layout.search(without_extensions(path)) or layout.search(path) for path in paths)
    return [_named(match.groupdict(), pattern, order) if match else SiteAndDay() for match in found]


def _named(fields: dict[str, str], pattern: str, order: str | None) -> SiteAndDay:
    if "year" in fields:
        try:
            day = date(int(fields["year"]), int(fields.get("month", 1)), int(fields.get("day", 1)))
        except ValueError:
            return SiteAndDay()
        return SiteAndDay(fields.get("site"), day, pattern)
    name = read_path_part(fields.get("date", ""), order, is_file=False)
    return SiteAndDay(fields.get("site"), name.day, pattern, name.is_ambiguous)
