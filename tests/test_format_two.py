"""A lake of format 2 that recorded no settings opens, and grows with the settings and decisions that it had."""

import json
import shutil
from pathlib import Path

import pytest

import smallprint
from smallprint.conf.errors import ModelError
from smallprint.conf.rule_files import load_rules
from tests.in_process import in_process  # noqa: F401
from tests.policies import EXAMPLES, stray_files
from tests.released.format_two.record import save

RECORDED = Path(__file__).parent / "released" / "format_two" / "lake"


@pytest.fixture
def old_lake(tmp_path):
    return shutil.copytree(RECORDED, tmp_path / "lake")


def decisions(lake):
    leads = lake.table("leads").to_pylist()
    return {(lead["site"], lead["mandate"], lead["decision"], lead["note"]) for lead in leads if lead["decision"]}


def test_it_opens_whole_and_shows_its_settings():
    lake, status = smallprint.open_lake(RECORDED), smallprint.status(RECORDED)
    assert {name: len(lake.table(name)) for name in status.tables} == status.tables
    shown = [status.settings[name] for name in ("model", "tasks", "date-order", "columns", "period", "by", "panel")]
    assert shown == ["fast", "mandates,flows", "dmy", "text=body", "year", "sector", "worked out"]
    assert status.settings["rules"].startswith("ccpa,gdpr,house-")


@pytest.mark.usefixtures("in_process")
def test_it_grows_with_no_option_given(old_lake, tmp_path):
    before = decisions(smallprint.open_lake(old_lake))
    text = (EXAMPLES / "quillfeather.example" / "2024-06-01.html").read_text()
    unchanged = (EXAMPLES / "tidepool.example" / "2020-09-01.md").read_text()
    rows = [("Tidepool Inc", "01/02/2021", unchanged, "food"), ("elm", "01/02/2024", text, "toys")]
    save(tmp_path / "more.csv", ("site", "date", "body", "sector"), *rows)
    lake = smallprint.scan(tmp_path / "more.csv", old_lake)

    findings = lake.table("findings").to_pylist()
    assert {(row["site"], str(row["captured_at"])) for row in findings} == {
        *(("Tidepool", day) for day in ("2020-09-01", "2021-02-01", "2023-09-01")),
        ("elm", "2024-02-01"),
    }
    assert {row["law"] for row in findings} == {"ccpa", "gdpr", "house"}
    assert lake.manifest.laws["ccpa"] == load_rules("ccpa")
    assert {task: model[:5] for task, model in lake.manifest.models.items()} == {"mandates": "fast-", "flows": "fast-"}
    assert {len(period) for period in lake.table("trends")["period"].to_pylist()} == {4}
    assert "sector" in lake.table("breakdowns")["dimension"].to_pylist()
    assert (decisions(lake), len(before), stray_files(lake)) == (before, 1, [])


@pytest.mark.usefixtures("in_process")
def test_its_decision_follows_it_to_the_former_twelve_rules(old_lake):
    before = decisions(smallprint.open_lake(old_lake))
    assert (decisions(smallprint.audit(old_lake, rules="c3pa")), len(before)) == (before, 1)


def test_a_users_model_is_asked_for_and_not_taken_for_the_bundled_one_of_its_name(old_lake):
    manifest = json.loads((old_lake / "_lake.json").read_text())
    manifest["provenance"][manifest["models"]["mandates"]]["files"]["ngrams.npz"] = "0" * 64
    (old_lake / "_lake.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=r"The lake keeps --model fast-\w{8}"):
        smallprint.scan(EXAMPLES, old_lake)
