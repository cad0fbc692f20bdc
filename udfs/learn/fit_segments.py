"""Trains the n-gram scorer of disclosures, and gives each text the logits of a scorer that never saw it."""

import zlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from smallprint.conf.label import FACTS, Labels
from smallprint.conf.recipe import Ngrams
from smallprint.udfs.annotate.disclosures.columns import denial_column, passage_column, with_lead_ins
from smallprint.udfs.learn.examples import LabelledText
from smallprint.udfs.learn.fit_ngrams import NgramMatrix
from smallprint.udfs.text.ngrams import Floats, NgramScorer
from smallprint.udfs.text.segment import Segment


def learnable_columns(texts: Iterable[LabelledText], labels: Labels) -> list[str]:
    """Return the scorers' outputs for which some text has evidence, in the labels' order."""
    shown = {each.column for text in texts for each in text.judgements if each.evidence and each.value != "partial"}
    known = [label for label in (labels | FACTS).values() if label.id in shown]
    columns = [label.id for label in known]
    columns += [denial_column(label.id) for label in known if label.denial]
    columns += [passage_column(label.id) for label in known if label.tags_segments]
    return [column for column in columns if column in shown]


class SegmentFitter:
    def __init__(self, texts: Iterable[LabelledText], columns: Sequence[str], recipe: Ngrams) -> None:
        self._recipe = recipe
        targets: list[Floats] = []
        weights: list[Floats] = []
        folds: list[int] = []

        def judged_segments() -> Iterator[list[Segment]]:
            for text in texts:
                read = text.read or range(len(text.segments))
                text_targets, text_weights = text.targets(columns)
                targets.append(text_targets[read])
                weights.append(text_weights[read])
                folds.append(zlib.crc32(f"fold {text.group}".encode()) % recipe.folds)
                widened = with_lead_ins(text.segments)
                yield [widened[at] for at in read]

        self._matrix = NgramMatrix(judged_segments(), recipe.least_policies, recipe.norm_power)
        self._targets, self._weights = np.concatenate(targets), np.concatenate(weights)
        self._lengths = list(map(len, targets))
        self._folds = np.repeat(folds, self._lengths)
        # Passages are marked in other texts than verdicts are, so fitting them apart halves the work.
        is_passage = np.array([column.endswith(passage_column("")) for column in columns])
        self._blocks = [block for block in (np.flatnonzero(~is_passage), np.flatnonzero(is_passage)) if len(block)]

    def _fit(self, is_used: np.ndarray) -> tuple[Floats, Floats]:
        fits = [
            self._matrix.fit(self._targets[:, block], self._weights[:, block] * is_used[:, None], self._recipe.penalty)
            for block in self._blocks
        ]
        return np.hstack([weights for weights, _ in fits]), np.hstack([bias for _, bias in fits])

    def scorer(self) -> NgramScorer:
        return self._matrix.scorer(*self._fit(np.ones(len(self._folds), bool)))

    def held_out_logits(self) -> list[Floats]:
        """Return each text's cross-validated logits, with shape (judged segments, columns)."""
        logits = np.zeros_like(self._targets)
        for fold in np.unique(self._folds):
            is_held = self._folds == fold
            weights, bias = self._fit(~is_held)
            logits[is_held] = self._matrix.features[np.flatnonzero(is_held)] @ weights + bias
        return np.split(logits, np.cumsum(self._lengths)[:-1])
