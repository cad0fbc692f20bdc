"""What the first release wrote still opens, and all that its docs showed is still there."""

import json
import shutil
from datetime import date
from pathlib import Path

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import smallprint
from smallprint.conf.lake_settings import RESETTABLE, LakeSettings
from smallprint.lake import writer
from smallprint.lake.files import write_table
from smallprint.lake.manifest import FORMAT
from smallprint.lake.schemas import DOCUMENTS, INPUTS, PUBLIC
from tests.policies import EXAMPLES, all_rows, stray_files, write_corpus
from tests.released import surface

RELEASED = Path(__file__).parent / "released"
RECORDED = json.loads((RELEASED / "surface.json").read_text())
POLICY = EXAMPLES / "quillfeather.example" / "2024-06-01.html"


@pytest.fixture
def old_lake(tmp_path):
    return shutil.copytree(RELEASED / "lake", tmp_path / "lake")


def as_written(table):
    files = sorted((RELEASED / "lake" / table).rglob("*.parquet"))
    return [row for file in files for row in pq.ParquetFile(file).read().to_pylist()]


def decisions(lake):
    return [(lead["decision"], lead["note"]) for lead in lake.table("leads").to_pylist() if lead["decision"]]


def assert_other_tools_read_all(lake):
    for name, table in PUBLIC.items():
        if files := list(Path(lake.storage.location, name).rglob("*.parquet")):
            schema = lake.table(name).schema
            assert schema.equals(table.schema_of(schema)), name
            assert all(pq.read_schema(file).equals(schema) for file in files), name
            pattern = f"{lake.storage.location}/{name}/*=*/**/*.parquet"
            count = sum(file.rows for file in lake.manifest.files if file.table == name)
            assert len(duckdb.execute("SELECT * FROM read_parquet(?)", [pattern]).fetchall()) == count
            assert polars.read_parquet(pattern).shape == (count, len(schema))


@pytest.mark.parametrize("name", RECORDED["columns"])
def test_the_lake_reads_whole_under_todays_schema(name):
    table = smallprint.open_lake(RELEASED / "lake").table(name)
    old_columns = list(RECORDED["columns"][name])
    assert table.schema == PUBLIC[name].schema
    assert sorted(table.select(old_columns).to_pylist(), key=repr) == sorted(as_written(name), key=repr)
    for column in set(table.column_names) - set(old_columns):
        assert table[column].to_pylist() == [PUBLIC[name].defaults.get(column)] * len(table)


def test_what_an_older_model_did_not_say_stays_unknown():
    table = smallprint.open_lake(RELEASED / "lake").table("disclosures", columns=["denied", "regions"])
    assert table["denied"].null_count == table["regions"].null_count == len(table) > 0


def test_the_first_writer_migrates_it_and_changes_no_row(old_lake):
    before = all_rows(smallprint.open_lake(old_lake))
    with writer.writing(old_lake):
        pass
    lake = smallprint.open_lake(old_lake)
    assert (lake.manifest.format, stray_files(lake), all_rows(lake)) == (FORMAT, [], before)
    assert_other_tools_read_all(lake)


@pytest.mark.parametrize("day", [None, date(2021, 5, 4)])
def test_the_migration_gives_each_input_the_options_of_its_documents(old_lake, day):
    first, *others = documents = as_written("documents")
    if day:
        first |= {"dated_by": "option", "captured_at": day}
        with writer.writing(old_lake, even_if_damaged=True) as lake:  # This does not migrate.
            lake.commit(add=write_table(lake.storage, DOCUMENTS, DOCUMENTS.of(documents)), remove=lake.files(DOCUMENTS))
    with writer.writing(old_lake) as lake:
        inputs, files = lake.read(INPUTS, ["location", "settings", "date", "source"]), lake.files(INPUTS)
    options = {location: rest for location, *rest in zip(*inputs.to_pydict().values(), strict=True)}
    assert options[first["location"]] == [first["settings"], day, None if day else first["source"]]
    assert options[others[0]["location"]] == [others[0]["settings"], None, None if day else others[0]["source"]]
    with writer.writing(old_lake) as lake:
        assert lake.files(INPUTS) == files


def test_a_migration_that_fails_leaves_the_old_lake(old_lake, monkeypatch):
    def fail(*arguments, **fields):
        raise KeyboardInterrupt

    monkeypatch.setattr(writer.LakeWriter, "commit", fail)
    with pytest.raises(KeyboardInterrupt), writer.writing(old_lake):
        pass
    assert (old_lake / "_lake.json").read_bytes() == (RELEASED / "lake" / "_lake.json").read_bytes()
    assert stray_files(smallprint.open_lake(old_lake)) == []
    assert all_rows(smallprint.open_lake(old_lake)) == all_rows(smallprint.open_lake(RELEASED / "lake"))


def test_columns_of_a_later_release_are_never_dropped(old_lake):
    (file,) = (old_lake / "leads").rglob("*.parquet")
    rows = pq.ParquetFile(file).read()
    size, manifest = file.stat().st_size, old_lake / "_lake.json"
    pq.write_table(rows.append_column("assignee", pa.repeat("someone", len(rows))), file)
    manifest.write_text(manifest.read_text().replace(f'"size":{size}}}', f'"size":{file.stat().st_size}}}'))
    with pytest.raises(smallprint.SmallprintError, match="'assignee' from a later release"), writer.writing(old_lake):
        pass


def test_the_lake_is_audited_as_it_is_and_then_grows(engines, old_lake, tmp_path):
    old_model = smallprint.open_lake(old_lake).manifest.model
    old_documents = {row["doc_id"] for row in as_written("documents")}
    assert decisions(smallprint.open_lake(old_lake)) == [("confirmed", "Read twice")]

    lake = smallprint.audit(old_lake, rules="c3pa")
    findings = lake.table("findings").to_pylist()
    assert (len(findings), {row["model"] for row in findings}) == (12 * len(old_documents), {old_model})

    def found(rows):
        return {(row["doc_id"], row["mandate"]) for row in rows if row["verdict"] in ("found", "stated_none")}

    assert found(findings) == found(as_written("findings"))
    assert decisions(lake) == [("confirmed", "Read twice")]

    lake = smallprint.scan(write_corpus(tmp_path / "more", 2), old_lake, model="fast")
    documents = set(lake.table("documents")["doc_id"].to_pylist())
    assert (old_documents < documents, len(documents)) == (True, len(old_documents) + 2)
    assert set(lake.table("findings")["doc_id"].to_pylist()) == documents
    assert len(lake.table("disclosures", model=old_model)) == len(as_written("disclosures"))
    assert decisions(lake) == [("confirmed", "Read twice")]
    assert_other_tools_read_all(lake)


def verdicts(policy=POLICY, rules="c3pa", **options):
    (result,) = smallprint.check(policy, tasks="mandates", rules=rules, **options)
    return {finding["mandate"]: finding for finding in result["findings"]}


def test_the_model_folder_finds_what_it_learnt():
    findings = verdicts(model=RELEASED / "model")
    assert len(findings) == 12
    assert (findings["L5"]["verdict"], "delete" in findings["L5"]["quote"]) == ("found", True)


def test_the_rule_file_keeps_its_own_dates(tmp_path):
    lines = POLICY.read_text().splitlines()
    silent = tmp_path / POLICY.name
    silent.write_text("\n".join(line for line in lines if "right to limit" not in line))
    assert verdicts(silent, model=RELEASED / "model")["L10"]["verdict"] == "not_found"
    assert verdicts(silent, RELEASED / "rules.toml", model=RELEASED / "model")["L10"]["verdict"] == "not_in_force"


def test_every_function_takes_what_it_took():
    today = surface.functions()
    for name, parameters in RECORDED["functions"].items():
        for parameter, was in parameters.items():
            now = today[name][parameter]
            # None stands for the lake's setting, which starts at the released default.
            is_kept = name in ("scan", "clean", "audit") and parameter in RESETTABLE and now["default"] == "None"
            default = repr(getattr(LakeSettings(), parameter, None)).replace("('ccpa',)", "'ccpa'") if is_kept else None
            assert was["default"] in ("required", now["default"], default), (name, parameter)
            assert was["position"] in (None, now["position"]), (name, parameter)
        assert not [new for new in today[name].keys() - parameters if today[name][new]["default"] == "required"]


def test_every_command_takes_what_it_took():
    today = surface.commands()
    for name, flags in RECORDED["commands"].items():
        for flag, was in flags.items():
            now = today[name][flag]
            assert was["default"] in ("required", now["default"]), (name, flag)
            assert was["values"] == now["values"] and was["repeats"] <= now["repeats"], (name, flag)
            assert not now["choices"] or set() < set(was["choices"]) <= set(now["choices"]), (name, flag)
        assert not [new for new in today[name].keys() - flags if today[name][new]["default"] == "required"]


def test_every_column_keeps_its_type():
    today = surface.columns()
    for name, columns in RECORDED["columns"].items():
        assert {column: today[name].get(column) for column in columns} == columns
