"""A lake keeps its settings, and an input keeps the options that it was read with."""

import csv
import json
import os
import shutil

import pytest
from click.testing import CliRunner

import smallprint
from smallprint.cli import cli
from smallprint.conf.errors import InputError, ModelError
from smallprint.jobs import scan as scan_job
from smallprint.jobs.clean import job as clean_job
from smallprint.models.folder import BUNDLED, ModelFolder
from tests.in_process import in_process  # noqa: F401
from tests.policies import EXAMPLES, TEXT, all_rows
from tests.released.format_two.record import HOUSE_RULES

pytestmark = pytest.mark.usefixtures("in_process")
OTHER = (EXAMPLES / "tidepool.example" / "2020-09-01.md").read_text()
FAST = {"model": "fast", "tasks": "mandates"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def save(path, *rows):
    with open(path, "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows(rows)


def table(name, *rows, text="text"):
    save(f"in/{name}.csv", ("site", "date", text, "sector"), *((*row, "food") for row in rows))


def run(*words):
    done = CliRunner().invoke(cli, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def captures(lake):
    rows = lake.table("documents").to_pylist()
    return sorted((row["site"] or row["source"], str(row["captured_at"])) for row in rows)


def column(lake, table, name):
    return set(lake.table(table)[name].to_pylist())


def test_a_second_scan_that_omits_every_option_ends_as_one_that_gave_them(folder):
    table("june", ("Acme Inc", "01/06/2023", TEXT), ("elm", "01/06/2023", OTHER), text="body")
    save("aliases.csv", ("Acme Inc", "acme"))
    save("coverage.csv", ("site",), ("acme",))
    (folder / "house.toml").write_text(HOUSE_RULES)
    options = FAST | {"date_order": "dmy", "columns": {"text": "body"}, "assume_policy": True, "by": "sector"}
    options |= {"rules": "gdpr,house.toml", "aliases": "aliases.csv", "coverage": "coverage.csv", "period": "year"}
    options |= {"standing_days": 400, "panel": ("2023", "2024")}
    smallprint.scan("in", "lake", **options)
    table("july", ("acme", "01/07/2024", OTHER), ("elm", "01/07/2024", "Page not found"), text="body")
    expected = all_rows(smallprint.scan("in", "fresh", **options))
    for name in ("aliases.csv", "coverage.csv", "house.toml"):
        (folder / name).unlink()

    assert all_rows(smallprint.scan("in", "lake")) == expected
    printed = run("scan", "in", "--out", "lake") + run("annotate", "lake") + run("audit", "lake")
    assert ("settings:" in printed, printed.count("the findings are up to date")) == (False, 2)
    assert all_rows(smallprint.open_lake("lake")) == expected


def test_a_run_says_what_it_changes_status_shows_it_and_reset_undoes_it():
    table("june", ("acme", "2023-06-01", TEXT))
    run("scan", "in", "--out", "lake", "--model", "fast", "--tasks", "mandates", "--rules", "gdpr", "--by", "sector")
    printed = run("audit", "lake", "--period", "year", "--rules", "gdpr")
    assert [line for line in printed.splitlines() if "settings:" in line] == [
        "settings: period is now year (was quarter)"
    ]
    shown = json.loads(run("status", "lake", "--json"))["settings"]
    assert [shown[name] for name in ("model", "rules", "period", "by")] == ["fast", "gdpr", "year", "sector"]
    assert ["period", "year"] in [line.split() for line in run("status", "lake").splitlines()]

    assert "rules is now ccpa (was gdpr)" in run("audit", "lake", "--reset", "rules,by")
    lake = smallprint.open_lake("lake")
    assert (column(lake, "findings", "law"), column(lake, "trends", "period")) == ({"ccpa"}, {"2023"})
    assert "sector" not in column(lake, "breakdowns", "dimension")
    reset = smallprint.scan("in", "lake", reset="all", model="fast")
    assert all_rows(reset) == all_rows(smallprint.scan("in", "fresh", model="fast"))


@pytest.mark.parametrize(
    ("options", "message"), [({"reset": "rule"}, "no setting 'rule'"), ({"reset": "by", "by": "x"}, "given and reset")]
)
def test_a_wrong_reset_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        smallprint.scan(EXAMPLES, "lake", **options)


def test_a_refused_option_is_not_kept_but_those_of_a_stopped_run_are(monkeypatch):
    def stop(*arguments):
        raise KeyboardInterrupt

    table("june", ("acme", "2023-06-01", TEXT))
    with pytest.raises(InputError, match="No file matches"):
        smallprint.clean("in", "lake", layout="{date}/x/{site}")
    with pytest.raises(InputError, match="'sectro'"):
        smallprint.scan("in", "lake", by="sectro", **FAST)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(scan_job, "clean", stop)
        smallprint.scan("in", "lake", rules="gdpr")
    lake = smallprint.scan("in", "lake")
    assert (column(lake, "findings", "law"), smallprint.status("lake").settings["layout"]) == ({"gdpr"}, "worked out")
    assert lake.manifest.models == {"mandates": ModelFolder.open("fast").id}


def test_each_task_keeps_its_model_and_a_lost_model_is_never_swapped_for_another(folder, monkeypatch):
    shutil.copytree(BUNDLED / "fast", folder / "mine")
    manifest = json.loads((folder / "mine" / "model.json").read_text())
    (folder / "mine" / "model.json").write_text(json.dumps(manifest | {"name": "mine"}))
    table("june", ("acme", "2023-06-01", TEXT))
    smallprint.scan("in", "lake", **FAST)
    models = smallprint.annotate("lake", model="mine", tasks="practices").manifest.models
    table("july", ("acme", "2023-07-01", OTHER))
    monkeypatch.chdir(folder / "in")
    lake = smallprint.scan(".", folder / "lake")
    assert (lake.manifest.models, len(set(models.values())), len(lake.table("annotated"))) == (models, 2, 4)

    next((folder / "lake" / "practices").rglob("*.parquet")).unlink()
    assert smallprint.repair(folder / "lake").left == []

    shutil.rmtree(folder / "mine")
    with pytest.raises(ModelError, match=r"The lake keeps --model .*mine for practices"):
        smallprint.scan(".", folder / "lake")
    tasks = smallprint.scan(".", folder / "lake", tasks="mandates").manifest.settings.tasks
    assert (tasks, smallprint.status(folder / "lake").next_step) == (("mandates",), None)


def test_next_months_date_is_for_next_months_files_only(folder):
    (folder / "in" / "a.txt").write_text(TEXT)
    smallprint.clean("in", "lake", date="2024-06-01")
    (folder / "in" / "b.txt").write_text(TEXT)
    expected = [("in/a.txt", "2024-06-01"), ("in/b.txt", "2024-07-01")]
    for date in ("2024-07-01", "2024-07-01", "2024-08-01", None):
        assert captures(smallprint.clean("in", "lake", date=date)) == expected

    (folder / "in" / "c.txt").write_text(TEXT)
    os.utime(folder / "in" / "a.txt", (1, 1))
    assert captures(smallprint.clean("in", "lake")) == [*expected, ("in/c.txt", "None")]
    (folder / "in").rename(folder / "on")
    assert [day for _, day in captures(smallprint.clean("on", "lake"))] == ["2024-06-01", "2024-07-01", "None"]


def test_a_page_that_is_overwritten_never_gets_its_last_date_unasked(folder):
    (folder / "in" / "a.txt").write_text(TEXT)
    smallprint.clean("in", "lake", date="2024-06-01")
    (folder / "in" / "a.txt").write_text(OTHER)
    assert [day for _, day in captures(smallprint.clean("in", "lake"))] == ["2024-06-01", "None"]
    assert [day for _, day in captures(smallprint.clean("in", "lake", date="2024-07-01"))] == [
        "2024-06-01",
        "2024-07-01",
    ]


def test_a_date_order_for_a_new_table_redates_no_other_until_that_is_scanned_alone(capsys, monkeypatch):
    table("europe", ("elm", "01/06/2024", TEXT))
    smallprint.clean("in", "lake", date_order="dmy")
    assert captures(smallprint.clean("in", "lake")) == [("elm", "2024-06-01")]
    table("us", ("oak", "07/01/2024", TEXT))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(clean_job, "publish", lambda *arguments: 1 / 0)
        smallprint.clean("in", "lake", date_order="mdy")
    for order in ("mdy", "mdy", None):
        assert captures(smallprint.clean("in", "lake", date_order=order)) == [
            ("elm", "2024-06-01"),
            ("oak", "2024-07-01"),
        ]
    assert "1 files that were read before keep their date-order" in capsys.readouterr().err
    assert captures(smallprint.clean("in/europe.csv", "lake", date_order="mdy"))[:-1] == [("elm", "2024-01-06")]


def test_a_kept_layout_serves_the_files_that_it_fits(folder):
    (folder / "in" / "x_elm_2024-06-01.txt").write_text(TEXT)
    smallprint.clean("in", "lake", layout="*_{site}_{date}")
    (folder / "in" / "y_oak_2024-07-01.txt").write_text(TEXT)
    smallprint.clean("in", "lake")
    lake = smallprint.clean(EXAMPLES / "tidepool.example", "lake")
    assert column(lake, "documents", "site") == {"elm", "oak", "tidepool.example"}


def test_a_file_that_is_scanned_without_its_folder_keeps_its_site_and_date(folder):
    for site in ("elm", "oak"):
        (folder / "in" / site / "2024" / "06" / "01").mkdir(parents=True)
        (folder / "in" / site / "2024" / "06" / "01" / "index.txt").write_text(TEXT)
    expected = [("elm", "2024-06-01"), ("oak", "2024-06-01")]
    assert captures(smallprint.clean("in", "lake")) == expected
    assert captures(smallprint.clean("in/elm/2024/06/01/index.txt", "lake")) == expected


def test_a_document_within_the_limits_that_it_had_is_not_refused_later(folder):
    (folder / "in" / "a.txt").write_text(TEXT)
    (folder / "roomy.toml").write_text("[limits]\nfile_mb = 64\n")
    before = all_rows(smallprint.clean("in", "lake", profile="roomy.toml"))
    assert all_rows(smallprint.clean("in", "lake")) == before
