"""A share that is corrected for the model's error, from a random sample that a person marked.

It is prediction-powered inference for a yes-or-no prediction. The model's answers split all sites in two, and the
sample says how often the truth is yes on each side. Each of the three proportions has a Jeffreys posterior, so an
interval stays honest when the sample shows few errors or none, where the usual normal one shrinks to nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
_DRAWS, _PRIOR, _TAILS = 20_000, 0.5, (0.025, 0.975)


class Interval(NamedTuple):
    """An estimate with its 95% interval. All three are None where the sample cannot show the value."""

    value: float | None
    low: float | None
    high: float | None


class SampleCounts(NamedTuple):
    """The model's answers on all sites, and its confusion matrix on the marked ones."""

    sites: int
    found: int
    """Those of which the model says yes."""
    true_yes: int
    """Of the marked ones, as the next three are."""
    false_yes: int
    false_no: int
    true_no: int

    @classmethod
    def of(cls, found: Flags, is_marked: Flags, answers: Flags) -> "SampleCounts":
        """Count from three flags for each site: the model says yes, a person marked it, and the mark says yes."""
        said, truth = found[is_marked], answers[is_marked]
        cells = (said & truth, said & ~truth, ~said & truth, ~said & ~truth)
        return cls(len(found), int(found.sum()), *(int(cell.sum()) for cell in cells))

    @property
    def marked(self) -> int:
        return sum(self[2:])


class Estimate:
    """The true share of sites, and the model's precision and recall, with intervals from posterior draws."""

    def __init__(self, counts: SampleCounts, *, draws: int = _DRAWS) -> None:
        self._counts = sites, found, true_yes, false_yes, false_no, true_no = counts
        random = np.random.default_rng(0)
        pairs = (found, sites - found), (true_yes, false_yes), (false_no, true_no)
        said, self._right, missed = (random.beta(yes + _PRIOR, no + _PRIOR, draws) for yes, no in pairs)
        self._drawn = said * self._right, (1 - said) * missed
        # On a side with no mark the model is taken at its word, and the interval is as wide as that side.
        right = true_yes / (true_yes + false_yes) if true_yes + false_yes else 1
        self._parts = found / sites * right, (1 - found / sites) * false_no / max(false_no + true_no, 1)

    @property
    def share(self) -> Interval:
        return _interval(sum(self._parts) if self._counts.marked else None, self._drawn[0] + self._drawn[1])

    @property
    def precision(self) -> Interval:
        said = self._counts.true_yes + self._counts.false_yes
        return _interval(self._counts.true_yes / said if said else None, self._right)

    @property
    def recall(self) -> Interval:
        is_known = self._counts.true_yes + self._counts.false_no
        value = self._parts[0] / sum(self._parts) if is_known else None
        return _interval(value, self._drawn[0] / (self._drawn[0] + self._drawn[1]))


def _interval(value: float | None, drawn: NDArray[np.float64]) -> Interval:
    """Return the value with the central 95% of the draws, widened if need be to include the value."""
    if value is None:
        return Interval(None, None, None)
    low, high = np.quantile(drawn, _TAILS).tolist()
    return Interval(*(round(each, 4) for each in (value, min(low, value), max(high, value))))
