"""Fine-tunes the stance encoder in one process, with a checkpoint after each epoch. Needs torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from smallprint.jobs.runtime.progress import say
from smallprint.jobs.train.muon import MuonAndAdamW
from smallprint.models.encoders.network import mixed_precision, padded
from smallprint.models.encoders.stance_networks import StanceNetwork, stance_loss
from smallprint.udfs.annotate.stances import PassageTokenizer
from smallprint.udfs.learn.stance_examples import StanceExamples

_BATCH_TOKENS, _SORTED_AT_ONCE = 3584, 4096
_ENCODER_RATE, _HEAD_RATE, _WARM_UP = 3e-4, 3e-3, 0.03
_HIDDEN_TOKENS = 0.02
_CPU = torch.device("cpu")


def _batches(lengths: Sequence[int], random: np.random.Generator) -> list[list[int]]:
    """Return rows in batches of about equal size in tokens, each of passages of like length, in random order."""
    order, batches = random.permutation(len(lengths)).tolist(), list[list[int]]()
    for start in range(0, len(order), _SORTED_AT_ONCE):
        batches.append([])
        for row in sorted(order[start : start + _SORTED_AT_ONCE], key=lengths.__getitem__):
            if lengths[row] * len(batches[-1]) >= _BATCH_TOKENS:
                batches.append([])
            batches[-1].append(row)
    return [batches[at] for at in random.permutation(len(batches))]


def _optimizer(network: StanceNetwork) -> torch.optim.Optimizer:
    network.encoder.embeddings.word_embeddings.requires_grad_(False)
    layers = {weights for weights in network.encoder.encoder.parameters() if weights.dim() == 2}
    of_encoder = [weights for weights in network.encoder.parameters() if weights.requires_grad]
    heads = [weights for name, weights in network.named_parameters() if not name.startswith("encoder.")]
    groups = [
        {"params": [weights for weights in of_encoder if weights in layers], "lr": _ENCODER_RATE, "orthogonal": True},
        {"params": [weights for weights in of_encoder if weights not in layers], "lr": _ENCODER_RATE},
        {"params": heads, "lr": _HEAD_RATE},
    ]
    return MuonAndAdamW(groups, weight_decay=0, fused=True)


def fine_tune(
    network: StanceNetwork, tokenizer: PassageTokenizer, epochs: Sequence[StanceExamples], checkpoint: Path
) -> None:
    """Train the network in place, on each epoch's examples in turn. A run that was stopped resumes at `checkpoint`."""
    optimizer, done = _optimizer(network), 0
    rates = [group["lr"] for group in optimizer.param_groups]
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(state["network"])
        optimizer.load_state_dict(state["optimizer"])
        done = state["epochs"]
    for epoch in range(done, len(epochs)):
        torch.manual_seed(epoch)
        examples, losses = epochs[epoch], []
        inputs = [tokenizer.tokens(passage.text, passage.context) for passage in examples.passages]
        batches = _batches(list(map(len, inputs)), np.random.default_rng(epoch))
        for step, rows in enumerate(batches):
            progress = (epoch + (step + 1) / len(batches)) / len(epochs)
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * min(progress / _WARM_UP, 1, 1.5 * (1 - progress))
            tokens, mask = padded([inputs[row] for row in rows], _CPU)
            is_hidden = (torch.rand(tokens.shape) < _HIDDEN_TOKENS) & (tokens != tokenizer.separator)
            with mixed_precision(_CPU):
                logits = network(tokens.masked_fill(is_hidden, tokenizer.unknown), mask)
            loss = stance_loss(logits, *map(torch.from_numpy, (examples.allowed[rows], examples.weights[rows])))
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "epochs": epoch + 1}
        torch.save(state, checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
        say(f"train: stance encoder, epoch {epoch + 1} of {len(epochs)}, loss {np.mean(losses):.3f}")
