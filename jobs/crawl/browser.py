"""Renders a page in Chromium. The browser has no network of its own: our fetcher answers each of its requests."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import replace

from playwright.sync_api import Error, Route, sync_playwright

from smallprint.conf.settings import MEGABYTE
from smallprint.jobs.crawl.fetcher import Fetcher, FetchFailure, Response, user_agent
from smallprint.udfs.crawl.addresses import web_url

_NEEDED = ("document", "script", "xhr", "fetch")
_PASSED_ON = ("content-type", "access-control-allow-origin")
_MOST_REQUESTS = 40
_CUT_OFF = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


def system_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def _why_not_started(error: Error) -> str:
    if "Chromium sandboxing failed" in error.message or "No usable sandbox" in error.message:
        return (
            "Chromium's sandbox did not start. Ubuntu 24.04 and later forbid it the user namespaces that it needs. "
            "Install Google Chrome's .deb, which is allowed them, or run "
            "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; --no-browser goes without such pages"
        )
    return f"Chromium did not start ({error.message.splitlines()[0]}); run `playwright install chromium`"


def render(page: Response, fetcher: Fetcher) -> Response:
    settings = fetcher.settings
    asked: list[str] = []
    seconds = settings.timeout + _MOST_REQUESTS * settings.delay

    def answer(route: Route) -> None:
        request, url = route.request, web_url(route.request.url)
        with suppress(FetchFailure, Error):
            # We need no styles, but a Vite app waits for a route's stylesheet, and gives up if that fails.
            if request.resource_type == "stylesheet":
                route.fulfill(content_type="text/css", headers={"access-control-allow-origin": "*"}, body="")
                return
            if (
                url
                and request.method == "GET"
                and request.resource_type in _NEEDED
                and len(asked) < _MOST_REQUESTS
                and time.monotonic() < deadline
            ):
                asked.append(url)
                own = page if url == page.url else fetcher.get(url)
                headers = {name: value for name, value in own.headers.items() if name in _PASSED_ON}
                route.fulfill(status=own.status, headers=headers, body=own.body)
                return
        with suppress(Error):
            route.abort()

    with sync_playwright() as playwright:
        try:
            # Chromium refuses to use its sandbox as root.
            browser = playwright.chromium.launch(
                executable_path=system_chromium(), args=_CUT_OFF, chromium_sandbox=os.geteuid() != 0
            )
        except Error as error:
            raise FetchFailure("needs_browser", f"{page.url} needs scripts, and {_why_not_started(error)}") from None
        try:
            context = browser.new_context(
                user_agent=user_agent(settings), service_workers="block", accept_downloads=False
            )
            context.route("**/*", answer)
            context.route_web_socket("**/*", lambda line: None)
            tab = context.new_page()
            # From here, so that a slow start of the browser is not held against the page.
            deadline = time.monotonic() + seconds
            tab.goto(page.url, wait_until="commit", timeout=1000 * seconds)
            with suppress(Error):  # A page that never rests may still have shown its text.
                tab.wait_for_load_state("networkidle", timeout=1000 * seconds)
            # Unlike `content`, this gives up on a page whose script never ends.
            html = tab.locator("html").inner_html(timeout=1000 * settings.timeout)
        except Error as error:
            raise FetchFailure("too_slow", f"{page.url} did not render: {error.message.splitlines()[0]}") from None
        finally:
            browser.close()
    body = f"\ufeff<!doctype html><html>{html}</html>".encode(errors="replace")
    if len(body) > settings.most_mb * MEGABYTE:
        raise FetchFailure("too_large", f"{page.url} renders to more than {settings.most_mb} MB (--max-mb)")
    return replace(page, body=body, headers={"content-type": "text/html; charset=utf-8"}, rendered=True)
