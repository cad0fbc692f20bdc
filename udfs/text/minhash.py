"""MinHash signatures, by which texts made from one template are found."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from smallprint.udfs.text.words import hash_runs

SLOTS = 64
SLOT_BYTES = 4
BAND_SLOTS = 4
SIMILAR = 0.7
"""The share of five-word runs that two texts of one template have in common, at the least."""
_RUN = 5
_RUNS_AT_ONCE = 8192
_SEEDS = np.random.RandomState(0).randint(1, 2**32, (2, SLOTS, 1), dtype=np.uint32)  # a stream that NumPy never changes


def signature(word_hashes: NDArray[np.uint64]) -> bytes:
    """Return the MinHash signature of a text's runs of five words."""
    runs = (hash_runs(word_hashes, min(_RUN, len(word_hashes))) >> np.uint64(32)).astype(np.uint32)
    least = np.full(SLOTS, 2**32 - 1, np.uint32)
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        mixed = runs[start : start + _RUNS_AT_ONCE] ^ _SEEDS[0]
        mixed *= _SEEDS[1] | 1
        least = np.minimum(least, mixed.min(axis=1))
    return least.astype("<u4").tobytes()


def similarities(ones: list[bytes], others: list[bytes]) -> NDArray[np.float64]:
    """Estimate, for each pair of signatures, the share of word runs that the two texts have in common."""
    one, other = (np.frombuffer(b"".join(signatures), "<u4").reshape(-1, SLOTS) for signatures in (ones, others))
    return (one == other).mean(axis=1)


def connected(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each name in the pairs to the least name of its connected component."""
    parent: dict[str, str] = {}

    def root(name: str) -> str:
        while (above := parent.setdefault(name, name)) != name:
            parent[name] = name = parent[above]
        return name

    for pair in pairs:
        least, other = sorted(map(root, pair))
        parent[other] = least
    return {name: root(name) for name in list(parent)}
