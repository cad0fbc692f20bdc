"""Weighs each word for a question: high if it resembles a word of many examples, and is rare in policies."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from smallprint.udfs.questions.encoder import Floats
from smallprint.udfs.questions.vocabulary import END, SIZE, Ids, vocabulary
from smallprint.udfs.text.words import words

_BY_RANK = np.array([1, 0.6, 0.4, 0.25, 0.15, 0], np.float32)
"""How much a passage's best word counts, and its second best, and so on."""
_RAREST, _NEGLIGIBLE = 5e-4, 0.01


class Keywords:
    """The weights of all words for one question.

    `values`, `in_question`, `in_yes` and `in_no` have an entry for each word id: its weight, and its similarity to the
    question's words and, on average, to those of the examples on each side.
    """

    def __init__(self, question: str, yes: Sequence[str], no: Sequence[str]) -> None:
        of_each = [list(dict.fromkeys(words(text))) for text in (question, *yes, *no)]
        rows = {word: row for row, word in enumerate(dict.fromkeys(word for some in of_each for word in some))}
        likeness = vocabulary().likeness_to(list(rows))
        self.words = list(rows)
        self.likeness = np.ascontiguousarray(likeness.T)
        """For each word of the vocabulary, to each of `words`."""
        self.is_in = np.zeros((len(of_each), len(rows)), np.float32)
        """Which of `words` the question has, and then each example."""
        for at, some in enumerate(of_each):
            self.is_in[at, [rows[word] for word in some]] = 1
        has = np.stack([likeness[is_in > 0].max(axis=0) for is_in in self.is_in])
        in_favour = has[: len(yes) + 1]
        self.in_question, self.in_no = has[0], has[len(yes) + 1 :].mean(axis=0)
        self.in_yes = in_favour.mean(axis=0)
        odds = np.log((self.in_yes + 1e-6) / np.maximum(vocabulary().shares, _RAREST))
        self.values: Floats = np.sqrt(self.in_yes) * np.maximum(odds - 1, 0) * in_favour.max(axis=0)
        self.scale = max(float(self.scores(vocabulary().of_texts(yes)).mean()), 1e-3)
        self.values /= self.scale

    def scores(self, ids: Ids) -> NDArray[np.float64]:
        """Return the keyword score of each passage in the output of `Vocabulary.of_texts`.

        An example scores about 1.
        """
        ends, hits = np.flatnonzero(ids == END), np.flatnonzero(self.values[ids] > _NEGLIGIBLE)
        passages, distinct = np.divmod(np.unique(np.searchsorted(ends, hits) * SIZE + ids[hits]), SIZE)
        order = np.lexsort((-self.values[distinct], passages))
        ranks = np.minimum(np.arange(len(passages)) - np.searchsorted(passages, passages), len(_BY_RANK) - 1)
        return np.bincount(passages, self.values[distinct[order]] * _BY_RANK[ranks], len(ends)).astype(np.float64)
