import resource
import shutil
from pathlib import Path

import openpyxl
import pytest

import smallprint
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


def test_a_sheet_that_does_not_fit_the_disk_gives_one_line(lake, tmp_path):
    def allow_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    done = run("export", lake, "left_out", "--to", tmp_path / "out" / "sheet.xlsx", preexec_fn=allow_small_files)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert list((tmp_path / "out").iterdir()) == []
