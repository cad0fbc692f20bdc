"""Runs a model's encoder in torch, for a GPU. It reads the very weights that ONNX Runtime reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray

from smallprint.conf.errors import EngineError
from smallprint.models.encoders.network import mixed_precision, padded, stretch_sums
from smallprint.models.encoders.stored import stored_network
from smallprint.models.folder import ModelFolder
from smallprint.models.runtimes.kernels import require_kernels
from smallprint.models.runtimes.pooling import POOLED, Stretches

Outputs = list[NDArray[np.float32]]


class TorchEncoder:
    def __init__(self, model: ModelFolder, *, device: str, batch_tokens: int) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise EngineError("The profile asks for a GPU, and torch can use none here. `smallprint doctor` says why.")
        require_kernels(device)
        self._device, self.batch_tokens = torch.device(device), batch_tokens
        network = stored_network(model).eval()
        with _stopping_on_failure():
            self._network = network.to(self._device)

    def run(self, windows: Sequence[list[int]], outputs: Sequence[str], stretches: Stretches = ()) -> list[Outputs]:
        """Encode the windows in batches of like length. `batch_tokens` is halved for good whenever memory runs out."""
        waiting = sorted(range(len(windows)), key=lambda at: -len(windows[at]))
        results: dict[int, Outputs] = {}
        while waiting:
            batch = waiting[: max(self.batch_tokens // len(windows[waiting[0]]), 1)]
            inputs = [windows[at] for at in batch], outputs, [stretches[at] for at in batch if stretches]
            with _stopping_on_failure():
                try:
                    results |= zip(batch, self._run_batch(*inputs), strict=True)
                    del waiting[: len(batch)]
                except torch.OutOfMemoryError:
                    if len(batch) == 1:
                        raise EngineError("The GPU has no memory for even one window. Raise gpu.per_actor.") from None
                    self.batch_tokens = len(batch) * len(windows[batch[0]]) // 2
                    torch.cuda.empty_cache()
        return [results[at] for at in range(len(windows))]

    @torch.inference_mode()
    def _run_batch(self, windows: list[list[int]], outputs: Sequence[str], stretches: Stretches) -> list[Outputs]:
        with mixed_precision(self._device):
            by_name = self._network(*padded(windows, self._device))
        if not by_name["states"].isfinite().all():
            raise FloatingPointError("the encoder's output is not a number")
        by_output = []
        for name in outputs:
            if stretches and name in POOLED:
                sums = stretch_sums(by_name[name].float(), stretches).cpu().numpy()
                by_output.append(np.split(sums, np.cumsum(list(map(len, stretches)))[:-1]))
            else:
                # States are kept in half precision anyway, and are most of what leaves the device.
                array = (by_name[name].half() if name == "states" else by_name[name].float()).cpu().numpy()
                by_output.append([array[row, : len(tokens)] for row, tokens in enumerate(windows)])
        # Copies, since a view that is remembered would keep the whole batch alive.
        return [[output.copy() for output in each] for each in zip(*by_output, strict=True)]


@contextmanager
def _stopping_on_failure() -> Iterator[None]:
    """Turn a device's failure into an error of the whole run, since every later text would fail too."""
    try:
        yield
    except (RuntimeError, FloatingPointError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise EngineError(
            f"The GPU failed: {cause}. What was annotated is kept. Run the command again, on another GPU or with "
            "gpu.per_actor = 0."
        ) from error
