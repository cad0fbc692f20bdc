"""Splits many lines into words and hashes them, without making a Python object of each word."""

import re
import string
import threading
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_SLOT_BITS = 17
_KEY_BYTES = 16
_MASKS = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_ALONE = 255
_MOST_REMEMBERED = 200_000


class Spelling:
    """The rule for what makes a word: a run of one alphabet, or one of `signs`. `changes` replace some bytes first."""

    def __init__(self, *alphabets: str, signs: str = "", changes: tuple[str, str] = ("", "")) -> None:
        self.changes = bytes.maketrans(*(each.encode() for each in changes))
        kind_of = {ord(letter): kind for kind, own in enumerate(alphabets, 1) for letter in own}
        kind_of |= dict.fromkeys(signs.encode(), _ALONE)
        self.kinds = bytes(kind_of.get(byte, 0) for byte in range(256))


PLAIN = Spelling(string.ascii_lowercase + string.digits)
"""The words of `words.words`."""


class HashedLines(NamedTuple):
    hashes: NDArray[np.uint64]
    """The hash of every word of every line, in order."""
    word_meanings: NDArray[np.uint64]
    bounds: NDArray[np.int64]
    """Where each line's words start, and where the last one's end."""

    def meanings(self) -> NDArray[np.uint64]:
        """Return, for each line, a bit mask of the hasher's patterns that any of its words matches."""
        merged = np.bitwise_or.reduceat(np.append(self.word_meanings, np.uint64(0)), self.bounds[:-1])
        return np.where(self.bounds[:-1] < self.bounds[1:], merged, np.uint64(0))


class WordHasher:
    """Gives each word a hash, and its "meanings": a bit mask of the patterns that the word matches."""

    def __init__(self, patterns: Iterable[str] = (), spelling: Spelling = PLAIN) -> None:
        self._patterns = [re.compile(pattern.encode()) for pattern in patterns]
        self._spelling = spelling
        # A cache of words. A row holds the two halves of a word's first 16 bytes, then its code.
        self._slots = np.zeros((1 << _SLOT_BITS, 4), np.uint64)
        self._lock = threading.Lock()
        self._code = lru_cache(_MOST_REMEMBERED)(self._find_code)

    def read(self, lines: Sequence[str]) -> HashedLines:
        encoded = [line.lower().encode("utf-8", "surrogatepass") for line in lines]
        text = b" ".join([b"", *encoded, b" " * _KEY_BYTES]).translate(self._spelling.changes)
        kinds = np.frombuffer(text.translate(self._spelling.kinds), np.uint8)
        edges = np.flatnonzero((kinds[1:] != kinds[:-1]) | (kinds[1:] == _ALONE)) + 1
        opening = np.flatnonzero(kinds[edges])
        starts = edges[opening]
        with self._lock:
            codes = self._codes(text, starts, edges[opening + 1] - starts)
        line_starts = np.cumsum([0, *map(len, encoded)]) + np.arange(len(encoded) + 1)
        return HashedLines(codes & np.uint64(0xFFFFFFFF), codes >> np.uint64(32), np.searchsorted(starts, line_starts))

    def _codes(self, text: bytes, starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.uint64]:
        """Return each word's meanings in the high 32 bits and its hash in the low, from the cache where it can."""
        eights: NDArray[np.uint64] = np.ndarray((len(text) - 7,), "<u8", text, strides=(1,))
        low = eights[starts] & _MASKS.take(lengths, mode="clip")
        high = eights[starts + 8] & _MASKS.take(lengths - 8, mode="clip")
        slots = ((low * _MIXERS[0] + high * _MIXERS[1]) >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        rows = self._slots.take(slots, axis=0)
        codes = rows[:, 2].copy()
        # A word that fills its key could be the start of a longer one.
        missed = np.flatnonzero((rows[:, 0] != low) | (rows[:, 1] != high) | (lengths >= _KEY_BYTES))
        if len(missed):
            places = zip(starts[missed].tolist(), lengths[missed].tolist(), strict=True)
            codes[missed] = [self._code(text[start : start + length]) for start, length in places]
            # One word for each slot, or a row might be put together from two.
            new = missed[np.unique(slots[missed], return_index=True)[1]]
            self._slots[slots[new], :3] = np.stack([low[new], high[new], codes[new]], axis=1)
        return codes

    def _find_code(self, word: bytes) -> int:
        meanings = sum(1 << index for index, pattern in enumerate(self._patterns) if pattern.fullmatch(word))
        return meanings << 32 | zlib.crc32(word)
