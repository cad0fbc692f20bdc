"""Trains the two stance models. Needs torch."""

from collections.abc import Sequence

import numpy as np
import torch

from smallprint.models.encoders.stance_networks import BagNetwork, stance_loss
from smallprint.udfs.annotate.stances import NgramNetwork, stance_probabilities
from smallprint.udfs.learn.fit_ngrams import NgramMatrix
from smallprint.udfs.learn.stance_examples import StanceExamples
from smallprint.udfs.text.ngrams import Floats, Indices

_UNITS, _BATCH, _EPOCHS = 96, 128, 6
_NGRAM_RATE, _OUTPUT_RATE = 1.5, 4e-3
_DROPPED_NGRAMS = 0.15
_NORM_POWER = 0.3
# An n-gram is kept if it is in this many groups of passages.
_GROUP, _LEAST_GROUPS = 50, 5
_WEIGHT_STEP = np.float32(1 / 16)


def fit_ngram_network(examples: StanceExamples, topics: Sequence[str], seed: int = 0) -> NgramNetwork:
    """Fit the n-gram network by stochastic gradient descent, with n-grams dropped at random."""
    torch.manual_seed(seed)
    random, passages = np.random.default_rng(seed), examples.passages
    groups = (passages[start : start + _GROUP] for start in range(0, len(passages), _GROUP))
    matrix = NgramMatrix(groups, _LEAST_GROUPS, _NORM_POWER)
    network = BagNetwork(matrix.features.shape[1], _UNITS, len(topics))
    dense = [weights for name, weights in network.named_parameters() if not name.startswith("ngrams")]
    optimizers = [torch.optim.SGD(network.ngrams.parameters(), _NGRAM_RATE), torch.optim.Adam(dense, _OUTPUT_RATE)]
    orders = [random.permutation(len(passages)) for _ in range(_EPOCHS)]
    batches = [rows for order in orders for rows in np.array_split(order, -(-len(order) // _BATCH))]
    schedules = [torch.optim.lr_scheduler.LinearLR(each, 1.0, 0.0, len(batches)) for each in optimizers]
    for rows in batches:
        features = matrix.features[rows]
        values = features.data * (random.random(features.nnz) > _DROPPED_NGRAMS) / (1 - _DROPPED_NGRAMS)
        arrays = features.indices.astype(np.int64), features.indptr.astype(np.int64), values.astype(np.float32)
        logits = network(*map(torch.from_numpy, arrays))
        stance_loss(logits, *map(torch.from_numpy, (examples.allowed[rows], examples.weights[rows]))).backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    first_layer = matrix.scorer(network.ngrams.weight.detach().numpy(), network.hidden_bias.detach().numpy())
    return NgramNetwork(list(topics), first_layer, network.output.detach().numpy(), network.bias.detach().numpy())


def ngram_probabilities(network: NgramNetwork, examples: StanceExamples, rows: Indices) -> Floats:
    """Return the network's probabilities for those rows, of shape (rows, topics, stances)."""
    hidden = network.hidden([examples.passages[row] for row in rows])
    logits = hidden @ network.weights.reshape(-1, hidden.shape[1]).T
    return stance_probabilities(logits.reshape(len(rows), *network.bias.shape) + network.bias)
