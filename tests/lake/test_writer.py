import pyarrow as pa
import pytest

import smallprint
from smallprint.conf.errors import StorageError
from smallprint.lake import retired, writer
from smallprint.lake.files import TableWriter, write_table
from smallprint.lake.schemas import ANNOTATED
from smallprint.lake.storage import Storage
from smallprint.lake.writer import writing
from tests.policies import stray_files


def rows(text_id, model="m"):
    return ANNOTATED.of([{"text_id": text_id, "task": "mandates", "model": model, "outcome": "ok"}])


def shown(place, **which):
    return sorted(smallprint.open_lake(place).table("annotated", **which)["text_id"].to_pylist())


def test_only_committed_rows_of_the_current_model_show(place):
    with writing(place, create=True) as lake:
        lake.commit(add=write_table(lake.storage, ANNOTATED, rows("old", "earlier")), models={"mandates": "earlier"})
        lake.commit(add=write_table(lake.storage, ANNOTATED, rows("new")), models={"mandates": "m"})
        write_table(lake.storage, ANNOTATED, rows("never committed"))
        assert shown(place) == ["new"]
    assert shown(place, model="earlier") == ["old"]
    assert stray_files(lake) == []


def test_compaction_keeps_every_row(place):
    with writing(place, create=True) as lake:
        for number in range(110):
            lake.commit(add=write_table(lake.storage, ANNOTATED, rows(f"{number:03}")), models={"mandates": "m"})
        lake.compact(ANNOTATED)
    assert shown(place) == [f"{number:03}" for number in range(110)]
    assert len(lake.storage.names("annotated")) == 1


def test_a_failed_write_leaves_no_file(place):
    with writing(place, create=True) as lake:
        with pytest.raises(KeyError), TableWriter(lake.storage, ANNOTATED) as writer:
            writer.write(rows("half"))
            raise KeyError
        assert lake.storage.names("annotated") == []


def test_files_that_are_not_ours_are_left_alone(place):
    storage = Storage(place)
    storage.write("documents/thesis.parquet", b"mine")
    with pytest.raises(StorageError, match="already holds documents"), writing(place, create=True):
        pass
    assert storage.read("documents/thesis.parquet") == b"mine"


@pytest.mark.parametrize("name", ["policy.html", "_retired/staff.csv", "_journal/monday.json"])
def test_a_folder_in_other_use_does_not_become_a_lake(place, name):
    Storage(place).write(name, b"mine")
    with pytest.raises(StorageError, match="is no lake"), writing(place, create=True):
        pass
    assert Storage(place).names() == [name]


def test_a_folder_of_checkpoints_becomes_a_lake_that_deletes_only_its_own_files(place, monkeypatch):
    monkeypatch.setattr(retired, "KEPT_SECONDS", -60)
    storage, own = Storage(place), ["_retired/staff.csv", "_journal/monday.json", f"vectors/a/{'0' * 12}/plot.png"]
    storage.write("checkpoints/state", b"x")
    with writing(place, create=True):
        for name in own:
            storage.write(name, b"mine")
    retired.erase(storage)
    assert set(own) <= set(storage.names())


@pytest.mark.parametrize(("manifest", "message"), [(b'{"format": 99}', "upgrade"), (b'{"form', "damaged")])
def test_a_lake_that_cannot_be_opened(tmp_path, manifest, message):
    (tmp_path / "_lake.json").write_bytes(manifest)
    with pytest.raises(StorageError, match=message):
        smallprint.open_lake(tmp_path)


def test_a_shards_commit_does_not_rewrite_the_manifest(place, monkeypatch):
    monkeypatch.setattr(writer, "_MOST_ENTRIES", 3)
    with writing(place, create=True) as lake:
        lake.commit(models={"mandates": "m"})
        reader, manifests = smallprint.open_lake(place), set()
        for number in range(6):
            lake.commit(add=write_table(lake.storage, ANNOTATED, rows(str(number))))
            manifests.add(lake.storage.read("_lake.json"))
            assert len(reader.table("annotated")) == len(shown(place)) == number + 1
    assert len(manifests) == 2
    assert (lake.storage.names("_journal"), len(shown(place))) == ([], 6)


def test_a_reader_finishes_although_its_files_are_replaced(place, monkeypatch):
    with writing(place, create=True) as lake:
        for pair in ("ab", "cd"):
            with TableWriter(lake.storage, ANNOTATED) as file:
                file.write(rows(pair[0]))
                file.write(rows(pair[1]))
            lake.commit(add=file.files, models={"mandates": "m"})
    batches, too_late = (smallprint.open_lake(place).batches("annotated") for _ in range(2))
    begun = [next(batches), next(batches), next(too_late), next(too_late)][:2]
    with writing(place) as lake:
        lake.compact(ANNOTATED)
    assert len(lake.storage.names("annotated")) == 1
    assert pa.concat_tables([*begun, *batches])["text_id"].to_pylist() == list("abcd")

    monkeypatch.setattr(retired, "KEPT_SECONDS", -5)
    with writing(place):
        pass
    assert lake.storage.names(retired.FOLDER) == []
    with pytest.raises(StorageError, match="read it again"):
        list(too_late)
