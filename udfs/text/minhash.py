"""MinHash signatures, by which texts made from one template are found."""

import numpy as np
from numpy.typing import NDArray

from smallprint.udfs.text.words import hash_runs

SLOTS = 64
SIGNATURE_BYTES = 4 * SLOTS
BAND_SLOTS = 4
SIMILAR = 0.7
"""The share of five-word runs that two texts of one template have in common, at the least."""
_RUN = 5
_RUNS_AT_ONCE = 8192
_SEEDS = np.random.RandomState(0).randint(1, 2**32, (2, SLOTS, 1), dtype=np.uint32)  # a stream that NumPy never changes
_BAND_MIXERS = np.random.RandomState(0).randint(0, 2**63, BAND_SLOTS, dtype=np.uint64) | np.uint64(1)
_PAIRS_AT_ONCE = 65_536


def signature(word_hashes: NDArray[np.uint64]) -> bytes:
    """Return the MinHash signature of a text's runs of five words."""
    runs = (hash_runs(word_hashes, min(_RUN, len(word_hashes))) >> np.uint64(32)).astype(np.uint32)
    least = np.full(SLOTS, 2**32 - 1, np.uint32)
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        mixed = runs[start : start + _RUNS_AT_ONCE] ^ _SEEDS[0]
        mixed *= _SEEDS[1] | 1
        least = np.minimum(least, mixed.min(axis=1))
    return least.astype("<u4").tobytes()


def first_alike(signatures: NDArray[np.uint32]) -> NDArray[np.int64]:
    """Group signatures of shape (texts, slots) by chains of similar pairs. Return the first row of each text's group.

    Among the texts that agree in a band of slots, each is compared with the first and the previous one. To compare
    it with all would be quadratic.
    """
    firsts = np.arange(len(signatures))
    for start in range(0, SLOTS, BAND_SLOTS):
        band = signatures[:, start : start + BAND_SLOTS] @ _BAND_MIXERS
        order = np.argsort(band, kind="stable")
        band = band[order]
        later = np.flatnonzero(band[1:] == band[:-1]) + 1
        pairs = np.stack([np.tile(order[later], 2), order[np.append(later - 1, band.searchsorted(band[later]))]])
        pairs = pairs[:, firsts[pairs[0]] != firsts[pairs[1]]]
        is_similar = [
            (signatures[ones] == signatures[others]).mean(axis=1) >= SIMILAR
            for ones, others in np.array_split(pairs, pairs.shape[1] // _PAIRS_AT_ONCE + 1, axis=1)
        ]
        firsts = _joined(firsts, pairs[:, np.concatenate(is_similar)])
    return firsts


def _joined(firsts: NDArray[np.int64], pairs: NDArray[np.int64]) -> NDArray[np.int64]:
    """Merge the groups of each pair of rows, of shape (2, pairs). `firsts` holds the first row of each row's group."""
    while ((ends := firsts[pairs])[0] != ends[1]).any():
        np.minimum.at(firsts, ends.max(axis=0), ends.min(axis=0))
        while ((above := firsts[firsts]) != firsts).any():
            firsts = above
    return firsts
