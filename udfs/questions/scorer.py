"""Turns a passage's cues into the odds that it says yes. It was fitted once, on other questions than the user's."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallprint.models.logistic import sigmoid
from smallprint.udfs.questions.encoder import Floats, weights

SCORER = "scorer.npz"
Odds = NDArray[np.float64]
"""Their logarithms."""
_SUREST = 1e-4


class Scorer:
    """Two logistic regressions, multiplied: that it is on the topic, and that it says the same of it as the examples.

    In a single one, a denial in the very words of an example would win on its topic.
    """

    def __init__(self, stored: dict[str, Any]) -> None:
        self._stored = stored

    def standardised(self, cues: Floats) -> Floats:
        return (cues - self._stored["mean"]) / self._stored["spread"]

    def odds(self, cues: Floats) -> Odds:
        factors = sigmoid(self.standardised(cues) @ self._stored["weights"] + self._stored["biases"])
        both = np.clip(factors.prod(axis=1), _SUREST, 1 - _SUREST)
        return np.log(both / (1 - both))


@cache
def bundled_scorer() -> Scorer:
    return Scorer(weights(SCORER))
