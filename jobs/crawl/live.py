"""Visits a site today: its home page, the policy that it links to, and any separate California notice."""

import time
from urllib.parse import urljoin, urlsplit

from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.jobs.crawl.fetcher import Fetcher, FetchFailure, Response
from smallprint.jobs.crawl.pages import KeptPage, Visit, charset_of, is_html, read_response
from smallprint.udfs.clean.document import Cleaned
from smallprint.udfs.clean.encoding import decode
from smallprint.udfs.clean.sites import site_of
from smallprint.udfs.crawl.addresses import owner_of
from smallprint.udfs.crawl.links import Link, is_opt_out_page, links_of
from smallprint.udfs.statements.forms import state_notice_title

_MOST_PAGES = 12
_MOST_SECONDS = 600
_USUAL_PATHS = ("/privacy", "/privacy-policy")
_SHELL_WORDS = 300


class LiveVisit:
    def __init__(self, fetcher: Fetcher, sandbox: Sandbox) -> None:
        self._fetcher, self._sandbox = fetcher, sandbox
        self._visit = Visit()
        self._own: set[str] = set()
        self._tried: set[str] = set()
        self._texts: set[str | None] = set()
        self._pages = 0
        self._deadline = time.monotonic() + _MOST_SECONDS

    def run(self, starts: list[str]) -> Visit:
        if not (opened := self._home(starts)):
            return self._visit
        home, cleaned, links = opened
        self._own = {owner_of(starts[0]), owner_of(home.url)}
        self._tried |= {*starts, home.url}
        is_policy = cleaned.status == "ok" and (urlsplit(starts[0]).path != "/" or not links)
        if is_policy:
            self._keep(home, cleaned, "site", "policy")
        self._follow([link for link in links if link.kind == "notice" or not is_policy], depth=2)
        if not self._visit.kept and not links:
            self._follow([Link(urljoin(home.url, path), "privacy", "") for path in _USUAL_PATHS], depth=2, guessed=True)
        return self._visit

    def _home(self, starts: list[str]) -> tuple[Response, Cleaned, list[Link]] | None:
        problems = []
        for url in starts:
            try:
                return self._open(url, is_home=True)
            except FetchFailure as problem:
                problems.append(problem)
                if problem.outcome != "unreachable":
                    break
        self._visit.problems.append(problems[0] if problems[-1].outcome == "unreachable" else problems[-1])
        return None

    def _open(self, url: str, *, is_home: bool = False) -> tuple[Response, Cleaned, list[Link]]:
        response = self._fetcher.get(url)
        cleaned, links = read_response(response, self._sandbox), _links(response)
        is_shell = not links if is_home else cleaned.words < _SHELL_WORDS
        if cleaned.status != "ok" and is_shell and is_html(response) and b"<script" in response.body.lower():
            try:
                response = self._rendered(response)
            except FetchFailure as problem:
                self._visit.problems.append(problem)
            else:
                cleaned, links = read_response(response, self._sandbox), _links(response)
        return response, cleaned, links

    def _rendered(self, response: Response) -> Response:
        if not self._fetcher.settings.browser:
            raise FetchFailure("needs_browser", f"{response.url} needs scripts, and --no-browser was given")
        from smallprint.jobs.crawl.browser import render

        return render(response, self._fetcher)

    def _follow(self, links: list[Link], *, depth: int, guessed: bool = False) -> None:
        """Open links, the site's own first. One to another domain counts only for what those did not give."""
        for link in sorted(links, key=lambda link: (owner_of(link.url) not in self._own, link.order)):
            has_kind = any(each.kind == link.kind or link.kind == "hub" for each in self._visit.kept)
            is_own = owner_of(link.url) in self._own or owner_of(link.url) in {
                owner_of(k.response.url) for k in self._visit.kept
            }
            is_spare = has_kind and (not is_own or link.kind == "hub" or guessed or link.order[1])
            if link.url in self._tried or is_spare or not (is_own or link.is_offered_as_own):
                continue
            if self._pages >= _MOST_PAGES or time.monotonic() > self._deadline:
                self._visit.problems.append(FetchFailure("no_policy", f"stopped after {self._pages} pages"))
                return
            self._pages += 1
            self._tried.add(link.url)
            try:
                response, cleaned, further = self._open(link.url)
            except FetchFailure as problem:
                if not (guessed and problem.outcome == "error"):
                    self._visit.problems.append(problem)
                continue
            self._tried.add(response.url)
            if cleaned.status == "ok":
                hosted_by = (
                    "site"
                    if owner_of(response.url) in self._own
                    else "parent"
                    if site_of(response.url)
                    else "policy_host"
                )
                self._keep(response, cleaned, hosted_by, link.kind or "policy")
                # A policy names many other companies' policies.
                further = [each for each in further if each.kind == "notice"]
            elif not guessed:
                self._visit.problems.append(
                    FetchFailure("no_policy", f"{response.url} is {cleaned.status}: {cleaned.reason}")
                )
            if depth:
                self._follow([each for each in further if each.kind != "hub"], depth=depth - 1)

    def _keep(self, response: Response, cleaned: Cleaned, hosted_by: str, kind: str) -> None:
        title = next((segment.text for segment in cleaned.segments if segment.kind == "heading"), "")
        if cleaned.text_id not in self._texts and not is_opt_out_page(title):
            self._texts.add(cleaned.text_id)
            is_titled = state_notice_title(cleaned.segments) is not None
            is_notice = is_titled or (kind == "notice" and bool(self._visit.kept))
            self._visit.kept.append(KeptPage(response, "notice" if is_notice else "policy", hosted_by))


def _links(response: Response) -> list[Link]:
    if not is_html(response):
        return []
    return list(links_of(decode(response.body, charset_of(response)), response.url))
