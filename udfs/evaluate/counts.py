"""Precision, recall and F1, pooled over many comparisons."""

from collections.abc import Set
from dataclasses import dataclass


def ratio(part: float, whole: float) -> float:
    """Return the quotient to three places, or 0 if `whole` is 0."""
    return round(float(part / whole), 3) if whole else 0.0


@dataclass
class F1Counts:
    """The numbers of items that were predicted, that are true, and that are both (`right`)."""

    right: int = 0
    predicted: int = 0
    true: int = 0

    def add(self, predicted: Set[object], true: Set[object]) -> None:
        self.right += len(predicted & true)
        self.predicted += len(predicted)
        self.true += len(true)

    @property
    def f1(self) -> float:
        return ratio(2 * self.right, self.predicted + self.true)

    def figures(self) -> dict[str, float]:
        return {"precision": ratio(self.right, self.predicted), "recall": ratio(self.right, self.true), "f1": self.f1}
