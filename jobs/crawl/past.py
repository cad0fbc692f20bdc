"""Takes a site's past policies from a Wayback-style archive: for each page, the last capture of each quarter."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import unquote_plus, urlencode, urljoin, urlsplit

from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.jobs.crawl.fetcher import Fetcher, FetchFailure
from smallprint.jobs.crawl.pages import KeptPage, Visit, read_response
from smallprint.udfs.crawl.addresses import web_url
from smallprint.udfs.crawl.links import Link

_ROWS_A_PAGE = 5000
_MOST_INDEX_PAGES = 40
_TRIES_A_QUARTER = 3
_REPLAYED = re.compile(r"/(\d{14})id_/")


def visit_past(start: str, fetcher: Fetcher, sandbox: Sandbox) -> Visit:
    visit, is_page = Visit(), urlsplit(start).path != "/"
    by_quarter: dict[tuple[str, int, str], list[tuple[str, Link]]] = defaultdict(list)
    try:
        for stamp, original in _index(start, fetcher, is_page):
            link = Link(web_url(original) or "", "privacy policy" * is_page, "")
            if link.url and (kind := link.kind) in ("policy", "notice"):
                by_quarter[stamp[:4], (int(stamp[4:6]) - 1) // 3, str(kind)].append((stamp, link))
    except FetchFailure as problem:
        visit.problems.append(problem)
    if not by_quarter and not visit.problems:
        visit.problems.append(FetchFailure("no_policy", "the archive lists no capture of a policy in that time"))
    for (*_, kind), captures in sorted(by_quarter.items()):
        # The plainest address, and of that the latest capture.
        captures.sort(
            key=lambda each: (
                len(urlsplit(each[1].url).path.rstrip("/")),
                len(urlsplit(each[1].url).query),
                -int(each[0]),
            )
        )
        for stamp, link in captures[:_TRIES_A_QUARTER]:
            try:
                visit.kept.append(_replayed(stamp, link.url, kind, fetcher, sandbox))
                break
            except FetchFailure as problem:
                visit.problems.append(problem)
                if problem.outcome in ("rate_limited", "robots", "blocked"):
                    return visit
    return visit


def _replayed(stamp: str, url: str, kind: str, fetcher: Fetcher, sandbox: Sandbox) -> KeptPage:
    """Fetch one capture. `id_` asks for the page as it was captured, without the archive's banner."""
    root = re.sub(r"/cdx(?:/search/cdx)?/?$", "", fetcher.settings.index)
    response = fetcher.get(f"{root}/web/{stamp}id_/{url}" if root.count("/") == 2 else f"{root}/{stamp}id_/{url}")
    # The archive may lead on to the nearest capture that it has, which is of another day.
    served = found[1] if (found := _REPLAYED.search(response.url)) else stamp
    response = replace(response, url=url, at=datetime.strptime(served, "%Y%m%d%H%M%S").replace(tzinfo=UTC))
    if served[:4] != stamp[:4] or (int(served[4:6]) - 1) // 3 != (int(stamp[4:6]) - 1) // 3:
        raise FetchFailure("no_policy", f"for {url} of {stamp[:8]}, the archive gave a capture of {served[:8]}")
    if (cleaned := read_response(response, sandbox)).status != "ok":
        raise FetchFailure("no_policy", f"{url} of {stamp[:8]} is {cleaned.status}: {cleaned.reason}")
    return KeptPage(response, kind, "site")


def _index(start: str, fetcher: Fetcher, is_page: bool) -> Iterator[tuple[str, str]]:
    """Yield the time and URL of each capture. A page of the index ends with an empty row and the next one's key."""
    settings = fetcher.settings
    first, last = (f"{day:%Y%m%d}" if day else None for day in (settings.since, settings.until))
    query = [("url", start if is_page else urlsplit(start).netloc), ("matchType", "exact" if is_page else "host")]
    # The index builds `resumeKey` from these fields. Without `urlkey`, the next page starts at another row.
    query += [("output", "json"), ("fl", "urlkey,timestamp,original"), ("filter", "statuscode:200")]
    query += [] if is_page else [("filter", "urlkey:.*(privacy|ccpa|cpra|california).*")]
    query += [(name, day) for name, day in (("from", first), ("to", last)) if day]
    query += [("limit", str(_ROWS_A_PAGE)), ("showResumeKey", "true")]
    resume: list[tuple[str, str]] = []
    for _ in range(_MOST_INDEX_PAGES):
        response = fetcher.get(urljoin(settings.index, f"?{urlencode(query + resume)}"))
        if response.status != 200:
            raise FetchFailure("unreachable", f"the index answered {response.status}")
        try:
            header, *rows = json.loads(response.body or "[]") or [["timestamp", "original"]]
            captures = [(row[header.index("timestamp")], row[header.index("original")]) for row in rows if len(row) > 1]
            days = [f"{datetime.strptime(stamp, '%Y%m%d%H%M%S'):%Y%m%d}" for stamp, _ in captures]
        except (ValueError, TypeError, IndexError, AttributeError):
            raise FetchFailure("error", f"{settings.index} did not answer as a CDX index does") from None
        yield from (each for each, day in zip(captures, days, strict=True) if (first or day) <= day <= (last or day))
        if len(rows) < 2 or rows[-2]:
            return
        resume = [("resumeKey", unquote_plus(rows[-1][0]))]
    raise FetchFailure(
        "too_large", f"the index has more than {_MOST_INDEX_PAGES} pages for this site; give the policy's URL"
    )
