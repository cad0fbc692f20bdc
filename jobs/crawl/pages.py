"""What a visit to a site keeps, and how it reads a response."""

import re
from dataclasses import dataclass, field

from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.jobs.crawl.fetcher import FetchFailure, Response
from smallprint.udfs.clean.document import Cleaned
from smallprint.udfs.clean.records.record import Record
from smallprint.udfs.clean.records.warc import CHARSET


@dataclass
class KeptPage:
    """A fetched page that is a policy or a notice."""

    response: Response
    kind: str
    """`policy` or `notice`."""
    hosted_by: str
    """`site`, `parent` or `policy_host`."""


@dataclass
class Visit:
    kept: list[KeptPage] = field(default_factory=list)
    problems: list[FetchFailure] = field(default_factory=list)


def charset_of(response: Response) -> str | None:
    return found[1] if (found := CHARSET.search(response.headers.get("content-type", ""))) else None


def is_html(response: Response) -> bool:
    return "html" in response.headers.get("content-type", "") or bool(re.match(rb"\W*<", response.body[:200]))


def read_response(response: Response, sandbox: Sandbox) -> Cleaned:
    """Clean a response as `scan` will. Raise for an error or a bot wall, which a crawl does not try to pass."""
    if response.status in (401, 403, 451):
        raise FetchFailure("blocked", f"{response.url} answered {response.status}")
    if not 200 <= response.status < 300:
        raise FetchFailure(
            "unreachable" if response.status >= 500 else "error", f"{response.url} answered {response.status}"
        )
    name = "page.html" if is_html(response) else ""
    cleaned = sandbox.clean(Record(response.body, name=name, url=response.url, charset=charset_of(response)))
    if cleaned.reason == "a bot wall":
        raise FetchFailure("blocked", f"{response.url} is a bot wall")
    return cleaned
