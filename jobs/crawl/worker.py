"""A task of the crawl: visits one site, writes its WARC, and returns its row."""

import io
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from smallprint.conf.crawling import Crawling
from smallprint.conf.settings import Reading, fingerprint
from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.jobs.crawl.fetcher import Fetcher, FetchFailure
from smallprint.jobs.crawl.live import LiveVisit
from smallprint.jobs.crawl.pace import Pace
from smallprint.jobs.crawl.pages import KeptPage, Visit
from smallprint.jobs.crawl.past import visit_past
from smallprint.lake.storage import Storage
from smallprint.udfs.clean.records.warc import COLUMNS_HEADER, SITE_HEADER
from smallprint.udfs.clean.sites import file_stem
from smallprint.udfs.crawl.addresses import owner_of, starting_urls

SiteRow = dict[str, Any]
_OF_THE_WIRE = ("content-encoding", "content-length", "transfer-encoding", "set-cookie")


@dataclass(frozen=True)
class Entry:
    """A row of the user's list."""

    given: str
    name: str | None
    columns: dict[str, str]

    @property
    def site(self) -> str:
        return self.name or next((owner_of(url) for url in starting_urls(self.given)), self.given)

    @property
    def key(self) -> str:
        return f"{file_stem(self.site)}-{fingerprint(self.name, starting_urls(self.given) or self.given, length=8)}"


def row_of(visit: Visit) -> SiteRow:
    urls = {kind: [k.response.url for k in visit.kept if k.kind == kind] for kind in ("policy", "notice")}
    # A page that could not be fetched says more than one that was no policy.
    problems = sorted(visit.problems, key=lambda problem: problem.outcome == "no_policy")
    problems = problems or ([] if visit.kept else [FetchFailure("no_policy", "no link leads to a policy")])
    return {
        "outcome": "found" if visit.kept else problems[0].outcome,
        "captures": len(visit.kept),
        **{kind: " ".join(dict.fromkeys(own)) for kind, own in urls.items()},
        "hosted_by": " ".join(dict.fromkeys(kept.hosted_by for kept in visit.kept)),
        "reason": "; ".join(list(dict.fromkeys(problem.reason for problem in problems))[:5]),
        "crawled_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "retry": any(
            problem.outcome in ("unreachable", "rate_limited", "too_slow", "needs_browser", "private_address")
            for problem in problems
        ),
    }


def crawl_site(entry: Entry, storage: Storage, run: str, settings: Crawling, pace: Pace) -> SiteRow:
    if starts := starting_urls(entry.given):
        fetcher = Fetcher(settings, pace)
        with Sandbox(Reading()) as sandbox:
            visit = (
                visit_past(starts[0], fetcher, sandbox) if settings.is_past else LiveVisit(fetcher, sandbox).run(starts)
            )
    else:
        visit = Visit(problems=[FetchFailure("invalid", f"{entry.given!r} is no domain or web address")])
    row = row_of(visit)
    # A past capture lies under its own day, so that two spans that overlap do not hold it twice.
    files: dict[str, list[KeptPage]] = {}
    for kept in visit.kept:
        name = f"past/{entry.key}/{kept.response.at:%Y%m%d%H%M%S}" if settings.is_past else f"{run}/{entry.key}"
        files.setdefault(f"{name}.warc.gz", []).append(kept)
    for name, own in files.items():
        with storage.create(name, media_type="application/warc") as file:
            _write_warc(file, entry, own, "archive" if settings.is_past else "crawl")
    return row


def _write_warc(file: IO[bytes], entry: Entry, captures: list[KeptPage], archive: str) -> None:
    writer = WARCWriter(file, gzip=True)
    for kept in captures:
        response = kept.response
        columns = entry.columns | {"archive": archive, "kind": kept.kind, "hosted_by": kept.hosted_by}
        headers = {
            "WARC-Date": f"{response.at:%Y-%m-%dT%H:%M:%SZ}",
            SITE_HEADER: json.dumps(entry.site),
            COLUMNS_HEADER: json.dumps(columns),
        }
        # The body is stored decoded. A rendered page is not what the server sent, and its record's type says so.
        sent = [(name, " ".join(value.split())) for name, value in response.headers.items() if name not in _OF_THE_WIRE]
        record = writer.create_warc_record(
            response.url,
            "conversion" if response.rendered else "response",
            io.BytesIO(response.body),
            len(response.body),
            warc_content_type=response.headers["content-type"] if response.rendered else "",
            warc_headers_dict=headers,
            http_headers=None if response.rendered else StatusAndHeaders(f"{response.status} OK", sent, "HTTP/1.1"),
        )
        writer.write_record(record)
