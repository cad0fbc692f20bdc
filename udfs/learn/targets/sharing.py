"""Training targets of the `sharing` head: the data that each token names, and the aspects of its segment."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from smallprint.conf.recipe import EncoderRecipe
from smallprint.udfs.annotate.sharing.aspects import ACTS, DIRECTIONS, OUTPUTS, TOKEN_OUTPUTS, SharingExample
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.targets.batches import Example, runs
from smallprint.udfs.learn.targets.flows import tokens_inside
from smallprint.udfs.text.ngrams import Floats, Indices
from smallprint.udfs.text.segment import Segment

# A loss is a mean over the outputs, so the weights of tokens grow with their number.
_DATA_WEIGHT = 0.1 * len(OUTPUTS)
_DIRECTION_WEIGHT = 0.07 * len(OUTPUTS)
_ASPECT_WEIGHTS = np.array([0 if name in TOKEN_OUTPUTS else 10 if name in ACTS else 6 for name in OUTPUTS], np.float32)
_PLAIN_SHARE = 0.54
_DATA_WORD = re.compile(r"\b(?:information|data|details|address|names?|location|numbers?|identifiers?)\b", re.I)
_DIRECTION_OF = {
    "collects": "collect",
    "shares": "share",
    "shares_on_condition": "share",
    "sells": "share",
    "denies_collecting": "not_collect",
    "denies_sharing": "not_share",
    "denies_selling": "not_share",
}


def sharing_examples(
    passages: Sequence[SharingExample], packer: Packer, recipe: EncoderRecipe, random: np.random.Generator
) -> Iterator[Example]:
    read = [p for p in passages if p.aspects or any(p.spans.values()) or random.random() < _PLAIN_SHARE]
    in_order = [passage for passage in read if passage.aspects is None]
    labelled = [read[at] for at in random.permutation(len(read)) if read[at].aspects is not None]
    # Among strangers, an item or a cell would lose what it depends on.
    dependent = [passage for passage in labelled if _is_dependent(passage)]
    independent = [passage for passage in labelled if not _is_dependent(passage)]
    for run in (*runs(in_order, random), *runs(independent, random), *([passage] for passage in dependent)):
        yield from _examples(run, packer, random)


def _is_dependent(passage: SharingExample) -> bool:
    return bool(passage.lead_in) or passage.segment.kind == "cell"


def _examples(run: Sequence[SharingExample], packer: Packer, random: np.random.Generator) -> Iterator[Example]:
    lead_ins = [run[0].lead_in._replace(block=-2)] if run[0].lead_in else []
    blocks = np.cumsum(random.random(len(run)) < 0.6).tolist()
    has_headings = _is_dependent(run[0]) or (len(run) == 1 and random.random() < 0.7)
    segments = [
        Segment(passage.segment.text, passage.segment.context * has_headings, passage.segment.kind, block)
        for passage, block in zip(run, blocks, strict=True)
    ]
    marked = [_marks(passage, packer.offsets(passage.segment.text)) for passage in run]
    taken = [0] * len(run)
    for window in packer.pack([*lead_ins, *segments]):
        stretches = []
        targets: list[Any] = []
        weights: list[Any] = []
        for position, start, end in window.pieces:
            index = position - len(lead_ins)
            if index < 0:
                continue
            aspects, tokens = run[index].aspects, slice(taken[index], taken[index] + end - start)
            taken[index] = tokens.stop
            stretches += [*((at, at + 1) for at in range(start, end)), (start, end)]
            targets += [marked[index][0][tokens], np.array([[name in (aspects or ()) for name in OUTPUTS]], np.float32)]
            weights += [marked[index][1][tokens], [_ASPECT_WEIGHTS * (aspects is not None)]]
        if stretches:
            yield Example(window.tokens, stretches, np.concatenate(targets), np.concatenate(weights))


def _marks(passage: SharingExample, offsets: Indices) -> tuple[Floats, Floats]:
    """Return targets and weights of shape (tokens, outputs). A direction is learnt only on tokens that name data."""
    targets, weights = np.zeros((2, len(offsets), len(OUTPUTS)), np.float32)
    directions = slice(1, len(TOKEN_OUTPUTS))
    if passage.spans:
        inside = np.stack([tokens_inside(offsets, passage.spans[direction]) for direction in DIRECTIONS], axis=1)
        targets[:, 0], weights[:, 0] = inside.any(axis=1), _DATA_WEIGHT
        targets[:, directions], weights[:, directions] = inside, _DIRECTION_WEIGHT * inside.any(axis=1, keepdims=True)
        return targets, weights
    # A segment's acts settle the direction of its data if it has one act, and otherwise rule some out.
    stated = np.array([any(_DIRECTION_OF.get(act) == name for act in passage.aspects or ()) for name in DIRECTIONS])
    if stated.any():
        is_data = tokens_inside(offsets, [match.span() for match in _DATA_WORD.finditer(passage.segment.text)])
        targets[:, directions] = stated
        weights[:, directions] = _DIRECTION_WEIGHT * is_data[:, None] * (~stated | (stated.sum() == 1))
    return targets, weights
