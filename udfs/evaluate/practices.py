"""F1 of data practices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallprint.udfs.annotate.practices.labelled import PRACTICES
from smallprint.udfs.evaluate.counts import ratio


def score_practices(predicted: NDArray[np.bool_], true: NDArray[np.bool_]) -> dict[str, Any]:
    """Score two masks of shape (paragraphs, practices). The mean leaves out practices that no paragraph has."""
    common, total = 2 * (predicted & true).sum(axis=0), predicted.sum(axis=0) + true.sum(axis=0)
    present = np.flatnonzero(true.any(axis=0))
    return {
        "paragraphs": len(true),
        "macro_f1": ratio((common[present] / total[present]).sum(), len(present)),
        "micro_f1": ratio(common.sum(), total.sum()),
        "by_practice": {PRACTICES[index]: ratio(common[index], total[index]) for index in present},
    }
