"""Scores whether a page is a privacy policy. One linear model scores each line, and a second the whole page."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from smallprint.models.common import GATE, common_arrays
from smallprint.models.logistic import sigmoid
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.word_hasher import HashedLines

BUCKETS = 1 << 17
_OPENING_WORDS = 60
_STRETCHES = (3, 10, 30)


def word_buckets(lines: HashedLines) -> Indices:
    return (lines.hashes & np.uint64(BUCKETS - 1)).view(np.int64)


def line_scales(lines: HashedLines) -> Floats:
    """Return the weight of one word of each line, which falls with the line's length. Shape (lines,)."""
    return (1 / np.sqrt(np.maximum(np.diff(lines.bounds), 4))).astype(np.float32)


def page_words(buckets: Indices) -> tuple[Indices, Floats]:
    """Return the page's sparse features as columns and values: its distinct words, then its opening words."""
    every, opening = _distinct(buckets), _distinct(buckets[:_OPENING_WORDS])
    values = [np.full(len(part), 1 / np.sqrt(len(part) + 1), np.float32) for part in (every, opening)]
    return np.concatenate([every, opening + BUCKETS]), np.concatenate(values)


def _distinct(buckets: Indices) -> Indices:
    """Return the distinct buckets in order, several times faster than `np.unique`."""
    ordered = np.sort(buckets.astype(np.int32))
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]], dtype=np.int64)


def page_shape(lines: HashedLines, buckets: Indices, word_weights: Floats, bias: float) -> Floats:
    """Return nine features of how much of the page reads as a policy, in all and in its best stretches."""
    sums = np.diff(np.append(0, np.cumsum(word_weights[buckets]))[lines.bounds])
    probabilities = sigmoid(np.clip(sums * line_scales(lines) + bias, -20, 20))
    lengths = np.diff(lines.bounds)
    running = np.cumsum(np.append(np.zeros(_STRETCHES[-1]), probabilities * (lengths >= 6)))
    best = [np.log1p((running[length:] - running[:-length]).max()) for length in _STRETCHES]
    amounts = np.log1p([running[-1], (probabilities > 0.9).sum(), probabilities @ lengths / 20, len(buckets) / 20])
    return np.array([*best, *amounts, probabilities.max(), probabilities @ lengths / max(len(buckets), 1)], np.float32)


@dataclass
class Gate:
    """The weights of the line model and the page model."""

    word_weights: Floats
    line_bias: float
    page_weights: Floats
    shape_weights: Floats
    page_bias: float

    def logit(self, lines: HashedLines) -> float:
        buckets = word_buckets(lines)
        columns, values = page_words(buckets)
        shape = page_shape(lines, buckets, self.word_weights, self.line_bias)
        return float(self.page_weights[columns] @ values + self.shape_weights @ shape + self.page_bias)


@cache
def load_gate() -> Gate:
    return Gate(**{name: array.astype(np.float32) for name, array in common_arrays(GATE).items()})
