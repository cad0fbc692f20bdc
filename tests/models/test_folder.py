import functools
import http.server
import json
import shutil
import threading

import pytest

from smallprint import SmallprintError
from smallprint.jobs.model_source import find_model
from smallprint.lake.storage import s3
from smallprint.models.folder import BUNDLED, ModelFolder, bundled_names, replacing
from smallprint.models.work import Work
from smallprint.udfs.reader import Reader


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(BUNDLED / "fast", tmp_path / "model")


def test_each_bundled_model_has_its_own_card():
    assert bundled_names() == ["default", "fast"]
    for model in map(ModelFolder.open, bundled_names()):
        assert (model.path / "README.md").read_text().startswith(f"# {model.manifest['name']}\n")


def test_changed_weights_are_refused(folder):
    (folder / "ngrams.npz").write_bytes(b"cut off")
    with pytest.raises(SmallprintError, match=r"ngrams\.npz is damaged"):
        find_model(folder)


def test_changed_thresholds_are_another_model_and_a_later_format_is_refused(folder):
    manifest = json.loads((folder / "model.json").read_text())
    manifest["decision"]["text_threshold"] = 0.9
    (folder / "model.json").write_text(json.dumps(manifest))
    assert find_model(folder).id != find_model("fast").id
    (folder / "model.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(SmallprintError, match="upgrade"):
        find_model(folder)


def test_by_http(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        assert find_model(f"{address}/model/").id == find_model("fast").id
        with pytest.raises(SmallprintError, match="404"):
            find_model(f"{address}/absent")
        server.shutdown()


def test_by_s3(folder, bucket):
    s3().put(f"{folder}/", f"{bucket}/model/", recursive=True)
    assert find_model(f"{bucket}/model").scores == find_model("fast").scores


def test_a_task_or_method_that_the_model_lacks(folder):
    manifest = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(manifest | {"tasks": ["mandates"]}))
    with pytest.raises(SmallprintError, match="cannot do flows"):
        Work.of(find_model(folder), "mandates,flows")
    with pytest.raises(SmallprintError, match="no semantic roles"):
        Reader(Work.of(find_model("fast"), flow_method="srl"))


def test_flows_of_another_method_have_another_model_id():
    model = find_model("default")
    assert set(Work.of(model).ids.values()) == {model.id}
    assert Work.of(model, "mandates,flows", "hmm").ids == {"mandates": model.id, "flows": f"{model.id}-hmm"}


def test_a_folder_is_replaced_whole_or_not_at_all(folder):
    before = find_model(folder).id
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(KeyboardInterrupt), replacing(folder) as new:
        (new / "model.json").write_text("{")
        raise KeyboardInterrupt
    assert find_model(folder).id == before
    with replacing(folder) as new:
        ModelFolder.write(new, name="empty", files=[])
    assert find_model(folder).manifest["name"] == "empty"
    assert (folder / "notes.txt").read_text() == "mine"
    assert not (folder / "ngrams.npz").exists()
    assert [path.name for path in folder.parent.iterdir()] == ["model"]
