"""The training loop that each Ray Train worker runs."""

import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import ray
import ray.train
import ray.train.torch
import torch

from smallprint.conf.recipe import EncoderRecipe
from smallprint.jobs.train.losses import Losses
from smallprint.jobs.train.muon import MuonAndAdamW
from smallprint.models.encoders.network import Network
from smallprint.models.encoders.stored import stored_network
from smallprint.models.folder import ModelFolder
from smallprint.udfs.annotate.disclosures.columns import passage_column
from smallprint.udfs.learn.targets.batches import Example, TrainingPlan, in_parts

STATE = "state.pt"
# More at once is no quicker on a CPU, and a batch of BERT-base's longest inputs would take most of a laptop's memory.
_MOST_TOKENS_ON_A_CPU = 2048


def new_network(recipe: EncoderRecipe, plan: TrainingPlan) -> Network:
    hidden_head = recipe.pooling == "first"
    network = Network(
        recipe.model, plan.heads, dropout=recipe.dropout, hidden_head=hidden_head, role_tags=plan.role_tags
    )
    if not plan.exclusive:
        _start_from_base_rates(network, plan)
    if recipe.start_from:
        _take_weights(network, ModelFolder.open(recipe.start_from), recipe, plan.columns)
    return network


def _take_weights(network: Network, model: ModelFolder, recipe: EncoderRecipe, columns: list[str]) -> None:
    """Copy from `model` its encoder, its heads of the same size, and the disclosure outputs of the same names."""
    trained = stored_network(model, dropout=recipe.dropout, with_roles=True)
    network.encoder = trained.encoder
    ours, theirs = network.state_dict(), trained.state_dict()
    known = model.manifest.get("columns") or list(map(passage_column, model.labels))
    for name in ours.keys() & theirs.keys():
        if name.startswith("heads.mandates."):
            for column in set(columns) & set(known):
                ours[name][columns.index(column)] = theirs[name][known.index(column)]
        elif ours[name].shape == theirs[name].shape:
            ours[name].copy_(theirs[name])


def train_loop(config: dict[str, Any]) -> None:
    """Take the plan's remaining steps on this worker's share of each batch, and save checkpoints."""
    recipe: EncoderRecipe = config["recipe"]
    plan: TrainingPlan = ray.get(config["plan"])
    context, device = ray.train.get_context(), ray.train.torch.get_device()
    rank, workers = context.get_world_rank(), context.get_world_size()
    torch.set_num_threads(config["threads"])
    torch.manual_seed(config["seed"])
    imitation = ray.get(config["imitation"])
    objective = (imitation or _from_scratch(recipe, plan)).to(device)
    network = objective.network
    optimizer = imitation_optimizer(network) if imitation else _optimizer(network, recipe)
    done = _restore(network, optimizer)
    # A step trains one head, and leaves the others unused.
    model = ray.train.torch.prepare_model(objective, parallel_strategy_kwargs={"find_unused_parameters": True})
    steps = len(plan.batches)
    losses = []
    for step in range(done, steps):
        torch.manual_seed(config["seed"] + step * workers + rank)
        pace = min((step + 1) / max(recipe.warmup * steps, 1), (steps - step) / ((1 - recipe.warmup) * steps))
        for group, rate in zip(optimizer.param_groups, (recipe.learning_rate, recipe.head_learning_rate), strict=True):
            group["lr"] = rate * pace
        head, batch = plan.batches[step]
        # Every worker must take every step, even one that a short batch leaves with nothing.
        mine, weight = batch[rank::workers] or batch[:1], (rank < len(batch)) * workers / recipe.batch
        # Imitation's loss is no plain sum over the examples.
        parts = [mine] if imitation or device.type != "cpu" else in_parts(mine, _MOST_TOKENS_ON_A_CPU)
        losses.append(add_gradients(model, head, parts, plan.exclusive, weight))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if rank == 0:
            config["steps_done"].set.remote(step + 1)
        if (step + 1) % recipe.checkpoint_steps == 0 or step + 1 == steps:
            _save(network, optimizer, {"step": step + 1, "loss": float(np.mean(losses)), "resumed_at": done}, rank)
            losses.clear()


def add_gradients(model: Any, head: str, parts: list[list[Example]], exclusive: bool, weight: float) -> float:
    """Backpropagate each part and return the loss. Workers' parts differ in number, so they sync after the last."""
    total = 0.0
    for part in parts:
        with nullcontext() if part is parts[-1] else getattr(model, "no_sync", nullcontext)():
            loss = model(head, part, exclusive) * weight
            loss.backward()
        total += loss.item()
    return total


def _from_scratch(recipe: EncoderRecipe, plan: TrainingPlan) -> Losses:
    network = new_network(recipe, plan).train()
    network.encoder.get_input_embeddings().requires_grad_(recipe.train_embeddings)
    return Losses(network)


def _optimizer(network: Network, recipe: EncoderRecipe) -> torch.optim.Optimizer:
    groups: tuple[list[torch.Tensor], list[torch.Tensor]] = [], []
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            groups[not name.startswith("encoder.")].append(parameter)
    return torch.optim.AdamW([{"params": group} for group in groups], weight_decay=recipe.weight_decay, fused=True)


def imitation_optimizer(network: Network) -> torch.optim.Optimizer:
    matrices = [weights for weights in network.encoder.encoder.parameters() if weights.ndim == 2]
    vectors = [weights for weights in network.encoder.encoder.parameters() if weights.ndim != 2]
    groups: list[dict[str, Any]] = [
        {"params": matrices, "orthogonal": True},
        {"params": [*vectors, *network.heads.parameters()]},
    ]
    return MuonAndAdamW(groups, weight_decay=0, fused=True)


def _start_from_base_rates(network: Network, plan: TrainingPlan) -> None:
    for head, layers in network.heads.items():
        examples = [example for name, batch in plan.batches[:2000] if name == head for example in batch]
        targets = np.concatenate([example.targets for example in examples])
        weights = np.concatenate([example.weights.reshape(len(example.targets), -1) for example in examples]) + 1e-9
        *_, bias = layers.parameters()
        bias.data.copy_(torch.logit(torch.from_numpy((targets * weights).sum(0) / weights.sum(0)), eps=1e-3))


def _save(network: Network, optimizer: torch.optim.Optimizer, metrics: dict[str, float], rank: int) -> None:
    if rank:
        ray.train.report(metrics)
        return
    with tempfile.TemporaryDirectory() as folder:
        state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "step": metrics["step"]}
        torch.save(state, Path(folder, STATE))
        ray.train.report(metrics, checkpoint=ray.train.Checkpoint.from_directory(folder))


def _restore(network: Network, optimizer: torch.optim.Optimizer) -> int:
    """Load the last checkpoint, if there is one, and return the number of steps already taken."""
    if not (checkpoint := ray.train.get_checkpoint()):
        return 0
    state = load_state(checkpoint)
    network.load_state_dict(state["network"])
    optimizer.load_state_dict(state["optimizer"])
    return state["step"]


def load_state(checkpoint: Any) -> dict[str, Any]:
    with checkpoint.as_directory() as folder:
        return torch.load(Path(folder, STATE), map_location="cpu", weights_only=True)
