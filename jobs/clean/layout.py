"""Gives input files the site and date that their paths name, and tells the user what was understood."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

from smallprint.conf.errors import InputError
from smallprint.conf.settings import Reading
from smallprint.jobs.clean.documents import storable
from smallprint.jobs.runtime.progress import say
from smallprint.lake.sources import Source
from smallprint.udfs.clean.layout import SiteAndDay, infer_layout
from smallprint.udfs.clean.layout_pattern import by_pattern
from smallprint.udfs.clean.sites import site_key, site_of

if TYPE_CHECKING:
    from smallprint.lake.lake import Lake

_ARCHIVES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst")
_PARTS_OF_A_SITE = re.compile(r"(?:/(?:privacy[-_ ]?(?:policy|notice)?|policy|legal|en))+$", re.I)
_SHOWN = 3
SourceGroup = tuple[Reading, list[Source]]
"""Sources that are read with the same options."""


def with_layout(sources: Sequence[Source], reading: Reading) -> list[Source]:
    """Return the same sources, in order, each with its site and date."""
    refuse_unmatched(sources, reading.layout)
    return with_layouts([(reading, list(sources))])[0][1]


def with_layouts(groups: Sequence[SourceGroup]) -> list[SourceGroup]:
    """Give each source the site and date that its path names, under the options of its group."""
    files = [source for _, sources in groups for source in sources if not source.version]
    # A layout is worked out from all the paths, whichever options they have.
    worked_out = cache(lambda order: _inferred(files, order))
    by_options: dict[tuple[str | None, str | None], list[Source]] = defaultdict(list)
    for reading, sources in groups:
        by_options[reading.layout, reading.date_order] += [source for source in sources if not source.version]
    named: dict[str, SiteAndDay] = {}
    for (pattern, order), own in by_options.items():
        found = _by_pattern(own, pattern, order) if pattern else worked_out(order)
        named |= {source.location: _or_as_before(found[source.location], source) for source in own}
    for line in _layout_summary(named):
        say(storable(line))
    return [
        (reading, [_with(source, named[source.location]) if source.location in named else source for source in sources])
        for reading, sources in groups
    ]


def _or_as_before(named: SiteAndDay, source: Source) -> SiteAndDay:
    """Keep a file's earlier site and date if its path now gives less, as when it is named without its folder."""
    says_less = (source.site and not named.site) or (source.day and not named.day)
    return SiteAndDay(source.site, source.day, "as before") if says_less else named


def may_fit_layout(source: Source, pattern: str | None) -> bool:
    """Return whether the layout fits the file's path, or may fit the paths inside it."""
    if not pattern or source.location.lower().endswith(_ARCHIVES):
        return True
    return bool(by_pattern([source.location], pattern, None)[0].pattern)


def _with(source: Source, named: SiteAndDay) -> Source:
    # In the stamp, so that a file is read again when its folder comes to be understood otherwise.
    return source._replace(site=named.site, day=named.day, stamp=f"{source.stamp} {named.site!a} {named.day}")


def refuse_unmatched(sources: Sequence[Source], pattern: str | None) -> None:
    """Refuse a layout that the user gave, if it fits none of the files."""
    files = [source for source in sources if not source.version]
    if files and not any(may_fit_layout(source, pattern) for source in files):
        raise InputError(f"No file matches the layout {pattern!r}. One of the paths is {storable(files[0].given)}.")


def _by_pattern(files: list[Source], pattern: str, order: str | None) -> dict[str, SiteAndDay]:
    locations = [source.location for source in files]
    return dict(zip(locations, by_pattern(locations, pattern, order), strict=True))


def _inferred(files: list[Source], order: str | None) -> dict[str, SiteAndDay]:
    """Infer each file's site and date. Sibling folders are taken together, so `captures/*` equals `captures`."""
    loose = [source.location.split("/")[:-1] for source in files if not source.root]
    shared = "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, zip(*loose, strict=False)))
    groups: dict[str, list[str]] = defaultdict(list)
    for source in files:
        root = _PARTS_OF_A_SITE.sub("", source.root or shared)
        groups[posixpath.dirname(root)].append(source.location)
    named: dict[str, SiteAndDay] = {}
    for above, locations in groups.items():
        paths = [location.removeprefix(above).lstrip("/") for location in locations]
        named |= dict(zip(locations, infer_layout(paths, order, above=above), strict=True))
    return named


def _layout_summary(named: dict[str, SiteAndDay]) -> list[str]:
    """Return the lines that tell the user what the paths gave."""
    read = [each for each in named.values() if each.site or each.day]
    lines = []
    if read:
        sites = {site_key(each.site) for each in read if each.site}
        years = sorted({each.day.year for each in read if each.day})
        patterns = [f"`{pattern}`" for pattern, _ in Counter(each.pattern for each in read).most_common()]
        counted = (
            f"1 site ({next(each.site for each in read if each.site)})" if len(sites) == 1 else f"{len(sites):,} sites"
        )
        span = " to ".join(map(str, sorted({*years[:1], *years[-1:]})))
        lines.append(f"layout: {', '.join(filter(None, (counted if sites else '', span)))}, from {_some(patterns)}")
        if unread := [path for path, each in named.items() if not each.pattern]:
            lines.append(f"layout: {_files(unread)} no site or date, such as {unread[0]}; --layout takes a pattern")
    if ambiguous := [path for path, each in named.items() if each.is_ambiguous]:
        lines.append(
            f"layout: {_files(ambiguous)} a date that may be month or day first, such as {ambiguous[0]}; "
            "give --date-order mdy or dmy"
        )
    return lines


def _files(paths: list[str]) -> str:
    return "1 path names" if len(paths) == 1 else f"{len(paths):,} paths name"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_SHOWN]) + f" and {len(names) - _SHOWN:,} more" * (len(names) > _SHOWN)


def warn_of_mixed_sites(captures: Iterable[tuple[str | None, str | None]]) -> None:
    """Warn of a site whose URLs are of several businesses, given each document's site and URL.

    `acme.com` and `acme.co.uk` count as one.
    """
    urls: dict[str, dict[str, None]] = defaultdict(dict)
    for site, url in captures:
        if site and url:
            urls[site][url] = None
    domains: dict[str, dict[str, str]] = defaultdict(dict)
    for site, own in urls.items():
        for domain in filter(None, map(site_of, own if len(own) > 1 else ())):
            domains[site].setdefault(domain.partition(".")[0], domain)
    mixed = sorted(site for site, found in domains.items() if len(found) > 1)
    for site in mixed[:_SHOWN]:
        say(
            f"warning: the captures of the site {site} come from {_some(sorted(domains[site].values()))}. If those are "
            "different businesses, its changes are false: name the sites with --layout or in a column."
        )
    if len(mixed) > _SHOWN:
        say(f"warning: so do those of {_some(mixed[_SHOWN:])}")


def warn_of_mixed_sites_in(lake: "Lake") -> None:
    # Not at the top, so that `check` starts without Arrow.
    from smallprint.lake.files import read_row_groups
    from smallprint.lake.schemas import DOCUMENTS

    groups = read_row_groups(lake.storage, lake.files(DOCUMENTS), ["site", "url"])
    warn_of_mixed_sites(each for rows in groups for each in zip(*rows.to_pydict().values(), strict=True))
