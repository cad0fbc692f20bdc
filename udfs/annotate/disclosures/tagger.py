"""A model's first guess at each label of a text, and the passages about it. The stance models then read those."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from smallprint.models.folder import NGRAMS, ModelFolder
from smallprint.udfs.annotate.disclosures.columns import with_lead_ins
from smallprint.udfs.annotate.disclosures.decision import Decider, ScoredText
from smallprint.udfs.annotate.disclosures.passages import PassageTagger
from smallprint.udfs.annotate.disclosures.skimming import deciding_segments, likely_segments
from smallprint.udfs.annotate.encoder import Encoded, Flags
from smallprint.udfs.annotate.tags import Tag, Tags
from smallprint.udfs.text.ngrams import Floats, NgramScorer, in_one_call
from smallprint.udfs.text.segment import Segment


class Scorers:
    """A model's n-grams and its encoder's head, which score the same columns."""

    def __init__(self, model: ModelFolder) -> None:
        arrays = model.arrays(NGRAMS)
        self._ngrams = NgramScorer.from_arrays(arrays) if arrays else None
        decision = model.manifest.get("recipe", {}).get("decision", {})
        self._skim_below, self._settled_above = decision.get("skim_below", 0.0), decision.get("settled_above")
        self._columns, self._labels = model.manifest.get("columns", []), list(model.labels)
        self._reads_lead_ins = model.manifest["format"] > 1

    def by_ngrams(self, texts: Sequence[Sequence[Segment]]) -> Sequence[Floats | None]:
        """Return each text's logits of shape (segments, columns), or None for each if the model has no n-grams."""
        if not self._ngrams:
            return [None] * len(texts)
        return in_one_call(self._ngrams.logits, list(map(with_lead_ins, texts)) if self._reads_lead_ins else texts)

    def promising(self, segments: Sequence[Segment], logits: Floats | None) -> Flags:
        """Return which segments are worth the encoder's time, going by the n-grams' logits."""
        least, sure = self._skim_below, self._settled_above
        if logits is None or not (segments and (least or sure)):
            return np.ones(len(segments), bool)
        if not sure:
            return likely_segments(logits, least)
        return deciding_segments(segments, logits, self._columns, self._labels, least=least, sure=sure)


def scorer_logits(by_ngrams: Floats | None, encoded: Encoded | None) -> list[Floats]:
    """Return each scorer's logits, of shape (segments, columns). Where the encoder skimmed, the n-grams stand in."""
    logits = [encoded.means("mandates")] if encoded else []
    if by_ngrams is not None:
        logits.append(by_ngrams)
        if encoded:
            logits[0][encoded.skimmed] = by_ngrams[encoded.skimmed]
    return logits


class Deciding(Protocol):
    def decide(self, segments: Sequence[Segment], logits: Sequence[Floats]) -> Tags: ...


class NamedDecider:
    def __init__(self, model: ModelFolder) -> None:
        self._columns = model.manifest["columns"]
        self._decider = Decider.from_json(model.manifest["decision"])
        self._passages = PassageTagger.from_json(model.manifest["passages"])

    def decide(self, segments: Sequence[Segment], logits: Sequence[Floats]) -> Tags:
        disclosures = self._decider.decide(ScoredText(segments, logits, self._columns, self._decider.labels))
        passages = self._passages
        if not passages.labels:
            return Tags([], disclosures)
        scores = passages.probabilities(segments, logits, self._columns)
        rows, columns = np.nonzero(scores >= passages.thresholds)
        found = zip(rows.tolist(), columns.tolist(), scores[rows, columns].tolist(), strict=True)
        return Tags([Tag(row, passages.labels[at], round(score, 4)) for row, at, score in found], disclosures)


class Tagger(Scorers):
    def __init__(self, model: ModelFolder) -> None:
        super().__init__(model)
        if model.manifest["format"] > 1:
            self._decider: Deciding = NamedDecider(model)
        else:
            from smallprint.udfs.annotate.disclosures.format_one import FormatOneDecider

            self._decider = FormatOneDecider(model)

    def tag(self, segments: Sequence[Segment], by_ngrams: Floats | None, encoded: Encoded | None) -> Tags:
        return self._decider.decide(segments, scorer_logits(by_ngrams, encoded))
