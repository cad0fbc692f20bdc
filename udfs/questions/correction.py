"""Adjusts one question's scores to the passages that a user has marked, by kernel logistic regression."""

from collections.abc import Iterator

import numpy as np

from smallprint.models.logistic import sigmoid
from smallprint.udfs.questions.cues import ReadPassages, whitened
from smallprint.udfs.questions.encoder import normalised
from smallprint.udfs.questions.scorer import LogOdds, bundled_scorer
from smallprint.udfs.questions.vocabulary import vocabulary
from smallprint.udfs.text.words import words

_THRESHOLD, _MEANING, _WORDS, _CUES = 1.0, 18.0, 18.0, 0.02
"""How far marks may move all odds alike, and those of passages that are like them in each of these ways."""
_STEPS = 40


class Correction:
    """A regression whose offset is the bundled scorer's log odds, so that with few marks it changes little."""

    def __init__(self, marked: ReadPassages, answers: LogOdds) -> None:
        """Fit to the marked passages, whose marks are `answers`."""
        self._columns = {word: at for at, word in enumerate(sorted(set().union(*_weighted_words(marked))))}
        self._marked, odds = self._inputs(marked), bundled_scorer().odds(marked.cues)
        kernel = self._marked @ self._marked.T
        self._weights = np.zeros(len(answers))
        for _ in range(_STEPS):  # Newton's, shortened to move no log odds by more than 1, since whole ones overshoot.
            probabilities = sigmoid(odds + kernel @ self._weights)
            curvature = np.eye(len(kernel)) + (probabilities * (1 - probabilities))[:, None] * kernel
            step = np.linalg.solve(curvature, answers - probabilities - self._weights)
            self._weights += step / max(1, np.abs(kernel @ step).max())

    def shifts(self, read: ReadPassages) -> LogOdds:
        """Return what to add to each passage's log odds."""
        return self._inputs(read) @ (self._weights @ self._marked)

    def _inputs(self, read: ReadPassages) -> LogOdds:
        """Return the regression's inputs, of shape (passages, inputs): a constant, the vector, words and cues."""
        by_words = np.zeros((len(read.passages), len(self._columns)))
        for row, bag in zip(by_words, _weighted_words(read), strict=True):
            for word, weight in zip(bag, normalised(np.array(list(bag.values()))), strict=True):
                if word in self._columns:
                    row[self._columns[word]] = weight
        cues = bundled_scorer().standardised(read.cues)
        parts = (np.ones((len(cues), 1)), whitened(read.vectors), by_words, cues)
        scales = np.sqrt([_THRESHOLD, _MEANING, _WORDS, _CUES])
        return np.hstack([scale * part for scale, part in zip(scales, parts, strict=True)])


def _weighted_words(read: ReadPassages) -> Iterator[dict[str, float]]:
    """Yield each passage's words, weighted by their rarity. A word of a denial counts as another word."""
    for passage, denies in zip(read.passages, read.claims.denies.tolist(), strict=True):
        said = sorted(set(words(passage.whole)))
        rarity = vocabulary().rarity[vocabulary().ids(said)]
        yield {"not " * (denies > 0.5) + word: min(float(each), 5) for word, each in zip(said, rarity, strict=True)}
