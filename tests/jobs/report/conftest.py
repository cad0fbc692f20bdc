"""One lake and one Chromium for all the tests of the report."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import pytest

import smallprint
from smallprint.jobs.report import sites
from smallprint.lake.files import write_table
from smallprint.lake.schemas import PUBLIC
from smallprint.lake.writer import writing
from tests.policies import COLLECT, DELETE, EXAMPLES, FAIR, TEXT

MARKUP = [
    "<script>alert(1)</script>",
    "</script><img src=x onerror=alert(2)>",
    "../{{ 7*7 }} & #=",
    "=1+1",
    "__proto__",
]
SENTENCE = "Last updated <img src=x onerror=alert(3)> May 1, 2025"
DENIAL, ADMISSION = "We do not sell your personal information.", "We sell your email address to data brokers."
LOCATION = "We share your precise location with advertisers."
LEAD_IN, ITEM = "We sell your **email address** to:", "Our Partners;"
VAGUE = "We keep your personal information for as long as necessary."
BUSINESS = 'This policy describes how Bumble Trading Inc. ("we", "us") handles your personal information.'
CONTACT = "If you have questions about this privacy policy, email us at privacy@bumble.example."
NEW_PARTIES = [
    f"We share your information with {company}, a service provider that {work} for us."
    for company, work in {
        "Stripe": "processes payments",
        "Zendesk": "answers questions",
        "Mailchimp": "sends newsletters",
        "Hotjar": "records visits",
        "Twilio": "sends text messages",
    }.items()
]
MEASURED = "We share your precise location with analytics providers."
TRAINS_AI = "We use your messages and photos to train our artificial intelligence models."
EUROPEAN = "This section applies only to residents of the European Economic Area."
ANALYTICS = "We use Google Analytics to understand how visitors use our website."
VERSIONS = 14


def kept_for(days):
    return f"We keep your information for {days} days."


def under_age(years):
    return f"We do not knowingly collect personal information from children under the age of {years}."


def _rows():
    """Sites that enter, leave and change, among some that are awkward."""

    def row(site, day, *parts, sector="shops"):
        return {"site": site, "date": day, "text": "\n\n".join(parts), "sector": sector}

    for number in range(48):
        site, sector = f"shop{number:02}.example", ("shops", "news", "games")[number % 3]
        yield row(site, f"{2019 + number % 5}-{1 + number % 12:02}-15", TEXT, LOCATION, sector=sector)
        if number % 4:
            text = TEXT.replace((FAIR, DELETE)[number % 2], "")
            yield row(site, f"2024-{1 + number % 12:02}-28", text, LOCATION * (number % 3 == 0), sector=sector)
    for number in range(VERSIONS):
        yield row("The_Guardian", f"{2012 + number}-02-01", TEXT, kept_for(number + 10))
    for site in MARKUP:
        yield row(site, "2025-06-01", TEXT, sector=site)
        yield row(site, "2025-07-01", TEXT.replace(FAIR, ""), SENTENCE, sector=site)
    yield row("two-minds.example", "2025-01-01", TEXT, DENIAL, ADMISSION)
    yield row("lists.example", "2025-01-01", TEXT, DENIAL, VAGUE, LEAD_IN, "Data brokers;", ITEM, "Advertisers.")
    bumble = (TEXT.replace("March 4, 2024", "APRIL-2024"), BUSINESS, CONTACT, ANALYTICS)
    yield row("Bumble", "2024-05-01", *bumble, DENIAL, under_age(18))
    yield row("Bumble", "2024-11-01", *bumble, under_age(13))
    yield row("Bumble", "2025-06-01", *bumble, under_age(13), MEASURED, *NEW_PARTIES, TRAINS_AI)
    yield row(
        "abroad.example", "2025-01-01", TEXT.replace(DELETE, ""), "Further rights", f"{EUROPEAN} {COLLECT}", DELETE
    )
    yield row("lapsed.example", "2024-01-01", TEXT)
    yield row("lapsed.example", "2025-01-01", "404 Not Found")
    yield row("broken.example", "2025-01-01", "404 Not Found")
    yield row("undated.example", None, TEXT)
    yield row(None, "2025-01-01", TEXT, kept_for(1))


@pytest.fixture(scope="package")
def lake(engines, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, _rows())))
    with pytest.MonkeyPatch.context() as patch:
        # So that texts span pieces, and sites span parts, as in a large lake.
        patch.setattr(sites, "SITES_A_PART", 7)
        patch.setattr(sites, "OF_DOCUMENTS", [replace(cut, rows=97) for cut in sites.OF_DOCUMENTS])
        inputs = [folder / "rows.jsonl", EXAMPLES]
        lake = smallprint.scan(inputs, folder / "lake", model="fast", rules="ccpa,gdpr", by="sector")
        _set_sharing(lake)
        smallprint.report(folder / "lake")
    return lake


def _set_sharing(lake):
    """To rows that we know, so that these tests hold whatever the model makes of the sentences."""
    origin = {"model": lake.manifest.models["flows"], "task": "flows", "score": 0.9}
    cell = origin | {"category": "geolocation", "receiver_kind": "advertisers", "stance": "affirmed"}
    shared = [
        cell | {"text_id": row["text_id"], "evidence": [row["position"]], "purpose": purpose}
        for row in rows(lake, "segments", text=LOCATION)
        for purpose in ("advertising", "sale")
    ]
    denials = {row["text_id"]: row["position"] for row in rows(lake, "segments", text=DENIAL)}
    pairs = [
        origin | {"text_id": row["text_id"], "denial": denials[row["text_id"]], "admission": row["position"]}
        for text in (ADMISSION, ITEM)
        for row in rows(lake, "segments", text=text)
    ]
    with writing(lake.storage.location) as writer:
        for name, made in (
            ("sharing", shared),
            ("contradictions", [p | {"act": "sell", "about": "any"} for p in pairs]),
        ):
            table = PUBLIC[name]
            writer.commit(add=write_table(writer.storage, table, table.of(made)), remove=writer.files(table))


@pytest.fixture
def lake_copy(lake, tmp_path):
    return shutil.copytree(lake.storage.location, tmp_path / "lake")


def rows(lake, table, **wanted):
    return [row for row in lake.table(table).to_pylist() if wanted.items() <= row.items()]


@pytest.fixture(scope="package")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"])
        yield browser
        browser.close()


class Reader:
    """Someone at the report. Each step waits until the page has shown its view."""

    def __init__(self, page, file):
        self.page, self.file = page, file

    def step(self, action):
        self.page.evaluate("document.body.ariaBusy = null")
        action()
        self.page.wait_for_selector("body[aria-busy=false]")

    def open(self, **address):
        target = f"{self.file.as_uri()}#{urlencode(address)}"
        self.step(self.page.reload if self.page.url == target else lambda: self.page.goto(target))

    def follow(self, name, within="body"):
        self.step(self.page.locator(within).get_by_role("link", name=name).first.click)

    def choose(self, label, option):
        self.step(lambda: self.page.get_by_label(label, exact=True).select_option(option))

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def sites(self):
        return self.texts(".grid tbody th a")

    def saved(self, button="Download CSV"):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=button).click()
        return Path(download.value.path())

    def downloaded(self):
        with self.saved().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def downloaded_sites(self):
        return {row["site"].removeprefix("'") for row in self.downloaded()}


@pytest.fixture(scope="package")
def tab(browser):
    """With all that went wrong in it: a request for anything but a file, a dialog, or an error."""
    page, faults = browser.new_page(offline=True), []
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    return page, faults


@pytest.fixture
def reader(lake, tab):
    page, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 1280, "height": 800})
    page.emulate_media(media="screen", color_scheme="light")
    reader = Reader(page, Path(lake.storage.url("report/index.html")))
    reader.faults = faults
    yield reader
    assert faults == []
