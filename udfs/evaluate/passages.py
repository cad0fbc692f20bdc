"""How well a tagger agrees with the people who marked passages of policies."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np

from smallprint.udfs.evaluate.counts import ratio
from smallprint.udfs.learn.labelled import LabelledPolicy
from smallprint.udfs.reader import Reader


def score_tagger(reader: Reader, policies: Sequence[LabelledPolicy]) -> dict[str, Any]:
    """Return word F1 against each annotator, pooled over policies, and the scores of gaps against their majority."""
    names = policies[0].labels
    with_model, between = np.zeros((2, 2, len(names)))
    reported, evidence_hits = [], []
    for policy in policies:
        annotation = reader.read(policy.segments)
        description = annotation.description
        assert description
        by_segment = np.zeros((len(policy.segments), len(names)), bool)
        places = [(tag.position, tag.label) for tag in annotation.tags]
        places += [(position, each.label) for each in description.disclosures for position in each.evidence]
        for position, label in places:
            if label in names:
                by_segment[position, names.index(label)] = True
        by_word = np.repeat(by_segment, policy.lengths, axis=0)
        with_model += sum(overlap(marked, by_word) for marked in policy.marked_words)
        between += sum(overlap(one, other) for one, other in permutations(policy.marked_words, 2))
        evidence = [getattr(description.disclosure(name), "evidence", []) for name in names]
        reported.append([not each for each in evidence])
        evidence_hits += [
            policy.targets[each[0], index] > 0
            for index, each in enumerate(evidence)
            if each and policy.targets[:, index].any()
        ]
    gaps, predicted = ~np.array([policy.disclosed for policy in policies]), np.array(reported)
    return {
        "policies": len(policies),
        "word_f1": _macro(with_model),
        "word_f1_between_annotators": _macro(between),
        "gap_f1": ratio(2 * (gaps & predicted).sum(), gaps.sum() + predicted.sum()),
        "gap_precision": ratio((gaps & predicted).sum(), predicted.sum()),
        "false_alarm_rate": ratio((~gaps & predicted).sum(), (~gaps).sum()),
        "first_evidence_hit_rate": ratio(sum(evidence_hits), len(evidence_hits)),
        "by_mandate": {
            mandate: {
                "word_f1": ratio(*with_model[:, index]),
                "gaps_reported": int(predicted[:, index].sum()),
                "false_alarms": int((~gaps & predicted)[:, index].sum()),
                "gaps_missed": int((gaps & ~predicted)[:, index].sum()),
            }
            for index, mandate in enumerate(names)
        },
    }


def overlap(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the numerator and denominator of F1 for each label, from two masks of shape (words, labels)."""
    return np.array([2 * (one & other).sum(axis=0), one.sum(axis=0) + other.sum(axis=0)])


def _macro(overlaps: np.ndarray) -> float:
    present = overlaps[:, overlaps[1] > 0]
    return ratio((present[0] / present[1]).sum(), present.shape[1])
