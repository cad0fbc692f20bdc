"""The GPU's runtime, on a CPU."""

import numpy as np
import pytest
import torch

from smallprint.conf.errors import EngineError
from smallprint.conf.profile import Gpu
from smallprint.jobs.annotate.actor import Annotator
from smallprint.models.encoders.network import mixed_precision
from smallprint.models.folder import ModelFolder
from smallprint.models.runtimes.on_cpu import OnnxEncoder
from smallprint.models.runtimes.on_gpu import TorchEncoder
from smallprint.models.work import Work
from smallprint.udfs.reader import Reader
from smallprint.udfs.text.segment import Segment

WINDOWS = [[101, 2057, 5271, 102, 2115, 2951, 1012, 102], [101, *range(3000, 3020), 102]]
STRETCHES = [[(1, 3), (4, 7)], [(1, 2), (2, 21)]]


@pytest.fixture(scope="module")
def model():
    return ModelFolder.open("default")


@pytest.fixture(scope="module")
def runtime(model):
    return TorchEncoder(model, device="cpu", batch_tokens=64)


def test_both_runtimes_pool_a_head_into_the_sums_of_its_tokens(model, runtime):
    for each in (runtime, OnnxEncoder(model.path, threads=1)):
        by_token, pooled = (list(each.run(WINDOWS, ["mandates", "flows"], own)) for own in ((), STRETCHES))
        for (tokens, flows), (sums, same_flows), stretches in zip(by_token, pooled, STRETCHES, strict=True):
            assert np.allclose(sums, [tokens[start:end].sum(axis=0) for start, end in stretches], atol=0.01)
            assert np.array_equal(flows, same_flows)


def broken(*_):
    raise torch.AcceleratorError(
        "CUDA error: an illegal memory access was encountered\nCompile with TORCH_USE_CUDA_DSA"
    )


def overflowing(tokens, _):
    return {"states": torch.full((*tokens.shape, 4), torch.nan)}


@pytest.mark.parametrize(("network", "cause"), [(broken, "illegal memory access"), (overflowing, "not a number")])
def test_a_failing_device_stops_the_run_and_fails_no_text(model, runtime, monkeypatch, network, cause):
    monkeypatch.setattr(runtime, "_network", network)
    work = Work.of(model, ["practices"])
    actor = Annotator(None, work, Gpu(per_actor=1))
    actor._reader = Reader(work, runtime=runtime)
    with pytest.raises(EngineError, match=f"The GPU failed: .*{cause}"):
        list(actor._read([("text", [Segment("We sell your data.", "", "paragraph", 0)])], ["practices"], "en"))


def test_a_card_without_bf16_runs_in_full_precision(monkeypatch):
    asked = {}
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    monkeypatch.setattr(torch, "autocast", lambda device, **options: asked.update(options))
    mixed_precision(torch.device("cuda"))
    assert asked["enabled"] is False
