"""Trains the cheap model of a segment's aspects, and weighs it against the encoder's `sharing` head."""

from collections.abc import Sequence

import numpy as np

from smallprint.udfs.annotate.encoder import Encoder
from smallprint.udfs.annotate.sharing.aspects import (
    ACTS,
    ASPECTS,
    CATEGORIES,
    KINDS,
    PURPOSES,
    TOKEN_OUTPUTS,
    SharingExample,
)
from smallprint.udfs.annotate.sharing.cues import CueFinder
from smallprint.udfs.annotate.sharing.passages import column_of
from smallprint.udfs.annotate.sharing.scorer import AspectScorer, Cued, blend_features, features
from smallprint.udfs.learn.fit_ngrams import NgramMatrix
from smallprint.udfs.learn.regression import fit_pooled_logistic
from smallprint.udfs.text.ngrams import Floats

_NGRAM_PENALTY, _CUE_PENALTY, _BLEND_PENALTY = 0.03, 2, 30
_FOLDS, _FOLD_RUN = 3, 32
"""Neighbouring passages mostly come from one policy, so they share a fold."""
_BUNDLE = 8
"""An n-gram must occur in two bundles of so many passages."""


def fit_aspects(passages: Sequence[SharingExample], finder: CueFinder) -> AspectScorer:
    """Fit the n-gram scorer of aspects, then weigh its cross-validated logits against the cue words."""
    cued, targets = [with_cues(passage, finder) for passage in passages], aspect_targets(passages)
    segments = [passage.for_ngrams for passage in cued]
    matrix = NgramMatrix((segments[start : start + _BUNDLE] for start in range(0, len(cued), _BUNDLE)), least_texts=2)
    folds = np.arange(len(cued)) // _FOLD_RUN % _FOLDS
    unseen = np.zeros_like(targets)
    for fold in range(_FOLDS):
        weights, bias = matrix.fit(targets, (folds != fold).astype(np.float32), _NGRAM_PENALTY)
        unseen[folds == fold] = matrix.features[folds == fold] @ weights + bias
    particular, general = features(cued, unseen)
    both = np.concatenate([particular, np.repeat(general[:, None], len(ASPECTS), axis=1)], axis=-1)
    ngrams = matrix.scorer(*matrix.fit(targets, np.ones(len(cued), np.float32), _NGRAM_PENALTY))
    return AspectScorer(ngrams, _by_group(both, targets, _CUE_PENALTY))


def fit_blend(passages: Sequence[SharingExample], scorer: AspectScorer, finder: CueFinder, encoder: Encoder) -> Floats:
    """Fit the weights that blend the cheap scorer with the encoder, on passages that neither was trained on."""
    cheap = scorer.logits([with_cues(passage, finder) for passage in passages])
    both = blend_features(cheap, encoder_logits(passages, encoder))
    return _by_group(both, aspect_targets(passages), _BLEND_PENALTY)


def encoder_logits(passages: Sequence[SharingExample], encoder: Encoder) -> Floats:
    texts = [[passage.lead_in, passage.segment] if passage.lead_in else [passage.segment] for passage in passages]
    return np.stack([each.means("sharing")[-1, len(TOKEN_OUTPUTS) :] for each in encoder.encode(texts, ["sharing"])])


def with_cues(passage: SharingExample, finder: CueFinder) -> Cued:
    segment = passage.segment
    lead_in = column_of(segment) if segment.kind == "cell" else passage.lead_in.text if passage.lead_in else ""
    return Cued(segment, finder.mentions(segment.text), lead_in, finder.mentions(lead_in))


def aspect_targets(passages: Sequence[SharingExample]) -> Floats:
    return np.array([[aspect in (passage.aspects or ()) for aspect in ASPECTS] for passage in passages], np.float32)


def _by_group(inputs: Floats, targets: Floats, penalty: float) -> Floats:
    """Fit pooled regressions, so that a rare category borrows from other categories, a kind from kinds, and so on."""
    ones = np.ones(len(targets), np.float32)
    groups = [[ASPECTS.index(aspect) for aspect in group] for group in (ACTS, KINDS, CATEGORIES, PURPOSES)]
    return np.concatenate(
        [fit_pooled_logistic(inputs[:, group], targets[:, group], ones, penalty=penalty) for group in groups]
    )
