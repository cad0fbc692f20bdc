"""Splits text into plain words, and hashes words and runs of words to stable numbers."""

import re
import string
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

WORD = re.compile("[a-z0-9]+")
"""Matches the same words as `words` in lower-case text, for a caller that needs their offsets."""
_KEPT = (string.ascii_lowercase + string.digits).encode()
_OTHERS_TO_SPACE = bytes(byte if byte in _KEPT else 32 for byte in range(256))


def words(text: str) -> list[str]:
    """Return the runs of ASCII letters and digits, in lower case. Several times faster than a regular expression."""
    return text.lower().encode("ascii", "replace").translate(_OTHERS_TO_SPACE).decode().split()


def hash_words(tokens: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(zlib.crc32, map(str.encode, tokens)), np.uint64)


def hash_runs(hashes: NDArray[np.uint64], length: int) -> NDArray[np.uint64]:
    """Return a hash for every run of `length` words, well mixed in its high bits."""
    count = max(len(hashes) - length + 1, 0)
    runs, terms = np.zeros(count, np.uint64), hashes + np.uint64(1)
    for offset in range(length):
        runs += terms[offset : offset + count]
        runs *= np.uint64(0x9E3779B97F4A7C15)
    return runs
