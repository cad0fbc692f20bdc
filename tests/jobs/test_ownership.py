"""Each command replaces or deletes only what it wrote and nobody has edited since."""

import csv
import hashlib
import shutil
from pathlib import Path

import openpyxl
import pytest

import smallprint
from smallprint import SmallprintError
from smallprint.jobs.studies.figure import store_study
from smallprint.jobs.train.common import train_common
from smallprint.jobs.train.destination import new_model_folder
from smallprint.lake.storage import Storage
from tests.in_process import in_process, scan  # noqa: F401
from tests.policies import EXAMPLES, TEXT
from tests.test_released import RELEASED

pytestmark = pytest.mark.usefixtures("in_process")
SITE = "quillfeather.example"


@pytest.fixture(scope="module")
def whole(in_process, tmp_path_factory):  # noqa: F811
    lake = scan(EXAMPLES, tmp_path_factory.mktemp("ownership") / "lake").storage.location
    smallprint.report(lake, sites=[SITE])
    return lake


@pytest.fixture(autouse=True)
def lake(whole, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("policy.txt").write_text(TEXT)
    return shutil.copytree(whole, tmp_path / "lake")


def append(path, text):
    with Path(path).open("a") as file:
        file.write(text)
    return Path(path).read_bytes()


def note_the_first_lead(sheet, note="rang their counsel"):
    with Path(sheet).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    rows[0]["note"] = note
    with Path(sheet).open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


COMMANDS = {
    "page.html": lambda to: smallprint.check("policy.txt", html=to, model="fast", tasks="mandates"),
    "findings.csv": lambda to: smallprint.export("lake", "findings", to),
    "findings.parquet": lambda to: smallprint.export("lake", "findings", to),
    "sample.csv": lambda to: smallprint.sample("lake", "L5", to, count=2),
    "studies/flows.parquet": lambda to: store_study(Storage("."), "flows", [{"f1": 0.5}]),
}


@pytest.mark.parametrize(("to", "command"), COMMANDS.items(), ids=COMMANDS)
def test_a_command_repeats_but_spares_the_users_file_and_edits(to, command):
    Storage(".").write(to, b"mine")
    with pytest.raises(SmallprintError, match="may be your own"):
        command(to)
    assert Path(to).read_bytes() == b"mine"
    Path(to).unlink()
    command(to)
    command(to)
    edited = append(to, "mine")
    with pytest.raises(SmallprintError, match="has been edited"):
        command(to)
    assert Path(to).read_bytes() == edited


def test_another_sample_spares_notes_in_a_policys_text():
    smallprint.sample("lake", "L5", "sample.csv", count=1)
    (text,) = Path("sample-policies").glob("*.txt")
    edited = append(text, "see the last paragraph")
    Path("sample.csv").unlink()
    with pytest.raises(SmallprintError, match="has been edited"):
        smallprint.sample("lake", "L5", "sample.csv", count=1)
    assert text.read_bytes() == edited


@pytest.mark.parametrize("addition", ["column", "worksheet"])
def test_a_reviewed_sheet_that_holds_more_than_decisions_is_kept(addition):
    smallprint.export("lake", "leads", "leads.xlsx")
    book = openpyxl.load_workbook("leads.xlsx")
    sheet = book.active if addition == "column" else book.create_sheet()
    column = sheet.max_column + 1
    sheet.cell(1, column, "assignee")
    sheet.cell(2, column, "Ada")
    book.save("leads.xlsx")
    smallprint.review("lake", "leads.xlsx")
    with pytest.raises(SmallprintError, match="has been edited"):
        smallprint.export("lake", "leads", "leads.xlsx")


def test_a_report_spares_an_edited_table_and_case_file(lake):
    (case,) = lake.glob("report/sites/*.html")
    edited = append(case, "<p>mine</p>")
    smallprint.report(lake)
    assert case.read_bytes() == edited
    edited = append(lake / "report/trends.csv", "mine")
    with pytest.raises(SmallprintError, match=r"trends\.csv has been edited"):
        smallprint.report(lake)
    assert (lake / "report/trends.csv").read_bytes() == edited


@pytest.mark.parametrize("has_digest", [False, True], ids=["format 1", "format 2"])
def test_a_report_from_before_receipts_is_replaced(lake, has_digest):
    for receipt in lake.rglob(".*.smallprint"):
        receipt.unlink()
    if has_digest:
        (lake / "report/leads.sha256").write_text(hashlib.sha256((lake / "report/leads.csv").read_bytes()).hexdigest())
    smallprint.forget(lake, site=SITE)
    assert [path for path in lake.glob("report/**/*") if path.is_file() and SITE in path.read_text()] == []
    assert (lake / "report/index.html").is_file()


def test_forget_spares_the_users_files_under_report(lake):
    own = [lake / "report" / name for name in ("mine.csv", "memo.html", "sites/notes.html", "data/chart.js")]
    for path in own:
        Storage(path.parent).write(path.name, b"mine")
    smallprint.forget(lake, site=SITE)
    assert [path.read_text() for path in own] == ["mine"] * 4


def test_forget_waits_until_decisions_are_saved(lake):
    note_the_first_lead(sheet := lake / "report/leads.csv")
    documents = smallprint.open_lake(lake).table("documents")
    with pytest.raises(SmallprintError, match="smallprint review"):
        smallprint.forget(lake, site=SITE)
    assert smallprint.open_lake(lake).table("documents") == documents
    assert smallprint.review(lake, sheet) == 1
    assert smallprint.forget(lake, site=SITE).documents


def test_a_report_spares_a_change_to_a_note_that_it_showed(lake):
    note_the_first_lead(sheet := lake / "report/leads.csv")
    smallprint.review(lake, sheet)
    smallprint.report(lake)
    note_the_first_lead(sheet, "they rang back")
    with pytest.raises(SmallprintError, match=r"leads\.csv"):
        smallprint.report(lake)
    assert "they rang back" in sheet.read_text()


def test_forget_removes_notes_on_a_site_that_has_left_the_lake(lake):
    Path("gone.csv").write_text("site,mandate,decision,note,doc_id\ngone.example,L5,confirmed,rang their counsel,d\n")
    smallprint.review(lake, "gone.csv")
    gone = smallprint.forget(lake, site="gone.example")
    assert (gone.documents, gone.decisions) == (0, 1)
    with pytest.raises(SmallprintError, match="has no site"):
        smallprint.forget(lake, site="gone.example")


def retrain(out):
    with new_model_folder(out) as folder:
        shutil.copytree(RELEASED / "model", folder, dirs_exist_ok=True)


@pytest.mark.parametrize("name", ["README.md", "ngrams.npz", "config.json"])
def test_training_repeats_but_spares_what_was_edited_or_added(name):
    out = Path(shutil.copytree(RELEASED / "model", "model"))
    retrain(out)
    retrain(out)
    edited = append(out / name, "mine")
    with pytest.raises(SmallprintError, match=name):
        retrain(out)
    assert (out / name).read_bytes() == edited


def test_training_spares_another_programs_model():
    Storage("theirs").write("model.json", b'{"format": "layers-model"}')
    with pytest.raises(SmallprintError, match="no model folder"):
        retrain(Path("theirs"))
    Storage("theirs").write("gate.npz", b"mine")
    with pytest.raises(SmallprintError, match="may be your own"):
        train_common(Path("data"), Path("theirs"))


def test_a_crawl_spares_a_table_of_sites_that_is_the_users():
    Storage("captures").write("_sites.csv", b"site\nno such\n")
    with pytest.raises(SmallprintError, match="may be your own"):
        smallprint.crawl("captures/_sites.csv", "captures")
