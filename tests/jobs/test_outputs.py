"""The exports."""

import csv
import json

import openpyxl
import pyarrow.parquet as pq
import pytest

import smallprint
from tests.policies import TEXT

SITES = ['=HYPERLINK("x")', "<script>alert(1)</script>", "<r>é</r>"]


@pytest.fixture(scope="module")
def lake(engines, tmp_path_factory):
    folder = tmp_path_factory.mktemp("markup")
    rows = [{"site": site, "text": TEXT} for site in SITES]
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return smallprint.scan(folder / "rows.jsonl", folder / "lake", model="fast")


def test_exports_hold_every_row_and_no_formula(lake, tmp_path):
    for suffix in ("csv", "jsonl", "parquet", "xlsx"):
        assert smallprint.export(lake.storage.location, "findings", tmp_path / f"f.{suffix}") == 3 * 15
    assert pq.read_table(tmp_path / "f.parquet").to_pylist() == lake.table("findings").to_pylist()
    assert {json.loads(line)["site"] for line in (tmp_path / "f.jsonl").read_text().splitlines()} == set(SITES)
    with (tmp_path / "f.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["site"] for row in csv.DictReader(file)} == {f"'{SITES[0]}", *SITES[1:]}
    cells = openpyxl.load_workbook(tmp_path / "f.xlsx").active["B"][1:]
    assert {(cell.value, cell.data_type) for cell in cells} == {(site, "s") for site in SITES}


@pytest.mark.parametrize(("table", "to", "message"), [("finding", "f.csv", "findings"), ("findings", "f.xls", ".xlsx")])
def test_a_bad_export_leaves_the_file_as_it_was(lake, tmp_path, table, to, message):
    (tmp_path / to).write_text("mine")
    with pytest.raises(smallprint.SmallprintError, match=message):
        smallprint.export(lake.storage.location, table, tmp_path / to)
    assert (tmp_path / to).read_text() == "mine"
