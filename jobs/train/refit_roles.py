"""Teaches a pruned encoder's role tagger to read its states, which are near the teacher's but not the same."""

import torch

from smallprint.jobs.runtime.progress import progress
from smallprint.jobs.train.losses import role_loss
from smallprint.models.encoders.network import Network, mixed_precision, padded
from smallprint.udfs.learn.targets.batches import Batch

_LEARNING_RATE = 4e-4


def refit_roles(network: Network, batches: list[Batch], seed: int) -> None:
    """Train the role tagger alone. It is small, so this takes a CPU minutes and needs no workers."""
    assert network.role_tagger
    device = torch.device("cpu")
    network.eval()
    tagger = network.role_tagger.requires_grad_(True).train()
    framed = [batch.examples for batch in batches if any(example.frames for example in batch.examples)]
    optimizer = torch.optim.AdamW(tagger.parameters(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, total_iters=len(framed))
    torch.manual_seed(seed)
    with progress("train: steps of the role tagger", len(framed)) as advance:
        for examples in framed:
            with torch.no_grad(), mixed_precision(device):
                states = network(*padded([example.tokens for example in examples], device))["states"]
            role_loss(tagger, states.float(), examples).backward()
            torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            advance(1)
    tagger.eval()
