"""Trains the linker of data and receivers, on passages whose aspects a model has scored."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer

from smallprint.udfs.annotate.sharing.aspects import PERSONAL, STANCES, LinkedText
from smallprint.udfs.annotate.sharing.candidates import LAYOUT, OWN, Candidate, Surroundings
from smallprint.udfs.annotate.sharing.features import Features, candidate_features, pair_features, setting_features
from smallprint.udfs.annotate.sharing.linker import QUESTIONS, FeatureScorer, Linker
from smallprint.udfs.annotate.sharing.passages import ScoredPassage
from smallprint.udfs.learn.regression import fit_logistic

Stances = Mapping[tuple[str, str], str]
"""The stance of each pair of a category and a kind of receiver that a passage states."""
Example = tuple[Features, list[bool]]

_PENALTIES = {"receiver": 6.0, "data": 6.0, "stance": 2.0}
_WRITTEN_WEIGHT = 0.5
_LEAST_TEXTS = 6
"""A feature must occur in so many scored texts. Each text is scored by two models."""


def fit_linker(texts: Iterable[tuple[Sequence[ScoredPassage], LinkedText]]) -> Linker:
    """Fit the three regressions. Each labelled text comes after its scored passages."""
    examples: dict[str, list[Example]] = {question: [] for question in QUESTIONS}
    weights: dict[str, list[float]] = {question: [] for question in QUESTIONS}
    counts: Counter[str] = Counter()
    for passages, text in texts:
        around, labelled = Surroundings(passages), text.links
        made = [each for at in labelled if around.may_share(at) for each in _examples(around, at, labelled[at])]
        counts.update({name for _, (features, _) in made for name in features})
        for question, example in made:
            examples[question].append(example)
            weights[question].append(_WRITTEN_WEIGHT if text.is_written else 1)
    common = {name for name, count in counts.items() if count >= _LEAST_TEXTS}
    return Linker(*(_fit(examples[each], weights[each], common, _PENALTIES[each]) for each in QUESTIONS))


def _examples(around: Surroundings, position: int, stances: Stances) -> Iterator[tuple[str, Example]]:
    """Yield a passage's examples, each after its question. A later question sees only what the earlier ones let by."""
    passages, setting = around.passages, setting_features(around.passages, position)
    categories, kinds = {category for category, _ in stances}, {kind for _, kind in stances}
    receivers, data = around.receivers(position), around.data(position) if stances else []
    meant = []
    for question, candidates, names in (("data", data, categories), ("receiver", receivers, kinds)):
        # Where the passage's own statement names it, a name that also stands nearby teaches nothing about references.
        stated = {each.name for each in candidates if each.place in LAYOUT and _is_named(passages, each)} & names
        kept = [each for each in candidates if each.place in LAYOUT or each.name not in stated]
        for each in kept:
            yield question, (candidate_features(passages, position, each, setting), [each.name in names])
        meant.append({each.name: each for each in reversed(kept) if each.name in names}.values())
    for each, receiver in product(*meant):
        stance = stances.get((each.name, receiver.name))
        yield "stance", (pair_features(passages, position, each, receiver, setting), [stance == s for s in STANCES])
    # `personal` stands in for data that was missed, so it has the stance of whatever the receiver gets.
    for receiver in meant[1]:
        stance = min((each for (_, kind), each in stances.items() if kind == receiver.name), key=STANCES.index)
        features = pair_features(passages, position, Candidate(PERSONAL, OWN, position), receiver, setting)
        yield "stance", (features, [stance == each for each in STANCES])


def _is_named(passages: Sequence[ScoredPassage], candidate: Candidate) -> bool:
    return candidate.name in passages[candidate.source].cues


def _fit(examples: Sequence[Example], worth: Sequence[float], names: set[str], penalty: float) -> FeatureScorer:
    vectorizer = DictVectorizer(dtype=np.float32)
    matrix = vectorizer.fit_transform({name: each[name] for name in names.intersection(each)} for each, _ in examples)
    targets = np.array([answers for _, answers in examples], np.float32)
    weights, bias = fit_logistic(sparse.csr_array(matrix), targets, np.ones_like(targets) * np.c_[worth], penalty)
    return FeatureScorer({name: row for row, name in enumerate(vectorizer.feature_names_)}, weights, bias)
