"""The role tagger's loss: that of a CRF, whose only transitions are the rule that an I tag follows its own B or I."""

from collections.abc import Sequence

import numpy as np
import torch

from smallprint.models.encoders.network import mixed_precision
from smallprint.udfs.learn.targets.batches import SentenceRoles

_LENGTH_STEP = 4

Taught = tuple[torch.Tensor, SentenceRoles]
"""The encoder's states of a sentence's words, and the sentence's roles."""


def padded_length(words: int) -> int:
    """Round a length up, since a CPU compiles kernels for each new shape."""
    return -(-words // _LENGTH_STEP) * _LENGTH_STEP


def role_loss(tagger: torch.nn.Module, sentences: Sequence[Taught]) -> torch.Tensor:
    """Return the loss summed over all verbs. Sentences of like length go together, each followed by zeros."""
    by_length: dict[int, list[Taught]] = {}
    for states, roles in sentences:
        by_length.setdefault(padded_length(len(states)), []).append((states, roles))
    return torch.stack([_loss(tagger, group, length) for length, group in by_length.items()]).sum()


def _loss(tagger: torch.nn.Module, sentences: Sequence[Taught], length: int) -> torch.Tensor:
    words = torch.stack([torch.nn.functional.pad(states, (0, 0, 0, length - len(states))) for states, _ in sentences])
    verbs = np.concatenate([roles.verbs for _, roles in sentences])
    owners = np.repeat(np.arange(len(sentences)), [len(roles.verbs) for _, roles in sentences])
    tags = np.full((len(verbs), length), -1)
    for at, (states, roles) in enumerate(sentences):
        tags[owners == at, : len(states)] = roles.tags
    with mixed_precision(words.device):
        logits = tagger(words, *(torch.from_numpy(each).to(words.device) for each in (verbs, owners)))
    return path_loss(logits.float(), torch.from_numpy(tags).to(words.device))


def path_loss(logits: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
    """Return minus the log probability of the tags among all valid sequences. A tag of -1 is padding.

    O is tag 0, each B tag has an odd number, and its I tag the next.
    """
    numbers = torch.arange(logits.shape[-1], device=logits.device)
    is_inner = (numbers % 2 == 0) & (numbers > 0)
    may_follow = (~is_inner | (numbers == numbers[:, None]) | (numbers == numbers[:, None] + 1)).float()
    scores = logits.log_softmax(dim=-1)
    reached, totals = (numbers == 0).float().expand(len(logits), -1), []
    for likelihoods in (scores.exp() + 1e-12).unbind(dim=1):
        reached = (reached @ may_follow) * likelihoods
        totals.append(reached.sum(dim=1, keepdim=True))
        reached = reached / totals[-1]
    right = scores.gather(2, tags.clamp(min=0)[..., None])[..., 0]
    return ((torch.cat(totals, dim=1).log() - right) * (tags >= 0)).sum()
