"""Runs exported networks on a CPU, through ONNX Runtime."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from smallprint.models.folder import WEIGHTS
from smallprint.models.runtimes.pooling import POOLED, Stretches
from smallprint.models.session import open_session

_WINDOWS_AHEAD = 64
"""The most that are encoded before the caller takes them, which bounds the memory of a long text."""


class OnnxEncoder:
    def __init__(self, folder: Path, *, threads: int) -> None:
        # A window is too small to share out, so each thread takes whole ones.
        self._session, self._threads = open_session(folder / WEIGHTS), threads

    def run(
        self, windows: Sequence[list[int]], outputs: Sequence[str], stretches: Stretches = ()
    ) -> Iterator[list[NDArray[np.float32]]]:
        encode, stretches = partial(self._encode, outputs), stretches or [()] * len(windows)
        if self._threads == 1:
            yield from map(encode, windows, stretches)
            return
        for start in range(0, len(windows), _WINDOWS_AHEAD):
            some = slice(start, start + _WINDOWS_AHEAD)
            with ThreadPoolExecutor(self._threads) as pool:
                results = pool.map(encode, windows[some], stretches[some])
            yield from results

    def _encode(
        self, outputs: Sequence[str], tokens: list[int], stretches: Sequence[tuple[int, int]]
    ) -> list[NDArray[np.float32]]:
        # One window a call: int8 takes its scales from the input, so in a batch texts would sway each other.
        results = self._session.run(outputs, {"tokens": np.array([tokens], np.int64)})
        return [
            _sums(result[0], stretches) if stretches and name in POOLED else result[0]
            for name, result in zip(outputs, results, strict=True)
        ]


def _sums(by_token: NDArray[np.float32], stretches: Sequence[tuple[int, int]]) -> NDArray[np.float32]:
    # Every second sum is of the tokens between two stretches. A window ends with a separator, so no end is past it.
    return np.add.reduceat(by_token, np.ravel(stretches))[::2].copy()
