"""Scores whether a page is a privacy policy. One linear model scores each line, and a second the whole page."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from smallprint.models.common import GATE, common_arrays
from smallprint.models.logistic import sigmoid
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.word_hasher import HashedLines

BUCKETS = 1 << 16
LINE_COLUMNS, PAGE_COLUMNS = 2 * BUCKETS, 6 * BUCKETS
_OPENING_WORDS = 60
_LONGEST_HEADING, _SHORTEST_PROSE = 6, 9
"""In words."""
_STRETCHES = (3, 10, 30)
_PAIR_MIXER = np.uint64(40503)
_LANDMARK_SCALE = 0.5
"""Of the features of a page's opening and headings, which have few words and so would learn them by heart."""


class Terms(NamedTuple):
    """The words of some lines, as buckets."""

    words: Indices
    pairs: Indices
    """Each word with the next of its line, or with the line's end."""
    bounds: Indices
    """Where each line's words start, and where the last one's end."""

    @classmethod
    def of(cls, lines: HashedLines) -> "Terms":
        following = np.append(lines.hashes, np.uint64(0))
        following[lines.bounds] = 0
        pairs = lines.hashes * _PAIR_MIXER + following[1:]
        mask = np.uint64(BUCKETS - 1)
        return cls((lines.hashes & mask).view(np.int64), (pairs & mask).view(np.int64), lines.bounds)


class PageFeatures(NamedTuple):
    """What the model of pages reads."""

    columns: Indices
    """Below `PAGE_COLUMNS`. The values of a repeated column add up."""
    values: Floats
    shape: Floats


def line_scales(lengths: Indices) -> Floats:
    """Return the weight of one word of each line, which falls with the line's length."""
    return (1 / np.sqrt(np.maximum(lengths, 4))).astype(np.float32)


def page_features(terms: Terms, line_weights: Floats, line_bias: float) -> PageFeatures:
    """Describe a page of one line or more. A line counts by how much it reads as a policy's, so menus count little."""
    words, pairs, bounds = terms
    lengths = np.diff(bounds)
    sums = np.diff(np.append(0, np.cumsum(line_weights[words] + line_weights[BUCKETS:][pairs]))[bounds])
    probabilities = sigmoid(np.clip(sums * line_scales(lengths) + line_bias, -20, 20))
    is_prose = lengths >= _SHORTEST_PROSE
    of_policy = probabilities * is_prose
    first = int(np.argmax(of_policy > 0.5))
    of_sentences = probabilities * (lengths >= _LONGEST_HEADING)
    ahead = np.append(of_sentences, [0, 0])
    as_heading = np.repeat(np.maximum(ahead[1:-1], ahead[2:]) * (lengths <= _LONGEST_HEADING), lengths)
    in_prose, weights = np.repeat(is_prose, lengths), np.repeat(of_policy[is_prose], lengths[is_prose])
    bags = [
        _bag(words[in_prose]),
        _bag(words[in_prose], weights),
        _bag(pairs[in_prose], weights),
        _bag(words[:_OPENING_WORDS], scale=_LANDMARK_SCALE),
        # The first sentence that reads as a policy's, with the two lines before it, which often hold the title.
        _bag(words[bounds[max(first - 2, 0)] : bounds[first + 1]], scale=_LANDMARK_SCALE),
        _bag(words[as_heading > 0], as_heading[as_heading > 0], _LANDMARK_SCALE),
    ]
    running = np.cumsum(np.append(np.zeros(_STRETCHES[-1]), of_sentences))
    best = [(running[length:] - running[:-length]).max() for length in _STRETCHES]
    amounts = [running[-1], (probabilities > 0.9).sum(), probabilities @ lengths / 20, len(words) / 20]
    prose = [len(weights) / 20, (1 - weights).sum() / 20]
    shares = [
        probabilities.max(),
        probabilities @ lengths / max(len(words), 1),
        3 * weights.sum() / (len(weights) + 10),
    ]
    return PageFeatures(
        np.concatenate([buckets + at * BUCKETS for at, (buckets, _) in enumerate(bags)]),
        np.concatenate([values for _, values in bags], dtype=np.float32),
        np.array([*np.log1p([*best, *amounts, *prose]), *shares], np.float32),
    )


def _bag(buckets: Indices, weights: Floats | None = None, scale: float = 1) -> tuple[Indices, Floats]:
    """Return values that add up, for each bucket, to the root of its share of the weights, which are positive."""
    weights = np.ones(len(buckets), np.float32) if weights is None else weights
    totals = np.empty(BUCKETS, weights.dtype)
    totals[buckets] = 0
    np.add.at(totals, buckets, weights)
    return buckets, scale * weights / np.sqrt(totals[buckets] * (weights.sum() + 1))


@dataclass
class Gate:
    """The weights of the line model and the page model."""

    line_weights: Floats
    line_bias: float
    page_weights: Floats
    shape_weights: Floats
    page_bias: float

    def logit(self, lines: HashedLines) -> float:
        columns, values, shape = page_features(Terms.of(lines), self.line_weights, self.line_bias)
        return float(self.page_weights[columns] @ values + self.shape_weights @ shape + self.page_bias)


@cache
def load_gate() -> Gate:
    return Gate(**{name: array.astype(np.float32) for name, array in common_arrays(GATE).items()})
