"""The GPU's code, on logical GPUs and a CPU."""

import json
from datetime import date

import pytest

import smallprint
from smallprint.conf.rule_files import load_rules
from smallprint.jobs.datasets.c3pa import C3pa
from smallprint.models.folder import ModelFolder
from smallprint.models.work import Work
from smallprint.udfs.judge.verdicts import findings_of
from smallprint.udfs.reader import Reader
from tests.cluster.conftest import assert_succeeds, committed, descendants, scanning, wait_while_running

pytestmark = pytest.mark.cluster


def test_actors_share_logical_gpus(corpus, tmp_path, undisturbed):
    (tmp_path / "gpu.toml").write_text(
        'cores = 4\nshard_texts = 2\n[gpu]\ncount = 1\nper_actor = 0.5\ndevice = "cpu"\n'
    )
    with scanning(corpus, tmp_path / "lake", tmp_path / "gpu.toml") as driver:
        wait_while_running(driver, lambda: committed(tmp_path / "lake", "annotated"), "an annotated shard")
        actors = descendants(driver, "Annotator")
        assert len(actors) == 2
        assert any("libtorch" in part.path for actor in actors for part in actor.memory_maps())
        assert_succeeds(driver)
    found = smallprint.open_lake(tmp_path / "lake").table("findings").to_pylist()
    expected = map(json.loads, undisturbed["findings"])
    assert {(f["doc_id"], f["mandate"], f["verdict"]) for f in found} == {
        (f["doc_id"], f["mandate"], f["verdict"]) for f in expected
    }


def test_torch_and_onnx_give_the_same_verdicts(c3pa):
    from smallprint.models.runtimes.on_gpu import TorchEncoder

    model, rules = ModelFolder.open("default"), load_rules()
    texts = [policy.segments for policy in C3pa(c3pa).policies("test")]

    def verdicts(runtime):
        reader = Reader(Work.of(model, "mandates"), runtime=runtime)
        described = (reader.read(segments).description for segments in texts)
        return [finding.verdict for text in described for finding in findings_of(text, rules, date(2023, 6, 1))]

    pairs = list(zip(verdicts(None), verdicts(TorchEncoder(model, device="cpu", batch_tokens=2048)), strict=True))
    agreed = sum(one == other for one, other in pairs)
    print(f"{agreed} of {len(pairs)} verdicts agree")
    assert agreed >= 0.995 * len(pairs)
