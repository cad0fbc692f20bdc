"""Fine-tunes and prunes the stance encoder with its linker, in one process. Needs torch."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from smallprint.jobs.runtime.progress import say
from smallprint.jobs.train.muon import MuonAndAdamW
from smallprint.models.encoders.link_network import LinkNetwork
from smallprint.models.encoders.network import mixed_precision, padded
from smallprint.models.encoders.pruning import prune
from smallprint.models.encoders.stance_networks import StanceNetwork, stance_loss
from smallprint.models.encoders.stored import load_weights
from smallprint.udfs.annotate.stances import PassageTokenizer
from smallprint.udfs.learn.link_examples import LinkExample
from smallprint.udfs.learn.stance_examples import StanceExamples

_BATCH_TOKENS, _SORTED_AT_ONCE = 3328, 4096
_ENCODER_RATE, _HEAD_RATE, _WARM_UP_STEPS = 3e-4, 3e-3, 40
_RELATION_RATE = 5e-2
"""A relation's weight must move by several units, in the few hundred steps that have it."""
_HIDDEN_TOKENS = 0.02
_PASSAGES_A_BATCH = 70
"""About so many are asked in a batch of excerpts, whose summed loss is divided by it."""
_OBSERVED_BATCHES, _USUAL_LENGTH = 30, 128
_CPU = torch.device("cpu")


class Epoch(NamedTuple):
    stances: StanceExamples
    links: list[LinkExample]
    cut: float
    """The share of the layers' time that is pruned away before it."""


def batches_by_length(
    lengths: Sequence[int], random: np.random.Generator, tokens: int = _BATCH_TOKENS
) -> Iterator[list[int]]:
    """Yield rows in batches of about equal size in tokens, each of rows of like length."""
    order = random.permutation(len(lengths)).tolist()
    for start in range(0, len(order), _SORTED_AT_ONCE):
        batch: list[int] = []
        for row in sorted(order[start : start + _SORTED_AT_ONCE], key=lengths.__getitem__):
            if lengths[row] * len(batch) >= tokens:
                yield batch
                batch = []
            batch.append(row)
        yield batch


def _optimizer(network: StanceNetwork) -> torch.optim.Optimizer:
    network.encoder.embeddings.word_embeddings.requires_grad_(False)
    layers = {weights for weights in network.encoder.encoder.parameters() if weights.dim() == 2}
    of_encoder = [weights for weights in network.encoder.parameters() if weights.requires_grad]
    tables = [each for name, each in network.named_parameters() if name.startswith("linker.relation")]
    heads = [each for name, each in network.named_parameters() if not name.startswith(("encoder.", "linker.relation"))]
    groups = [
        {"params": [weights for weights in of_encoder if weights in layers], "lr": _ENCODER_RATE, "orthogonal": True},
        {"params": [weights for weights in of_encoder if weights not in layers], "lr": _ENCODER_RATE},
        {"params": heads, "lr": _HEAD_RATE},
        {"params": tables, "lr": _RELATION_RATE},
    ]
    return MuonAndAdamW(groups, weight_decay=0, fused=True)


class _Losses:
    """The losses of a network on batches of either task."""

    def __init__(self, network: StanceNetwork, tokenizer: PassageTokenizer) -> None:
        self._network, self._tokenizer = network, tokenizer

    def of_epoch(self, epoch: Epoch, random: np.random.Generator) -> list[partial[torch.Tensor]]:
        """Return, in random order, a function for each batch that gives its loss."""
        inputs = [self._tokenizer.tokens(passage.text, passage.context) for passage in epoch.stances.passages]
        batches = [
            partial(self._of_stances, [inputs[row] for row in rows], epoch.stances.take(np.array(rows)))
            for rows in batches_by_length(list(map(len, inputs)), random)
        ]
        for rows in batches_by_length([len(each.excerpt.tokens) for each in epoch.links], random):
            batches.append(partial(self._of_links, [epoch.links[row] for row in rows]))
        return [batches[at] for at in random.permutation(len(batches))]

    def _padded(self, inputs: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        tokens, mask = padded(inputs, _CPU)
        is_hidden = (torch.rand(tokens.shape) < _HIDDEN_TOKENS) & (tokens != self._tokenizer.separator)
        return tokens.masked_fill(is_hidden, self._tokenizer.unknown), mask

    def _of_stances(self, inputs: list[list[int]], examples: StanceExamples) -> torch.Tensor:
        with mixed_precision(_CPU):
            logits, _ = self._network(*self._padded(inputs))
        return stance_loss(logits, torch.from_numpy(examples.allowed), torch.from_numpy(examples.weights))

    def _of_links(self, examples: list[LinkExample]) -> torch.Tensor:
        with mixed_precision(_CPU):
            states = self._network.states(*self._padded([each.excerpt.tokens for each in examples]))
        return link_loss(self._network.linker, states.float(), examples)


def link_loss(linker: LinkNetwork, states: torch.Tensor, examples: Sequence[LinkExample]) -> torch.Tensor:
    """Return the linker's loss on a batch, from the padded states of its excerpts."""
    excerpts, tokens = [each.excerpt for each in examples], states.shape[1]
    most = max(len(each.positions) for each in excerpts)
    owners = torch.tensor([each.owners + [-1] * (tokens - len(each.owners)) for each in excerpts])
    relations = np.stack([np.pad(each.relations, (0, most - len(each.positions))) for each in excerpts])
    targets = zip(*(each.targets(most, tokens) for each in examples), strict=True)
    stacked = [torch.from_numpy(np.stack(each)) for each in targets]
    return linker.loss(states, owners, torch.from_numpy(relations), stacked) / _PASSAGES_A_BATCH


def fine_tune(network: StanceNetwork, tokenizer: PassageTokenizer, epochs: Sequence[Epoch], checkpoint: Path) -> None:
    """Train the network in place, on each epoch in turn. A run that was stopped resumes at `checkpoint`."""
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        load_weights(network, state["network"])
        done = state["epochs"]
    for number in range(done, len(epochs)):
        torch.manual_seed(number)
        batches = _Losses(network, tokenizer).of_epoch(epochs[number], np.random.default_rng(number))
        if epochs[number].cut:
            observed = (batch() for batch in batches[-_OBSERVED_BATCHES:])
            prune(network.encoder, observed, share=epochs[number].cut, length=_USUAL_LENGTH)
        optimizer, losses = _optimizer(network), []
        rates = [group["lr"] for group in optimizer.param_groups]
        for step, batch in enumerate(batches, 1):
            progress = (number + step / len(batches)) / len(epochs)
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * min(step / _WARM_UP_STEPS, 1, 1.5 * (1 - progress))
            (loss := batch()).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        torch.save({"network": network.state_dict(), "epochs": number + 1}, checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
        say(f"train: stance encoder, epoch {number + 1} of {len(epochs)}, loss {np.mean(losses):.3f}")
