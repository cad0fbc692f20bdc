"""The studies of Musa et al. that train a model on cut-out spans."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from smallprint.cluster.machine import cores
from smallprint.conf.recipe import EncoderRecipe
from smallprint.conf.settings import fingerprint
from smallprint.jobs.datasets.c3pa import MANDATES, C3pa, MarkedPassage
from smallprint.jobs.datasets.opp115 import FIRST_PARTY, Opp115
from smallprint.jobs.runtime.progress import say
from smallprint.jobs.studies.figure import Figure
from smallprint.jobs.studies.pooling import pooled
from smallprint.jobs.train.finetune import finetune, load_tokenizer
from smallprint.jobs.train.trainers import Trainers
from smallprint.models.encoders.network import Network
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.targets.spans import HEAD, span_plan

_SENTENCE_ENCODER = EncoderRecipe(model="sentence-transformers/all-MiniLM-L6-v2", length=128)


class SpanStudies:
    def __init__(self, c3pa: C3pa, recipe: EncoderRecipe, seed: int, trainers: Trainers) -> None:
        self._c3pa, self._recipe, self._seed, self._trainers = c3pa, recipe, seed, trainers
        self._spans = [span for name in c3pa.names() for span in c3pa.spans(name) if span.mandate]
        self._labels = np.array([MANDATES.index(span.mandate) for span in self._spans])
        self._is_broker = np.array([span.policy.startswith("DB/") for span in self._spans])
        self._tenth = np.random.default_rng(seed).permutation(len(self._spans)) % 10
        self._device = torch.device("cuda" if trainers.gpu else "cpu")
        torch.set_num_threads(cores(trainers.profile))

    def splits(self, names: Sequence[str] = ()) -> Iterator[Figure]:
        """Repeat Table 5, and add a split by policy. Each split trains a span classifier; `names` picks some."""
        by_policy = self._mask(lambda span: int(fingerprint(self._seed, self._c3pa.group(span.policy)), 16) % 10 == 0)
        held_out = {
            "random": self._tenth == 0,
            "by policy": by_policy,
            "brokers to websites": ~self._is_broker,
            "websites to brokers": self._is_broker,
        }
        for split in names or held_out:
            train, test = np.flatnonzero(~held_out[split]), np.flatnonzero(held_out[split])
            predicted = self._classify([self._inputs[row] for row in train], self._labels[train], test, len(MANDATES))
            scores = f1_score(self._labels[test], predicted, labels=range(len(MANDATES)), average=None, zero_division=0)
            yield from (Figure(f"F1 {mandate}", split, score) for mandate, score in zip(MANDATES, scores, strict=True))
            yield Figure("F1 macro", split, scores.mean())
            say(f"evaluate: {split}, macro F1 {scores.mean():.3f}")
            seen = {self._spans[row].text for row in train}
            yield Figure("test texts seen in training", split, np.mean([self._spans[row].text in seen for row in test]))

    def opp_model(self, opp115: Opp115) -> Iterator[Figure]:
        """Repeat Table 6: a model of OPP-115's categories, whose first-party class stands in for L4."""
        texts, categories = zip(*opp115.spans(), strict=True)
        names, labels = np.unique(categories, return_inverse=True)
        everything = np.arange(len(self._spans))
        predicted = names[self._classify(_inputs(texts, self._recipe), labels, everything, len(names))] == FIRST_PARTY
        is_l4 = self._labels == MANDATES.index("L4")
        for name, rows in (("websites", ~self._is_broker), ("brokers", self._is_broker), ("random", self._tenth == 0)):
            yield Figure("F1 L4", name, f1_score(is_l4[rows], predicted[rows], zero_division=0))

    def embeddings(self, opp115: Opp115) -> Iterator[Figure]:
        """Repeat section 5.2 and Table 3: a logistic regression for each mandate, over sentence embeddings."""
        encoder = Network(_SENTENCE_ENCODER.model, {}).encoder.to(self._device).eval()
        paragraphs = [text for policy in opp115.policies() for text in policy]
        inputs = _inputs([*(span.text for span in self._spans), *paragraphs], _SENTENCE_ENCODER)
        vectors = pooled(lambda *batch: encoder(*batch).last_hidden_state, inputs, _SENTENCE_ENCODER, self._device)
        ours, theirs = np.split(vectors, [len(self._spans)])
        is_train, is_test = self._tenth >= 2, self._tenth == 0
        scores, accuracies = [], []
        for index, mandate in enumerate(MANDATES):
            truth = self._labels == index
            regression = LogisticRegression(max_iter=300).fit(ours[is_train], truth[is_train])
            predicted = regression.predict(ours[is_test])
            scores.append(f1_score(truth[is_test], predicted, zero_division=0))
            accuracies.append(np.mean(predicted == truth[is_test]))
            yield Figure(mandate, "C3PA F1", scores[-1])
            yield Figure(mandate, "OPP-115 share", regression.predict(theirs).mean())
        yield Figure("mean", "C3PA F1", np.mean(scores))
        yield Figure("mean", "C3PA accuracy", np.mean(accuracies))

    def _mask(self, holds: Callable[[MarkedPassage], bool]) -> np.ndarray:
        return np.array([holds(span) for span in self._spans])

    @cached_property
    def _inputs(self) -> list[list[int]]:
        return _inputs([span.text for span in self._spans], self._recipe)

    def _classify(self, inputs: list[list[int]], labels: np.ndarray, test: np.ndarray, classes: int) -> np.ndarray:
        """Train on the inputs, and give a label to each of the C3PA spans in `test`."""
        recipe = self._recipe
        plan = span_plan(inputs, labels.tolist(), classes, recipe, self._seed)
        network = finetune(plan, recipe, self._seed, self._trainers)[0].to(self._device)
        tested = [self._inputs[row] for row in test]
        return pooled(lambda *batch: network(*batch)[HEAD], tested, recipe, self._device).argmax(axis=1)


def _inputs(texts: Sequence[str], recipe: EncoderRecipe) -> list[list[int]]:
    packer = Packer(load_tokenizer(recipe), recipe.length)
    return [packer.alone(tokens) for tokens in packer.tokens(texts)]
