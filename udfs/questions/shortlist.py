"""Picks by keywords the few passages of a text that are worth the encoder's time."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from smallprint.udfs.questions.keywords import Keywords
from smallprint.udfs.questions.passages import Passage, passages_of
from smallprint.udfs.questions.vocabulary import vocabulary
from smallprint.udfs.text.segment import Segment

_MOST, _LEAST_SCORE, _LEAST_OF_BEST = 5, 0.25, 0.55
_MOST_ALIKE = 2
"""The items of a list score alike when only their lead-in has the keywords."""


class TextPassages:
    """A text's passages with their word ids, which all questions share."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.passages = passages_of(segments)
        self._ids = vocabulary().of_texts([passage.whole for passage in self.passages])

    def scores(self, keywords: Keywords) -> NDArray[np.float64]:
        """Return each passage's keyword score."""
        return keywords.scores(self._ids)

    def shortlist(self, keywords: Keywords) -> tuple[list[int], int]:
        """Return the positions of up to five passages to encode, and that of the best passage, however poor it is."""
        scores = self.scores(keywords)
        order = np.argsort(-scores, kind="stable").tolist()
        least = max(_LEAST_SCORE, _LEAST_OF_BEST * min(scores.max(initial=0), 1))
        chosen: list[int] = []
        alike = Counter[float]()
        for position in order:
            if scores[position] < least or len(chosen) == _MOST:
                break
            alike[scores[position]] += 1
            if alike[scores[position]] <= _MOST_ALIKE:
                chosen.append(position)
        return chosen, order[0] if order else 0


def best_part(passage: Passage, keywords: Keywords) -> str:
    """Return the window of a passage that the encoder reads: the one with the keywords in its middle."""
    parts = passage.parts()
    scores = keywords.scores(vocabulary().of_texts(parts))
    best = np.flatnonzero(scores == scores.max())
    return parts[best[len(best) // 2]]
