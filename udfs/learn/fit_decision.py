"""Fits the layer that turns segments' scores into a text's disclosures, on policies that the scorers never saw."""

from collections.abc import Sequence

import numpy as np

from smallprint.conf.label import FACTS, Labels
from smallprint.conf.recipe import Decision
from smallprint.models.logistic import label_probabilities
from smallprint.udfs.annotate.disclosures.columns import denial_column, passage_column
from smallprint.udfs.annotate.disclosures.decision import Decider, ScoredText
from smallprint.udfs.annotate.disclosures.passages import PassageTagger, passage_features
from smallprint.udfs.learn.examples import Judgement, LabelledText
from smallprint.udfs.learn.regression import f1_thresholds, fit_pooled_logistic
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.words import words

_POOLING = 4
_WEAK, _NEAR_MISS_WEIGHT = 0.25, 0.3
_MOST_MARKED_TEXTS = 100

Unseen = Sequence[tuple[LabelledText, Sequence[Floats]]]
"""Texts, each with the logits of scorers that were not trained on it."""


def fit_decider(unseen: Unseen, columns: Sequence[str], labels: Labels, recipe: Decision) -> Decider:
    """Fit the regressions that say whether a text makes or denies each disclosure, and their threshold."""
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
    disclosed_weights = fit_pooled_logistic(by_text, is_disclosed, known.astype(np.float32), penalty=_POOLING)
    can_deny = np.array([denial_column(name) in columns for name in names])
    denied_weights = fit_pooled_logistic(by_denial, values == "none", is_disclosed & can_deny, penalty=_POOLING)
    # The highest bar that keeps false alarms within bounds, and never more than even odds.
    is_disclosure = is_disclosed & np.isin(names, list(labels))
    bar = float(np.quantile(label_probabilities(by_text, disclosed_weights)[is_disclosure], recipe.false_alarm_rate))
    knows_denial = [
        bool(known or not (labels | FACTS)[name].denial) for name, known in zip(names, can_deny, strict=True)
    ]
    return Decider(names, disclosed_weights, denied_weights, min(bar, 0.5), recipe.least_evidence, knows_denial)


def _is_near_miss(judgement: Judgement | None) -> bool:
    """Return whether it is a `partial` that only lies near the label. That counts as absent, others as unknown."""
    return bool(judgement and judgement.value == "partial" and max(judgement.strengths, default=1) < _WEAK)


def fit_passage_tagger(unseen: Unseen, columns: Sequence[str], labels: Labels) -> PassageTagger:
    """Fit the regressions that say which segments are about each label, on texts with marked passages."""
    names = [label for label in labels if passage_column(label) in columns]
    judged = [(text, logits, *text.targets(list(map(passage_column, names)))) for text, logits in unseen]
    marked = [each for each in judged if each[3].any()][:_MOST_MARKED_TEXTS]
    if not marked:
        return PassageTagger([], np.zeros((0, 0), np.float32), np.zeros(0, np.float32))
    features = np.concatenate([passage_features(text.segments, logits, columns, names) for text, logits, *_ in marked])
    targets, known = (np.concatenate([each[at] for each in marked]) for at in (2, 3))
    lengths = np.array([len(words(segment.text)) for text, *_ in marked for segment in text.segments])
    weights = fit_pooled_logistic(
        features, targets, known * np.sqrt(lengths / 20, dtype=np.float32)[:, None], penalty=10
    )
    return PassageTagger(
        names, weights, f1_thresholds(label_probabilities(features, weights), targets, lengths * known.any(axis=1))
    )
