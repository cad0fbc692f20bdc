"""The windows on which a student learns to answer as its teacher does. They need no labels, only variety."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from smallprint.udfs.annotate.disclosures.columns import passage_column
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.learn.targets.batches import Example
from smallprint.udfs.learn.targets.mandates import with_surroundings
from smallprint.udfs.text.ngrams import Floats

_PLAIN_NEED, _HARD_NEED = 0.012, 0.5
_COMMON_COLUMN, _MOST_RARITY = 100, 2
_MEAN_RUN = 2.5
"""Segments in a row, from each chosen one on. A scan's windows hold running text."""
_NO_TARGETS = np.zeros(0, np.float32)


def policy_windows(
    texts: Callable[[], Iterable[LabelledText]],
    columns: Sequence[str],
    packer: Packer,
    words: int,
    random: np.random.Generator,
) -> Iterator[Example]:
    """Sample windows of about `words` words: evidence of rare labels first, then hard passages, with no repeats."""
    columns = [column for column in columns if not column.endswith(passage_column(""))]
    positives = sum(text.targets(columns)[0].sum(axis=0) for text in texts())
    rarity = np.minimum(np.sqrt(_COMMON_COLUMN / (positives + 1)), _MOST_RARITY)
    seen: set[int] = set()
    needs, lengths = [], []
    for text in texts():
        needs.append(_needs(text, columns, rarity, seen))
        lengths += [segment.text.count(" ") + 1 for segment in text.segments]
    every_need, run_words = np.concatenate(needs), _MEAN_RUN * np.array(lengths)
    scales = np.geomspace(0.01, 100, 200)
    scale = np.interp(words, [np.minimum(scale * every_need, 1) @ run_words for scale in scales], scales)
    for text, need in zip(texts(), needs, strict=True):
        chosen = np.zeros(len(need), bool)
        for first in np.flatnonzero(random.random(len(need)) < scale * need):
            chosen[first : first + random.geometric(1 / _MEAN_RUN)] = True
        kept = np.flatnonzero(with_surroundings(text.segments, chosen, random))
        for window in packer.pack([text.segments[at] for at in kept]):
            yield Example(window.tokens, [piece[1:] for piece in window.pieces], _NO_TARGETS, _NO_TARGETS)


def _needs(text: LabelledText, columns: Sequence[str], rarity: Floats, seen: set[int]) -> Floats:
    needs = text.targets(columns)[0] @ rarity + _PLAIN_NEED
    needs[text.read or []] += _HARD_NEED
    for position, segment in enumerate(text.segments):
        needs[position] *= hash(segment.text) not in seen
        seen.add(hash(segment.text))
    return needs


def without_targets(example: Example) -> Example:
    """Strip an example for imitation. Its stretches of one token go too, since every token is imitated anyway."""
    stretches = [(start, end) for start, end in example.stretches if end - start > 1]
    return Example(example.tokens, stretches or [(0, len(example.tokens))], _NO_TARGETS, _NO_TARGETS)
