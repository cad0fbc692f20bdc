import json
import os
import signal
import threading
from collections import Counter

import pytest

import smallprint
from smallprint.conf.settings import Limits, Reading
from smallprint.jobs.clean import shards
from smallprint.jobs.clean.sandbox import Sandbox, kept_sandbox
from smallprint.lake.sources import Source
from smallprint.lake.writer import writing
from smallprint.udfs.clean.records.record import Record
from tests.policies import EXAMPLES, TEXT, stray_files

pytestmark = pytest.mark.usefixtures("spark")


def documents(lake):
    return lake.table("documents").to_pylist()


def test_rows_in_equal_rows_out_with_duplicates_and_templates(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_STRIPE_BYTES", 1000)
    template = (EXAMPLES / "tidepool.example" / "2020-09-01.md").read_text()
    bodies = [TEXT, TEXT, template, template.replace("Tidepool", "Rockpool"), "", "Page not found"]
    (tmp_path / "in").mkdir()
    lines = [json.dumps({"id": str(at), "text": body}) for at, body in enumerate(bodies)]
    (tmp_path / "in" / "rows.jsonl").write_text("\n".join([*lines, lines[0], "{broken"]))
    (tmp_path / "in" / "same.txt").write_text(TEXT)
    lake = smallprint.clean(tmp_path / "in", tmp_path / "lake")

    assert smallprint.status(tmp_path / "lake").documents == {"ok": 6, "empty": 1, "not_policy": 1, "unreadable": 1}
    assert len({row["doc_id"] for row in documents(lake)}) == 9
    row = {row["id"]: row for row in documents(lake)}
    assert row["0"]["text_id"] == row["1"]["text_id"]
    assert row["2"]["text_id"] != row["3"]["text_id"]
    assert row["2"]["template"] == row["3"]["template"] != row["0"]["template"]
    keys = [(s["text_id"], s["position"]) for s in lake.table("segments").to_pylist()]
    assert len(keys) == len(set(keys))
    assert {text_id for text_id, _ in keys} == {row["text_id"] for row in documents(lake)} - {None}
    assert stray_files(lake) == []


def test_a_large_file_is_striped_only_while_cores_would_idle(tmp_path):
    def stripes(*sizes):
        sources = [Source(f"{at}.warc", f"/{at}.warc", size * 10**6, "") for at, size in enumerate(sizes)]
        with writing(tmp_path / "lake", create=True) as lake:
            planned = shards.plan(sources, lake, Reading(), cores=4, most_files=100)
        return Counter(part.source.given for shard in planned for part in shard)

    assert stripes(1000, 1) == {"0.warc": 8, "1.warc": 1}
    assert set(stripes(*[1000] * 50).values()) == {1}


def test_a_better_reading_replaces_a_row_and_a_new_capture_adds_one(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "recipe.txt").write_text("Slice the oranges thinly, and simmer them for two hours.")
    (tmp_path / "in" / "table.csv").write_text(f'body\n"{TEXT}"\n')

    def cleaned(**options):
        lake = smallprint.clean(tmp_path / "in", tmp_path / "lake", **options)
        return sorted((row["status"], str(row["captured_at"])[:4]) for row in documents(lake))

    assert cleaned() == [("not_policy", "None"), ("unreadable", "None")]
    options = {"columns": {"text": "body"}, "assume_policy": True}
    assert cleaned(date="2024-01-01", **options) == [("ok", "2024")] * 2
    for file in (tmp_path / "in").iterdir():
        os.utime(file, (1, 1))  # As a crawler leaves a page that it saved again.
    assert cleaned(date="2025-01-01", **options) == [("ok", "2024")] * 2 + [("ok", "2025")] * 2


def test_a_table_that_grew_costs_only_its_new_rows(tmp_path, capsys):
    table, lines = tmp_path / "rows.jsonl", [json.dumps({"site": site, "text": TEXT}) for site in "abc"]
    for rows in (lines[1:], lines):
        table.write_text("\n".join(rows))
        lake = smallprint.clean(table, tmp_path / "lake")
    assert sorted(row["site"] for row in documents(lake)) == ["a", "b", "c"]
    assert "clean: 1 documents" in capsys.readouterr().err


# The HTML parser's time is quadratic in the depth, so this would take hours.
ENDLESS = Record(b"<div>" * 3_000_000, name="p.html")
POLICY = Record(TEXT.encode(), name="p.txt")


def test_a_parser_that_hangs_costs_one_document():
    with Sandbox(Reading(limits=Limits(seconds=2))) as sandbox:
        assert "limits.seconds" in sandbox.clean(ENDLESS).reason
        assert sandbox.clean(POLICY).status == "ok"


def test_a_parser_that_crashes_costs_one_document():
    with Sandbox(Reading()) as sandbox:
        sandbox.clean(POLICY)
        threading.Timer(0.3, os.kill, (sandbox._child[0].pid, signal.SIGKILL)).start()
        assert "crashed the parser" in sandbox.clean(ENDLESS).reason
        assert sandbox.clean(POLICY).status == "ok"


def test_a_worker_keeps_its_parser_between_shards_while_it_lives_and_has_the_same_options():
    def parser(reading):
        with kept_sandbox(reading) as sandbox:
            status = sandbox.clean(Record(b"Simmer the oranges.", name="p.txt")).status
            return sandbox._child[0], status

    first, status = parser(Reading())
    assert (status, parser(Reading())) == ("not_policy", (first, "not_policy"))
    first.kill()
    first.wait()
    assert parser(Reading())[1] == "not_policy"
    last, status = parser(Reading(assume_policy=True))
    assert status == "ok"
    with pytest.raises(KeyboardInterrupt), kept_sandbox(Reading(assume_policy=True)):
        raise KeyboardInterrupt
    assert last.poll() is not None


def test_a_parser_that_outgrows_its_memory_costs_one_document():
    with Sandbox(Reading(limits=Limits(memory_mb=60))) as sandbox:
        refused = sandbox.clean(Record(b"a\n\n" * 3_000_000, name="p.txt"))
        assert (refused.status, "limits.memory_mb" in refused.reason) == ("too_large", True)
        assert sandbox.clean(POLICY).status == "ok"
