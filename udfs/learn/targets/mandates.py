"""Training targets for disclosures: each segment of a policy, with what it was judged to say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from smallprint.conf.recipe import EncoderRecipe
from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.disclosures.columns import passage_column
from smallprint.udfs.annotate.encoder import Flags
from smallprint.udfs.annotate.windows import Packer
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.learn.targets.batches import Example
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment

# The loss is a mean over columns. This keeps it the size of the other tasks', however many columns there are.
_USUAL_COLUMNS = 12
_LEAST_NEED, _PASSAGE_NEED = 0.012, 0.12
_COMMON_COLUMN, _MOST_RARITY = 1500, 3
_NEIGHBOUR_SHARE = 0.15
_LOOK_BACK = 12


@dataclass
class TargetedText:
    segments: list[Segment]
    targets: Floats
    weights: Floats
    errors: Floats
    """How far the n-grams are from each target. All three are by segment and column."""

    @classmethod
    def of(cls, text: LabelledText, columns: Sequence[str], held_out_logits: Floats | None) -> "TargetedText":
        targets, weights = text.targets(columns)
        probabilities = np.zeros_like(targets)
        if held_out_logits is not None:
            probabilities[text.read or slice(None)] = sigmoid(held_out_logits)
        shares = np.array([_PASSAGE_NEED if each.endswith(passage_column("")) else 1 for each in columns], np.float32)
        return cls(text.segments, targets, weights, np.abs(targets - probabilities) * weights * shares)


def mandate_examples(
    texts: Sequence[TargetedText], packer: Packer, recipe: EncoderRecipe, random: np.random.Generator
) -> Iterator[Example]:
    """Yield one epoch's windows, from segments that are sampled within the recipe's budget of words."""
    for text, probabilities in zip(texts, _reading_probabilities(texts, recipe.mandate_words), strict=True):
        kept = np.flatnonzero(
            with_surroundings(text.segments, random.random(len(probabilities)) < probabilities, random)
        )
        # Windows are cut elsewhere in each epoch, so a segment is seen with different neighbours.
        first_length = int(random.integers(recipe.length // 2, recipe.length))
        for window in packer.pack([text.segments[at] for at in kept], first_length=first_length):
            targets, weights = text.targets[kept[window.positions]], text.weights[kept[window.positions]]
            share = 1.0 if targets.any() else recipe.plain_window_share
            if weights.any() and random.random() < share:
                scale = np.float32(targets.shape[1] / _USUAL_COLUMNS / share)
                yield Example(window.tokens, [piece[1:] for piece in window.pieces], targets, weights * scale)


def _reading_probabilities(texts: Sequence[TargetedText], most_words: int | None) -> list[Floats]:
    """Return each segment's probability of being sampled. Most go to the n-grams' errors on rare labels."""
    if not most_words:
        return [np.asarray(text.weights.any(axis=1), np.float32) for text in texts]
    positives = np.sum([text.targets.sum(axis=0) for text in texts], axis=0)
    rarity = np.minimum(np.sqrt(_COMMON_COLUMN / (positives + 1)), _MOST_RARITY)
    needs = [(text.errors @ rarity + _LEAST_NEED) * text.weights.any(axis=1) for text in texts]
    lengths = np.array([segment.text.count(" ") + 1 for text in texts for segment in text.segments])
    every_need = np.concatenate(needs)
    scales = np.geomspace(0.01, 100, 200)
    spent = [np.minimum(scale * every_need, 1) @ lengths for scale in scales]
    scale = np.interp(most_words, spent, scales)
    return [np.minimum(scale * need, 1) for need in needs]


def with_surroundings(segments: Sequence[Segment], chosen: Flags, random: np.random.Generator) -> Flags:
    """Add to the chosen segments the heading and lead-in above each, and at times the segment before it."""
    kept = chosen.copy()
    for position in np.flatnonzero(chosen).tolist():
        above = range(position - 1, max(position - _LOOK_BACK, -1), -1)
        heading = next((at for at in above if segments[at].kind == "heading"), -1)
        lead_in = next((at for at in above if at > heading and segments[at].text.endswith(":")), -1)
        is_listed = segments[position].kind == "item" or not segments[position].text.endswith(".")
        neighbour = position - 1 if random.random() < _NEIGHBOUR_SHARE else -1
        kept[[at for at in (heading, lead_in if is_listed else -1, neighbour) if at >= 0]] = True
    return kept
