"""The logistic function, by which every model here turns a logit into a probability."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGEST_LOGIT = 30


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    """Return the probabilities of the logits, in the same shape and precision.

    SciPy's `expit` would slow every start, and rounds differently from what the bundled models were calibrated with.
    """
    return 1 / (1 + np.exp(-np.minimum(np.maximum(logits, -_LARGEST_LOGIT), _LARGEST_LOGIT)))


def label_probabilities(features: NDArray[np.float32], weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """Apply one logistic regression a label, and return probabilities of shape (..., labels).

    `features` has shape (..., labels, features), and `weights` has shape (labels, features).
    """
    return sigmoid(np.einsum("...mf,mf->...m", features, weights))
