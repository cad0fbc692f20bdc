"""Trains the linker further on the finished encoder's states, which is many times quicker than training both."""

from collections.abc import Sequence

import numpy as np
import torch

from smallprint.jobs.runtime.progress import say
from smallprint.jobs.train.stance_encoder import batches_by_length, link_loss
from smallprint.models.encoders.link_network import LinkNetwork
from smallprint.udfs.learn.link_examples import LinkExample
from smallprint.udfs.text.ngrams import Floats

_EPOCHS, _BATCH_TOKENS, _RATE, _DROPOUT = 8, 800, 2.5e-3, 0.1
_TOKENS_AN_EXCERPT = 50
"""An epoch takes a longer excerpt only now and then. The short ones are the plain cases, and cost little."""


def refit_linker(linker: LinkNetwork, examples: Sequence[LinkExample], states: Sequence[Floats]) -> None:
    """Train the linker in place. `states` has those of each example's excerpt, of shape (tokens, width)."""
    torch.manual_seed(0)
    random, lengths = np.random.default_rng(0), np.array(list(map(len, states)))
    chances = _TOKENS_AN_EXCERPT / lengths * np.array([1 + each.worth for each in examples]) / 2
    batches = []
    for _ in range(_EPOCHS):
        drawn = np.flatnonzero(random.random(len(examples)) < chances)
        own = [drawn[rows] for rows in batches_by_length(lengths[drawn].tolist(), random, _BATCH_TOKENS)]
        batches += [own[at] for at in random.permutation(len(own))]
    optimizer = torch.optim.AdamW(linker.parameters(), _RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, len(batches), pct_start=0.1)
    for step, rows in enumerate(batches, 1):
        batch = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(states[row]) for row in rows], batch_first=True)
        loss = link_loss(linker, torch.nn.functional.dropout(batch.float(), _DROPOUT), [examples[row] for row in rows])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(linker.parameters(), 5.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if step % 500 == 0:
            say(f"train: linker, step {step:,} of {len(batches):,}")
