"""The training losses of the encoder's heads and of its role tagger."""

import numpy as np
import torch
from torch.nn import functional

from smallprint.jobs.train.role_loss import role_loss
from smallprint.models.encoders.network import Network, mixed_precision, padded, stretch_sums
from smallprint.udfs.learn.targets.batches import Example

_ROLE_WEIGHT = 0.03


class Losses(torch.nn.Module):
    """A network with its loss, so that a whole step lies inside one forward pass, as distributed training needs."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, head: str, examples: list[Example], exclusive: bool) -> torch.Tensor:
        device = next(self.parameters()).device
        with mixed_precision(device):
            outputs = self.network(*padded([example.tokens for example in examples], device))
        loss = _stretch_loss(outputs[head].float(), examples, exclusive)
        if self.network.role_tagger and any(example.roles for example in examples):
            by_window = zip(outputs["states"].float(), examples, strict=True)
            sentences = [(states[roles.firsts], roles) for states, example in by_window for roles in example.roles]
            loss = loss + _ROLE_WEIGHT * role_loss(self.network.role_tagger, sentences)
        return loss


def stretch_means(logits: torch.Tensor, examples: list[Example]) -> torch.Tensor:
    stretches = [example.stretches for example in examples]
    lengths = [end - start for of_example in stretches for start, end in of_example]
    return stretch_sums(logits, stretches) / torch.tensor(lengths, device=logits.device)[:, None]


def _stretch_loss(logits: torch.Tensor, examples: list[Example], exclusive: bool) -> torch.Tensor:
    means = stretch_means(logits, examples)
    targets = torch.from_numpy(np.concatenate([example.targets for example in examples])).to(logits.device)
    weights = torch.from_numpy(np.concatenate([example.weights for example in examples])).to(logits.device)
    if exclusive:
        return functional.cross_entropy(means, targets, reduction="none") @ weights
    each = functional.binary_cross_entropy_with_logits(means, targets, reduction="none")
    return (each * weights.reshape(len(each), -1)).mean(dim=1).sum()
