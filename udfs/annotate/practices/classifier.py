"""Gives each paragraph its data practices, and puts them on the sentences that bear them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smallprint.models.folder import PRACTICE_NGRAMS, ModelFolder
from smallprint.models.logistic import label_probabilities, sigmoid
from smallprint.udfs.annotate.encoder import Encoded
from smallprint.udfs.annotate.practices.labelled import PRACTICES
from smallprint.udfs.annotate.tags import Tag
from smallprint.udfs.text.ngrams import Floats, Indices, NgramScorer
from smallprint.udfs.text.segment import Segment

_NO_PRACTICE = ("heading", "link", "dialog")
_FRAGMENT_CHARACTERS = 80
# Nearly every paragraph of OPP-115 has some practice.
_LEAST_FOR_BEST = 0.15
_SHARE_OF_BEST_SENTENCE = 0.4


def paragraph_starts(segments: Sequence[Segment]) -> Indices:
    return np.flatnonzero(np.diff([segment.block for segment in segments], prepend=-1))


def paragraph_features(segments: Sequence[Segment], encoded: Encoded | None, ngrams: NgramScorer | None) -> Floats:
    """Return the scorers' logits and a constant, as an array of shape (paragraphs, practices, features)."""
    firsts, columns = paragraph_starts(segments), []
    if encoded:
        by_sentence = encoded.means("practices")[:, len(PRACTICES) :]
        columns += [encoded.means("practices", firsts)[:, : len(PRACTICES)], np.maximum.reduceat(by_sentence, firsts)]
    if ngrams:
        columns.append(ngrams.logits(_as_paragraphs(segments, firsts)))
    return np.stack([*(np.clip(each, -8, 6) for each in columns), np.ones_like(columns[0])], axis=-1)


def _as_paragraphs(segments: Sequence[Segment], firsts: Indices) -> list[Segment]:
    """Join each paragraph into one segment. A short list item also takes in the lead-in or headings above it."""
    paragraphs, lead_in = [], ""
    for first, stop in zip(firsts, [*firsts[1:], len(segments)], strict=True):
        text = " ".join(segment.text for segment in segments[first:stop])
        is_listed = segments[first].kind in ("item", "cell")
        above = (lead_in or segments[first].context) if is_listed and len(text) < _FRAGMENT_CHARACTERS else ""
        paragraphs.append(Segment(f"{above} {text}", "", "paragraph", 0))
        lead_in = segments[stop - 1].text if text.endswith(":") else lead_in if is_listed else ""
    return paragraphs


@dataclass
class PracticeClassifier:
    ngrams: NgramScorer | None
    weights: Floats
    thresholds: Floats

    @classmethod
    def load(cls, model: ModelFolder) -> "PracticeClassifier":
        arrays, fitted = model.arrays(PRACTICE_NGRAMS), model.manifest["practices"]
        ngrams = NgramScorer.from_arrays(arrays) if arrays else None
        return cls(ngrams, np.array(fitted["weights"], np.float32), np.array(fitted["thresholds"], np.float32))

    def classify(self, segments: Sequence[Segment], encoded: Encoded | None) -> list[Tag]:
        """Return a tag for each sentence and practice that it bears. The score is that of its paragraph."""
        firsts = paragraph_starts(segments)
        scores = label_probabilities(paragraph_features(segments, encoded, self.ngrams), self.weights)
        best = np.maximum(scores.max(axis=1, keepdims=True), _LEAST_FOR_BEST)
        paragraph_of = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(segments)))
        labelled = ((scores >= self.thresholds) | (scores >= best))[paragraph_of]
        labelled &= np.array([segment.kind not in _NO_PRACTICE for segment in segments])[:, None]
        if encoded:
            own = sigmoid(encoded.means("practices")[:, len(PRACTICES) :])
            labelled &= own >= _SHARE_OF_BEST_SENTENCE * np.maximum.reduceat(own, firsts)[paragraph_of]
        rows, columns = np.nonzero(labelled)
        found = zip(rows.tolist(), columns.tolist(), scores[paragraph_of[rows], columns].tolist(), strict=True)
        return [Tag(at, PRACTICES[index], round(score, 4)) for at, index, score in found]
