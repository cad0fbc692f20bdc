"""Fetches politely: by robots.txt, at a pace for each host, within bounds, and from public addresses only."""

import http.client
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import PackageNotFoundError, version
from urllib.parse import urljoin, urlsplit

import urllib3
from protego import Protego

from smallprint.conf.crawling import WAYBACK_INDEX, Crawling
from smallprint.conf.settings import MEGABYTE
from smallprint.jobs.crawl.pace import Pace
from smallprint.udfs.crawl.addresses import is_public, web_url

AGENT = "smallprint"
_MOST_REDIRECTS = 8
_MOST_TRIES, _MOST_ARCHIVE_TRIES = 3, 6
_BRIEF_FAULTS = (500, 502, 503, 504)
_LONGEST_WAIT = 120
# The Wayback Machine blocks a client that asks its index over 30 times a minute, or comes back early after a 429.
_WAYBACK_HOST = urlsplit(WAYBACK_INDEX).hostname
_WAYBACK_INDEX_GAP, _WAYBACK_PAUSE, _WAYBACK_TIMEOUT = 2.5, 60.0, 60.0


class FetchFailure(Exception):
    """Why a page was not fetched. `outcome` is a value of the crawl table's column of that name."""

    def __init__(self, outcome: str, reason: str) -> None:
        super().__init__(outcome, reason)
        self.outcome, self.reason = outcome, reason


@dataclass
class Response:
    url: str
    status: int
    headers: dict[str, str]
    """Named in lower case."""
    body: bytes
    at: datetime
    rendered: bool = False


def user_agent(settings: Crawling) -> str:
    name = AGENT
    with suppress(PackageNotFoundError):  # A cluster's workers get the code without its metadata.
        name = f"{AGENT}/{version(AGENT)}"
    return f"{name} (privacy policy research crawler{f'; {settings.contact}' if settings.contact else ''})"


def checked_addresses(host: str, port: int, *, allow_private: bool) -> list[str]:
    """Resolve a host, and refuse a private one. Connect to these addresses, since a second lookup may differ."""
    try:
        addresses = list(
            dict.fromkeys(str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        )
    except (OSError, UnicodeError) as error:
        raise FetchFailure("unreachable", f"no address for {host}: {error}") from None
    if not allow_private and (private := [address for address in addresses if not is_public(address)]):
        raise FetchFailure("private_address", f"{host} is the private address {private[0]}; --allow-private permits it")
    return addresses


class Fetcher:
    def __init__(self, settings: Crawling, pace: Pace) -> None:
        self.settings, self._pace = settings, pace
        self._robots: dict[str, Protego | FetchFailure] = {}

    def get(self, url: str, *, by_robots: bool = True) -> Response:
        """Fetch a URL. Each redirect is checked as a link would be."""
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._request_with_retries(url, self._allowed_gap(url) if by_robots else self.settings.delay)
            if response.status not in (301, 302, 303, 307, 308) or "location" not in response.headers:
                return response
            target = None
            with suppress(ValueError):
                target = web_url(urljoin(url, response.headers["location"]))
            if not target:
                raise FetchFailure("error", f"{url} redirects to something that is no web page")
            url = target
        raise FetchFailure("redirect_loop", f"more than {_MOST_REDIRECTS} redirects, the last to {url}")

    def _allowed_gap(self, url: str) -> float:
        """Return the seconds to leave between requests to the URL's host. Raise if robots.txt forbids the URL."""
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            try:
                answer = self.get(address, by_robots=False)
                # RFC 9309: a missing file allows everything, and a server's error nothing.
                if answer.status >= 500:
                    raise FetchFailure("unreachable", f"{address} answered {answer.status}")
                self._robots[address] = Protego.parse(
                    answer.body.decode("utf-8-sig", "replace") * (answer.status < 300)
                )
            except FetchFailure as problem:
                self._robots[address] = Protego.parse("") if problem.outcome == "redirect_loop" else problem
        if isinstance(robots := self._robots[address], FetchFailure):
            raise robots
        if not robots.can_fetch(url, AGENT):
            raise FetchFailure("robots", f"robots.txt forbids {url}")
        if (asked := robots.crawl_delay(AGENT) or 0) > _LONGEST_WAIT:
            raise FetchFailure("robots", f"{address} asks for {asked:g} seconds between requests")
        return max(asked, self.settings.delay)

    def _request_with_retries(self, url: str, gap: float) -> Response:
        """Request a URL from checked addresses, and again if an archive fails or times out."""
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
        addresses = checked_addresses(host, port, allow_private=self.settings.allow_private)
        if host == _WAYBACK_HOST and parts.path.startswith("/cdx"):
            gap = max(gap, _WAYBACK_INDEX_GAP)
        # A site that fails is tried by the next crawl. An archive fails often and briefly, and one failure ends a site.
        for attempt in range(_MOST_ARCHIVE_TRIES - 1 if self.settings.is_past else 0):
            try:
                if (response := self._request_in_turn(url, addresses, port, gap)).status not in _BRIEF_FAULTS:
                    return response
            except FetchFailure as failure:
                if failure.outcome not in ("too_slow", "unreachable"):
                    raise
            self._pace.pause(host, 2.0 * 2**attempt)
        return self._request_in_turn(url, addresses, port, gap)

    def _request_in_turn(self, url: str, addresses: list[str], port: int, gap: float) -> Response:
        """Request a URL at its host's pace, and again after a pause if the server asks for one."""
        host = urlsplit(url).hostname or ""
        for attempt in range(_MOST_TRIES):
            self._wait_for_turn(host, gap)
            response = self._request(url, addresses, port)
            if response.status != 429 and not (response.status == 503 and "retry-after" in response.headers):
                return response
            pause = _retry_after(response, otherwise=2.0 * 2**attempt)
            if host == _WAYBACK_HOST:
                pause = max(pause, _WAYBACK_PAUSE)
            if pause > _LONGEST_WAIT:
                raise FetchFailure(
                    "rate_limited", f"{url} answered {response.status}, and asks for {pause:.0f} seconds"
                )
            self._pace.pause(host, pause)
        raise FetchFailure("rate_limited", f"{url} answered {response.status} {_MOST_TRIES} times")

    def _wait_for_turn(self, host: str, gap: float) -> None:
        time.sleep(self._pace.reserve(host, gap))
        # Another visit may have been told to slow down while this one waited.
        while self._pace.is_paused(host):
            time.sleep(self._pace.reserve(host, gap))

    def _request(self, url: str, addresses: list[str], port: int) -> Response:
        parts, timeout, most = urlsplit(url), self.settings.timeout, self.settings.most_mb * MEGABYTE
        if parts.hostname == _WAYBACK_HOST:
            timeout = max(timeout, _WAYBACK_TIMEOUT)
        headers = {"Host": parts.netloc, "User-Agent": user_agent(self.settings), "Accept-Encoding": "gzip"}
        headers |= {"Accept": "text/html,application/pdf,*/*;q=0.5", "Accept-Language": "en-US,en"}
        late = threading.Event()
        try:
            connection = _connected(addresses, port, parts.hostname if parts.scheme == "https" else None, timeout)
            line = connection.sock

            def hang_up() -> None:
                late.set()
                with suppress(OSError):
                    line.shutdown(socket.SHUT_RDWR)

            # A socket's own timeout never fires on a server that sends a byte now and then.
            timer = threading.Timer(timeout, hang_up)
            timer.start()
            try:
                connection.request(
                    "GET", parts.path + f"?{parts.query}" * bool(parts.query), headers=headers, preload_content=False
                )
                with connection.getresponse() as answer:
                    body = bytearray()
                    while len(body) <= most and (chunk := answer.read(1 << 16)):
                        body += chunk
            finally:
                timer.cancel()
                connection.close()
        except (OSError, urllib3.exceptions.HTTPError, http.client.HTTPException) as error:
            if not late.is_set():
                raise FetchFailure("unreachable", f"{url}: {error.__cause__ or error}"[:300]) from None
        if late.is_set():
            raise FetchFailure("too_slow", f"{url} took more than {timeout:g} seconds (--timeout)")
        if len(body) > most:
            raise FetchFailure("too_large", f"{url} is larger than {self.settings.most_mb} MB (--max-mb)")
        return Response(
            url, answer.status, {k.lower(): v for k, v in answer.headers.items()}, bytes(body), datetime.now(UTC)
        )


def _connected(
    addresses: list[str], port: int, certified_name: str | None, timeout: float
) -> urllib3.connection.HTTPConnection:
    address, *others = addresses[:3]
    connection = (
        urllib3.connection.HTTPSConnection(address, port, timeout=timeout, server_hostname=certified_name)
        if certified_name
        else urllib3.connection.HTTPConnection(address, port, timeout=timeout)
    )
    try:
        connection.connect()
    except (urllib3.exceptions.NewConnectionError, urllib3.exceptions.ConnectTimeoutError):
        if not others:
            raise
        return _connected(others, port, certified_name, timeout)
    return connection


def _retry_after(response: Response, *, otherwise: float) -> float:
    said = response.headers.get("retry-after", "").strip()
    with suppress(ValueError, TypeError):
        return float(said) if said.isdigit() else max((parsedate_to_datetime(said) - response.at).total_seconds(), 0)
    return otherwise
