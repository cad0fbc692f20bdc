"""Aliases, coverage, reviews and diffs, on a lake."""

import csv
import json
import shutil

import openpyxl
import pytest

import smallprint
from smallprint.jobs.sheets.reading import read_aliases, read_site_list
from tests.policies import FAIR, TEXT, all_rows, run

WHOLE = f"{TEXT}\n\nContact\n\nWrite to privacy@marmalade.example with any question."
CAPTURES = {
    "april/Marmalade/2024-04-01.txt": WHOLE,
    "april/parks.gov/2024-04-01.txt": WHOLE,
    "april/other.example/2024-04-01.txt": WHOLE,
    "july/marmalade.example/2024-07-01.txt": WHOLE,
    "october/marmalade.example/2024-10-01.txt": WHOLE.replace(FAIR, ""),
}


@pytest.fixture(scope="module")
def folder(engines, tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    for name, text in CAPTURES.items():
        (folder / "in" / name).parent.mkdir(parents=True)
        (folder / "in" / name).write_text(text)
    (folder / "aliases.csv").write_text("alias,site\nMarmalade,marmalade.example\n")
    (folder / "covered.txt").write_text("Marmalade\nparks.gov\n")
    smallprint.scan(folder / "in", folder / "lake", **options(folder))
    return folder


def options(folder):
    return {"model": "fast", "tasks": "mandates", "aliases": folder / "aliases.csv", "coverage": folder / "covered.txt"}


def rows(lake, table, *columns):
    return [tuple(row.values()) for row in smallprint.open_lake(lake).table(table, columns=list(columns)).to_pylist()]


def test_aliases_join_names_and_leads_leave_sites_out(folder):
    lake = folder / "lake"
    assert rows(lake, "changes", "site", "mandate", "change") == [
        ("marmalade.example", "L11", "removed"),
        ("marmalade.example", "L1", "date_unchanged"),
    ]
    assert rows(lake, "revisions", "worse", "edits", "date_unchanged") == [(["L11"], 1, True)]
    assert rows(lake, "edits", "kind", "before_text", "after_text") == [("weaker_promise", FAIR, None)]
    assert sorted(rows(lake, "left_out", "site", "reason")) == [
        ("other.example", "not on the coverage list"),
        ("parks.gov", "a government site"),
    ]
    top, *others = rows(lake, "leads", "rank", "site", "mandate", "kind")
    assert top == (1, "marmalade.example", "L7", "gap") and (1, "marmalade.example", "L11", "removal") in others
    assert [row[1:] for row in rows(lake, "trends", "mandate", "period", "sites", "disclosing") if row[0] == "L11"] == [
        ("2024-Q2", 3, 3),
        ("2024-Q3", 3, 3),
        ("2024-Q4", 3, 2),
    ]


def test_crawls_may_come_in_any_order(folder, tmp_path):
    smallprint.clean([folder / "in" / "october", folder / "in" / "july"], tmp_path / "lake")
    lake = smallprint.scan(folder / "in" / "april", tmp_path / "lake", **options(folder))
    assert all_rows(lake) == all_rows(smallprint.open_lake(folder / "lake"))


def test_decisions_are_read_back_and_survive_an_audit(folder, tmp_path):
    lake = shutil.copytree(folder / "lake", tmp_path / "lake")
    smallprint.export(lake, "leads", tmp_path / "leads.xlsx")
    book = openpyxl.load_workbook(tmp_path / "leads.xlsx")
    book.active["F2"], book.active["G2"] = "confirmed", "- wrote to them"
    book.save(tmp_path / "leads.xlsx")
    assert smallprint.review(lake, tmp_path / "leads.xlsx") == 1
    smallprint.export(lake, "leads", tmp_path / "leads.csv")
    assert smallprint.review(lake, tmp_path / "leads.csv") == 0
    smallprint.audit(lake, period="year")
    decided = [row for row in rows(lake, "leads", "site", "mandate", "decision", "note") if row[2]]
    assert decided == [("marmalade.example", "L7", "confirmed", "- wrote to them")]
    with (tmp_path / "odd.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Site", "Mandate", "Decision"), ("nobody.example", "L5", "dismissed")])
    with pytest.raises(smallprint.SmallprintError, match="row 2 is no lead"):
        smallprint.review(lake, tmp_path / "odd.csv")


def test_a_dismissal_takes_a_gap_out_of_the_ranking_under_each_law(folder, tmp_path):
    lake = shutil.copytree(folder / "lake", tmp_path / "lake")
    laws = {"rules": "ccpa,ccpa-regs,gdpr", "aliases": folder / "aliases.csv"}
    smallprint.audit(lake, reset="coverage", **laws)
    for table in ("standings", "trends", "breakdowns"):
        assert set(rows(lake, table, "law")) == {("ccpa",), ("ccpa-regs",), ("gdpr",)}
    assert ("other.example", "gdpr", "an edition for another region") in rows(lake, "left_out", "site", "law", "reason")
    (tmp_path / "sheet.csv").write_text("site,law,mandate,decision\nMarmalade,ccpa,l11,Dismissed\n")
    assert smallprint.review(lake, tmp_path / "sheet.csv") == 1
    reviewed = rows(lake, "leads", "rank", "site", "law", "mandate", "why")
    assert reviewed[-2:] == [(None, "marmalade.example", law, "L11", None) for law in ("ccpa", "ccpa-regs")]
    smallprint.audit(lake, period="year", **laws)
    assert rows(lake, "leads", "rank", "site", "law", "mandate", "why") == reviewed


@pytest.mark.parametrize(("fail_on", "status"), [("removed,narrowed", 3), ("worse", 3), ("added", 0)])
def test_diff_fails_on_the_changes_named(folder, fail_on, status):
    result = run("diff", folder / "lake", "Marmalade", "--rules", "ccpa,us-va", "--fail-on", fail_on)
    assert (result.returncode, "Right to non-discrimination" in result.stdout) == (status, True)


def test_diff_fails_on_a_document_that_was_not_judged(folder, tmp_path):
    (tmp_path / "empty.txt").write_text(" ")
    result = run(
        "diff", folder / "in" / next(iter(CAPTURES)), tmp_path / "empty.txt", "--model=fast", "--fail-on=added"
    )
    assert (result.returncode, "cannot be compared" in result.stderr) == (3, True)


def test_diff_of_two_files_and_of_two_dates(folder):
    files = smallprint.diff(*(folder / "in" / name for name in list(CAPTURES)[-2:]), model="fast")
    dates = json.loads(run("diff", folder / "lake", "Marmalade", "2024-05-01", "2024-12-31", "--json").stdout)
    for result in (files, dates):
        assert [(row["mandate"], row["change"]) for row in result["mandates"] if row["change"]] == [("L11", "removed")]
        assert (result["removed"], result["added"]) == ([FAIR], [])
        assert (result["worse"], [edit["before_text"] for edit in result["edits"]]) == (["L11"], [FAIR])
    assert dates["before"]["captured_at"] == "2024-04-01"
    assert f"- {FAIR}" in run("diff", folder / "lake", "marmalade.example").stdout
    assert "no dated and judged policy" in run("diff", folder / "lake", "nobody").stderr


def test_an_unknown_column_is_refused(folder):
    with pytest.raises(smallprint.SmallprintError, match="'sector'"):
        smallprint.audit(folder / "lake", by="sector")


@pytest.mark.parametrize(
    "content",
    [
        b"A Co,a.example\n",
        "\ufeffOur names\r\n\r\nSite;Alias\r\na.example; A Co \r\n".encode(),
        "A Co\ta.example\n".encode("utf-16"),
    ],
)
def test_aliases_as_people_save_them(tmp_path, content):
    (tmp_path / "names").write_bytes(content)
    assert read_aliases(tmp_path / "names") == {"a co": "a.example", "a.example": "a.example"}


def test_an_alias_of_two_sites_is_refused(tmp_path):
    (tmp_path / "names.csv").write_text("A,a.example\nA,b.example\n")
    with pytest.raises(smallprint.SmallprintError, match="alias of both"):
        read_aliases(tmp_path / "names.csv")


def test_a_list_of_sites_with_and_without_a_header(tmp_path):
    (tmp_path / "a.csv").write_text("Sector,Domain\nfood,a.example\n")
    (tmp_path / "b.txt").write_text("# ours\n\na.example\u200b,website\n")
    assert read_site_list(tmp_path / "a.csv") == [("a.example", {"Sector": "food"})]
    assert read_site_list(tmp_path / "b.txt") == [("a.example", {"column_2": "website"})]
