"""The Princeton-Leuven corpus, and the tables of datatrove and Hugging Face."""

import json
import lzma
import sqlite3
import subprocess
from contextlib import closing
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from smallprint.conf.settings import Limits, Reading
from smallprint.jobs.clean.documents import identify_records, records_of
from smallprint.jobs.clean.layout import with_layout
from smallprint.jobs.clean.sandbox import Sandbox
from smallprint.lake.sources import find_sources
from smallprint.udfs.clean.records.record import Record
from tests.policies import BODY, TEXT, records, texts

SCHEMA = Path(__file__).parent / "cases" / "princeton-schema.sql"
DAYS = [date(2012, 3, 4), date(2019, 12, 31)]
URL = "https://www.parent.example/privacy?of=fern"
EXPECTED = [("fernhollow.example", day, URL, "ok") for day in DAYS]


def snapshot(day):
    return f"https://web.archive.org/web/{day:%Y%m%d}043049id_/https%3A//www.parent.example/privacy%3Fof%3Dfern"


def markdown(day):
    return (
        "> *The following text is extracted and transformed from the fernhollow.example privacy policy that was "
        f"archived on {day}. Please check the [original snapshot on the Wayback Machine]({snapshot(day)}) for the most "
        f"accurate reproduction.*\n\n# {TEXT}"
    )


def html(day):
    return (
        "<!--The following is the downloaded HTML source of the fernhollow.example privacy policy that was archived on "
        f"{day}.\n Please check the original snapshot on the Wayback Machine ({snapshot(day)}) for the most accurate "
        f"reproduction.-->\n\n<!DOCTYPE html>{BODY}"
    )


@pytest.fixture(scope="module")
def read():
    reading = Reading()

    def rows(path):
        sources = with_layout(find_sources([path]), reading)
        found = (each for source in sources for each in identify_records(source, records_of(source, reading), reading))
        cleaned = [each.clean(sandbox, "") for each in found]
        assert all([segment.text for segment in text.segments] == texts(TEXT, "a.txt") for _, text in cleaned)
        summary = [(row["site"], row["captured_at"], row["url"], row["status"]) for row, _ in cleaned]
        return summary, json.loads(cleaned[0][0]["columns"] or "{}")

    with Sandbox(reading) as sandbox:
        yield rows


@pytest.mark.parametrize(("form", "extension"), [(markdown, "md"), (html, "html")])
def test_princeton_as_a_git_history_and_as_its_files(tmp_path, read, form, extension):
    git = ["git", "-C", tmp_path, "-c", "user.name=a", "-c", "user.email=a@b.example"]
    file = tmp_path / f"f/fe/fer/fernhollow.example.{extension}"
    file.parent.mkdir(parents=True)
    subprocess.run([*git, "init", "-q"], check=True)
    for day in DAYS:
        file.write_text(form(day))
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", 'Add\n\n{"alexa_rank": NaN, "analysis_subcorpus": true}'], check=True)
    summary, columns = read(tmp_path)
    assert (summary, columns["analysis_subcorpus"]) == (EXPECTED, "1")
    assert read(tmp_path / "f")[0] == EXPECTED[1:]


def test_princeton_as_a_database(tmp_path, read):
    path = tmp_path / "release db#1.sqlite"
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA.read_text())
        database.execute("INSERT INTO sites VALUES (7, 'fernhollow.example', 'shopping')")
        database.execute("INSERT INTO policy_texts(id, policy_text) VALUES (3, ?)", [TEXT.replace("4,", "4\\,")])
        database.executemany(
            "INSERT INTO policy_snapshots(site_id, policy_text_id, analysis_subcorpus, policy_snapshot_url) "
            "VALUES (7, 3, 1, ?)",
            [[snapshot(day)] for day in DAYS],
        )
    summary, columns = read(path)
    assert (summary, columns["analysis_subcorpus"], columns["categories"]) == (EXPECTED, "1", "shopping")
    packed = lzma.compress(path.read_bytes() + bytes(2_000_000), preset=0)
    assert [record.captured_at for record in records(packed, "db.xz")] == DAYS
    assert "give it unpacked" in records(packed, "db.xz", limits=Limits(unpacked_mb=1))[0].refusal.reason


def test_any_other_database_is_read_by_its_columns(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database, database:
        database.executescript("""CREATE TABLE "my ""pages" (site, body); CREATE TABLE runs (at);""")
        database.execute("""INSERT INTO "my ""pages" VALUES ('Acme', 'Hello')""")
    content = (tmp_path / "a.db").read_bytes()
    assert "among: site, body, at" in records(content, "a.db")[0].refusal.reason
    assert [(r.site, r.content) for r in records(content, "a.db", columns={"text": "body"})] == [("Acme", b"Hello")]


def write_arrow(new):
    def write(table, path):
        with new(path, table.schema) as writer:
            writer.write_table(table, 1)

    return write


def write_json_lines(table, path):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in table.to_pylist()))


@pytest.mark.parametrize("nest", [dict, json.dumps])
@pytest.mark.parametrize(
    "write", [write_json_lines, pq.write_table, write_arrow(pa.ipc.new_stream), write_arrow(pa.ipc.new_file)]
)
def test_a_saved_data_set_with_its_url_and_date_under_metadata(tmp_path, read, write, nest):
    rows = [{"text": TEXT, "metadata": nest({"url": URL, "date": f"{day}T04:30:49Z", "dump": "a"})} for day in DAYS]
    write(pa.Table.from_pylist(rows), tmp_path / "data-00000-of-00001")
    for name in ("dataset_info.json", "state.json"):
        (tmp_path / name).write_text('{"_fingerprint": "0"}')
    summary, columns = read(tmp_path)
    assert (summary, columns["metadata.dump"]) == ([("parent.example", *rest) for _, *rest in EXPECTED], "a")


def test_a_column_of_its_own_wins_over_metadata():
    (record,) = records(json.dumps({"text": "A", "link": "own", "metadata": {"url": "other", "html": "B"}}), "a.jsonl")
    assert (record.url, record.content) == ("own", b"A")


def test_a_long_run_of_markdown_does_not_use_up_the_memory_limit():
    """Each of these leaks several megabytes in the Markdown parser."""
    record = Record(f"# {TEXT}\n\nEnd{'<!---->' * 25_000}.".encode(), name="a.md")
    with Sandbox(Reading(limits=Limits(memory_mb=200))) as sandbox:
        assert {sandbox.clean(record).format for _ in range(45)} == {"markdown"}
