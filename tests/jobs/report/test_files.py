"""What the report writes, and what comes back from it."""

import shutil
from pathlib import Path

import smallprint
from smallprint.jobs.report import parts
from smallprint.jobs.report.sites import file_name
from tests.jobs.report.conftest import rows
from tests.policies import DELETE

RELEASED = Path(__file__).parents[2] / "released" / "lake"
NOTE = '=read "twice", café'


def test_decisions_reach_the_lake_and_leave_the_ranking(lake_copy, reader):
    page, reader.file = reader.page, lake_copy / "report" / "index.html"
    reader.open(view="leads", mandate="L11")
    first, second = reader.texts(".business h2 a")[:2]
    page.get_by_role("button", name="Dismiss").first.click()
    page.get_by_role("button", name="Confirm").nth(1).click()
    page.get_by_label("Note").nth(1).fill(NOTE)
    reader.step(page.reload)
    assert first not in reader.texts(".business h2 a")
    sheet = shutil.copy(reader.saved("Save decisions"), lake_copy.parent / "decisions.csv")
    assert smallprint.review(lake_copy, sheet) == 2
    leads = rows(smallprint.open_lake(lake_copy), "leads", law="ccpa", mandate="L11")
    decided = {row["site"]: (row["decision"], row["note"], bool(row["rank"])) for row in leads if row["decision"]}
    assert decided == {first: ("dismissed", None, False), second: ("confirmed", NOTE, True)}

    smallprint.report(lake_copy)
    reader.step(page.reload)
    assert not page.locator("#unsaved").is_visible()
    reader.choose("Decision", "dismissed")
    assert reader.texts(".business h2 a") == [first]
    page.get_by_role("button", name="Dismiss").click()
    assert smallprint.review(lake_copy, shutil.copy(reader.saved("Save decisions"), sheet)) == 1
    assert rows(smallprint.open_lake(lake_copy), "leads", site=first, law="ccpa", mandate="L11")[0]["rank"]


def test_a_case_file_stands_alone_and_takes_nothing_away(lake_copy, reader, tmp_path, capsys):
    folder = Path(smallprint.report(lake_copy, sites=["www.Shop00.example", "nowhere.example"])).parent
    assert "no site 'nowhere.example'" in capsys.readouterr().err
    case = folder / "sites" / file_name("shop00.example")
    reader.file = Path(shutil.copy(case, tmp_path / "mailed.html"))
    reader.open()
    assert (reader.texts("h1"), DELETE in reader.texts("mark")) == (["shop00.example"], True)
    reader.follow("Sharing")
    assert "geolocation" in reader.texts("#results a")

    written = {file: file.stat().st_mtime_ns for file in folder.glob("data/segments-*")}
    (folder / "sites" / "notes.html").write_text("mine")
    smallprint.report(lake_copy, sites="tidepool.example")
    assert written and written == {file: file.stat().st_mtime_ns for file in folder.glob("data/segments-*")}
    assert (folder / "sites" / "notes.html").read_text() == "mine"
    reader.page.goto(case.as_uri())
    reader.page.wait_for_selector("mark")
    assert reader.texts("h1") == ["shop00.example"]
    assert {path.name for path in folder.glob("*.csv")} >= {"leads.csv", "changes.csv", "trends.csv"}


def test_without_its_data_the_page_shows_totals_and_says_what_it_lacks(reader, tmp_path):
    reader.file = Path(shutil.copy(reader.file, tmp_path))
    reader.open()
    reader.step(reader.page.locator(".first h3 a").first.click)
    assert "Keep the folder data beside this page" in reader.texts("[role=alert]")[0]
    reader.faults[:] = [fault for fault in reader.faults if "ERR_FILE_NOT_FOUND" not in fault]


def test_a_lake_of_the_first_release_with_all_lists_in_files(reader, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_INLINE_BYTES", 0)
    old = shutil.copytree(RELEASED, tmp_path / "lake")
    reader.file = Path(smallprint.report(old))
    for view in "overview sites trends changes sharing concerns method leads".split():
        reader.open(view=view)
        assert reader.texts("[role=alert]") == []
    ranks = {(row["site"], row["mandate"]) for row in rows(smallprint.open_lake(old), "leads")}
    assert {(row["site"], row["mandate"]) for row in reader.downloaded()} == ranks
    assert reader.texts("[aria-pressed=true]") == ["Confirm"]
    reader.step(reader.page.locator(".business h2 a").first.click)
    assert reader.texts("mark")
    # Its model made no table of sharing, so its flows are counted.
    reader.open(view="sharing")
    cell = reader.page.locator(".heat a").first
    count = int(cell.inner_text())
    reader.step(cell.click)
    assert len(reader.sites()) == count
    reader.step(reader.page.locator(".grid tbody th a").first.click)
    assert reader.texts("[data-target] blockquote")
