"""Trains the model of a language other than English."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from smallprint.conf.label import bundled_labels
from smallprint.udfs.annotate.language_model import REGIONAL, Featurizer, LanguageModel
from smallprint.udfs.learn.fit_ngrams import NgramMatrix
from smallprint.udfs.learn.regression import fit_logistic
from smallprint.udfs.learn.stance_examples import StanceExamples
from smallprint.udfs.statements.statement import AFFIRMS, DENIES, REFUSES, STANCES
from smallprint.udfs.text.language_forms import regions_named
from smallprint.udfs.text.ngrams import Floats

_PENALTY, _STEM_SCALE, _CUE_SCALE = 0.1, 1.0, 0.5
_NORM_POWER = 0.4
_WEIGHT_STEP = np.float32(1 / 64)


def fit_language(examples: StanceExamples, topics: Sequence[str], code: str) -> LanguageModel:
    """Fit the regressions of every topic. A label that leaves open whether a passage takes a stand teaches nothing."""
    featurizer = Featurizer(code)
    stems, cues = featurizer(examples.passages)
    matrix = NgramMatrix([stems], 1, _NORM_POWER)
    features = sparse.hstack([_STEM_SCALE * matrix.features, _CUE_SCALE * cues], "csr")
    weights, bias = fit_logistic(features, *_targets(examples, topics, code), _PENALTY)
    of_stems, of_cues = np.split(weights, [matrix.features.shape[1]])
    scorer = matrix.scorer(_STEM_SCALE * of_stems, bias)
    # Rounded, most weights are zero, and the file is small.
    scorer.weights = np.round(scorer.weights / _WEIGHT_STEP) * _WEIGHT_STEP + np.float32(0)
    return LanguageModel(featurizer, list(topics), scorer, _CUE_SCALE * of_cues)


def _targets(examples: StanceExamples, topics: Sequence[str], code: str) -> tuple[Floats, Floats]:
    """Return the targets and weights of the model's outputs, each of shape (passages, twice the topics)."""
    is_sure = examples.allowed.sum(axis=-1) == 1
    says_yes, says_no = (
        is_sure & examples.allowed[..., list(map(STANCES.index, stances))].any(axis=-1)
        for stances in ([AFFIRMS], [REFUSES, DENIES])
    )
    stands = says_yes | says_no
    is_known = stands | ~examples.allowed[..., STANCES.index(AFFIRMS)]
    teaches_no = stands.copy()
    # What is learnt of refusing one right serves for all that cannot be denied as a practice.
    labels = bundled_labels()
    rights = [at for at, topic in enumerate(topics) if topic in labels and labels[topic].is_right]
    refusable = [at for at in rights if not labels[topics[at]].denial]
    for shared in (says_no, teaches_no):
        shared[:, refusable] = shared[:, refusable].any(axis=1, keepdims=True)
    if REGIONAL in topics:  # It is asked only about a right beside the name of a place.
        names_place = [bool(regions_named(f"{each.context} {each.text}", code)) for each in examples.passages]
        is_known[:, topics.index(REGIONAL)] &= stands[:, rights].any(axis=1) & names_place
    return np.hstack([stands, says_no], dtype=np.float32), np.hstack([is_known, teaches_no], dtype=np.float32)
