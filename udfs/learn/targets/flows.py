"""Training targets of the `flows` head: the marks of each token, and whether its sentence holds a flow."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from smallprint.conf.recipe import EncoderRecipe
from smallprint.udfs.annotate.flows.labelled import MARKS, FlowExample
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.targets.batches import Example, runs
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment
from smallprint.udfs.text.sentence import Span

# Short marks have few tokens to learn from.
_TOKEN_WEIGHTS = np.array([0.5, 0.4, 0.4, 0.2, 0.15, 0.3, 0.5], np.float32)
_SENTENCE_WEIGHT = 1.5
_PLAIN_SHARE = 0.6


def flow_examples(
    statements: Sequence[FlowExample], packer: Packer, recipe: EncoderRecipe, random: np.random.Generator
) -> Iterator[Example]:
    read = [s for s in statements if any(s.spans.values()) or (s.has_flow is False and random.random() < _PLAIN_SHARE)]
    whole = np.eye(len(MARKS) + 1, dtype=np.float32)[-1]
    for run in runs(read, random):
        blocks = np.cumsum(random.random(len(run)) < 0.4).tolist()
        segments = [Segment(s.text, "", "paragraph", block) for s, block in zip(run, blocks, strict=True)]
        marked = [_marks(statement, packer.offsets(statement.text)) for statement in run]
        taken = [0] * len(run)
        for window in packer.pack(segments):
            stretches = []
            weights: list[Any] = []
            targets: list[Any] = []
            for position, start, end in window.pieces:
                statement, own = run[position], slice(taken[position], taken[position] + end - start)
                taken[position] = own.stop
                stretches += [*((at, at + 1) for at in range(start, end)), (start, end)]
                targets += [marked[position][0][own], [whole * bool(statement.has_flow)]]
                trust = _SENTENCE_WEIGHT * statement.weight * (statement.has_flow is not None)
                weights += [marked[position][1][own], [whole * trust]]
            yield Example(window.tokens, stretches, np.concatenate(targets), np.concatenate(weights))


def _marks(statement: FlowExample, offsets: Indices) -> tuple[Floats, Floats]:
    """Return targets and weights of shape (tokens, marks + 1). An example with nothing marked gets no weight."""
    targets, weights = np.zeros((2, len(offsets), len(MARKS) + 1), np.float32)
    for index, mark in enumerate(MARKS):
        if mark in statement.spans and any(statement.spans.values()):
            targets[:, index] = inside = tokens_inside(offsets, statement.spans[mark])
            weights[:, index] = _TOKEN_WEIGHTS[index] * (
                inside | ~tokens_inside(offsets, statement.doubtful.get(mark, []))
            )
    return targets, weights


def tokens_inside(offsets: Indices, spans: list[Span]) -> Any:
    bounds = np.array(spans).reshape(-1, 2)
    return ((offsets[:, :1] < bounds[:, 1]) & (offsets[:, 1:] > bounds[:, 0])).any(axis=1)
