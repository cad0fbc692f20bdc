"""Loads the small linear models that serve whichever model is chosen. `common_weights/README.md` is their card."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parent / "common_weights"
GATE, DATES, AUDIENCE = "gate.npz", "dates.npz", "audience.npz"
PARTIES, EDITS = "parties.npz", "edits.npz"


@cache
def common_arrays(name: str) -> dict[str, Any]:
    with np.load(FOLDER / name, allow_pickle=False) as stored:
        return dict(stored)
