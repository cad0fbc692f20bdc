"""Adjusts one question's scores to the passages that a user has marked, by kernel logistic regression."""

from collections.abc import Sequence

import numpy as np

from smallprint.models.logistic import sigmoid
from smallprint.udfs.questions.cues import whitened
from smallprint.udfs.questions.denial import negated_words
from smallprint.udfs.questions.encoder import Floats, Quantised, normalised
from smallprint.udfs.questions.passages import Passage
from smallprint.udfs.questions.scorer import LogOdds, bundled_scorer
from smallprint.udfs.questions.vocabulary import vocabulary
from smallprint.udfs.text.words import words

_THRESHOLD, _MEANING, _WORDS, _CUES = 1.0, 18.0, 18.0, 0.02
"""How far marks may move all odds alike, and those of passages that are like them in each of these ways."""
_STEPS = 30


class Correction:
    """A regression whose offset is the bundled scorer's log odds, so that with few marks it changes little."""

    def __init__(
        self, passages: Sequence[Passage], cues: Floats, vectors: Quantised, odds: LogOdds, answers: LogOdds
    ) -> None:
        """Fit to the marked passages. `odds` are the bundled scorer's, and `answers` are the marks."""
        self._columns = {
            word: at for at, word in enumerate(sorted({w for each in passages for w in _weighted_words(each)}))
        }
        self._marked = self._inputs(passages, cues, vectors)
        kernel = self._marked @ self._marked.T
        self._weights = np.zeros(len(passages))
        for _ in range(_STEPS):  # Newton's, at half length, since whole ones can overshoot.
            probabilities = sigmoid(odds + kernel @ self._weights)
            curvature = np.eye(len(kernel)) + (probabilities * (1 - probabilities))[:, None] * kernel
            self._weights += np.linalg.solve(curvature, answers - probabilities - self._weights) / 2

    def shifts(self, passages: Sequence[Passage], cues: Floats, vectors: Quantised) -> LogOdds:
        """Return what to add to each passage's log odds."""
        return self._inputs(passages, cues, vectors) @ (self._weights @ self._marked)

    def _inputs(self, passages: Sequence[Passage], cues: Floats, vectors: Quantised) -> LogOdds:
        """Return the regression's inputs, of shape (passages, inputs): a constant, the vector, words and cues."""
        by_words = np.zeros((len(passages), len(self._columns)))
        for row, bag in zip(by_words, map(_weighted_words, passages), strict=True):
            for word, weight in zip(bag, normalised(np.array(list(bag.values()))), strict=True):
                if word in self._columns:
                    row[self._columns[word]] = weight
        parts = (np.ones((len(passages), 1)), whitened(vectors), by_words, bundled_scorer().standardised(cues))
        scales = np.sqrt([_THRESHOLD, _MEANING, _WORDS, _CUES])
        return np.hstack([scale * part for scale, part in zip(scales, parts, strict=True)])


def _weighted_words(passage: Passage) -> dict[str, float]:
    """Return a passage's words, weighted by their rarity. A negated word counts as another word."""
    said, negated = sorted(set(words(passage.whole))), negated_words(passage.whole)
    rarity = vocabulary().rarity[vocabulary().ids(said)]
    return {"not " * (word in negated) + word: min(float(each), 5) for word, each in zip(said, rarity, strict=True)}
