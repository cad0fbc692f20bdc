"""The training losses of the encoder's heads and of its role tagger."""

import numpy as np
import torch
from torch.nn import functional

from smallprint.models.encoders.network import Network, mixed_precision, padded, stretch_sums
from smallprint.models.folder import ROLE_LENGTH_STEP
from smallprint.udfs.learn.targets.batches import Example

_IGNORED = -100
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
        if self.network.role_tagger and any(example.frames for example in examples):
            loss = loss + _ROLE_WEIGHT * role_loss(self.network.role_tagger, outputs["states"].float(), examples)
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


def role_loss(tagger: torch.nn.Module, states: torch.Tensor, examples: list[Example]) -> torch.Tensor:
    """Return the role tagger's cross-entropy. Sentences of like length go together, each followed by zeros."""
    by_length: dict[int, list[tuple[int, int, int, np.ndarray]]] = {}
    for row, example in enumerate(examples):
        for frame in example.frames:
            by_length.setdefault(len(frame.tags) // ROLE_LENGTH_STEP + 1, []).append((row, *frame))
    loss = states.new_zeros(())
    for steps, frames in by_length.items():
        rows, starts, verbs = torch.tensor([frame[:3] for frame in frames], device=states.device).T
        tags = np.full((len(frames), steps * ROLE_LENGTH_STEP), _IGNORED)
        for row_of_tags, (*_, own) in zip(tags, frames, strict=True):
            row_of_tags[: len(own)] = own
        targets = torch.from_numpy(tags).to(states.device)
        places = (starts[:, None] + torch.arange(tags.shape[1], device=states.device)).clamp(max=states.shape[1] - 1)
        sentences = states.flatten(0, 1).index_select(0, (rows[:, None] * states.shape[1] + places).flatten())
        with mixed_precision(states.device):
            logits = tagger(sentences.view(*tags.shape, -1) * (targets != _IGNORED)[..., None], verbs)
        loss = loss + functional.cross_entropy(logits.float().flatten(0, 1), targets.flatten(), reduction="sum")
    return loss
