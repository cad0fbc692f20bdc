"""Removes the attention heads and feed-forward neurons that a trained encoder needs least.

It is the Optimal Brain Surgeon (Hassibi and Stork, 1993), applied to whole units with a Kronecker-factored curvature.
When a unit goes, the weights of the others are refitted by least squares to stand in for it.
"""

from collections.abc import Iterable
from typing import Any

import torch

# Matrix kernels are quickest on widths that are multiples of this.
_NEURONS_A_STEP = 16
_DAMPING = 1e-3
# Attention runs in fp32, with a softmax, so each of its products takes as long as about five in int8.
_ATTENTION_COST = 5


class _Block:
    """An attention or feed-forward block. Its `feeders` compute the units, and its `mixer` adds them up."""

    def __init__(self, feeders: list[Any], mixer: Any, *, unit: int, units_a_step: int, unit_cost: int) -> None:
        self.feeders, self.mixer = feeders, mixer
        self._unit, self._units_a_step, self._unit_cost = unit, units_a_step, unit_cost
        self._kept = torch.arange(mixer.in_features)
        self._tokens, self._sums = 0, torch.zeros(mixer.in_features, dtype=torch.float64)
        self._products = torch.zeros((mixer.in_features,) * 2, dtype=torch.float64)
        self._sensitivity = torch.zeros((mixer.out_features,) * 2, dtype=torch.float64)

    @property
    def cost(self) -> int:
        return len(self._kept) // self._unit * self._unit_cost

    def observe(self, inputs: torch.Tensor, gradients: torch.Tensor) -> None:
        """Accumulate the statistics of the mixer's inputs and output gradients, which have a row for each token."""
        self._tokens += len(inputs)
        self._sums += inputs.sum(dim=0)
        self._products += inputs.T @ inputs
        self._sensitivity += gradients.T @ gradients

    def prepare(self) -> None:
        self._mean = self._sums / self._tokens
        covariance = self._products / self._tokens - torch.outer(self._mean, self._mean)
        covariance.diagonal().add_(_DAMPING * covariance.diagonal().mean())
        self._inverse, self._weights = torch.linalg.inv(covariance), self.mixer.weight.detach().double().T.contiguous()
        self._weighed = self._weights @ self._sensitivity
        self._choose()

    def _choose(self) -> None:
        """Choose the next unit to go, and set `harm`: how much the loss grows for the time that is saved."""
        units = self._kept.view(-1, self._unit)
        inverses = self._inverse[units[:, :, None], units[:, None, :]]
        harms = (self._weighed[units] @ self._weights[units].mT * torch.linalg.inv(inverses)).sum(dim=(1, 2))
        self._next = units[harms.argmin()]
        self.harm = float(harms.min()) / self._unit_cost if len(units) > self._units_a_step else float("inf")

    def shrink(self) -> None:
        # One by one, since two units that stand in for each other both seem needless.
        for _ in range(self._units_a_step):
            gone = self._next
            change = torch.linalg.solve(self._inverse[gone][:, gone], self._inverse[gone]).T
            for by_column in (self._weights, self._weighed, self._inverse):
                by_column.addmm_(change, by_column[gone], alpha=-1)
            self._kept = self._kept[~torch.isin(self._kept, gone)]
            self._choose()

    def apply(self) -> None:
        mixer, weights = self.mixer, self._weights[self._kept].T
        _set(mixer, weights, mixer.bias + mixer.weight.double() @ self._mean - weights @ self._mean[self._kept])
        for feeder in self.feeders:
            _set(feeder, feeder.weight[self._kept], feeder.bias[self._kept])


def _set(linear: Any, weight: torch.Tensor, bias: torch.Tensor) -> None:
    linear.weight, linear.bias = (torch.nn.Parameter(each.detach().float().contiguous()) for each in (weight, bias))
    linear.out_features, linear.in_features = weight.shape


def is_prunable(encoder: torch.nn.Module) -> bool:
    """Return whether the encoder's layers are laid out as BERT's."""
    return "encoder.layer.0.attention.self.query" in dict(encoder.named_modules())


def prune(encoder: Any, losses: Iterable[torch.Tensor], *, share: float, length: int) -> None:
    """Cut `share` of the layers' time for windows of `length`. `losses` runs the encoder on batches as it is read."""
    blocks = []
    for layer in encoder.encoder.layer:
        attention, width = layer.attention.self, layer.output.dense.out_features
        size = attention.attention_head_size
        feeders, cost = [attention.query, attention.key, attention.value], 4 * width + 2 * length * _ATTENTION_COST
        blocks += [
            _Block(feeders, layer.attention.output.dense, unit=size, units_a_step=1, unit_cost=size * cost),
            _Block(
                [layer.intermediate.dense],
                layer.output.dense,
                unit=1,
                units_a_step=_NEURONS_A_STEP,
                unit_cost=2 * width,
            ),
        ]
    _observe(blocks, losses)
    for block in blocks:
        block.prepare()
    budget = (1 - share) * sum(block.cost for block in blocks)
    while sum(block.cost for block in blocks) > budget:
        if (least := min(blocks, key=lambda block: block.harm)).harm == float("inf"):
            break
        least.shrink()
    for block in blocks:
        block.apply()


def _observe(blocks: list[_Block], losses: Iterable[torch.Tensor]) -> None:
    seen: list[tuple[torch.Tensor, torch.Tensor]] = []
    hooks = [
        block.mixer.register_forward_hook(lambda _, inputs, output: seen.append((inputs[0].detach(), output)))
        for block in blocks
    ]
    for loss in losses:
        gradients = torch.autograd.grad(loss, [output for _, output in seen])
        # Padding has no gradient. Each batch counts alike, or the task with the largest loss would decide.
        is_text, size = gradients[0].ne(0).any(dim=-1), gradients[0].float().norm().clamp(min=1e-12)
        for block, (inputs, _), own in zip(blocks, seen, gradients, strict=True):
            block.observe(inputs[is_text].float(), own[is_text].float() / size)
        seen.clear()
    for hook in hooks:
        hook.remove()
