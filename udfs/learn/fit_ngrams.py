"""Trains the n-gram scorer: logistic regression on the annotators' votes."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np
from scipy import sparse

from smallprint.conf.recipe import Ngrams
from smallprint.udfs.learn.regression import fit_logistic
from smallprint.udfs.text.ngrams import BUCKETS, Floats, NgramScorer, NgramVocabulary, segment_buckets
from smallprint.udfs.text.segment import Segment

_CONTEXT_SHARE = 0.5


class Marked(Protocol):
    """A policy, with targets by segment and label."""

    group: str
    segments: list[Segment]

    @property
    def targets(self) -> Floats: ...

    @property
    def weights(self) -> Floats: ...


class NgramMatrix:
    """The features of many texts' segments, for any number of fits. The texts are read once, and not kept."""

    def __init__(self, texts: Iterable[Sequence[Segment]], least_texts: int, norm_power: float = 0.5) -> None:
        parts = [segment_buckets(segments) for segments in texts]
        in_texts = np.zeros(BUCKETS, np.int32)
        for both in parts:
            in_texts[np.concatenate([buckets for _, buckets, _ in both])] += 1
        kept = np.flatnonzero(in_texts >= min(least_texts, len(parts)))
        every_bucket = np.concatenate([buckets for both in parts for _, buckets, _ in both])
        in_strings = np.bincount(every_bucket, minlength=BUCKETS)
        segments = sum(len(text[2]) for text, _ in parts)
        self.vocabulary = NgramVocabulary(
            kept, (1 + np.log(segments / in_strings[kept])).astype(np.float32), norm_power
        )
        rows = [self._matrix(*text) + _CONTEXT_SHARE * self._matrix(*context) for text, context in parts]
        self.features = sparse.vstack(rows, format="csr")

    def _matrix(self, rows: np.ndarray, buckets: np.ndarray, string_of: np.ndarray) -> sparse.csr_array:
        rows, columns, values = self.vocabulary.weigh(rows, buckets)
        shape = (string_of.max() + 1, len(self.vocabulary.buckets))
        return sparse.csr_array((values, (rows, columns)), shape=shape)[string_of]

    def fit(self, targets: Floats, weights: Floats, penalty: float) -> tuple[Floats, Floats]:
        """Return coefficients and biases. `weights` has shape (segments,) or, like `targets`, (segments, columns)."""
        weights = np.broadcast_to(weights.reshape(len(targets), -1), targets.shape)
        rows = np.flatnonzero(weights.any(axis=1))
        return fit_logistic(self.features[rows], targets[rows], weights[rows], penalty)

    def scorer(self, weights: Floats, bias: Floats) -> NgramScorer:
        # Scoring has no factor for the context, so its weights take it.
        shares = np.where(self.vocabulary.buckets >= BUCKETS // 2, _CONTEXT_SHARE, 1).astype(np.float32)
        return NgramScorer(self.vocabulary, weights * shares[:, None], bias)


def fit_ngrams(policies: Sequence[Marked], recipe: Ngrams) -> NgramScorer:
    matrix = NgramMatrix((policy.segments for policy in policies), recipe.least_policies)
    targets = np.concatenate([policy.targets for policy in policies])
    weights = np.concatenate([policy.weights for policy in policies])
    return matrix.scorer(*matrix.fit(targets, weights, recipe.penalty))
