"""Which segments are worth the encoder's time, going by the n-grams' logits."""

from collections.abc import Sequence

import numpy as np

from smallprint.models.logistic import sigmoid
from smallprint.udfs.annotate.disclosures.columns import denial_column
from smallprint.udfs.annotate.disclosures.decision import best_passages, by_name, handicaps
from smallprint.udfs.annotate.encoder import Flags
from smallprint.udfs.text.ngrams import Floats
from smallprint.udfs.text.segment import Segment

_CANDIDATES, _SHARE_OF_BEST = 3, 0.3
_CONTRADICTING = 0.2


def likely_segments(logits: Floats, least: float) -> Flags:
    """Each column's best two are among them, so that no gap goes unchecked."""
    is_likely = sigmoid(logits).max(axis=1) >= least
    is_likely[np.argsort(-logits, axis=0, kind="stable")[:2]] = True
    return is_likely


def deciding_segments(
    segments: Sequence[Segment],
    logits: Floats,
    columns: Sequence[str],
    labels: Sequence[str],
    *,
    least: float,
    sure: float,
) -> Flags:
    """The best few of each label that is in doubt, or that is both affirmed and denied. An absent one has its best."""
    citable = logits + handicaps(segments)
    affirms, denies = (sigmoid(by_name(citable, columns, names).T) for names in (labels, [*map(denial_column, labels)]))
    positions, probabilities = best_passages(np.maximum(affirms, denies), _CANDIDATES)
    is_open = (probabilities[:, 0] <= sure) | (np.minimum(affirms.max(axis=1), denies.max(axis=1)) > _CONTRADICTING)
    is_candidate = probabilities >= np.maximum(_SHARE_OF_BEST * probabilities[:, :1], least)
    is_candidate[:, 0] = True
    is_deciding = np.zeros(len(segments), bool)
    is_deciding[positions[is_candidate & is_open[:, None]]] = True
    return is_deciding
