"""What an encoder is trained on: windows of tokens, with a target for each stretch of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smallprint.conf.recipe import Encoder
from smallprint.conf.rules import MANDATES
from smallprint.udfs.labelled import LabelledPolicy
from smallprint.udfs.tagging.ngrams import Floats
from smallprint.udfs.tagging.windows import Packer

_RARE = [index for index, mandate in enumerate(MANDATES) if mandate not in ("L2", "L3", "L4")]
_USUAL_SEGMENT_TOKENS = 25


@dataclass
class Example:
    tokens: list[int]
    stretches: list[tuple[int, int]]
    targets: Floats
    """By stretch and label."""
    weights: Floats
    """By stretch."""


@dataclass
class Lessons:
    """All the batches of a training run, in order, so that a run can resume at any step."""

    task: str
    batches: list[list[Example]]
    exclusive: bool
    """Whether a stretch has exactly one label."""


def policy_lessons(policies: Sequence[LabelledPolicy], packer: Packer, recipe: Encoder, seed: int) -> Lessons:
    random = np.random.default_rng(seed)
    batches = []
    for _ in range(recipe.epochs):
        examples = []
        for policy in policies:
            # Windows are cut elsewhere in each epoch, so a segment is seen with different neighbours.
            first_length = int(random.integers(recipe.length // 2, recipe.length))
            for window in packer.pack(policy.segments, first_length=first_length):
                targets = policy.targets[[position for position, _, _ in window.pieces]]
                share = 1.0 if targets[:, _RARE].any() else recipe.plain_window_share
                if random.random() < share:
                    stretches = [(start, end) for _, start, end in window.pieces]
                    lengths = np.array([end - start for start, end in stretches], np.float32)
                    weights = (np.sqrt(lengths / _USUAL_SEGMENT_TOKENS) / share).astype(np.float32)
                    examples.append(Example(window.tokens, stretches, targets, weights))
        batches += shuffled_batches(examples, recipe.batch, random)
    return Lessons("mandates", batches, exclusive=False)


def span_stretch(tokens: Sequence[int], recipe: Encoder) -> tuple[int, int]:
    return 0, 1 if recipe.pooling == "first" else len(tokens)


def span_lessons(inputs: list[list[int]], labels: Sequence[int], classes: int, recipe: Encoder, seed: int) -> Lessons:
    counts: dict[object, tuple[list[int], Floats]] = {}
    for row, (tokens, label) in enumerate(zip(inputs, labels, strict=True)):
        key = tuple(tokens) if recipe.merge_repeats else row
        counts.setdefault(key, (tokens, np.zeros(classes, np.float32)))[1][label] += 1
    examples = [
        # The root, so that a text repeated a hundred times does not drown the rest of its batch.
        Example(tokens, [span_stretch(tokens, recipe)], given[None] / given.sum(), np.sqrt(given.sum(keepdims=True)))
        for tokens, given in counts.values()
    ]
    random = np.random.default_rng(seed)
    batches = [batch for _ in range(recipe.epochs) for batch in shuffled_batches(examples, recipe.batch, random)]
    return Lessons("spans", batches, exclusive=True)


def shuffled_batches(examples: list[Example], size: int, random: np.random.Generator) -> list[list[Example]]:
    """Random batches of similar lengths, which waste little padding."""
    shuffled = [examples[index] for index in random.permutation(len(examples))]
    batches = []
    for start in range(0, len(shuffled), 16 * size):
        pool = sorted(shuffled[start : start + 16 * size], key=lambda example: len(example.tokens))
        batches += [pool[index : index + size] for index in range(0, len(pool), size)]
    return [batches[index] for index in random.permutation(len(batches))]
