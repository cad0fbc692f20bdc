"""The plain words in which each label is met, as models of format 1 read them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallprint.conf.lexicon import Keywords
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.word_hasher import WordHasher


class Matches(NamedTuple):
    """Both are by segment and label."""

    on_topic: NDArray[np.bool_]
    states: NDArray[np.bool_]


class KeywordMatcher:
    def __init__(self, keywords: Keywords, labels: Sequence[str]) -> None:
        def bits(names: Iterable[str]) -> int:
            return sum(1 << list(keywords.words).index(name) for name in names)

        self._lexicon = WordHasher(keywords.words.values())
        self._carried = bits(keywords.carried)
        self._topics = np.array([bits(keywords.labels[label].topic) for label in labels])
        self._statements = np.array([bits(keywords.labels[label].states) for label in labels])
        self.neighbours = [labels.index(label) for label in keywords.neighbours]

    def match(self, segments: Sequence[Segment]) -> Matches:
        distinct = list({segment.context for segment in segments})
        carried = self._lexicon.read(distinct).meanings() & self._carried
        contexts = dict(zip(distinct, carried.tolist(), strict=True))
        meanings = self._lexicon.read([segment.text for segment in segments]).meanings().tolist()
        found, lead_in = [], 0
        for segment, meaning in zip(segments, meanings, strict=True):
            if segment.kind == "heading" or (segment.kind == "paragraph" and len(segment.text) > 200):
                lead_in = 0
            found.append(0 if segment.kind == "dialog" else meaning | lead_in | contexts[segment.context])
            if segment.text.endswith(":"):
                lead_in = (meaning | (lead_in if segment.kind == "item" else 0)) & self._carried
        bits = np.array(found, np.int64)[:, None]
        return Matches(bits & self._topics != 0, bits & self._statements == self._statements)
