"""Words as stable numbers, for the functions that work on many of them at once."""

import re
import string
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A tidy text has no NUL, so one can stand between lines as a word of its own.
_BREAK = "\0"
_KEPT = (string.ascii_lowercase + string.digits + _BREAK).encode()
_OTHERS_TO_SPACE = bytes(byte if byte in _KEPT else 32 for byte in range(256))
_MOST_REMEMBERED = 500_000


def words(text: str) -> list[str]:
    """Runs of ASCII letters and digits, in lower case. Several times faster than a regular expression."""
    return text.lower().encode("ascii", "replace").translate(_OTHERS_TO_SPACE).decode().split()


class Lines(NamedTuple):
    hashes: NDArray[np.uint64]
    """Of every word, in order."""
    word_meanings: NDArray[np.uint64]
    meanings: NDArray[np.uint64]
    """By line: the meanings of all its words together."""


class Lexicon(dict[str, int]):
    """Gives a word its hash, and above that a bit for each pattern that it matches: its meanings."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]

    def __missing__(self, word: str) -> int:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        meanings = sum(1 << index for index, pattern in enumerate(self._patterns) if pattern.fullmatch(word))
        value = self[word] = 0 if word == _BREAK else 1 << 63 | meanings << 32 | zlib.crc32(word.encode())
        return value

    def codes(self, tokens: Iterable[str]) -> NDArray[np.uint64]:
        return np.fromiter(map(self.__getitem__, tokens), np.uint64)

    def read(self, lines: Sequence[str]) -> Lines:
        codes = self.codes(words(f" {_BREAK} ".join(["", *lines])))
        meanings = codes << np.uint64(1) >> np.uint64(33)
        by_line = np.bitwise_or.reduceat(meanings, np.flatnonzero(codes == 0))
        return Lines(codes[codes != 0] & np.uint64(0xFFFFFFFF), meanings, by_line)


_plain = Lexicon()


def hash_words(tokens: Iterable[str]) -> NDArray[np.uint64]:
    return _plain.codes(tokens) & np.uint64(0xFFFFFFFF)


def hash_runs(hashes: NDArray[np.uint64], length: int) -> NDArray[np.uint64]:
    """A hash for every run of `length` words, well mixed in its high bits."""
    count = max(len(hashes) - length + 1, 0)
    runs = np.zeros(count, np.uint64)
    for offset in range(length):
        runs = (runs + hashes[offset : offset + count] + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return runs
