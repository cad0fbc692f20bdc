"""Fits the regression that finds a sentence's verbs in the encoder's states.

The encoder's own head for verbs learns from PropBank's web text alone, and misses those of policies, such as "delete".
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from smallprint.udfs.annotate.roles.labelled import RoleSentence
from smallprint.udfs.annotate.roles.labeller import RoleLabeller
from smallprint.udfs.learn.regression import fit_logistic
from smallprint.udfs.text.sentence import Sentence

_MOST_SENTENCES = 6500
_POLICY_WEIGHT, _PENALTY = 2.0, 3.0


def fit_verbs(
    labeller: RoleLabeller, general: Sequence[RoleSentence], of_policies: Sequence[RoleSentence]
) -> dict[str, Any]:
    """Return the arrays of a model's `verbs.npz`. The sentences `of_policies` count for more than the others."""
    spaced = general[:: math.ceil(len(general) / _MOST_SENTENCES)]
    states, targets, weights = [], [], []
    for sentences, weight in ((spaced, 1.0), (of_policies, _POLICY_WEIGHT)):
        for labelled in sentences:
            own = labeller.word_states(Sentence.of_words(labelled.words))
            states.append(own)
            targets += [[at in labelled.frames] for at in range(len(own))]
            weights += [[weight]] * len(own)
    features = sparse.csr_array(np.concatenate([own for own in states if len(own)]))
    coefficients, bias = fit_logistic(features, np.array(targets, np.float32), np.array(weights), _PENALTY)
    return {"weights": coefficients[:, 0], "bias": bias[0]}
