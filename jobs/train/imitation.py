"""The loss by which a pruned student imitates its teacher, whose states were stored as each example's targets."""

import copy

import numpy as np
import torch
from torch.nn import functional

from smallprint.jobs.train.losses import stretch_means
from smallprint.models.encoders.network import Network, mixed_precision, padded
from smallprint.udfs.learn.targets.batches import Example

# Softer probabilities tell the student how sure the teacher is of the many labels that are absent.
_TEMPERATURE = 2.0
_TOKEN_WEIGHTS = {"flows": 0.8, "sharing": 0.15, "roles": 1.0}
_STRETCH_WEIGHTS = {"mandates": 0.8, "practices": 0.5, "sharing": 0.4, "flows": 0.3}
_STATE_NOISE = 0.05


class Imitation(torch.nn.Module):
    """The distillation loss. It covers the states as well as the heads, since the role tagger reads the states."""

    def __init__(self, network: Network, teacher: Network, length: int) -> None:
        super().__init__()
        self.network = network.requires_grad_(False).eval()
        self.teacher = copy.deepcopy(teacher.heads).requires_grad_(False).eval()
        for learner in (network.encoder.encoder, network.heads):
            learner.requires_grad_(True)
        self._length = length

    def forward(self, head: str, examples: list[Example], exclusive: bool) -> torch.Tensor:
        device = next(self.parameters()).device
        tokens, mask = padded([example.tokens for example in examples], device)
        with mixed_precision(device):
            predicted = {name: each.float() for name, each in self.network(tokens, mask).items()}
        states = torch.zeros_like(predicted["states"])
        states[mask.bool()] = torch.from_numpy(np.concatenate([each.targets for each in examples])).to(states)
        by_token, by_stretch = (predicted["states"] - states).square().mean(dim=-1), states.new_zeros(())
        for name, layers in self.teacher.items():
            wanted = layers(states)
            if name in _TOKEN_WEIGHTS:
                by_token = by_token + _TOKEN_WEIGHTS[name] * _divergence(predicted[name], wanted)
            if name in _STRETCH_WEIGHTS:
                means = (stretch_means(each, examples) for each in (predicted[name], wanted))
                by_stretch = by_stretch + _STRETCH_WEIGHTS[name] * _divergence(*means).mean()
        return ((by_token * mask).sum() + by_stretch * mask.sum()) / self._length


def _divergence(predicted: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """Return the Kullback-Leibler divergence between two sets of logits, summed over the labels."""
    predicted, wanted = predicted / _TEMPERATURE, wanted / _TEMPERATURE
    probabilities = wanted.sigmoid()
    cross, own = (
        functional.binary_cross_entropy_with_logits(x, probabilities, reduction="none") for x in (predicted, wanted)
    )
    return _TEMPERATURE**2 * (cross - own).sum(dim=-1)


def probe(network: Network, examples: list[Example]) -> torch.Tensor:
    """Return a loss whose gradients show what imitation will be sensitive to, as they would at a small random error."""
    tokens, mask = padded([example.tokens for example in examples], torch.device("cpu"))
    outputs = network(tokens, mask)
    states = outputs.pop("states")
    loss = _STATE_NOISE * (states * torch.randn_like(states) * mask[..., None]).sum()
    for name, logits in outputs.items():
        loss = loss + _TOKEN_WEIGHTS.get(name, 0) ** 0.5 * (_jitter(logits) * mask).sum()
        weight = _STRETCH_WEIGHTS.get(name, 0) * mask.sum() / sum(len(example.stretches) for example in examples)
        loss = loss + weight**0.5 * _jitter(stretch_means(logits, examples)).sum()
    return loss


def _jitter(logits: torch.Tensor) -> torch.Tensor:
    probabilities = (logits.detach() / _TEMPERATURE).sigmoid()
    return (logits * torch.randn_like(logits) * (probabilities * (1 - probabilities)).sqrt()).sum(dim=-1)
