"""Semantic roles from an AllenNLP archive that a user supplies, decoded as its own predictor does."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from smallprint.models.encoders.allennlp import SrlArchive
from smallprint.udfs.annotate.roles.bio import best_tags
from smallprint.udfs.text.sentence import Sentence


class ArchiveLabeller:
    def __init__(self, path: Path, find_verbs: Callable[[Sentence], list[int]]) -> None:
        """An archive cannot find verbs, so `find_verbs`, from one of our models, does that."""
        self._archive, self._find_verbs = SrlArchive(path), find_verbs

    def label(self, sentence: Sentence, among: Sequence[int] | None = None) -> dict[int, list[str]]:
        verbs = [at for at in self._find_verbs(sentence) if among is None or at in among]
        return {verb: self.tags(sentence.words, verb) for verb in verbs}

    def tags(self, words: Sequence[str], verb: int) -> list[str]:
        pieces = [self._archive.pieces(word) for word in words]
        # Past the encoder's length, the words farthest from the verb get no role.
        first, stop = 0, len(words)
        while sum(map(len, pieces[first:stop])) > self._archive.most_pieces and stop - first > 1:
            first, stop = (first + 1, stop) if verb - first > stop - 1 - verb else (first, stop - 1)
        path = best_tags(self._archive.probabilities(pieces[first:stop], verb - first), self._archive.tags)
        starts = 1 + np.cumsum([0, *map(len, pieces[first : stop - 1])])
        return ["O"] * first + [self._archive.tags[path[at]] for at in starts] + ["O"] * (len(words) - stop)
