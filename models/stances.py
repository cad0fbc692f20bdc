"""The folder of the stance, scope and linking models, which serve every model. Its README.md is their card."""

from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parent / "stance_weights"
NGRAM_NETWORK, LIMITS, LIMIT_ENDS = "ngrams.npz", "limits.npz", "limit_ends.npz"
LINKER, FLOW_FINDER = "linker.onnx", "flow_finder.npz"


def stance_arrays(name: str) -> dict[str, Any]:
    with np.load(FOLDER / name, allow_pickle=False) as stored:
        return dict(stored)
