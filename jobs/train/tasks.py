"""Turns the labelled data of all tasks into the batches that train one encoder."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from smallprint.conf.recipe import EncoderRecipe
from smallprint.jobs.datasets.tasks import Sets, training_part
from smallprint.udfs.annotate.sharing.aspects import SharingExample
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.targets.batches import Example, TrainingPlan, hide_tokens, interleaved, shuffled_batches
from smallprint.udfs.learn.targets.flows import flow_examples
from smallprint.udfs.learn.targets.mandates import mandate_examples
from smallprint.udfs.learn.targets.practices import practice_examples
from smallprint.udfs.learn.targets.roles import role_examples, role_tags
from smallprint.udfs.learn.targets.sharing import sharing_examples

_EXAMPLES: dict[str, Callable[[Sequence[Any], Packer, EncoderRecipe, np.random.Generator], Iterator[Example]]] = {
    "mandates": mandate_examples,
    "practices": practice_examples,
    "flows": flow_examples,
    "sharing": sharing_examples,
    "roles": role_examples,
}
"""By the encoder's head."""


def items_by_head(sets: dict[str, Sets]) -> dict[str, list[Any]]:
    """Group the training items by the head that they train: their task's, or `sharing`, which flows have besides."""
    items = defaultdict(list)
    for task, each in sets.items():
        for item in training_part(each):
            items["sharing" if isinstance(item, SharingExample) else task].append(item)
    return items


def joint_plan(items: dict[str, list[Any]], packer: Packer, recipe: EncoderRecipe, seed: int) -> TrainingPlan:
    """Return the batches that train all heads together, from the labelled items of each head."""
    random = np.random.default_rng(seed)
    by_task = []
    for task, own in items.items():
        batches = []
        epochs = recipe.task_epochs.get(task, recipe.epochs)
        for epoch in range(math.ceil(epochs)):
            examples = list(_EXAMPLES[task](own, packer, recipe, random))
            whole = shuffled_batches(task, examples, random, size=recipe.batch, length=recipe.length)
            batches += whole[: math.ceil(len(whole) * min(epochs - epoch, 1))]
        by_task.append(batches)
    batches = interleaved(by_task)
    if recipe.hidden_tokens:
        hide_tokens(batches, recipe.hidden_tokens, packer.blank, random)
    return TrainingPlan(batches, role_tags=len(role_tags(items["roles"])) if "roles" in items else 0)
