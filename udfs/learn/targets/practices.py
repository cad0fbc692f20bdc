"""Training targets of the `practices` head. Its first half judges a paragraph, and its second half each sentence."""

from collections.abc import Iterator, Sequence

import numpy as np

from smallprint.conf.recipe import EncoderRecipe
from smallprint.udfs.annotate.practices.labelled import PRACTICES, LabelledParagraph
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.targets.batches import Example, runs

_PARAGRAPH_WEIGHT, _SENTENCES_WEIGHT = 8, 3


def practice_examples(
    paragraphs: Sequence[LabelledParagraph], packer: Packer, recipe: EncoderRecipe, random: np.random.Generator
) -> Iterator[Example]:
    first_half = np.repeat(np.array([1, 0], np.float32), len(PRACTICES))
    for run in runs(paragraphs, random):
        segments = [segment for block, paragraph in enumerate(run) for segment in paragraph.segments(block)]
        sentence_votes = np.concatenate([paragraph.sentence_votes for paragraph in run])
        for window in packer.pack(segments):
            rows = []
            for block in dict.fromkeys(segments[position].block for position, _, _ in window.pieces):
                pieces, paragraph = [piece for piece in window.pieces if segments[piece[0]].block == block], run[block]
                # Part of a paragraph may lack what the whole has.
                share = len(pieces) / len(paragraph.sentences)
                rows.append(((pieces[0][1], pieces[-1][2]), paragraph.targets, _PARAGRAPH_WEIGHT * share * first_half))
                weights = _SENTENCES_WEIGHT * (1 - first_half) / len(paragraph.sentences) ** 0.5
                rows += [((start, end), sentence_votes[position], weights) for position, start, end in pieces]
            stretches, targets, all_weights = zip(*rows, strict=True)
            yield Example(window.tokens, list(stretches), np.tile(targets, 2), np.array(all_weights, np.float32))
