"""Logistic regressions by scikit-learn, for targets that may lie between 0 and 1, and the choice of thresholds."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from smallprint.udfs.text.ngrams import Floats

_MOST_ITERATIONS = 60
_GRADIENT_TOLERANCE = 0.03
_PRIOR_WEIGHTS = (1e-6, 1e-2)
"""Of a positive and a negative example with no features, so that a label with no example can be fitted, as rare."""
_SHARED_PENALTY = 0.01


def fit_logistic(features: sparse.csr_array, targets: Floats, weights: Floats, penalty: float) -> tuple[Floats, Floats]:
    """Fit one regression a label. Return coefficients of shape (features, labels), and a bias for each label.

    `targets` and `weights` have shape (examples, labels). `penalty` is the strength of the L2 regularisation.
    """
    fitted = [_fit(features, *column, C=1 / penalty) for column in zip(targets.T, weights.T, strict=True)]
    coefficients = np.concatenate([each.coef_ for each in fitted], dtype=np.float32).T
    return np.ascontiguousarray(coefficients), np.concatenate([each.intercept_ for each in fitted], dtype=np.float32)


def fit_pooled_logistic(features: Floats, targets: np.ndarray, weights: np.ndarray, *, penalty: float) -> Floats:
    """Fit one regression a label, each pulled toward their mean by `penalty`, since rare labels have few examples.

    `features` has shape (examples, labels, features), `targets` (examples, labels), and `weights` either that or
    (examples,). Returns coefficients of shape (labels, features), with no bias.
    """
    examples, labels, width = features.shape
    # A label's coefficients are a shared part plus its own. Scaling each part's columns gives it its own penalty.
    own_variance = 1 / (penalty + _SHARED_PENALTY)
    shared_scale, own_scale = np.sqrt([(1 / _SHARED_PENALTY - own_variance) / labels, own_variance])
    by_label = [sparse.csr_array(features[:, label], dtype=np.float64) for label in range(labels)]
    design = sparse.hstack([shared_scale * sparse.vstack(by_label), own_scale * sparse.block_diag(by_label)], "csr")
    weights = np.broadcast_to(weights.reshape(examples, -1), targets.shape)
    fitted = _fit(design, targets.T.ravel(), weights.T.ravel(), fit_intercept=False, solver="newton-cholesky")
    parts = fitted.coef_.reshape(labels + 1, width)
    return (shared_scale * parts[0] + own_scale * parts[1:]).astype(np.float32)


def _fit(features: sparse.csr_array, targets: np.ndarray, weights: np.ndarray, **options: Any) -> LogisticRegression:
    """Fit one regression. A target of 0.7 becomes a positive example of weight 0.7 and a negative one of 0.3."""
    shares = np.stack([targets * weights, (1 - targets) * weights], dtype=np.float64)
    is_negative, rows = np.nonzero(shares)
    empty = sparse.csr_array((2, features.shape[1]), dtype=features.dtype)
    sample_weights = np.append(shares[is_negative, rows], _PRIOR_WEIGHTS)
    # scikit-learn divides the loss by the total weight, so a fixed tolerance would stop early on a large set.
    tolerance = _GRADIENT_TOLERANCE / max(sample_weights.sum(), 100)
    regression = LogisticRegression(max_iter=_MOST_ITERATIONS, tol=tolerance, **options)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        answers = np.append(is_negative == 0, [True, False])
        return regression.fit(sparse.vstack([features[rows], empty], "csr"), answers, sample_weights)


def f1_thresholds(scores: Floats, targets: Floats, lengths: np.ndarray) -> Floats:
    """Return a threshold for each label: half the best F1, which for calibrated scores is steadier than a search.

    `scores` and `targets` have shape (examples, labels). Each example counts as much as its entry in `lengths`.
    """
    marked = lengths @ targets
    best = np.zeros(scores.shape[1])
    for threshold in np.arange(0.1, 0.7, 0.05):
        tagged = scores >= threshold
        best = np.maximum(best, 2 * (lengths @ (targets * tagged)) / np.maximum(lengths @ tagged + marked, 1))
    return np.maximum(best / 2, 0.15).astype(np.float32)
