"""Forgetting, repairing, and auditing only what changed."""

import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import smallprint
from smallprint.cli import cli
from smallprint.jobs.audit.historian import Historian
from smallprint.jobs.runtime import engines
from smallprint.lake.writer import LakeWriter, writing
from tests.in_process import in_process, scan  # noqa: F401
from tests.policies import EXAMPLES, all_rows, stray_files
from tests.test_released import RELEASED

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("upkeep") / "in")


@pytest.fixture(scope="module")
def whole(in_process, inputs):  # noqa: F811
    lake = scan(inputs, inputs.parent / "lake")
    lead = lake.table("leads").to_pylist()[0]
    (inputs.parent / "leads.csv").write_text(f"site,mandate,decision\n{lead['site']},{lead['mandate']},confirmed\n")
    smallprint.review(lake.storage.location, inputs.parent / "leads.csv")
    return lake


@pytest.fixture
def lake(whole, tmp_path):
    return shutil.copytree(whole.storage.location, tmp_path / "lake")


def command(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


def everything_in(folder):
    files = [path for path in sorted(Path(folder).rglob("*")) if path.is_file()]
    return {
        path: str(pq.ParquetFile(path).read().to_pylist()) if path.name.startswith("part-") else path.read_text()
        for path in files
    }


def test_forgetting_a_site_leaves_no_trace_of_it(lake, whole, inputs, tmp_path):
    (site,) = {lead["site"] for lead in whole.table("leads").to_pylist() if lead["decision"]}
    smallprint.report(lake)
    before = everything_in(lake)
    said = command("forget", lake, "--site", f"WWW.{site}", "--dry-run").output
    assert (said.startswith("Would forget"), "1 decisions" in said, everything_in(lake) == before) == (True, True, True)

    smallprint.forget(lake, site=site)
    name = site.partition(".")[0]
    assert [path for path, content in everything_in(lake).items() if name in content.lower()] == []
    others = [folder for folder in inputs.iterdir() if folder.name != site]
    assert all_rows(smallprint.open_lake(lake)) == all_rows(scan(others, tmp_path / "fresh"))
    assert (lake / "report" / "index.html").is_file()


def test_forgetting_leaves_no_trace_where_no_audit_follows(lake, whole):
    site = "quillfeather.example"
    with writing(lake) as writer:
        writer.commit(outdates_findings=True)
    smallprint.forget(lake, site=site)
    own = [row for row in whole.table("documents").to_pylist() if row["site"] == site]
    traces = ["quillfeather", *(row["doc_id"] for row in own)]
    assert own and not smallprint.open_lake(lake).findings_are_current
    assert [path for path, content in everything_in(lake).items() if any(each in content for each in traces)] == []


def test_forgetting_all_and_scanning_again(lake, whole, inputs):
    assert smallprint.forget(lake, source=inputs).documents == len(whole.table("documents"))
    assert not any(all_rows(smallprint.open_lake(lake)).values())
    assert all_rows(scan(inputs, lake))["findings"] == all_rows(whole)["findings"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "--site or --source"),
        ({"site": ["brambleworks.example", "quillfether.example"]}, "nearest names are: quillfeather.example"),
        ({"source": "brambleworks"}, "No document"),
        ({"source": ""}, "takes a file or a folder"),
    ],
)
def test_a_name_that_matches_nothing_forgets_nothing(lake, whole, options, words):
    with pytest.raises(smallprint.SmallprintError, match=words):
        smallprint.forget(lake, **options)
    assert all_rows(smallprint.open_lake(lake)) == all_rows(whole)


def remove(path):
    path.unlink()


def cut(path):
    path.write_bytes(path.read_bytes()[:-20])


def corrupt(path):
    content = bytearray(path.read_bytes())
    content[40] ^= 0xFF
    path.write_bytes(content)


def largest(lake, table):
    return max((lake / table).rglob("*.parquet"), key=lambda path: path.stat().st_size)


@pytest.mark.parametrize(
    ("tables", "harm"),
    [
        ("documents", remove),
        ("documents _audited", cut),
        ("segments", corrupt),
        ("_texts _reviews", remove),
        ("mandates", cut),
        ("annotated _inputs", remove),
        ("findings leads", cut),
        ("statements sharing", cut),
        ("terms revisions edits panel topic_trends", remove),
    ],
)
def test_damage_is_noticed_and_repaired(lake, whole, tables, harm):
    for table in tables.split():
        harm(largest(lake, table))
    if harm is not corrupt:
        for notice in (smallprint.status, smallprint.audit):
            with pytest.raises(smallprint.SmallprintError, match=r"doctor .* --repair"):
                notice(lake)
    done = smallprint.repair(lake)
    assert (len(done.damaged), done.left) == (len(tables.split()), [])
    assert all_rows(smallprint.open_lake(lake)) == all_rows(whole)
    assert (smallprint.status(lake).next_step, stray_files(smallprint.open_lake(lake))) == (None, [])


def test_concerns_and_third_parties_are_repaired_and_forgotten(tmp_path):
    policy = tmp_path / "in" / "elm.example" / "2024-06-01.md"
    policy.parent.mkdir(parents=True)
    policy.write_text(
        (EXAMPLES / "tidepool.example" / "2023-09-01.md").read_text()
        + "\n\nWe share your IP address with Google Analytics."
        + "\n\nWe charge a fee of $25 for each request to access your personal information.\n"
    )
    lake = tmp_path / "lake"
    before = all_rows(scan(tmp_path / "in", lake))
    for table in ("concerns", "third_parties"):
        cut(largest(lake, table))
    assert (smallprint.repair(lake).left, all_rows(smallprint.open_lake(lake))) == ([], before)
    smallprint.forget(lake, site="elm.example")
    assert not any(all_rows(smallprint.open_lake(lake)).values())


def test_the_doctor_fails_until_the_lake_is_repaired(lake, whole):
    corrupt(largest(lake, "findings"))
    done = command("doctor", lake, "--model", "fast")
    assert (done.exit_code, "PROBLEM Lake" in done.output, "is corrupt" in done.output) == (1, True, True)
    cut(lake / "_lake.json")
    assert command("doctor", lake, "--model", "fast", "--repair").exit_code == 0
    assert all_rows(smallprint.open_lake(lake)) == all_rows(whole)


def test_what_cannot_be_rebuilt_is_said_and_never_judged_missing(tmp_path):
    """The inputs of this lake are gone."""
    lake = shutil.copytree(RELEASED / "lake", tmp_path / "lake")
    remove(largest(lake, "segments"))
    (left,) = smallprint.repair(lake).left
    assert "have lost their text" in left
    assert set(smallprint.open_lake(lake).table("findings")["verdict"].to_pylist()) == {"not_assessed"}


def test_an_audit_resumes_and_then_redoes_only_what_changed(inputs, whole, tmp_path, monkeypatch, capsys):
    profile, lake = tmp_path / "small.toml", tmp_path / "lake"
    profile.write_text("shard_documents = 1\n")
    new = inputs / "quillfeather.example" / "2024-06-01.html"
    smallprint.clean([path for path in inputs.glob("*/*") if path != new], lake)
    smallprint.annotate(lake, model="fast")
    commit = LakeWriter.commit

    def stop_after_three_shards(self, **fields):
        commit(self, **fields)
        if self.manifest.activity.stage == "audit" and self.manifest.activity.shards_done == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(LakeWriter, "commit", stop_after_three_shards)
        smallprint.audit(lake, profile=profile)
    assert not (lake / "findings").exists()
    monkeypatch.setattr(engines, "_QUICK_BYTES", 0)
    done = smallprint.status(lake).progress.done
    smallprint.audit(lake, profile=profile)
    assert f"audit: {8 - done} documents judged" in capsys.readouterr().err

    followed, rows_of_site = [], Historian._rows
    monkeypatch.setattr(Historian, "_rows", lambda *given: followed.append(given[2]["site"]) or rows_of_site(*given))
    grown, expected = all_rows(scan(new, lake)), all_rows(whole)
    assert ("audit: 1 documents judged" in capsys.readouterr().err, followed) == (True, ["quillfeather.example"])
    assert grown | {"leads": len(grown["leads"])} == expected | {"leads": len(expected["leads"])}
