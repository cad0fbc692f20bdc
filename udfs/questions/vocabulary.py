"""Gives each word an id, a frequency and its similarity to other words, at next to no cost beside the encoder."""

import re
import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallprint.udfs.questions.encoder import Floats, normalised, sentence_encoder, weights
from smallprint.udfs.text.words import words

WORDS = "words.npz"
SIZE = 2**15
END = 0
"""No word has this number."""
Ids = NDArray[np.uint16]
_BY_MEANING, _BY_BOTH, _BY_STEM = (0.45, 0.9), (0.4, 0.9), 0.85
"""The cosines from which two words start to be alike, and at which they count as one. Then what a stem counts."""
_SHARE_OF_UNLISTED = 2e-5
_ENDING = re.compile(r"(?<=\w{3})(?:ings?|ions?|ed|ies|es|e|y|ly|ren|(?<!s)s)$")


def stem(word: str) -> str:
    """Return a word without its English ending, cut to eight letters."""
    return _ENDING.sub("", word)[:8]


class _WordIds(dict[str, int]):
    """Maps words to ids. An unlisted word gets one of the ids that are left, by the hash of its stem."""

    def __missing__(self, word: str) -> int:
        return len(self) + zlib.crc32(stem(word).encode()) % (SIZE - len(self))


class Vocabulary:
    """The bundled word list. Each word has two vectors: its meaning, by the encoder, and its use, by its neighbours."""

    def __init__(self, stored: dict[str, Any]) -> None:
        listed = stored["words"].tobytes().decode().split(" ")
        self._numbers = _WordIds({word: number for number, word in enumerate(listed)})
        self._meanings, self._uses, self._stems = (
            normalised(stored["meanings"]),
            normalised(stored["uses"]),
            stored["stems"],
        )
        self._centre, self._projection = stored["centre"], stored["projection"].astype(np.float32)
        self.shares = np.full(SIZE, _SHARE_OF_UNLISTED, np.float32)
        """For each word, the share of policies' sentences that have it or one like it."""
        self.shares[: len(listed)] = stored["shares"]
        self.rarity = -np.log(self.shares)

    def ids(self, some: Sequence[str]) -> Ids:
        """Return the id of each word."""
        return np.fromiter(map(self._numbers.__getitem__, some), np.uint16, len(some))

    def of_texts(self, texts: Sequence[str]) -> Ids:
        """Return one array with the word ids of each text, each followed by `END`."""
        return self.ids([word for text in texts for word in (*words(text), "")])

    def likeness_to(self, some: Sequence[str]) -> Floats:
        """Return the similarity, from 0 to 1, of these words to every word id, in an array of shape (words, SIZE)."""
        ids, listed = self.ids(some), len(self._numbers)
        rows, is_listed = np.minimum(ids, listed - 1), ids < listed
        meanings, uses = self._meanings[rows], self._uses[rows] * is_listed[:, None]
        if len(unlisted := np.flatnonzero(~is_listed)):
            encoded = normalised(sentence_encoder().encode(some[at] for at in unlisted.tolist()))
            meanings[unlisted] = normalised((encoded - self._centre) @ self._projection)
        by_meaning = meanings @ self._meanings.T
        by_both = (by_meaning + uses @ self._uses.T) / 2
        by_stem = _BY_STEM * (stem_hashes(some)[:, None] == self._stems)
        table = np.zeros((len(some), SIZE), np.float32)
        table[:, :listed] = np.max([_ramp(by_meaning, *_BY_MEANING), _ramp(by_both, *_BY_BOTH), by_stem], axis=0)
        table[np.arange(len(some)), [self._numbers.__missing__(word) for word in some]] = _BY_STEM
        table[np.arange(len(some)), ids] = 1
        table[:, END] = 0
        return table


def stem_hashes(some: Sequence[str]) -> NDArray[np.uint32]:
    """Return a 32-bit hash of each word's stem."""
    return np.array([zlib.crc32(stem(word).encode()) for word in some], np.uint32)


def _ramp(cosines: NDArray[Any], start: float, end: float) -> Floats:
    """Map cosines linearly to 0 at `start` and 1 at `end`, and clip them there."""
    return np.clip((cosines - start) / (end - start), 0, 1)


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(weights(WORDS))
