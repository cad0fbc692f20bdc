"""What an encoder is trained on: windows of tokens, with targets for stretches of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from smallprint.udfs.text.ngrams import Floats, Indices

T = TypeVar("T")
_LONGEST_RUN = 6


class SentenceRoles(NamedTuple):
    """The verbs of one sentence in a window, and their role tags."""

    firsts: Indices
    """The first token of each word, in the window."""
    verbs: Indices
    """Indices of words."""
    tags: Indices
    """Of shape (verbs, words)."""


@dataclass
class Example:
    """One window of tokens, with targets for its stretches, which are (start, end) ranges of tokens."""

    tokens: list[int]
    stretches: list[tuple[int, int]]
    targets: Floats
    """Of shape (stretches, labels)."""
    weights: Floats
    """Of shape (stretches,) or (stretches, labels). Zero where nobody gave a label."""
    roles: list[SentenceRoles] = field(default_factory=list)


class Batch(NamedTuple):
    head: str
    examples: list[Example]


@dataclass
class TrainingPlan:
    """All the batches of a training run, in order, so that a run can resume at any step."""

    batches: list[Batch]
    exclusive: bool = False
    """Whether a stretch has exactly one label."""
    role_tags: int = 0
    columns: list[str] = field(default_factory=list)
    """The names of the disclosure head's outputs."""

    @property
    def heads(self) -> dict[str, int]:
        """The number of labels of each head that the batches train."""
        return dict(sorted({head: examples[0].targets.shape[1] for head, examples in self.batches}.items()))


def shuffled_batches(
    head: str, examples: list[Example], random: np.random.Generator, *, size: int, length: int | None = None
) -> list[Batch]:
    """Batch examples of similar lengths, to waste little padding. Given `length`, short ones fill a batch up."""
    shuffled = [examples[index] for index in random.permutation(len(examples))]
    pool_size = (64 if length else 16) * size
    batches: list[Batch] = []
    for start in range(0, len(shuffled), pool_size):
        room = 0
        for example in sorted(shuffled[start : start + pool_size], key=lambda example: -len(example.tokens)):
            if not room:
                batches.append(Batch(head, []))
                room = max(size * length // len(example.tokens), 1) if length else size
            batches[-1].examples.append(example)
            room -= 1
    return [batches[index] for index in random.permutation(len(batches))]


def in_parts(examples: list[Example], most_tokens: int) -> list[list[Example]]:
    """Split a batch, in order, into parts of at most `most_tokens` padded tokens, or else of one example."""
    parts: list[list[Example]] = []
    longest = 0
    for example in examples:
        longest = max(longest, len(example.tokens))
        if not parts or longest * (len(parts[-1]) + 1) > most_tokens:
            parts.append([])
            longest = len(example.tokens)
        parts[-1].append(example)
    return parts


def interleaved(by_task: Sequence[list[Batch]]) -> list[Batch]:
    """Merge the tasks' batches, each spread evenly over the run, so that no task is forgotten by its end."""
    placed = [((at + 0.5) / len(batches), batch) for batches in by_task for at, batch in enumerate(batches)]
    return [batch for _, batch in sorted(placed, key=lambda pair: pair[0])]


def runs(items: Sequence[T], random: np.random.Generator) -> Iterator[Sequence[T]]:
    """Cut the items into random runs, so that a model meets a passage both alone and among its neighbours."""
    start = 0
    while start < len(items):
        count = 1 if random.random() < 0.75 else int(random.integers(2, _LONGEST_RUN + 1))
        yield items[start : start + count]
        start += count


def hide_tokens(batches: list[Batch], share: float, blank: int, random: np.random.Generator) -> None:
    """Replace a random share of tokens by `blank`, against overfitting. On a CPU it is far cheaper than dropout."""
    for example in (example for batch in batches for example in batch.examples):
        hidden = random.random(len(example.tokens)) < share
        hidden[[0, -1]] = False
        example.tokens = np.where(hidden, blank, example.tokens).tolist()
