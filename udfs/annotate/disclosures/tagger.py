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
from smallprint.udfs.text.ngrams import Floats, NgramScorer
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
        self._latest: tuple[list[Segment], Floats] | None = None

    def _ngram_logits(self, segments: Sequence[Segment]) -> Floats:
        """A text is scored to skim it, and is then asked for again."""
        assert self._ngrams
        latest, segments = self._latest, list(segments)
        if not latest or latest[0] != segments:
            scored = with_lead_ins(segments) if self._reads_lead_ins else segments
            latest = self._latest = segments, self._ngrams.logits(scored)
        return latest[1].copy()

    def promising(self, segments: Sequence[Segment]) -> Flags:
        """The segments worth the encoder's time."""
        if not (self._ngrams and segments and (self._skim_below or self._settled_above)):
            return np.ones(len(segments), bool)
        logits, least, sure = self._ngram_logits(segments), self._skim_below, self._settled_above
        if not sure:
            return likely_segments(logits, least)
        return deciding_segments(segments, logits, self._columns, self._labels, least=least, sure=sure)

    def logits(self, segments: Sequence[Segment], encoded: Encoded | None) -> list[Floats]:
        """By scorer, segment and column."""
        logits = [encoded.means("mandates")] if encoded else []
        if self._ngrams:
            logits.append(self._ngram_logits(segments))
            if encoded:
                logits[0][encoded.skimmed] = logits[1][encoded.skimmed]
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
        places = np.argwhere(scores >= passages.thresholds).tolist()
        return Tags(
            [Tag(row, passages.labels[at], round(float(scores[row, at]), 4)) for row, at in places], disclosures
        )


class Tagger(Scorers):
    def __init__(self, model: ModelFolder) -> None:
        super().__init__(model)
        if model.manifest["format"] > 1:
            self._decider: Deciding = NamedDecider(model)
        else:
            from smallprint.udfs.annotate.disclosures.format_one import FormatOneDecider

            self._decider = FormatOneDecider(model)

    def tag(self, segments: Sequence[Segment], encoded: Encoded | None) -> Tags:
        return self._decider.decide(segments, self.logits(segments, encoded))
