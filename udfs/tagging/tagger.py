"""Tags segments with mandates."""

from collections.abc import Sequence
from dataclasses import dataclass

from smallprint.models.folder import NGRAMS, ModelFolder
from smallprint.udfs.segment import Segment
from smallprint.udfs.tagging.decision import Decider, ScoredText, Tags
from smallprint.udfs.tagging.encoder import Encoded
from smallprint.udfs.tagging.ngrams import Floats, NgramScorer


def mandate_logits(segments: Sequence[Segment], encoded: Encoded | None, ngrams: NgramScorer | None) -> list[Floats]:
    return [*([encoded.means("mandates")] if encoded else []), *([ngrams.logits(segments)] if ngrams else [])]


@dataclass
class Tagger:
    ngrams: NgramScorer | None
    decider: Decider

    @classmethod
    def load(cls, model: ModelFolder) -> "Tagger":
        arrays = model.arrays(NGRAMS)
        return cls(NgramScorer.from_arrays(arrays) if arrays else None, Decider.from_json(model.manifest["decision"]))

    def tag(self, segments: Sequence[Segment], encoded: Encoded | None) -> Tags:
        return self.decider.decide(ScoredText(segments, mandate_logits(segments, encoded, self.ngrams)))
