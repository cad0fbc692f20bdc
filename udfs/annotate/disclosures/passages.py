"""Tags all the passages about a label, which are wider than its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallprint.models.logistic import label_probabilities, sigmoid
from smallprint.udfs.annotate.disclosures.columns import passage_column
from smallprint.udfs.annotate.disclosures.decision import by_name, plain
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment

KINDS = ("heading", "item", "cell", "link")
_NEARBY = 5


def neighbourhood(segments: Sequence[Segment], values: Floats) -> tuple[Floats, ...]:
    """For each segment, the values before it and after it, and their means nearby, in its block and in its section."""
    nothing = np.zeros_like(values[:1])
    padded = np.concatenate([nothing, values, nothing])
    sums = np.cumsum(padded[:-1], axis=0)
    at = np.arange(len(segments))
    nearby = (sums[np.minimum(at + _NEARBY + 1, len(at))] - sums[np.maximum(at - _NEARBY, 0)]) / (2 * _NEARBY)
    in_block = _group_means(values, np.diff([segment.block for segment in segments], prepend=-1) != 0)
    in_section = _group_means(values, np.array([segment.kind == "heading" for segment in segments]))
    return padded[:-2], padded[2:], nearby, in_block, in_section


def _group_means(values: Floats, starts_group: NDArray[np.bool_]) -> Floats:
    starts_group[0] = True
    starts, group = np.flatnonzero(starts_group), np.cumsum(starts_group) - 1
    return (np.add.reduceat(values, starts) / np.bincount(group)[:, None])[group].astype(np.float32)


def passage_features(
    segments: Sequence[Segment], logits: Sequence[Floats], columns: Sequence[str], labels: Sequence[str]
) -> Floats:
    """By segment, label and feature: each scorer's view, the view of the neighbours, and the segment's form."""
    kinds = np.array([segment.kind for segment in segments])
    stacked = np.stack(logits)
    about = by_name(stacked, columns, list(map(passage_column, labels)))
    root = np.sqrt(sigmoid(about.mean(axis=0)) * (kinds != "dialog")[:, None])
    states = np.sqrt(sigmoid(by_name(stacked, columns, labels).mean(axis=0)))
    by_label = [*(np.clip(about, -10, 5) / 2), root, states, *neighbourhood(segments, root)]
    lengths = np.log1p([len(segment.text) for segment in segments]) - 4.5
    by_segment = [*(kinds == kind for kind in KINDS), lengths, np.ones(len(segments))]
    features = np.empty((*root.shape, len(by_label) + len(by_segment)), np.float32)
    for at, feature in enumerate([*by_label, *(each[:, None] for each in by_segment)]):
        features[..., at] = feature
    return features


@dataclass
class PassageTagger:
    labels: list[str]
    weights: Floats
    thresholds: Floats

    def probabilities(self, segments: Sequence[Segment], logits: Sequence[Floats], columns: Sequence[str]) -> Floats:
        is_judged = np.array([segment.kind != "dialog" for segment in segments])[:, None]
        return label_probabilities(passage_features(segments, logits, columns, self.labels), self.weights) * is_judged

    def to_json(self) -> dict[str, Any]:
        rows = zip(self.labels, plain(self.weights), plain(self.thresholds), strict=True)
        return {label: {"weights": weights, "threshold": threshold} for label, weights, threshold in rows}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "PassageTagger":
        weights = np.array([row["weights"] for row in fields.values()], np.float32)
        return cls(list(fields), weights, np.array([row["threshold"] for row in fields.values()], np.float32))
