"""Trains the n-gram stance network, and chooses passages by what it makes of them. Needs torch."""

from collections.abc import Sequence

import numpy as np
import torch

from smallprint.models.encoders.stance_networks import BagNetwork, stance_loss
from smallprint.udfs.annotate.stances import NgramNetwork, stance_probabilities
from smallprint.udfs.learn.fit_ngrams import NgramMatrix
from smallprint.udfs.learn.stance_examples import StanceExamples
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment

_UNITS, _BATCH, _EPOCHS = 64, 128, 8
_NGRAM_RATE, _OUTPUT_RATE = 1.5, 4e-3
_DROPPED_NGRAMS = 0.25
_NORM_POWER = 0.3
# An n-gram is kept if it is in this many groups of passages.
_GROUP, _LEAST_GROUPS = 50, 5
_AT_ONCE = 4096
_USUAL_COUNT, _MOST_LOSS, _LEAST_WORTH = 200, 2.0, 0.01
_WEIGHT_STEP = np.float32(1 / 128)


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
    # Rounded, the weights make a file of a third of the size.
    first_layer.weights = np.round(first_layer.weights / _WEIGHT_STEP) * _WEIGHT_STEP + np.float32(0)
    return NgramNetwork(list(topics), first_layer, network.output.detach().numpy(), network.bias.detach().numpy())


def ngram_probabilities(network: NgramNetwork, passages: Sequence[Segment]) -> Floats:
    """Return the network's probabilities, of shape (passages, topics, stances)."""
    parts = []
    for start in range(0, len(passages), _AT_ONCE):
        hidden = network.hidden(passages[start : start + _AT_ONCE])
        logits = (hidden @ network.weights.reshape(-1, hidden.shape[1]).T).reshape(len(hidden), *network.bias.shape)
        parts.append(stance_probabilities(logits + network.bias))
    return np.concatenate(parts)


def worth(examples: StanceExamples, probabilities: Floats) -> Floats:
    """Return how much each passage has to teach: more if the network gets it wrong, or if it takes a rare stance."""
    losses = -(np.log((probabilities * examples.allowed).sum(axis=-1) + 1e-4) * examples.weights).sum(axis=-1)
    takes = examples.allowed & ~examples.allowed[..., -1:]
    rarity = (takes / (takes.sum(axis=0) + _USUAL_COUNT)).max(axis=(1, 2)) * _USUAL_COUNT
    return (np.minimum(losses, _MOST_LOSS) / _MOST_LOSS + 3 * rarity + _LEAST_WORTH).astype(np.float32)


def drawn(worths: Floats, count: int, random: np.random.Generator) -> Indices:
    """Draw rows without replacement, each in proportion to its worth."""
    return np.argsort(random.exponential(size=len(worths)) / worths)[:count]


def filled_in(examples: StanceExamples, probabilities: Floats) -> StanceExamples:
    """Return the examples with a better model's likeliest allowed stance, or its own where the label is weak."""
    is_labelled = (examples.weights >= 1)[..., None]
    likeliest = np.where(examples.allowed | ~is_labelled, probabilities, -1).argmax(axis=-1)
    allowed = np.eye(probabilities.shape[-1], dtype=bool)[likeliest]
    return StanceExamples(examples.passages, allowed, np.maximum(examples.weights, 1))
