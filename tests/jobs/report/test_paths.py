"""What readers do in the page: on any screen, and by keyboard."""

import re

import pytest

from tests.jobs.report.conftest import MARKUP, SENTENCE, VERSIONS, kept_for, rows
from tests.policies import DELETE

VIEWS = [
    *({"view": view} for view in "overview leads sites trends changes sharing concerns method".split()),
    {"view": "trends", "mandate": "L5"},
    {"view": "trends", "topic": "request_methods"},
    *(
        {"view": "site", "site": "tidepool.example", "tab": tab}
        for tab in ("", "timeline", "compare", "terms", "sharing")
    ),
]
RAW_ID = re.compile(r"(?<![\w/])[a-z]+(?:_[a-z]+)+\b")
LOWEST_CONTRAST = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map((n) => n / (colour.startsWith("color") ? 1 : 255));
  const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  const weights = [0.2126, 0.7152, 0.0722];
  const light = (colour) => weights.reduce((sum, w, at) => sum + w * linear(channels(colour)[at]), 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const worded = (element) => [...element.childNodes].some((node) => node.data?.trim()) && element.checkVisibility();
  return Math.min(...[...document.body.querySelectorAll("*")].filter(worded).map((element) => {
    const style = getComputedStyle(element);
    const pair = [light(style.color), light(behind(element))];
    return style.fontSize === "0px" ? 21 : Math.max(...pair) / Math.min(...pair);
  }));
}"""


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (1280, "dark"), (360, "light"), (360, "dark")])
def test_from_a_number_to_the_sentence_on_any_screen(reader, width, scheme):
    page = reader.page
    page.set_viewport_size({"width": width, "height": 740})
    page.emulate_media(color_scheme=scheme)
    for address in VIEWS:
        reader.open(**address)
        assert reader.texts("[role=alert]") == [], address
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address
        assert RAW_ID.findall(page.inner_text("main")) == [] or address["view"] == "method", address
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5, address
    red = int(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))
    assert (red < 128) == (scheme == "dark")
    reader.open()
    reader.step(page.get_by_role("row", name="Right to delete").get_by_role("link", name="%").click)
    reader.step(lambda: page.get_by_label("Site", exact=True).fill("shop00"))
    reader.follow("shop00.example")
    sentence = page.locator("mark[data-target]")
    assert (sentence.inner_text(), 0 <= sentence.bounding_box()["y"] < 740) == (DELETE, True)
    assert page.locator("blockquote").first.bounding_box()["width"] > 250


def test_by_keyboard(reader):
    page = reader.page

    def tab_to(words):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id || document.activeElement.textContent") == words:
                return
        pytest.fail(f"Tab does not reach {words}")

    def press(key):
        reader.step(lambda: page.keyboard.press(key))

    reader.open()
    reader.step(page.reload)
    tab_to("Sites")
    press("Enter")
    tab_to("search")
    reader.step(lambda: page.keyboard.insert_text("the guardian"))
    tab_to("choose-mandate")
    press("ArrowDown")
    press("ArrowDown")
    assert ("mandate=L2" in page.url, reader.sites()) == (True, ["The_Guardian"])
    tab_to("The_Guardian")
    press("Enter")
    reader.open(view="leads")
    tab_to("Confirm")
    page.keyboard.press("Space")
    assert reader.texts("[aria-pressed=true]") == ["Confirm"]
    page.keyboard.press("Space")
    assert not page.locator("#unsaved").is_visible()
    page.keyboard.press("Shift+Tab")
    press("Enter")
    assert page.evaluate("document.activeElement.hasAttribute('data-target')")


def test_every_site_is_listed_and_back_keeps_the_view(lake, reader):
    reader.open(view="sites")
    named = {row["site"] for row in rows(lake, "documents")} - {None}
    listed = reader.downloaded_sites()
    assert (named < listed, len(listed)) == (True, len(named) + 1)
    reader.choose("Verdict", "unjudged")
    reader.follow("broken.example")
    assert "so not judged" in reader.texts(".notice")[-1]
    reader.open(view="sites", verdict="assessed")
    reader.follow("Site", "thead")
    reader.follow("Last", ".pager")
    shown, address = reader.sites(), reader.page.url
    reader.follow(shown[-1])
    assert reader.texts("h1") == ["undated.example"]
    reader.step(reader.page.go_back)
    assert (reader.sites(), reader.page.url) == (shown, address)
    reader.step(reader.page.reload)
    assert reader.sites() == shown


def test_a_sites_text_and_verdicts_are_the_lakes(lake, reader):
    standings = rows(lake, "standings", site="tidepool.example", law="ccpa", latest=True)
    findings = rows(lake, "findings", doc_id=standings[0]["doc_id"], law="ccpa")
    segments = [row["text"] for row in rows(lake, "segments", text_id=findings[0]["text_id"])]
    reader.open(view="site", site="tidepool.example")
    assert reader.texts(".policy p > :not(.tag)") == segments
    assert reader.texts("mark") == [segments[at] for at in sorted({at for row in findings for at in row["evidence"]})]
    reader.follow("Revisions")
    assert len(reader.texts(".marks")) == len(rows(lake, "standings", site="tidepool.example", law="ccpa"))


def test_any_two_versions_are_compared_by_word(reader):
    reader.open(view="site", site="The_Guardian", tab="compare")
    assert len(reader.texts("#choose-from option")) == VERSIONS
    reader.step(lambda: reader.page.get_by_label("From").select_option(index=VERSIONS - 1))
    assert (reader.texts("del"), reader.texts("ins")) == (["10"], [str(9 + VERSIONS)])
    assert reader.texts(".reworded")[0].strip() == kept_for(f"10 {9 + VERSIONS}")


def test_a_comparison_runs_forward_in_time(reader):
    reader.open(view="site", site="The_Guardian", tab="compare")
    reader.step(lambda: reader.page.get_by_label("To", exact=True).select_option(index=VERSIONS - 1))
    assert (reader.texts("del"), reader.texts("ins")) == (["10"], [str(8 + VERSIONS)])
    assert "swapped" in reader.texts(".notice")[0]


def test_the_first_business_is_near_by_keyboard_and_show_more_keeps_the_focus(reader):
    page = reader.page
    reader.open()
    reader.step(page.reload)
    focused = [page.keyboard.press("Tab") or page.evaluate("document.activeElement.textContent") for _ in range(22)]
    assert reader.texts(".first h3")[0] in focused
    reader.open(view="leads")
    page.locator(".business summary").first.click()
    reader.step(lambda: page.get_by_role("link", name="Show more").press("Enter"))
    assert page.evaluate("document.activeElement.textContent") == reader.texts(".business h2 a")[20]
    assert page.locator("details[open]").count() == 1


def test_back_keeps_the_open_folds_and_the_place(reader):
    page = reader.page
    reader.open(view="leads")
    fold = page.locator(".business details").nth(5)
    fold.locator("summary").click()
    onward = fold.get_by_role("link").last
    onward.scroll_into_view_if_needed()
    place = onward.bounding_box()
    reader.step(onward.click)
    reader.step(page.go_back)
    assert (onward.bounding_box(), onward.evaluate("(link) => link === document.activeElement")) == (place, True)


def test_a_filter_outlasts_a_law_that_lacks_it(reader):
    reader.open(view="sites", mandate="L11", verdict="gap")
    listed = reader.sites()
    reader.choose("Law", "gdpr")
    assert "Right to non-discrimination" in reader.texts(".notice")[0]
    reader.choose("Law", "ccpa")
    assert (reader.sites(), reader.page.get_by_label("Disclosure").input_value()) == (listed, "L11")


@pytest.mark.parametrize("query", ["bumble.com", "https://www.bumble.com/privacy", "help.bumble.co.uk"])
def test_an_address_finds_its_site(reader, query):
    reader.open(view="sites", q=query)
    assert reader.sites() == ["Bumble"]


def test_a_tap_on_a_chart_stays_on_it(reader, browser):
    with browser.new_context(offline=True, has_touch=True, viewport={"width": 360, "height": 740}) as phone:
        reader.page = page = phone.new_page()
        reader.open(view="trends", mandate="L5")
        address = page.url
        page.locator("canvas").tap()
        page.wait_for_function(
            "() => Chart.getChart(document.querySelector('canvas')).tooltip.getActiveElements().length"
        )
        assert page.url == address


def test_a_site_whose_latest_capture_failed_does_not_pass_for_clean(reader):
    reader.open(view="sites", q="lapsed")
    assert reader.texts(".grid .tag") == ["latest captures failed"]
    reader.follow("lapsed.example")
    assert "failed, from 2025-01-01" in reader.texts(".notice")[0]


def test_users_text_stays_text(reader):
    for view in ("overview", "leads", "trends", "changes", "sites"):
        reader.open(view=view)
        assert reader.page.locator("img").count() == 0
    assert "'=1+1" in [row["site"] for row in reader.downloaded()]
    for site in MARKUP:
        reader.open(view="sites", group=f"sector: {site}")
        reader.follow(site, ".grid")
        assert (reader.texts("h1"), reader.page.locator("img").count()) == ([site], 0)
        assert SENTENCE in reader.texts(".policy")[0]


def test_an_outdated_link_says_what_is_gone(reader):
    reader.open(view="sites", law="us-va", mandate="retention", page="99")
    assert ["us-va" in note or "Retention" in note for note in reader.texts(".notice")] == [True, True]
    assert reader.sites()
    reader.open(view="site", site="gone.example")
    assert "no such site" in reader.texts(".nothing")[0]
