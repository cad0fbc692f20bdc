"""What a passage claims, by the shared stance model, in terms that serve a question on any topic.

The model knows a fixed list of topics. For a question on one of them, it says whether a passage affirms it. For any
other, its outputs still show whether the passage is a denial.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.stances import bundled_encoder, stance_probabilities
from smallprint.udfs.questions.encoder import Floats, Quantised
from smallprint.udfs.statements.statement import AFFIRMS, STANCES
from smallprint.udfs.text.segment import Segment

_STEPS_A_LOGIT, _KEPT_READINGS = 6, 20_000


class Claims(NamedTuple):
    """Each array has a row for each passage."""

    affirms: Floats
    """The probability that it affirms each known topic."""
    denies: Floats
    """The probability that it denies or refuses whatever it is about."""


@lru_cache(_KEPT_READINGS)
def stance_reading(text: str) -> Quantised:
    """Return the stance encoder's logits for a text, flat and in 8 bits, as the lake keeps them."""
    logits = bundled_encoder(1).logits(Segment(text, "", "paragraph", 0))
    return np.clip(np.round(logits.ravel() * _STEPS_A_LOGIT), -127, 127).astype(np.int8)


def logits_of(readings: Quantised) -> Floats:
    """Return readings as logits of shape (passages, topics, stances). The last is that of being on the topic."""
    return (readings.reshape(len(readings), -1, len(STANCES)) / _STEPS_A_LOGIT).astype(np.float32)


class ClaimReader:
    """Turns readings into claims, with the arrays of `fit_questions.fit_claims`."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self._stored = stored

    def __call__(self, readings: Quantised) -> Claims:
        logits, stored = logits_of(readings), self._stored
        return Claims(
            stance_probabilities(logits)[..., STANCES.index(AFFIRMS)],
            sigmoid(logits.reshape(len(logits), -1) @ stored["denial_weights"] + stored["denial_bias"]),
        )
