"""Trains the classifiers of Kumar et al. (2019) over any word vectors, and applies them."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from smallprint.models.encoders.over_vectors import Cbow, Cnn
from smallprint.udfs.text.ngrams import Floats, Indices

_EPOCHS = {"cbow": 30, "cnn": 8}
_BATCH = 32
_MOST_WORDS, _LENGTH_STEP = 320, 32
# Without it, a rare practice is hardly ever predicted.
_RARITY_POWER = 0.25


def predict(
    classifier: str, matrix: Floats, train: Sequence[Indices], labels: Floats, asked: Sequence[Indices], seed: int
) -> NDArray[np.bool_]:
    """Train on `train`, and return the labels of `asked`. A paragraph is given as its words' rows in `matrix`."""
    seen = matrix[np.concatenate(train)]
    # The last row stands for no word.
    table = np.vstack([(matrix - seen.mean(axis=0)) / (seen.std(axis=0) + 1e-6), np.zeros_like(matrix[:1])])
    paragraphs = [rows if len(rows) else np.array([-1]) for rows in (*train, *asked)]
    positive = ((len(labels) - labels.sum(axis=0)) / np.maximum(labels.sum(axis=0), 1)) ** _RARITY_POWER
    if classifier == "cnn":
        return _by_network(classifier, _Words(table, paragraphs), labels, positive, seed)
    means = np.stack([table[rows].mean(axis=0) for rows in paragraphs])
    means = (means - means[: len(train)].mean(axis=0)) / (means[: len(train)].std(axis=0) + 1e-6)
    if classifier == "cbow":
        return _by_network(classifier, _Means(means), labels, positive, seed)
    predicted = np.zeros((len(asked), labels.shape[1]), bool)
    for index in np.flatnonzero(labels.std(axis=0)):
        regression = LogisticRegression(C=0.1, max_iter=300, class_weight={0: 1, 1: positive[index]})
        predicted[:, index] = regression.fit(means[: len(train)], labels[:, index] > 0).predict(means[len(train) :])
    return predicted


class _Means:
    def __init__(self, means: Floats) -> None:
        self._means, self.lengths, self.width = torch.from_numpy(means), np.ones(len(means)), means.shape[1]

    def __getitem__(self, batch: Indices) -> torch.Tensor:
        return self._means[batch]


class _Words:
    def __init__(self, table: Floats, paragraphs: Sequence[Indices]) -> None:
        self._table, self._paragraphs, self.width = table, [rows[:_MOST_WORDS] for rows in paragraphs], table.shape[1]
        self.lengths = np.array([-(-len(rows) // _LENGTH_STEP) * _LENGTH_STEP for rows in self._paragraphs])

    def __getitem__(self, batch: Indices) -> torch.Tensor:
        rows = np.full((len(batch), self.lengths[batch].max()), -1)
        for own, at in zip(rows, batch, strict=True):
            own[: len(self._paragraphs[at])] = self._paragraphs[at]
        return torch.from_numpy(self._table[rows])


def _by_network(name: str, inputs: _Means | _Words, labels: Floats, positive: Floats, seed: int) -> NDArray[np.bool_]:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = (Cnn if name == "cnn" else Cbow)(inputs.width, labels.shape[1])
    loss = torch.nn.BCEWithLogitsLoss(pos_weight=torch.from_numpy(positive))
    size = _BATCH if name == "cnn" else 4 * _BATCH

    def batches(rows: Indices) -> list[Indices]:
        rows = random.permutation(rows)
        rows = rows[np.argsort(inputs.lengths[rows], kind="stable")]
        return [rows[start : start + size] for start in random.permutation(np.arange(0, len(rows), size))]

    steps = [batch for _ in range(_EPOCHS[name]) for batch in batches(np.arange(len(labels)))]
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=len(steps), cycle_momentum=False)
    for batch in steps:
        optimizer.zero_grad()
        loss(network(inputs[batch]), torch.from_numpy(labels[batch])).backward()
        optimizer.step()
        schedule.step()
    predicted = np.zeros((len(inputs.lengths), labels.shape[1]), bool)
    with torch.inference_mode():
        for batch in batches(np.arange(len(labels), len(predicted))):
            predicted[batch] = network.eval()(inputs[batch]).numpy() > 0
    return predicted[len(labels) :]
