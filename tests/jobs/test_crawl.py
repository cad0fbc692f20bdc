"""Crawls sites that the tests serve on loopback."""

import contextlib
import csv
import http.server
import json
import socket
import threading
import time
from datetime import date, timedelta
from itertools import pairwise
from types import SimpleNamespace
from urllib.parse import parse_qs, quote_plus, urlsplit

import pytest

import smallprint
from smallprint.conf.crawling import WAYBACK_INDEX, Crawling
from smallprint.jobs.crawl import fetcher, job, pace
from smallprint.jobs.crawl.fetcher import Fetcher, FetchFailure, Response
from smallprint.jobs.crawl.pace import Pacer
from smallprint.udfs.crawl.addresses import is_public, starting_urls
from smallprint.udfs.crawl.links import links_of
from tests.policies import BODY, COLLECT, DELETE, DISCLOSE, FAIR, TEXT

HOME = "<h1>Marmalade</h1><p>Fresh bread every day.</p><footer>{}</footer>"
LINK = '<a href="{}">Privacy Policy</a>'
NOTICE = f"<h1>California Privacy Notice</h1><p>{COLLECT}</p><p>{DISCLOSE}</p><p>{DELETE}</p><p>{FAIR}</p>"
# As Vite does, this loads a route only once its stylesheet has loaded.
LAZY_ROUTE = """const style = Object.assign(document.createElement("link"), {rel: "stylesheet", href: "/route.css"});
style.crossOrigin = "";
new Promise((loaded, failed) => { style.onload = loaded; style.onerror = failed; document.head.append(style); })
  .then(() => import("/route.js"));"""
QUICK = {"allow_private": True, "delay": 0.05, "timeout": 5}


class Site(http.server.ThreadingHTTPServer):
    """A page is HTML, bytes, or a function that answers by itself."""

    def __init__(self, pages):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.asked, self.agents = pages, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [path for path, _ in self.asked]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.asked.append((path, time.monotonic()))
        self.server.agents.add(self.headers["User-Agent"])
        page = self.server.pages.get(path)
        with contextlib.suppress(ConnectionError):
            page(self) if callable(page) else self.answer(page or "No such page", 200 if page else 404)

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        kind = (
            "application/pdf"
            if isinstance(body, bytes)
            else "text/javascript"
            if self.path.endswith(".js")
            else "text/html; charset=utf-8"
        )
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else body.encode())

    def log_message(self, *arguments):
        pass


def endless(chunk, pause):
    def answer(request):
        request.answer("")
        while True:
            request.wfile.write(chunk)
            time.sleep(pause)

    return answer


def busy_once(request):
    is_first = request.server.paths.count("/p") == 1
    request.answer("Slow down", 429, Retry_After="2") if is_first else request.answer(BODY)


def as_pdf():
    from fpdf import FPDF

    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica")
    pdf.multi_cell(0, 6, TEXT.replace("’", "'"))
    return bytes(pdf.output())


def plain_site(**more):
    return {"/": HOME.format(LINK.format("/p")), "/p": BODY} | {
        f"/{name.replace('_', '.')}": page for name, page in more.items()
    }


@pytest.fixture(scope="module")
def crawled(engines, chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawl")
    with contextlib.ExitStack() as stack:
        vendor, parent = (stack.enter_context(Site({"/privacy": BODY})) for _ in range(2))
        decoy = f"<p>Protected by Gatekeeper: {LINK.format(vendor.url + '/privacy')}</p>"
        decoy += f'<a href="{vendor.url}/privacy">Gatekeeper privacy policy</a>'
        links = '<a href="/copy">Privacy</a> <a href="/choices">Do Not Sell My Personal Information</a>'
        pages = {
            "footer": plain_site(copy=BODY, choices=BODY + "<p>Opt out.</p>")
            | {"/": HOME.format(LINK.format("/p") + links)},
            "script": plain_site(
                p='<div id="app"></div><script src="/app.js"></script>',
                app_js=LAZY_ROUTE,
                route_js=f"app.innerHTML = {json.dumps(BODY)}",
            ),
            "pdf": plain_site(p=as_pdf()),
            "notice": plain_site(
                p=BODY.replace(FAIR, "") + '<p>See our <a href="/ca">California Privacy Notice</a>.</p>', ca=NOTICE
            ),
            "decoy": {"/": HOME.format(decoy)},
            "parent": {"/": HOME.format(LINK.format(parent.url + "/privacy"))},
            "loop": plain_site(p=lambda request: request.answer("", 302, Location="/p")),
            "busy": plain_site(p=busy_once),
            "endless": plain_site(p=endless(b"x" * 100_000, 0)),
            "dripping": plain_site(p=endless(b"x", 0.2)),
            "robots": plain_site(robots_txt="User-agent: smallprint\nDisallow: /p"),
            "wall": {"/": lambda request: request.answer("<script>prove()</script>Checking your browser", 403)},
        }
        sites = {name: stack.enter_context(Site(own)) for name, own in pages.items()}
        listed = [
            ("Site", "URL", "Sector"),
            *((name, site.url, "=food") for name, site in sites.items()),
            ("typo", "no such", ""),
        ]
        with (folder / "sites.csv").open("w", newline="") as file:
            csv.writer(file).writerows(listed)
        rows = smallprint.crawl(
            folder / "sites.csv", folder / "captures", max_mb=1, contact="me@marmalade.example", **QUICK
        )
    return folder, sites | {"vendor": vendor}, {row["site"]: row for row in rows}


def test_every_site_ends_with_a_row(crawled):
    folder, _, rows = crawled
    assert {name: (row["outcome"], row["captures"]) for name, row in rows.items()} == {
        **dict.fromkeys(("footer", "script", "pdf", "parent", "busy"), ("found", 1)),
        **{
            "notice": ("found", 2),
            "decoy": ("no_policy", 0),
            "loop": ("redirect_loop", 0),
            "endless": ("too_large", 0),
        },
        **{"dripping": ("too_slow", 0), "robots": ("robots", 0), "wall": ("blocked", 0), "typo": ("invalid", 0)},
    }
    assert (rows["parent"]["hosted_by"], rows["notice"]["notice"][-3:]) == ("parent", "/ca")
    with (folder / "captures" / "_sites.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["site"], row["Sector"]) for row in csv.DictReader(file)][:12] == [
            (name, "'=food") for name in rows
        ][:12]


def test_it_is_polite(crawled):
    _, sites, _ = crawled
    assert (sites["vendor"].paths, sites["robots"].paths, sites["wall"].paths) == (
        [],
        ["/robots.txt", "/"],
        ["/robots.txt", "/"],
    )
    assert "/choices" not in sites["footer"].paths
    assert "/route.css" not in sites["script"].paths
    refused, served = (at for path, at in sites["busy"].asked if path == "/p")
    assert served - refused >= 2
    (agent,) = sites["script"].agents
    assert (agent.startswith("smallprint/"), "me@marmalade.example" in agent) == (True, True)


def test_scan_reads_a_crawl_as_it_is(crawled):
    folder, _, _ = crawled
    lake = smallprint.scan(folder / "captures", folder / "lake", model="fast", tasks="mandates", by="sector")
    documents = lake.table("documents").to_pylist()
    assert sorted((row["site"], row["status"]) for row in documents) == [
        (name, "ok") for name in ("busy", "footer", "notice", "notice", "parent", "pdf", "script")
    ]
    assert all(
        job.today() - row["captured_at"] <= timedelta(1) and json.loads(row["columns"])["Sector"] == "=food"
        for row in documents
    )
    assert [row["verdict"] for row in lake.table("standings").to_pylist() if row["mandate"] == "L11"] == ["found"] * 6


def test_a_stopped_crawl_resumes_and_a_later_one_extends(engines, bucket, tmp_path, monkeypatch):
    whole, today = job._on_ray, job.today()

    def stopped_after_one(entries, *arguments):
        yield from whole(entries[:1], *arguments)
        raise KeyboardInterrupt

    with Site(plain_site()) as one, Site(plain_site()) as other:
        (tmp_path / "sites.txt").write_text(f"{one.url}\n{other.url}\n")
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(job, "_on_ray", stopped_after_one)
            smallprint.crawl(tmp_path / "sites.txt", bucket, **QUICK)
        for days, visits in ((1, 1), (31, 2)):
            monkeypatch.setattr(job, "today", lambda days=days: today + timedelta(days))
            assert [row["outcome"] for row in smallprint.crawl(tmp_path / "sites.txt", bucket, **QUICK)] == [
                "found"
            ] * 2
            assert (one.paths.count("/p"), other.paths.count("/p")) == (visits, visits)
    assert [result["status"] for result in smallprint.check(bucket, model="fast")] == ["ok"] * 4


def test_past_captures_from_an_index_with_pages(engines, tmp_path):
    policy = "http://shop.example/privacy"
    stamps = [
        "20181201000000",
        "20200110000000",
        "20200320000000",
        "20200505000000",
        "20200606000000",
        "20201111000000",
    ]
    listed = [[stamp, policy] for stamp in stamps] + [["20200808000000", "http://shop.example/privacy/do-not-sell"]]

    rows = [{"urlkey": f"example,shop){urlsplit(url).path}", "timestamp": at, "original": url} for at, url in listed]

    def index(request):
        """As Wayback's does, this builds the key from the fields that were asked for, and goes on after that key."""
        if request.server.paths.count("/cdx/search/cdx") == 2:
            return request.answer("Bad gateway", 502)
        query = parse_qs(urlsplit(request.path).query)
        fields, key = query["fl"][0].split(","), query.get("resumeKey", [""])[0]
        rest = [row for row in rows if f"{row['urlkey']} {row['timestamp']}" > key]
        page = [[row[field] for field in fields] for row in rest[:3]]
        last = dict(zip(fields, page[-1], strict=True))
        more = [[], [quote_plus(f"{last.get('urlkey', '-')} {last['timestamp']}")]] * (len(rest) > 3)
        return request.answer(json.dumps([fields, *page, *more]))

    pages = {f"/web/{stamp}id_/{url}": BODY for stamp, url in listed if stamp != "20200606000000"}
    (tmp_path / "sites.txt").write_text("shop.example")
    with Site(pages | {"/cdx/search/cdx": index}) as archive:
        (row,) = smallprint.crawl(
            tmp_path / "sites.txt",
            tmp_path / "out",
            since="2020",
            until="2020-12-31",
            cdx=f"{archive.url}/cdx/search/cdx",
            **QUICK,
        )
    assert (row["outcome"], archive.paths.count("/cdx/search/cdx")) == ("found", 4)
    assert [
        (each["site"], each["url"], each["captured_at"]) for each in smallprint.check(tmp_path / "out", model="fast")
    ] == [("shop.example", policy, day) for day in ("2020-03-20", "2020-05-05", "2020-11-11")]


def test_one_host_has_one_pace():
    pacer = Pacer()
    waits = [pacer.reserve("a", 10) for _ in range(3)]
    assert [round(later - earlier) for earlier, later in pairwise(waits)] == [10, 10]
    assert pacer.reserve("b", 10) == 0
    pacer.pause("b", 50)
    assert (pacer.is_paused("a"), pacer.is_paused("b"), round(pacer.reserve("b", 10))) == (False, True, 50)


def test_the_wayback_machines_limits_are_kept(monkeypatch):
    """The archive answers in memory, and the clock moves only by sleeping."""
    clock, asked, pacer = SimpleNamespace(now=0.0), [], Pacer()

    def sleep(seconds):
        if len(asked) == 40 and clock.now == asked[-1]:  # Another visit meets a 429 while this one waits.
            pacer.pause("web.archive.org", 60)
        clock.now += seconds

    def answer(self, url, addresses, port):
        asked.append(clock.now)
        return Response(url, 429 if len(asked) == 35 else 200, {}, b"", None)

    for module in (fetcher, pace):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))
    monkeypatch.setattr(fetcher, "checked_addresses", lambda *arguments, **options: [])
    monkeypatch.setattr(Fetcher, "_request", answer)
    for _ in range(45):
        assert Fetcher(Crawling(), pacer).get(WAYBACK_INDEX, by_robots=False).status == 200
    gaps = [later - earlier for earlier, later in pairwise(asked)]
    assert min(gaps) >= 2
    assert [number for number, gap in enumerate(gaps, 1) if gap >= 60] == [35, 40]


@pytest.mark.parametrize(
    ("since", "faults", "tries"), [(date(2020, 1, 1), 5, 6), (date(2020, 1, 1), 9, 6), (None, 1, 1)]
)
def test_only_an_archive_is_asked_again_after_a_fault(monkeypatch, since, faults, tries):
    """The server answers in memory, and the clock moves only by sleeping."""
    clock, asked = SimpleNamespace(now=0.0), []

    def answer(self, url, addresses, port):
        asked.append(clock.now)
        if len(asked) == 2:
            raise FetchFailure("too_slow", "late")
        return Response(url, (500, 502, 503, 504)[len(asked) % 4] if len(asked) <= faults else 200, {}, b"", None)

    slept = SimpleNamespace(monotonic=lambda: clock.now, sleep=lambda wait: setattr(clock, "now", clock.now + wait))
    for module in (fetcher, pace):
        monkeypatch.setattr(module, "time", slept)
    monkeypatch.setattr(fetcher, "checked_addresses", lambda *arguments, **options: [])
    monkeypatch.setattr(Fetcher, "_request", answer)
    response = Fetcher(Crawling(since=since), Pacer()).get("http://archive.example/cdx", by_robots=False)
    assert (response.status == 200, asked) == (faults < tries, [0, 2, 6, 14, 30, 62][:tries])


def test_a_sandbox_that_cannot_start_is_told_with_its_cure(tmp_path, monkeypatch):
    from smallprint.jobs.crawl import browser

    program = tmp_path / "chromium"
    program.write_text("#!/bin/sh\necho 'FATAL:zygote_host_impl_linux.cc No usable sandbox!' >&2\nsleep 0.2\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setattr(browser, "system_chromium", lambda: str(program))
    with pytest.raises(FetchFailure, match="apparmor_restrict_unprivileged_userns=0"):
        browser.render(Response("http://shop.example/", 200, {}, b"", None), Fetcher(Crawling(), Pacer()))


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 0.0.0.0 224.0.0.1 "
    "::1 fe80::1%lo fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::".split(),
)
def test_private_addresses(address):
    assert (is_public(address), is_public("93.184.216.34")) == (False, True)


def test_the_guard_checks_each_redirect_before_any_connection(monkeypatch):
    """Names are looked up in a table, and requests are answered in memory."""
    known, asked = {"shop.example": "93.184.216.34", "inside.example": "10.0.0.5"}, []
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, port, **_: [(0, 0, 0, "", (known[host], port))])

    def answer(self, url, addresses, port):
        asked.extend(addresses)
        return Response(url, 404 if "robots" in url else 302, {"location": "http://inside.example/"}, b"", None)

    monkeypatch.setattr(Fetcher, "_request", answer)
    with pytest.raises(FetchFailure, match="--allow-private"):
        Fetcher(Crawling(delay=0), Pacer()).get("http://shop.example/")
    assert set(asked) == {"93.184.216.34"}


def test_entries_as_people_write_them():
    assert starting_urls("Café.example") == [
        "https://xn--caf-dma.example/",
        "https://www.xn--caf-dma.example/",
        "http://xn--caf-dma.example/",
    ]
    assert starting_urls("HTTP://a.example:80/p q#top") == ["http://a.example/p%20q"]
    assert [starting_urls(odd) for odd in ("file:///etc/hosts", "me@a.example", "Marmalade", "")] == [[]] * 4


def test_which_links_count():
    page = '<base href="/legal/"><a href="ccpa">Notice</a><a href="mailto:privacy@a.example">Privacy</a>'
    page += '<a href="x" aria-label="Privacy"></a><a href="/opt-out">Your privacy</a>'
    assert [(link.url, link.kind) for link in links_of(page, "https://a.example/")] == [
        ("https://a.example/legal/ccpa", "notice"),
        ("https://a.example/legal/x", "policy"),
    ]
