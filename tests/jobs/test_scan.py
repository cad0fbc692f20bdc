import shutil
from pathlib import Path

import duckdb
import polars
import pytest
from pyspark.sql import SparkSession

import smallprint
from smallprint.conf.settings import FOLDER
from smallprint.jobs.questions import job as questions_job
from smallprint.lake.lake import StaleFindingsWarning
from smallprint.lake.schemas import PUBLIC
from smallprint.lake.storage import s3
from tests.policies import BODY, EXAMPLES, TEXT, all_rows, stray_files

COMPARED = ("verdict", "score", "evidence", "quote", "nearest")
NOT_IN_EXAMPLES = ("contradictions", "third_parties", "concerns")


def assert_same_findings(lake, results):
    stored = {(f["doc_id"], f["mandate"]): [f[key] for key in COMPARED] for f in lake.table("findings").to_pylist()}
    assert stored == {(r["doc_id"], f["mandate"]): [f[key] for key in COMPARED] for r in results for f in r["findings"]}


def test_verdicts_of_the_examples(scanned):
    verdict = {
        (row["site"].removesuffix(".example"), row["captured_at"].year, row["mandate"]): row["verdict"]
        for row in scanned.table("findings").to_pylist()
    }
    assert len(verdict) == 9 * 15
    assert [verdict["quillfeather", year, "L6"] for year in (2019, 2021, 2024)] == ["not_in_force"] * 2 + ["found"]
    assert [verdict["tidepool", year, "L11"] for year in (2020, 2025)] == ["found", "refers_elsewhere"]
    assert [verdict["brambleworks", year, "L5"] for year in (2020, 2022)] == ["not_found", "not_assessed"]
    assert (verdict["tidepool", 2023, "L2"], verdict["quillfeather", 2024, "L2"]) == ("stated_none", "found")


def test_check_agrees(scanned):
    results = smallprint.check(EXAMPLES)
    assert_same_findings(scanned, results)
    segments = {(r["text_id"], at): segment for r in results for at, segment in enumerate(r["segments"])}
    practices = {(row["text_id"], row["position"], row["label"]) for row in scanned.table("practices").to_pylist()}
    assert practices == {(*key, label) for key, segment in segments.items() for label in segment["practices"]}
    flows = scanned.table("flows").drop_columns(["model", "task"]).to_pylist()
    assert len(flows) == sum(len(segment["flows"]) for segment in segments.values()) > 0
    for flow in flows:
        own = segments[flow.pop("text_id"), flow.pop("position")]["flows"]
        assert flow in own


def test_a_site_that_begins_to_share_and_to_contradict_itself(engines, spark, tmp_path):
    promise = "We never sell your personal information."
    sale = "We sell your email address and browsing history to data brokers."
    location = "We share your GPS location with advertising networks so that they can show local offers."
    vendor = "We use Mailchimp to send our newsletter."
    fee = "We charge a fee of $25 for each request to access your personal information."
    site = tmp_path / "crawl" / "marmalade.example"
    site.mkdir(parents=True)
    # The promise stands far from the sale, which would otherwise be its stated exception.
    earlier = f"<h2>Our promise</h2><p>{promise}</p>{BODY}<p>{fee}</p><h2>Newsletter</h2><p>{vendor}</p>"
    (site / "2023-03-01.html").write_text(earlier, "utf-8")
    (site / "2024-03-01.html").write_text(f"{earlier}<h2>Advertising</h2><p>{location}</p><p>{sale}</p>", "utf-8")
    lake = smallprint.scan(site.parent, tmp_path / "lake")
    said = {(row["text_id"], row["position"]): row["text"] for row in lake.table("segments").to_pylist()}

    shared = duckdb.sql(
        f"SELECT DISTINCT text_id, evidence[1] FROM '{lake.storage.location}/sharing/*=*/**/*.parquet' "
        "WHERE category = 'geolocation' AND receiver_kind = 'advertisers' AND stance = 'affirmed'"
    ).fetchall()
    assert [said[key] for key in shared] == [location]
    named = duckdb.sql(
        f"SELECT text_id, evidence[1] FROM '{lake.storage.location}/third_parties/*=*/**/*.parquet' "
        "WHERE company = 'Intuit'"
    ).fetchall()
    assert [said[key] for key in named] == [vendor, vendor]
    (row,) = lake.table("contradictions").to_pylist()
    assert [said[row["text_id"], row[side]] for side in ("denial", "admission")] == [promise, sale]
    changes = {change["change"]: change for change in lake.table("changes").to_pylist() if not change["doubt"]}
    assert "geolocation with advertisers" in changes["began_sharing"]["summary"]
    assert sale in changes["began_contradicting"]["after_text"]
    assert "contradiction" in lake.table("leads")["kind"].to_pylist()
    for table in NOT_IN_EXAMPLES:
        assert_plain_readers_agree(lake, table)


def test_each_task_has_its_own_current_model(scanned, copied, capsys):
    lake = smallprint.annotate(copied, tasks="flows", flow_method="hmm")
    assert set(lake.table("flows")["model"].to_pylist()) == {f"{scanned.manifest.model}-hmm"}
    assert lake.table("practices") == scanned.table("practices")
    assert not lake.findings_are_current  # Changes of sharing rest on flows.
    assert smallprint.annotate(copied, reset="flow-method").table("flows") == scanned.table("flows")
    assert "annotate: 0 texts" in capsys.readouterr().err


@pytest.mark.parametrize("table", [name for name in PUBLIC if name not in ("left_out", *NOT_IN_EXAMPLES)])
def test_plain_readers_see_the_same_rows(scanned, spark, table):
    assert_plain_readers_agree(scanned, table)


def assert_plain_readers_agree(lake, table):
    folder = f"{lake.storage.location}/{table}"
    pattern, ours = f"{folder}/*=*/**/*.parquet", lake.table(table)
    assert len(ours) > 0
    read = duckdb.sql(f"SELECT {', '.join(ours.column_names)} FROM '{pattern}'").fetchall()
    assert sorted(read, key=str) == sorted((tuple(row.values()) for row in ours.to_pylist()), key=str)
    assert polars.read_parquet(pattern).shape == ours.shape
    reader = SparkSession.builder.getOrCreate().read
    assert reader.parquet(pattern).count() == reader.parquet(folder).count() == len(ours)


def test_s3_lake_has_the_same_rows(scanned, bucket):
    lake = smallprint.scan(EXAMPLES, f"{bucket}/lake")
    assert all_rows(lake) == all_rows(scanned)
    assert stray_files(lake) == []
    assert lake.storage.read("report/index.html") == scanned.storage.read("report/index.html")


def test_s3_input(scanned, bucket, tmp_path):
    s3().put(f"{EXAMPLES}/", f"{bucket}/crawl/", recursive=True)
    lake = smallprint.clean(f"{bucket}/crawl", tmp_path / "lake")
    columns, order = ["site", "captured_at", "text_id", "status"], [("site", "ascending"), ("captured_at", "ascending")]
    assert lake.table("documents", columns=columns).sort_by(order) == scanned.table(
        "documents", columns=columns
    ).sort_by(order)


def test_an_unchanged_rerun_does_nothing_however_the_input_is_spelt(scanned, copied, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    assert smallprint.scan(".", copied).manifest == scanned.manifest


def test_no_verdict_on_a_text_that_no_model_read_and_then_only_new_work(copied, tmp_path, capsys):
    (tmp_path / "new.txt").write_text(TEXT)
    lake = smallprint.clean([EXAMPLES, tmp_path / "new.txt"], copied)
    with pytest.warns(StaleFindingsWarning):
        lake.table("findings")
    with pytest.raises(smallprint.SmallprintError, match="smallprint audit"):
        smallprint.report(copied)

    def new_findings():
        return [row for row in smallprint.audit(copied).table("findings").to_pylist() if row["site"] is None]

    assert {(row["verdict"], row["reason"]) for row in new_findings()} == {
        ("not_assessed", "no model has read this text")
    }
    assert smallprint.status(copied).next_step == "annotate"
    smallprint.annotate(copied)
    assert {row["verdict"] for row in new_findings()} == {"found", "not_found", "conditional"}
    said = capsys.readouterr().err
    assert "clean: 1 documents" in said
    assert "annotate: 1 texts" in said


def test_audit_and_report_with_annotate_left_out(engines, tmp_path):
    (tmp_path / "empty.txt").touch()
    smallprint.clean(tmp_path / "empty.txt", tmp_path / "lake")
    smallprint.clean(EXAMPLES / "tidepool.example", tmp_path / "lake")
    assert smallprint.audit(tmp_path / "lake").table("findings")["verdict"].to_pylist() == ["not_assessed"] * 4 * 15
    assert "A model has yet to read 2 of" in Path(smallprint.report(tmp_path / "lake")).read_text()


def test_another_model_and_other_rules_replace_the_findings(scanned, copied, tmp_path):
    (tmp_path / "rules.toml").write_text((FOLDER / "rulebooks" / "c3pa.toml").read_text().replace("= 202", "= 209"))
    lake = smallprint.annotate(copied, model="fast")
    with pytest.warns(StaleFindingsWarning):
        assert len(lake.table("findings")) == 0
    findings = smallprint.audit(copied, rules=tmp_path / "rules.toml").table("findings").to_pylist()
    assert len(findings) == 9 * 12
    assert "not_found" not in {row["verdict"] for row in findings}
    assert {row["model"].partition("-")[0] for row in findings} == {"fast"}
    assert lake.table("mandates", model=scanned.manifest.model) == scanned.table("mandates")
    assert len(list(Path(copied).glob("findings/*/*"))) == 1


def test_questions_get_the_same_answers_on_ray_as_in_one_process(copied, tmp_path, monkeypatch):
    here, asked = shutil.copytree(copied, tmp_path / "here"), EXAMPLES.parent / "docs" / "questions.toml"
    expected = smallprint.annotate(here, questions=asked).table("disclosures").to_pylist()
    monkeypatch.setattr(questions_job, "_QUICK_ANSWERS", 0)
    answered = smallprint.annotate(copied, questions=asked).table("disclosures").to_pylist()
    assert sorted(map(str, answered)) == sorted(map(str, expected))
    assert any(row["evidence"] for row in answered if row["label"] == "police")
