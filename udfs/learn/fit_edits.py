"""Fits the model of edits: whether a changed passage changes the meaning, whether that matters, and its kind."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from smallprint.udfs.compare.alignment import Alignment
from smallprint.udfs.compare.edit_features import edit_features
from smallprint.udfs.compare.edits import KINDS, passage_key
from smallprint.udfs.learn.regression import fit_logistic

_PENALTY = 0.5
_MATTERS = np.array([0, 0.15, 1])
"""The target of each grade."""


class EditExample(NamedTuple):
    features: sparse.csr_array
    grade: int
    """0 for the same meaning, 1 for a change of meaning, and 2 for one that a consumer or regulator would mind."""
    kind: str | None


def labelled_edits(alignment: Alignment, labels: dict[str, tuple[int, str | None]]) -> list[EditExample]:
    """Return an example for each changed passage whose `passage_key` has a grade and a kind."""
    pairs = alignment.pairs()
    rows = {key: row for row, pair in enumerate(pairs) if (key := passage_key(alignment, pair)) in labels}
    features = edit_features(alignment, pairs)
    return [EditExample(features[[row]], *labels[key]) for key, row in rows.items()]


def fit_edits(examples: Sequence[EditExample]) -> dict[str, Any]:
    """Return the weights, with a column for each of `edits.OUTPUTS`, and their biases."""
    grades = np.array([each.grade for each in examples])
    kinds = np.array([[each.kind == kind for kind in KINDS] for each in examples])
    targets = np.column_stack([grades > 0, _MATTERS[grades], kinds]).astype(np.float32)
    # A rewording has no kind, and the kind of what matters counts double.
    weights = np.column_stack([np.ones((len(grades), 2)), *[grades] * len(KINDS)]).astype(np.float32)
    features = sparse.vstack([each.features for each in examples], "csr")
    coefficients, bias = fit_logistic(features, targets, weights, _PENALTY)
    return {"weights": coefficients.astype(np.float16), "bias": bias}
