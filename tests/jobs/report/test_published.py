"""What is written for others holds no local path, password or token, and a case file holds no note."""

import base64
import json
import re
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import smallprint
from smallprint.jobs.report.redaction import redacted
from tests.jobs.report.conftest import rows
from tests.policies import FAIR, TEXT, run

URL = "https://ann:hunter2@shop.example/privacy;jsessionid=SESSION9?lang=en&k=TOKEN9#access=FRAGMENT9"
SECRETS = ("hunter2", "SESSION9", "TOKEN9", "FRAGMENT9", "client-matter", "pytest-of")
NOTE = "our counsel is unsure"


def contents(file):
    """A file's text, with each packed table in it unpacked."""
    text = file.read_text(encoding="utf-8")
    packed = re.findall(r"KLUv/[\w+/=]+", text)  # Zstandard's magic number, in Base64
    tables = [pa.input_stream(pa.py_buffer(base64.b64decode(each)), "zstd").read().decode() for each in packed]
    return "\n".join([file.name, text, *tables])


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published") / "client-matter" / "crawl"
    for name in ("first", "second"):
        (folder / name).mkdir(parents=True)
        (folder / name / "table.jsonl").write_text(json.dumps({"text": TEXT.replace(FAIR, "")}))
    captures = [
        {"url": URL, "date": "2025-01-01", "text": TEXT, "origin": URL},
        {"url": URL, "date": "2025-06-01", "text": TEXT.replace(FAIR, ""), "origin": URL},
    ]
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, captures)))
    return folder


@pytest.fixture(scope="module")
def published(inputs, engines):
    lake = inputs.parent / "lake"
    tables = sorted(inputs.rglob("*.jsonl"))
    smallprint.scan(tables, lake, model="fast", tasks="mandates", by="origin")
    (inputs.parent / "notes.csv").write_text(f"site,mandate,decision,note\nshop.example,L11,confirmed,{NOTE}\n")
    smallprint.review(lake, inputs.parent / "notes.csv")
    sites = {row["site"] for row in rows(smallprint.open_lake(lake), "leads")}
    assert len(sites) == 3
    return Path(smallprint.report(lake, sites=sorted(sites))).parent


def test_the_report_holds_no_path_password_or_token(published):
    files = {file: contents(file) for file in published.rglob("*") if file.is_file()}
    assert [(file.name, secret) for file, text in files.items() for secret in SECRETS if secret in text] == []
    assert "https://shop.example/privacy?lang=en" in files[published / "leads.csv"]
    assert NOTE in files[published / "index.html"]


def test_groups_keep_their_names_unless_they_are_addresses():
    groups = {"topic": "/News/Sports", "origin": 'https://a.example/?q="x"'}
    (shown,) = redacted(pa.table({"groups": [json.dumps(groups)]}))["groups"].to_pylist()
    assert json.loads(shown) == {"topic": "/News/Sports", "origin": "https://a.example/"}


def test_a_case_file_holds_the_decision_and_no_note(published, reader):
    (case,) = published.glob("sites/shop-example-*.html")
    assert NOTE not in contents(case)
    reader.file = case
    reader.open()
    assert reader.texts("[aria-pressed=true]") == ["Confirm"]
    assert "rows.jsonl" in reader.texts(".source")[0]
    reader.file = published / "index.html"
    reader.open(view="site", site="shop.example")
    assert "Decision: confirmed" in reader.texts(".decision .printed")


def test_files_of_one_name_stay_apart_and_can_be_decided_on(published, reader, tmp_path):
    lake = shutil.copytree(published.parent, tmp_path / "lake")
    reader.file = lake / "report" / "index.html"
    reader.open(view="leads", mandate="L11", q="table")
    assert len(set(reader.texts(".business h2 a"))) == 2
    reader.page.get_by_role("button", name="Dismiss").first.click()
    assert smallprint.review(lake, shutil.copy(reader.saved("Save decisions"), tmp_path / "decisions.csv")) == 1
    (dismissed,) = rows(smallprint.open_lake(lake), "leads", decision="dismissed")
    assert "table.jsonl" in dismissed["site"]


def test_the_policies_of_a_sample_hold_none(published, tmp_path):
    smallprint.sample(published.parent, "L11", tmp_path / "sample.csv", period="latest")
    texts = "".join(map(contents, tmp_path.glob("sample-policies/*.txt")))
    assert "https://shop.example/privacy" in texts
    assert [secret for secret in SECRETS if secret in texts] == []


def test_the_page_of_a_check_holds_none_either(inputs, tmp_path):
    (tmp_path / "empty.pdf").write_bytes(b"%PDF-1.4")
    run("check", inputs / "rows.jsonl", tmp_path / "empty.pdf", "--model", "fast", "--html", tmp_path / "page.html")
    page = contents(tmp_path / "page.html")
    assert "rows.jsonl" in page and "empty.pdf" in page
    assert [secret for secret in SECRETS if secret in page] == []
