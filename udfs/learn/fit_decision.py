"""Fits the decision layer on policies that the scorers were not trained on."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize

from smallprint.conf.label import FACTS, Labels
from smallprint.conf.recipe import Decision
from smallprint.models.logistic import label_probabilities
from smallprint.udfs.annotate.disclosures.columns import denial_column, passage_column
from smallprint.udfs.annotate.disclosures.decision import Decider, ScoredText
from smallprint.udfs.annotate.disclosures.passages import PassageTagger, passage_features
from smallprint.udfs.learn.examples import Judgement, LabelledText
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.words import words

_POOLING = 4
_WEAK, _NEAR_MISS_WEIGHT = 0.25, 0.3
_MOST_MARKED_TEXTS = 100

Unseen = Sequence[tuple[LabelledText, Sequence[Floats]]]
"""Texts, each with the logits of scorers that were not trained on it."""


def fit_decider(unseen: Unseen, columns: Sequence[str], labels: Labels, recipe: Decision) -> Decider:
    names = [label for label in labels | FACTS if label in columns]
    whole = [(text, logits) for text, logits in unseen if text.read is None and any(map(text.judgement, names))]
    features = [ScoredText(text.segments, logits, columns, names).features() for text, logits in whole]
    values = np.array([[getattr(text.judgement(name), "value", "") for name in names] for text, _ in whole])
    is_disclosed = np.isin(values, ("yes", "none"))
    by_text, by_denial = np.stack([each.disclosed for each in features]), np.stack([each.denied for each in features])
    near_misses = np.array([[_is_near_miss(text.judgement(name)) for name in names] for text, _ in whole])
    # Part of a denial is left open: to count it as absent would make gaps of many whole denials.
    near_misses &= np.array([each.is_affirming for each in features])
    known = (is_disclosed | (values == "no")) + _NEAR_MISS_WEIGHT * near_misses
    disclosed_weights = pooled_logistic(by_text, is_disclosed, known.astype(np.float32), penalty=_POOLING)
    can_deny = np.array([denial_column(name) in columns for name in names])
    denied_weights = pooled_logistic(by_denial, values == "none", is_disclosed & can_deny, penalty=_POOLING)
    # The highest bar that keeps false alarms within bounds, and never more than even odds.
    is_disclosure = is_disclosed & np.isin(names, list(labels))
    bar = float(np.quantile(label_probabilities(by_text, disclosed_weights)[is_disclosure], recipe.false_alarm_rate))
    knows_denial = [
        bool(known or not (labels | FACTS)[name].denial) for name, known in zip(names, can_deny, strict=True)
    ]
    return Decider(names, disclosed_weights, denied_weights, min(bar, 0.5), recipe.least_evidence, knows_denial)


def _is_near_miss(judgement: Judgement | None) -> bool:
    """A `partial` that only lies near the label. It counts as absent, and any other `partial` as unknown."""
    return bool(judgement and judgement.value == "partial" and max(judgement.strengths, default=1) < _WEAK)


def fit_passage_tagger(unseen: Unseen, columns: Sequence[str], labels: Labels) -> PassageTagger:
    names = [label for label in labels if passage_column(label) in columns]
    judged = [(text, logits, *text.targets(list(map(passage_column, names)))) for text, logits in unseen]
    marked = [each for each in judged if each[3].any()][:_MOST_MARKED_TEXTS]
    if not marked:
        return PassageTagger([], np.zeros((0, 0), np.float32), np.zeros(0, np.float32))
    features = np.concatenate([passage_features(text.segments, logits, columns, names) for text, logits, *_ in marked])
    targets, known = (np.concatenate([each[at] for each in marked]) for at in (2, 3))
    lengths = np.array([len(words(segment.text)) for text, *_ in marked for segment in text.segments])
    weights = pooled_logistic(features, targets, known * np.sqrt(lengths / 20, dtype=np.float32)[:, None], penalty=10)
    return PassageTagger(
        names, weights, f1_thresholds(label_probabilities(features, weights), targets, lengths * known.any(axis=1))
    )


def pooled_logistic(features: Floats, targets: np.ndarray, weights: np.ndarray, *, penalty: float) -> Floats:
    """A regression for each label, pulled toward one that they share, since rare labels have few examples.

    `weights` is by example, or by example and label.
    """
    weights = weights.T
    by_label = np.ascontiguousarray(features.transpose(1, 0, 2))
    shape = (len(by_label), features.shape[-1])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        table = flat.reshape(shape)
        logits = (by_label @ table.astype(np.float32)[:, :, None])[:, :, 0]
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        errors = (np.exp(logits - softplus) - targets.T) * weights
        apart = table - table.mean(axis=0)
        total = ((softplus - targets.T * logits) * weights).sum(dtype=np.float64)
        total += penalty / 2 * np.square(apart).sum() + 0.01 / 2 * np.square(table).sum()
        return total, ((errors[:, None, :] @ by_label)[:, 0] + penalty * apart + 0.01 * table).ravel()

    found = optimize.minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 400})
    return found.x.reshape(shape).astype(np.float32)


def f1_thresholds(scores: Floats, targets: Floats, lengths: np.ndarray) -> Floats:
    """Half the best F1: for calibrated scores that is the best threshold, and it is steadier than a search."""
    marked = lengths @ targets
    best = np.zeros(scores.shape[1])
    for threshold in np.arange(0.1, 0.7, 0.05):
        tagged = scores >= threshold
        best = np.maximum(best, 2 * (lengths @ (targets * tagged)) / np.maximum(lengths @ tagged + marked, 1))
    return np.maximum(best / 2, 0.15).astype(np.float32)
