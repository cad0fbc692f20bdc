"""The doctor's trial of a GPU. A script stands in for nvidia-smi, and torch is made to fail as it does on a V100."""

import pytest
import torch

from smallprint import SmallprintError
from smallprint.jobs.upkeep import doctor


def test_a_card_that_torch_sees_but_has_no_kernels_for(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Tesla V100-SXM2-32GB'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)

    def without_kernels(*shape, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore")

    monkeypatch.setattr(torch, "ones", without_kernels)
    with pytest.raises(SmallprintError, match=r"cuda:0: CUDA error: no kernel image.*V100.*whl/cu126"):
        doctor._gpu()
    monkeypatch.setattr(torch, "ones", lambda *shape, device: torch.zeros(shape))
    assert "A kernel ran on each" in doctor._gpu()
