"""The training loop that each Ray Train worker runs."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import ray
import ray.train
import ray.train.torch
import torch
from torch.nn import functional

from smallprint.conf.recipe import Encoder
from smallprint.models.network import Network, mixed_precision, padded
from smallprint.udfs.examples import Example, Lessons

STATE = "state.pt"


def new_network(recipe: Encoder, lessons: Lessons) -> Network:
    labels = lessons.batches[0][0].targets.shape[1]
    return Network(recipe.model, {lessons.task: labels}, dropout=recipe.dropout, hidden_head=recipe.pooling == "first")


def train_loop(config: dict[str, Any]) -> None:
    recipe: Encoder = config["recipe"]
    lessons: Lessons = ray.get(config["lessons"])
    context, device = ray.train.get_context(), ray.train.torch.get_device()
    rank, workers = context.get_world_rank(), context.get_world_size()
    torch.set_num_threads(config["threads"])
    torch.manual_seed(config["seed"])
    network = new_network(recipe, lessons).to(device).train()
    network.encoder.get_input_embeddings().requires_grad_(recipe.train_embeddings)
    if not lessons.exclusive:
        _start_from_base_rates(network, lessons)
    optimizer = _optimizer(network, recipe)
    done = _restore(network, optimizer)
    model = ray.train.torch.prepare_model(network)
    steps = len(lessons.batches)
    losses = []
    for step in range(done, steps):
        torch.manual_seed(config["seed"] + step * workers + rank)
        pace = min((step + 1) / max(recipe.warmup * steps, 1), (steps - step) / ((1 - recipe.warmup) * steps))
        for group, rate in zip(optimizer.param_groups, (recipe.learning_rate, recipe.head_learning_rate), strict=True):
            group["lr"] = rate * pace
        batch = lessons.batches[step]
        mine = batch[rank::workers]
        # Every worker must take every step, even one that a short batch leaves with nothing.
        with mixed_precision(device):
            logits = model(*padded([example.tokens for example in mine or batch[:1]], device))[lessons.task]
        loss = _loss(logits.float(), mine or batch[:1], lessons.exclusive) * bool(mine) * workers / recipe.batch
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if rank == 0:
            config["steps_done"].set.remote(step + 1)
        if (step + 1) % recipe.checkpoint_steps == 0 or step + 1 == steps:
            _save(network, optimizer, {"step": step + 1, "loss": float(np.mean(losses)), "resumed_at": done}, rank)
            losses.clear()


def _optimizer(network: Network, recipe: Encoder) -> torch.optim.Optimizer:
    groups = [[p for p in part.parameters() if p.requires_grad] for part in (network.encoder, network.heads)]
    return torch.optim.AdamW([{"params": group} for group in groups], weight_decay=recipe.weight_decay, fused=True)


def _start_from_base_rates(network: Network, lessons: Lessons) -> None:
    rates = np.concatenate([example.targets for batch in lessons.batches[:500] for example in batch]).mean(axis=0)
    *_, bias = network.heads[lessons.task].parameters()
    bias.data.copy_(torch.logit(torch.from_numpy(rates), eps=1e-3))


def _loss(logits: torch.Tensor, examples: list[Example], exclusive: bool) -> torch.Tensor:
    stretches = [(row, start, end) for row, example in enumerate(examples) for start, end in example.stretches]
    rows, starts, ends = torch.tensor(stretches, device=logits.device).T
    sums = functional.pad(logits.cumsum(dim=1), (0, 0, 1, 0))
    means = (sums[rows, ends] - sums[rows, starts]) / (ends - starts)[:, None]
    targets = torch.from_numpy(np.concatenate([example.targets for example in examples])).to(logits.device)
    weights = torch.from_numpy(np.concatenate([example.weights for example in examples])).to(logits.device)
    if exclusive:
        return functional.cross_entropy(means, targets, reduction="none") @ weights
    return functional.binary_cross_entropy_with_logits(means, targets, reduction="none").mean(dim=1) @ weights


def _save(network: Network, optimizer: torch.optim.Optimizer, metrics: dict[str, float], rank: int) -> None:
    if rank:
        ray.train.report(metrics)
        return
    with tempfile.TemporaryDirectory() as folder:
        state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "step": metrics["step"]}
        torch.save(state, Path(folder, STATE))
        ray.train.report(metrics, checkpoint=ray.train.Checkpoint.from_directory(folder))


def _restore(network: Network, optimizer: torch.optim.Optimizer) -> int:
    """The number of steps already taken."""
    if not (checkpoint := ray.train.get_checkpoint()):
        return 0
    state = load_state(checkpoint)
    network.load_state_dict(state["network"])
    optimizer.load_state_dict(state["optimizer"])
    return state["step"]


def load_state(checkpoint: Any) -> dict[str, Any]:
    with checkpoint.as_directory() as folder:
        return torch.load(Path(folder, STATE), map_location="cpu", weights_only=True)
