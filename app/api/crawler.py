"""The crawler, in Python."""

import importlib.util
from typing import Any

from smallprint.api.arguments import Day, Place, as_settings, parse_day
from smallprint.conf.crawling import WAYBACK_INDEX, Crawling
from smallprint.conf.errors import InputError
from smallprint.conf.profile import load_profile


def crawl(
    sites: Place,
    out: Place,
    *,
    since: Day = None,
    until: Day = None,
    cdx: str = WAYBACK_INDEX,
    delay: float = 1.0,
    timeout: float = 30.0,
    max_mb: int = 16,
    contact: str | None = None,
    allow_private: bool = False,
    browser: bool = True,
    profile: Place = "local",
    verbose: bool = False,
) -> list[dict[str, Any]]:
    """Capture the policies of the sites in a file, and return a row for each. `since` is --from, and `until` --to."""
    if missing := [name for name in ("protego", "playwright") if not importlib.util.find_spec(name)]:
        raise InputError(f"The crawler needs {missing[0]}. Run `pip install '.[crawl]'` in the checkout.")
    from smallprint.jobs.crawl.job import crawl, read_entries
    from smallprint.jobs.runtime.engines import Engines

    span = {"since": _whole_day(since, "-01-01"), "until": _whole_day(until, "-12-31"), "index": cdx}
    bounds = {"delay": delay, "timeout": timeout, "most_mb": max_mb, "allow_private": allow_private}
    settings = as_settings(Crawling, **span, **bounds, contact=contact, browser=browser)
    return crawl(read_entries(sites), out, settings, Engines(load_profile(profile), verbose=verbose))


def _whole_day(given: Day, rest: str) -> Day:
    """Parse a date, completing a bare year with `rest`, which is its first or its last day."""
    return parse_day(given + rest if isinstance(given, str) and len(given) == 4 else given)
