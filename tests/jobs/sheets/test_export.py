import csv
import io
import resource
import shutil
from datetime import date
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest

import smallprint
from smallprint.jobs.sheets.export import as_csv_cell, write_rows
from tests.policies import run
from tests.test_released import RELEASED


@pytest.fixture
def lake(tmp_path):
    return shutil.copytree(RELEASED / "lake", tmp_path / "lake")


@pytest.mark.parametrize("column", ["decision", "note"])
def test_a_sheet_with_unsaved_decisions_is_not_overwritten(lake, tmp_path, column):
    sheet = tmp_path / "leads.xlsx"
    count = smallprint.export(lake, "leads", sheet)
    assert smallprint.export(lake, "leads", sheet) == count
    book = openpyxl.load_workbook(sheet)
    book.active.cell(3, [cell.value for cell in book.active[1]].index(column) + 1, "dismissed")
    book.save(sheet)
    typed = sheet.read_bytes()
    for table in ("leads", "findings"):
        with pytest.raises(smallprint.SmallprintError, match=r"row 3.*smallprint review"):
            smallprint.export(lake, table, sheet)
    assert sheet.read_bytes() == typed
    smallprint.review(lake, sheet)
    assert smallprint.export(lake, "leads", sheet) == count


def test_a_report_keeps_decisions_that_were_typed_into_its_sheet_of_leads(lake):
    sheet = Path(smallprint.report(lake)).with_name("leads.csv")
    written = sheet.read_bytes()
    sheet.write_text("site,mandate,decision\nacme.example,L5,confirmed\n")
    with pytest.raises(smallprint.SmallprintError, match="smallprint review"):
        smallprint.report(lake)
    sheet.unlink()
    smallprint.report(lake)
    assert sheet.read_bytes() == written


@pytest.mark.parametrize("columns", [slice(None), slice(1)])
def test_csv_is_what_pythons_own_writer_gives(tmp_path, columns):
    cells = {
        "a, b": ['say "no"', "one\ntwo", "one\rtwo", " =1+1", "é", "", None, "é"],
        "number": [1, -2, None, 0] * 2,
        "share": [0.1, -1e-7, None, 1.0] * 2,
        "day": [date(2020, 1, 2), None] * 4,
        "flag": [True, False, None, True] * 2,
        "list": [["a", "b"], [], None, ["=c"]] * 2,
        "nothing": [None] * 8,
    }
    rows = pa.table(cells).select(list(cells)[columns])
    write_rows(str(tmp_path / "rows.csv"), rows)
    lines = [rows.column_names, *(map(as_csv_cell, row.values()) for row in rows.to_pylist())]
    csv.writer(expected := io.StringIO()).writerows(lines)
    assert (tmp_path / "rows.csv").read_bytes() == expected.getvalue().encode("utf-8-sig")


def test_a_sheet_that_does_not_fit_the_disk_gives_one_line(lake, tmp_path):
    def allow_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    done = run("export", lake, "left_out", "--to", tmp_path / "out" / "sheet.xlsx", preexec_fn=allow_small_files)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert list((tmp_path / "out").iterdir()) == []
