"""Precision, recall and F1, pooled over many comparisons."""

from collections.abc import Set
from dataclasses import dataclass


def ratio(part: float, whole: float) -> float:
    return round(float(part / whole), 3) if whole else 0.0


@dataclass
class F1Counts:
    right: int = 0
    said: int = 0
    true: int = 0

    def add(self, said: Set[object], true: Set[object]) -> None:
        self.right += len(said & true)
        self.said += len(said)
        self.true += len(true)

    @property
    def f1(self) -> float:
        return ratio(2 * self.right, self.said + self.true)

    def figures(self) -> dict[str, float]:
        return {"precision": ratio(self.right, self.said), "recall": ratio(self.right, self.true), "f1": self.f1}
