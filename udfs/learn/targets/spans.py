"""Training plans for the papers' classifiers, which label a span or a paragraph that was cut out of its policy."""

from collections.abc import Sequence

import numpy as np

from smallprint.conf.recipe import EncoderRecipe
from smallprint.udfs.learn.targets.batches import Batch, Example, TrainingPlan, shuffled_batches
from smallprint.udfs.text.ngrams import Floats

HEAD = "spans"


def span_stretch(tokens: Sequence[int], recipe: EncoderRecipe) -> tuple[int, int]:
    return 0, 1 if recipe.pooling == "first" else len(tokens)


def span_plan(
    inputs: list[list[int]], labels: Sequence[int], classes: int, recipe: EncoderRecipe, seed: int
) -> TrainingPlan:
    """Plan the training of a classifier that gives each input exactly one of `classes` labels."""
    counts: dict[object, tuple[list[int], Floats]] = {}
    for row, (tokens, label) in enumerate(zip(inputs, labels, strict=True)):
        key = tuple(tokens) if recipe.merge_repeats else row
        counts.setdefault(key, (tokens, np.zeros(classes, np.float32)))[1][label] += 1
    examples = [
        # The root, so that a text repeated a hundred times does not drown the rest of its batch.
        Example(tokens, [span_stretch(tokens, recipe)], given[None] / given.sum(), np.sqrt(given.sum(keepdims=True)))
        for tokens, given in counts.values()
    ]
    return TrainingPlan(_epochs(examples, recipe, seed), exclusive=True)


def paragraph_plan(inputs: list[list[int]], labels: Floats, recipe: EncoderRecipe, seed: int) -> TrainingPlan:
    """Plan the training of a classifier that gives each input any number of labels."""
    weight = np.full(1, labels.shape[1], np.float32)
    examples = [
        Example(own, [span_stretch(own, recipe)], row[None], weight) for own, row in zip(inputs, labels, strict=True)
    ]
    return TrainingPlan(_epochs(examples, recipe, seed))


def _epochs(examples: list[Example], recipe: EncoderRecipe, seed: int) -> list[Batch]:
    random = np.random.default_rng(seed)
    return [
        batch for _ in range(recipe.epochs) for batch in shuffled_batches(HEAD, examples, random, size=recipe.batch)
    ]
