"""Runs exported networks on a CPU, through ONNX Runtime."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from smallprint.models.folder import WEIGHTS
from smallprint.models.runtimes.pooling import POOLED, Stretches
from smallprint.models.session import open_session


class OnnxEncoder:
    def __init__(self, folder: Path, *, threads: int) -> None:
        self._session = open_session(folder / WEIGHTS, threads=threads)

    def run(
        self, windows: Sequence[list[int]], outputs: Sequence[str], stretches: Stretches = ()
    ) -> Iterator[list[NDArray[np.float32]]]:
        # One window a call: int8 takes its scales from the input, so in a batch texts would sway each other.
        for at, tokens in enumerate(windows):
            results = self._session.run(outputs, {"tokens": np.array([tokens], np.int64)})
            yield [
                _sums(result[0], stretches[at]) if stretches and name in POOLED else result[0]
                for name, result in zip(outputs, results, strict=True)
            ]


def _sums(by_token: NDArray[np.float32], stretches: Sequence[tuple[int, int]]) -> NDArray[np.float32]:
    # Every second sum is of the tokens between two stretches. A window ends with a separator, so no end is past it.
    return np.add.reduceat(by_token, np.ravel(stretches))[::2].copy()
