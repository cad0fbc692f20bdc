"""For each task: trains its cheap model, and fits on dev what turns scores into labels.

Each function writes its weights into the folder, and returns its part of `model.json`.
"""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from smallprint.conf.recipe import Ngrams, Recipe
from smallprint.jobs.datasets.tasks import Sets, training_part
from smallprint.jobs.train.calibrate_flows import calibrate_flows
from smallprint.models.folder import PRACTICE_NGRAMS
from smallprint.models.logistic import label_probabilities
from smallprint.udfs.annotate.disclosures.decision import plain
from smallprint.udfs.annotate.encoder import Encoded, Encoder
from smallprint.udfs.annotate.practices.classifier import paragraph_features
from smallprint.udfs.learn.fit_ngrams import fit_ngrams
from smallprint.udfs.learn.regression import f1_thresholds, fit_pooled_logistic
from smallprint.udfs.text.ngrams import Floats, NgramScorer
from smallprint.udfs.text.segment import Segment


def _stored(scorer: NgramScorer, path: Path) -> NgramScorer:
    """Save the scorer, and return it as a scan will load it, in half precision."""
    np.savez_compressed(path, allow_pickle=False, **scorer.arrays())
    return NgramScorer.from_arrays(scorer.arrays())


def _encoded(encoder: Encoder | None, segments: list[Segment], head: str) -> Encoded | None:
    return next(encoder.encode([segments], [head])) if encoder else None


@dataclass
class _Paragraphs:
    group: str
    segments: list[Segment]
    targets: Floats
    weights: Floats


def _practices(sets: Sets, recipe: Recipe, encoder: Encoder | None, folder: Path) -> dict[str, Any]:
    dev = [paragraph for splits in sets.values() for paragraph in splits.dev]
    ngrams = None
    if recipe.ngrams:
        policies = []
        for policy, group in groupby(training_part(sets), lambda paragraph: paragraph.policy):
            texts, targets = zip(*((Segment(p.text, "", "paragraph", 0), p.targets) for p in group), strict=True)
            policies.append(_Paragraphs(policy, list(texts), np.stack(targets), np.ones(len(texts), np.float32)))
        settings = Ngrams(least_policies=2, penalty=recipe.ngrams.practice_penalty)
        ngrams = _stored(fit_ngrams(policies, settings), folder / PRACTICE_NGRAMS)
    features = np.concatenate(
        [paragraph_features(p.segments(), _encoded(encoder, p.segments(), "practices"), ngrams) for p in dev]
    )
    targets, ones = np.stack([paragraph.labels for paragraph in dev]), np.ones(len(features), np.float32)
    # Dev is small, so each practice stays close to the weights that all share.
    weights = fit_pooled_logistic(features, targets, ones, penalty=20)
    thresholds = f1_thresholds(label_probabilities(features, weights), targets, ones)
    return {"practices": {"weights": plain(weights), "thresholds": plain(thresholds)}}


FITTERS = {"practices": _practices, "flows": calibrate_flows}
