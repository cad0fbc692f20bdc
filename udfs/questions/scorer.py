"""Turns a passage's features into the log odds that it answers yes.

The weights were fitted once, on other questions.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallprint.models.logistic import sigmoid
from smallprint.udfs.questions.claims import ClaimReader
from smallprint.udfs.questions.encoder import Floats, weights

SCORER = "scorer.npz"
LogOdds = NDArray[np.float64]
"""Their logarithms."""
_SUREST = 1e-4


class Scorer:
    """The product of two logistic regressions: that a passage is on the topic, and that it agrees with the examples.

    With a single regression, a denial in the very words of an example would win on its topic.
    """

    def __init__(self, stored: dict[str, Any]) -> None:
        self._stored, self.claims = stored, ClaimReader(stored)

    def standardised(self, cues: Floats) -> Floats:
        """Return features centred and scaled as they were in training."""
        return (cues - self._stored["mean"]) / self._stored["spread"]

    def odds(self, cues: Floats) -> LogOdds:
        """Return the log odds of each row of features, given an array of shape (passages, features)."""
        factors = sigmoid(self.standardised(cues) @ self._stored["weights"] + self._stored["biases"])
        both = np.clip(factors.prod(axis=1), _SUREST, 1 - _SUREST)
        return np.log(both / (1 - both))


@cache
def bundled_scorer() -> Scorer:
    return Scorer(weights(SCORER))
