"""The probability of each aspect of each segment, from its n-grams, its cues and, if there is one, the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.sharing.aspects import ACTS, ASPECTS, KINDS
from smallprint.udfs.annotate.sharing.cues import COMPANY, Mention
from smallprint.udfs.annotate.sharing.passages import column_of
from smallprint.udfs.text.ngrams import Floats, NgramScorer
from smallprint.udfs.text.segment import Segment

_GENERAL_CUES = (
    *ACTS,
    *("exception", "children", "money", "third_party", "same_party", "rights", "source"),
    *("deidentified", "personal", "merger", "legal", "advertising", "service"),
)
_CUES = tuple(dict.fromkeys((*ASPECTS, *(COMPANY + kind for kind in KINDS), *_GENERAL_CUES)))
_COLUMN_OF = {cue: column for column, cue in enumerate(_CUES)}
_GENERAL = [_COLUMN_OF[cue] for cue in _GENERAL_CUES]
_KINDS = [_COLUMN_OF[kind] for kind in KINDS]
_COMPANIES = [_COLUMN_OF[COMPANY + kind] for kind in KINDS]
_SHORT_LINE = 60
_LOGIT_SCALE = 0.5


@dataclass
class Cued:
    """A segment, with what opens its list and what the lexicon finds in both."""

    segment: Segment
    mentions: list[Mention]
    lead_in: str = ""
    """For a cell, its column's heading."""
    lead_in_mentions: Sequence[Mention] = ()

    @property
    def for_ngrams(self) -> Segment:
        heading = "" if self.segment.kind == "cell" else column_of(self.segment)
        return self.segment._replace(context=f"{heading} {self.lead_in}")


@dataclass
class AspectScorer:
    ngrams: NgramScorer
    weights: Floats
    """By aspect and feature."""

    def logits(self, passages: Sequence[Cued]) -> Floats:
        ngram_logits = self.ngrams.logits([passage.for_ngrams for passage in passages])
        particular, general = features(passages, ngram_logits)
        count = particular.shape[-1]
        return (particular * self.weights[:, :count]).sum(axis=-1) + general @ self.weights[:, count:].T

    def arrays(self) -> dict[str, Any]:
        return self.ngrams.arrays() | {"cue_weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> "AspectScorer":
        return cls(NgramScorer.from_arrays(arrays), arrays["cue_weights"])


def features(passages: Sequence[Cued], ngram_logits: Floats) -> tuple[Floats, Floats]:
    """Those of each aspect, by passage, aspect and feature; and those that all aspects weigh."""
    here = _flags([passage.mentions for passage in passages])
    above = _flags([passage.lead_in_mentions for passage in passages])
    is_short = np.array([[len(passage.segment.text) < _SHORT_LINE] for passage in passages], np.float32)
    companies = np.zeros_like(ngram_logits)
    companies[:, _KINDS] = here[:, _COMPANIES]
    cued, cued_above = here[:, : len(ASPECTS)], above[:, : len(ASPECTS)]
    acts = ngram_logits[:, : len(ACTS)]
    sharing = sigmoid(acts[:, :1])
    particular = [ngram_logits, cued, cued * is_short, cued * sharing, cued_above, cued_above * is_short, companies]
    general = [
        acts * _LOGIT_SCALE,
        here[:, _GENERAL],
        above[:, : len(ACTS)],
        here[:, _KINDS + _COMPANIES].max(axis=1, keepdims=True),
        is_short,
        np.ones_like(is_short),
    ]
    return np.stack(particular, axis=-1), np.concatenate(general, axis=1)


def _flags(mentions: Sequence[Sequence[Mention]]) -> Floats:
    flags = np.zeros((len(mentions), len(_CUES)), np.float32)
    rows = [row for row, found in enumerate(mentions) for _ in found]
    flags[rows, [_COLUMN_OF[each.cue] for found in mentions for each in found]] = 1
    return flags


def blend_features(cheap_logits: Floats, encoder_logits: Floats) -> Floats:
    """By passage, aspect and feature."""
    return np.stack([cheap_logits, encoder_logits, np.ones_like(cheap_logits)], axis=-1)
