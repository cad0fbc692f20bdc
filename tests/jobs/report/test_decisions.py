"""The browser keeps a reviewer's decisions: in two tabs, after a download, and until the lake has them."""

import os
import shutil

import pytest

import smallprint
from smallprint.lake.files import write_table
from smallprint.lake.schemas import LEADS
from smallprint.lake.writer import writing
from tests.conftest import wait_for
from tests.jobs.report.conftest import rows

SITE = "shop02.example"
ADDRESS = f"#view=leads&mandate=L11&decision=all&q={SITE}"
NOTE = "Asked their counsel on Monday, who says that the notice for California has it, and will send the link."


class ChromiumTab:
    def __init__(self, page):
        self.page = page
        self.go, self.reload, self.value = page.goto, page.reload, page.evaluate

    def click(self, selector):
        self.page.click(selector)

    def type(self, words):
        self.page.locator("textarea").press("End")
        self.page.keyboard.type(words)

    def save(self, folder):
        with self.page.expect_download() as download:
            self.click("#unsaved .primary")
        return shutil.copy(download.value.path(), folder / "decisions.csv")


class FirefoxTab:
    def __init__(self, driver, downloads):
        driver.switch_to.new_window("tab")
        self._driver, self._handle, self._downloads = driver, driver.current_window_handle, downloads

    @property
    def driver(self):
        self._driver.switch_to.window(self._handle)
        return self._driver

    def go(self, address):
        self.driver.get(address)

    def reload(self):
        self.driver.refresh()

    def value(self, script):
        return self.driver.execute_script(f"return {script}")

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def type(self, words):
        self.driver.find_element("css selector", "textarea").send_keys(words)

    def save(self, folder):
        self.click("#unsaved .primary")
        file = self._downloads / "decisions.csv"
        wait_for(lambda: [*self._downloads.iterdir()] == [file] and file.stat().st_size, "the download")
        return shutil.move(file, folder / file.name)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    from selenium import webdriver

    binary, driver = shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not (binary and driver):
        pytest.skip("firefox-esr or geckodriver is not installed")
    downloads, options = tmp_path_factory.mktemp("downloads"), webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(binary)
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as session:
        yield session, downloads


@pytest.fixture(params=["chromium", "firefox"])
def new_tab(request, lake_copy):
    """Opens one lead of a copy of the lake. All tabs are of one browser."""
    context = request.getfixturevalue("browser").new_context(offline=True) if request.param == "chromium" else None

    def opened():
        tab = ChromiumTab(context.new_page()) if context else FirefoxTab(*request.getfixturevalue("firefox"))
        tab.go((lake_copy / "report" / "index.html").as_uri() + ADDRESS)
        return shown(tab)

    yield opened
    if context:
        context.close()


def shown(tab):
    wait_for(lambda: tab.value("document.body.ariaBusy") == "false", "the view")
    return tab


def lead_in(tab):
    return tab.value("[document.querySelector('.lead').dataset.status, document.querySelector('textarea').value]")


def bar_of(tab):
    return tab.value("document.querySelector('#unsaved:not([hidden]) strong')?.textContent.trim() ?? null")


def decided(lake):
    (lead,) = rows(smallprint.open_lake(lake), "leads", site=SITE, law="ccpa", mandate="L11")
    return lead["decision"], lead["note"]


def test_two_tabs_keep_each_others_decision_and_note(new_tab, lake_copy):
    one, other = new_tab(), new_tab()
    one.click("button.confirmed")
    one.type(NOTE)
    wait_for(lambda: lead_in(other) == ["confirmed", NOTE], "the other tab", seconds=30)
    other.type(" Chased.")
    wait_for(lambda: lead_in(one) == ["confirmed", f"{NOTE} Chased."], "the first tab", seconds=30)
    assert one.value("((box) => box.scrollHeight <= box.clientHeight + 1)(document.querySelector('textarea'))")
    assert smallprint.review(lake_copy, one.save(lake_copy.parent)) == 1
    assert decided(lake_copy) == ("confirmed", f"{NOTE} Chased.")


@pytest.mark.parametrize("is_imported", [True, False])
def test_a_saved_decision_can_be_taken_back(new_tab, lake_copy, is_imported):
    tab = new_tab()
    tab.click("button.dismissed")
    assert bar_of(tab) == "1 decision not yet saved."
    sheet = tab.save(lake_copy.parent)
    assert bar_of(tab) == "1 decision saved."
    if is_imported:
        smallprint.review(lake_copy, sheet)
    tab.click("button.dismissed")
    tab.reload()
    assert (lead_in(shown(tab))[0], bar_of(tab)) == ("undecided", "1 decision not yet saved.")
    smallprint.review(lake_copy, tab.save(lake_copy.parent))
    assert decided(lake_copy)[0] == "undecided"
    smallprint.report(lake_copy)
    tab.reload()
    assert bar_of(shown(tab)) is None


def test_an_imported_decision_is_forgotten_even_if_its_lead_is_gone(new_tab, lake_copy):
    tab = new_tab()
    tab.click("button.confirmed")
    smallprint.review(lake_copy, tab.save(lake_copy.parent))
    with writing(lake_copy) as lake:
        others = LEADS.of([lead for lead in rows(lake, "leads") if lead["site"] != SITE])
        lake.commit(add=write_table(lake.storage, LEADS, others), remove=lake.files(LEADS))
    smallprint.report(lake_copy)
    tab.reload()
    assert bar_of(shown(tab)) is None
