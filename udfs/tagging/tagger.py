"""A model folder, loaded and ready to tag segments with mandates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from smallprint.models.folder import ModelFolder
from smallprint.udfs.segment import Segment
from smallprint.udfs.tagging.decision import Decider, ScoredText, Tags
from smallprint.udfs.tagging.ngrams import Floats, NgramScorer

NGRAMS = "ngrams.npz"


class Scorer(Protocol):
    def logits(self, segments: Sequence[Segment]) -> Floats: ...


@dataclass
class Tagger:
    scorers: list[Scorer]
    decider: Decider

    @classmethod
    def load(cls, model: ModelFolder, *, threads: int = 1) -> "Tagger":
        scorers: list[Scorer] = []
        if encoder := model.manifest.get("encoder"):
            from smallprint.udfs.tagging.encoder import EncoderScorer

            scorers.append(EncoderScorer(model.path, length=encoder["length"], threads=threads))
        if NGRAMS in model.manifest["files"]:
            with np.load(model.path / NGRAMS, allow_pickle=False) as arrays:
                scorers.append(NgramScorer.from_arrays(dict(arrays)))
        return cls(scorers, Decider.from_json(model.manifest["decision"]))

    def tag(self, segments: Sequence[Segment]) -> Tags:
        return self.decider.decide(ScoredText(segments, [scorer.logits(segments) for scorer in self.scorers]))
