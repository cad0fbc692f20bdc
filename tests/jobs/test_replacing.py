"""Inputs that are corrected, saved again or moved."""

import csv
import json
import shutil

import pytest

import smallprint
from smallprint.jobs.clean import job, shards
from tests.in_process import in_process, one_by_one  # noqa: F401
from tests.policies import EXAMPLES, TEXT, all_rows, stray_files

pytestmark = pytest.mark.usefixtures("in_process")
OTHER = (EXAMPLES / "tidepool.example" / "2020-09-01.md").read_text()


def save(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("site", "date", "text", "sector"), *rows])


def captures(lake):
    return sorted((row["site"], str(row["captured_at"])) for row in lake.table("documents").to_pylist())


def test_a_corrected_table_replaces_its_wrong_rows_and_next_months_adds_to_them(tmp_path):
    table, june = tmp_path / "policies.csv", "2024-06-01"
    save(
        table,
        ("pasted", june, OTHER, "food"),
        ("mispelt", june, TEXT, "food"),
        ("misdated", "2042-06-01", TEXT, "food"),
        ("postdated", "2024-09-01", TEXT, "food"),
        ("right", june, TEXT, "fod"),
    )
    smallprint.clean(table, tmp_path / "lake")
    sites = ["misdated", "misspelt", "pasted", "postdated", "right"]
    save(table, *((site, june, TEXT, "food") for site in sites))
    lake = smallprint.clean(table, tmp_path / "lake")
    assert all_rows(lake) == all_rows(smallprint.clean(table, tmp_path / "fresh"))
    assert stray_files(lake) == []

    in_june = [(site, june) for site in sites]
    save(table, ("right", "2024-07-01", TEXT, "food"))
    assert captures(smallprint.clean(table, tmp_path / "lake")) == sorted([*in_june, ("right", "2024-07-01")])


@pytest.mark.parametrize("day", ["2024-05-01", "2024-06-01", "2024-07-01", ""])
@pytest.mark.parametrize("options", [{}, {"assume_policy": True}])
def test_a_tables_name_used_for_other_sites_removes_none(tmp_path, day, options):
    table, first = tmp_path / "policies.csv", day and "2024-06-01"
    save(table, ("alder", first, TEXT, "food"), ("birch", first, OTHER, "food"))
    smallprint.clean(table, tmp_path / "lake")
    save(table, ("cedar", day, TEXT, "food"))
    lake = smallprint.clean(table, tmp_path / "lake", **options)
    assert [site for site, _ in captures(lake)] == ["alder", "birch", "cedar"]


def test_a_table_overwritten_with_other_months_keeps_them_all_when_it_is_read_again(tmp_path):
    table, days = tmp_path / "policies.csv", ["2024-06-01", "2024-05-01", "2024-07-01"]
    for day in days:
        save(table, ("alder", day, TEXT, "food"))
        smallprint.clean(table, tmp_path / "lake")
    lake = smallprint.clean(table, tmp_path / "lake", assume_policy=True)
    assert [day for _, day in captures(lake)] == sorted(days)


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_dated_file_corrected_in_place_replaces_its_capture(tmp_path, is_zipped):
    def cleaned(content, lake):
        (tmp_path / "in" / "alder").mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / "alder" / "2024-06-01.txt").write_bytes(content)
        given = shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "in") if is_zipped else tmp_path / "in"
        return smallprint.clean(given, tmp_path / lake)

    cleaned(OTHER.encode(), "lake")
    assert "ok" in cleaned(b"%PDF-1.4 cut off", "lake").table("documents")["status"].to_pylist()
    assert all_rows(cleaned(TEXT.encode(), "lake")) == all_rows(cleaned(TEXT.encode(), "fresh"))


def test_a_table_that_can_no_longer_be_read_takes_no_rows_with_it(tmp_path):
    table = tmp_path / "policies.jsonl"
    table.write_text(json.dumps({"site": "a", "text": TEXT}))
    smallprint.clean(table, tmp_path / "lake")
    table.write_text("")
    assert ("a", "None") in [
        (row["site"], str(row["captured_at"]))
        for row in smallprint.clean(table, tmp_path / "lake").table("documents").to_pylist()
    ]


def test_a_moved_page_is_no_new_capture(tmp_path):
    def page(path, text):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)

    def cleaned(folder):
        rows = smallprint.clean(tmp_path / folder, tmp_path / "lake").table("documents")
        return sorted(path.removeprefix(f"{tmp_path}/").rpartition("/")[0] for path in rows["location"].to_pylist())

    page("in/mispelt/2024-06-01.txt", TEXT)
    page("in/deleted/2024-06-01.txt", OTHER)
    cleaned("in")
    # Another site's page is no move, though it has the same bytes and the first is gone.
    page("in/twin/2024-06-01.txt", OTHER)
    shutil.rmtree(tmp_path / "in" / "deleted")
    (tmp_path / "in").rename(tmp_path / "renamed")
    (tmp_path / "renamed" / "mispelt").rename(tmp_path / "renamed" / "misspelt")
    assert cleaned("renamed") == ["in/deleted", "renamed/misspelt", "renamed/twin"]

    shutil.copytree(tmp_path / "renamed", tmp_path / "copied")
    shutil.rmtree(tmp_path / "renamed" / "twin")
    assert cleaned("copied") == ["copied/misspelt", "copied/twin", "in/deleted", "renamed/misspelt"]


def test_an_undated_page_saved_again_is_a_new_capture(tmp_path):
    for text in (TEXT, OTHER):
        (tmp_path / "policy.txt").write_text(text)
        lake = smallprint.clean(tmp_path / "policy.txt", tmp_path / "lake")
    assert len(lake.table("documents")) == 2


def test_a_large_table_is_corrected_only_once_all_of_its_stripes_were_read(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_STRIPE_BYTES", 1000)
    table, lake = tmp_path / "policies.csv", tmp_path / "lake"
    rows = [(f"site{number}", "2024-06-01", TEXT, "food") for number in range(8)]
    save(table, *rows)
    smallprint.clean(table, lake)
    save(table, *((site, day, OTHER, sector) for site, day, _, sector in rows))
    with monkeypatch.context() as patch:
        patch.setattr(job, "each_as_it_ends", lambda spark, work, parts: one_by_one(spark, work, parts[1:]))
        assert 8 < len(captures(smallprint.clean(table, lake))) < 16
    assert all_rows(smallprint.clean(table, lake)) == all_rows(smallprint.clean(table, tmp_path / "fresh"))
