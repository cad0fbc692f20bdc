"""Fits what all questions share, besides the vocabulary: the background, the reader of denials and the scorer."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from smallprint.models.logistic import sigmoid
from smallprint.udfs.learn.regression import fit_logistic
from smallprint.udfs.questions.claims import logits_of
from smallprint.udfs.questions.encoder import Floats, Quantised, normalised
from smallprint.udfs.questions.passages import Passage
from smallprint.udfs.questions.scorer import LogOdds

_OF_DENIAL = ("opposite", "opposite_of_denial", "opposite_as_no")
_OF_BOTH = ("denies", "unlike_no", "length")
_PENALTIES, _BIAS_PENALTIES = (25.0, 1.0), (0.0, 0.05)
_DENIAL_PENALTY = 30.0
_ADMISSION = re.compile(
    r"(?!.{0,40}\b(?:if|when)\b).{0,40}?\bwe ((?:also |may |will |can |might )*)"
    r"(?=(?:collect|use|share|disclose|record|obtain|receive|transfer|process|send|sell|provide|encrypt|include)\b)",
    re.I,
)
_PASSIVE = re.compile(r"(?!.*\b(?:no|not|never)\b)(?:[\w’'-]+ ){1,8}?(?:is|are|will) (?=(?:be )?[a-z]+ed\b)")
_NEGATIONS = ("do not ", "never ", "will not ")


def fit_background(vectors: Quantised) -> dict[str, Any]:
    """Return the mean and the whitening matrix of the vectors of random policy sentences."""
    sentences = normalised(vectors)
    variances, axes = np.linalg.eigh(np.cov(sentences.T))
    whitening = axes / np.sqrt(variances + variances.mean())
    return {"centre": sentences.mean(axis=0), "whitening": whitening.astype(np.float16)}


def fit_claims(readings: Quantised, denies: Floats) -> dict[str, Any]:
    """Return the arrays of a `ClaimReader`, from the stance readings of passages and whether each is a denial."""
    logits, targets = logits_of(readings).reshape(len(readings), -1), denies[:, None]
    centre = logits.mean(axis=0)
    weights, bias = fit_logistic(sparse.csr_array(logits - centre), targets, np.ones_like(targets), _DENIAL_PENALTY)
    return {"denial_weights": weights[:, 0], "denial_bias": bias[0] - centre @ weights[:, 0]}


def as_denial(passage: Passage) -> Passage | None:
    """Rewrite a plain admission as its denial, or return None. Real policies have too few denials on any one topic."""
    text = passage.whole
    if len(text) > 260:
        return None
    if not (found := _ADMISSION.match(text)):
        passive = _PASSIVE.match(text)
        denial = passive and passive[0] + ("not ", "never ")[len(text) % 2] + text[passive.end() :]
        return Passage(denial, heading=passage.heading) if denial else None
    negation = _NEGATIONS[len(text) % len(_NEGATIONS)]
    return Passage(text[: found.start(1)] + negation + text[found.end() :], heading=passage.heading)


def fit_scorer(names: Sequence[str], cues: Floats, answers: LogOdds, weights: LogOdds) -> dict[str, Any]:
    """Fit the two multiplied regressions of `questions.scorer.Scorer`, and return the arrays that it loads.

    `cues` has shape (passages, names). scikit-learn has no such model, so SciPy minimises its loss.
    """
    mean, spread = cues.mean(axis=0), cues.std(axis=0)
    rows = np.column_stack([(cues - mean) / spread, np.ones(len(cues))])
    is_used = np.array(
        [*((name not in (*_OF_DENIAL, "denies"), name in _OF_DENIAL + _OF_BOTH) for name in names), (True, True)]
    )
    penalties = np.array([*[_PENALTIES] * len(names), _BIAS_PENALTIES])

    def loss(flat: LogOdds) -> float:
        fitted = flat.reshape(-1, 2)
        says_yes = sigmoid(rows @ fitted).prod(axis=1)
        return -weights @ np.log(np.where(answers, says_yes, 1 - says_yes)) + (penalties * fitted**2).sum() / 2

    start = np.zeros(is_used.shape)
    start[-1, 1] = 3
    bounds = [(None, None) if used else (0, 0) for used in is_used.ravel()]
    fitted = minimize(loss, start.ravel(), bounds=bounds).x.reshape(-1, 2)
    return {"mean": mean, "spread": spread, "weights": fitted[:-1], "biases": fitted[-1]}
