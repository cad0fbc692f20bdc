"""Checks that the installed torch can compute on a GPU, which `torch.cuda.is_available` does not show."""

import torch

from smallprint.conf.errors import EngineError

_OLDER_CARDS = "pip install --force-reinstall 'torch>=2.13,<2.15' --index-url https://download.pytorch.org/whl/cu126"


def require_kernels(device: str) -> None:
    """Run one small kernel on the device, and raise with the cure if it fails."""
    try:
        ones = torch.ones(2, 2, device=device)
        (ones @ ones).sum().item()
    except RuntimeError as error:
        fault = str(error).partition("\n")[0]
        raise EngineError(
            f"This torch cannot compute on {device}: {fault}. Its default build has no kernels for a V100 or an older "
            f"card, and needs a driver for CUDA 13. For either, run `{_OLDER_CARDS}`."
        ) from None
