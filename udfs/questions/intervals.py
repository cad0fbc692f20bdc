"""Shares that are corrected for the model's error, from a sample that a person marked.

The model's answers split a lake's policies in two. On each side, a Bayesian logistic regression learns from the marks
how often the truth is yes. Each posterior draw then fills in the unmarked policies, so an interval is of this lake's
share, and closes as the marks near the whole lake.

All periods share one regression. If the model's recall and rate of false alarms hold steady, the odds of a true yes
rise on both sides with the odds of the period's share, so those are its offset. How far the error may drift besides
is averaged over a few scales, each weighted by how well it explains the marks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallprint.models.logistic import sigmoid

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]
FEWEST_MARKS = 2
"""A period or group with fewer marks of its own gets no share."""
_DRAWS, _TAILS = 8000, (0.025, 0.975)
SHARE_DRIFTS = {0.1: 0.75, 0.6: 0.2, 2.0: 0.05}
"""Standard deviations of the drift over all periods, in log odds, and the prior probability of each."""
CHANGE_DRIFTS = {0.5: 0.9, 2.0: 0.1}
"""Those for the interval of a change. They allow more, since a drift of the error would look like a change."""
_TRUST = 2.0
"""By how much the model's answer is expected to move the log odds, before any mark."""
_LEVEL, _GROUP = 2.0, 1.0
"""Prior standard deviations of a side's log odds, and of how far a group's differ from them."""
_WAVES, _SHRINKAGE, _NEWTON_STEPS, _WIDER = 6, 30, 50, 1.1


class Interval(NamedTuple):
    """An estimate with its 95% interval. All three are None where the sample cannot show the value."""

    value: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, drawn: Numbers, value: float | None = None) -> "Interval":
        """Return the central 95% of posterior draws, around `value` or else their median."""
        value = float(np.median(drawn)) if value is None else value
        low, high = np.quantile(drawn, _TAILS).tolist()
        return cls(*(round(each, 4) for each in (value, min(low, value), max(high, value))))


UNKNOWN = Interval(None, None, None)


class Strata(NamedTuple):
    """Counts of the policies that the regression cannot tell apart. Each array has a row for each stratum."""

    found: Flags
    """Whether the model says yes."""
    group: NDArray[np.intp]
    stands: Flags
    """Of shape (strata, periods): whether its policies count in each period."""
    size: Numbers
    marked: Numbers
    yes: Numbers
    weighted_marked: Numbers
    weighted_yes: Numbers

    @classmethod
    def of(
        cls,
        found: Flags,
        stands: Flags,
        marks: Numbers,
        weights: Numbers | None = None,
        group: NDArray[np.intp] | None = None,
    ) -> "Strata":
        """Count policies. `marks` is 1 for yes, 0 for no and NaN if unmarked; `weights` undo unequal rates."""
        group = np.zeros(len(found), np.intp) if group is None else group
        keys = np.column_stack([found, group.astype(">u4")[:, None].view(np.uint8), np.packbits(stands, axis=1)])
        rows = np.ascontiguousarray(keys, np.uint8).view(f"V{keys.shape[1]}").ravel()
        _, first, stratum = np.unique(rows, return_index=True, return_inverse=True)
        is_marked, yes = ~np.isnan(marks), np.nan_to_num(marks)
        weighted = is_marked * (1.0 if weights is None else weights)
        counted = (np.ones(len(found)), is_marked, yes, weighted, weighted * yes)
        totals = (np.bincount(stratum, each).astype(np.float64) for each in counted)
        return cls(found[first], group[first], stands[first], *totals)


class Estimate:
    """The posterior of how many policies of each stratum truly say yes."""

    def __init__(self, strata: Strata, *, drifts: dict[float, float] = SHARE_DRIFTS, draws: int = _DRAWS) -> None:
        self.strata, self._drifts, self._random = strata, drifts, np.random.default_rng(0)
        self._features, self._offset, self._is_drift = _design(strata)
        self._weights = {side: self._posterior(strata.found == side, side, draws) for side in (False, True)}

    def shares(self, group: int = 0) -> Numbers:
        """Return draws of a group's share in each period, of shape (periods, draws). It is 0 where it has no site."""
        rows = self.strata.group == group
        stands = self.strata.stands[rows].T.astype(float)
        return stands @ self._true_counts(rows) / np.maximum(stands @ self.strata.size[rows], 1)[:, None]

    def true_positives_and_misses(self) -> tuple[Numbers, Numbers]:
        """Return draws of how many policies truly say yes, among the model's positives and among its negatives."""
        return self._true_counts(self.strata.found).sum(axis=0), self._true_counts(~self.strata.found).sum(axis=0)

    def marks_needed(self, width: float, periods: Flags) -> int:
        """Return about how many more marks would narrow these periods' intervals to `width`, if they go as expected."""
        strata, left = self.strata, self.strata.size - self.strata.marked
        expected = self._probabilities(np.ones(len(left), bool)).mean(axis=1)
        rates = draw_rates(strata.found, strata.size)

        def after(effort: float) -> tuple[float, float]:
            more = left * -np.expm1(-effort * rates)
            added = (0 * more, more, more * expected, more, more * expected)
            grown = Strata(*strata[:3], *(old + new for old, new in zip(strata[3:], added, strict=True)))
            low, high = np.quantile(Estimate(grown, draws=_DRAWS // 4).shares()[periods], _TAILS, axis=1)
            return more.sum(), (high - low).max()

        if after(0)[1] <= width:
            return 0
        least, most = np.log(1 / left.sum()), np.log(20)
        for _ in range(9):
            middle = (least + most) / 2
            least, most = (least, middle) if after(np.exp(middle))[1] <= width else (middle, most)
        return int(min(np.ceil(after(np.exp(most))[0] / 10) * 10, left.sum()))

    def _probabilities(self, rows: Flags) -> Numbers:
        """Return draws of the probability of a true yes in these strata, of shape (strata, draws)."""
        features, found = self._features[rows], self.strata.found[rows]
        odds = np.empty((len(features), self._weights[True].shape[1]))
        for side, weights in self._weights.items():
            odds[found == side] = features[found == side] @ weights
        return sigmoid(odds + self._offset[rows, None])

    def _true_counts(self, rows: Flags) -> Numbers:
        unmarked = np.round(self.strata.size - self.strata.marked)[rows, None].astype(int)
        return self.strata.yes[rows, None] + self._random.binomial(unmarked, self._probabilities(rows))

    def _posterior(self, rows: Flags, side: bool, draws: int) -> Numbers:
        """Return draws of one side's weights, of shape (features, draws).

        Each scale of drift proposes from its Laplace approximation. Resampling by importance corrects that, which
        matters when the marks show no error, and weighs the scales against each other.
        """
        rows = rows & (self.strata.marked > 0)
        offset, trials, yes = self._offset[rows], self.strata.weighted_marked[rows], self.strata.weighted_yes[rows]
        proposals, importance = [], []
        for drift, prior in self._drifts.items():
            scales = np.where(self._is_drift, drift, 1)
            features = self._features[rows] * scales
            mode, curvature = _mode(features, offset, trials, yes)
            variances, axes = np.linalg.eigh(np.linalg.inv(curvature))
            spreads = np.minimum(_WIDER * np.sqrt(variances), 1)
            noise = self._random.standard_normal((len(mode), draws))
            weights = mode[:, None] + axes * spreads @ noise
            odds = features @ weights + offset[:, None]
            fit = yes @ odds - trials @ np.logaddexp(0, odds)
            importance.append(np.log(prior) + fit + ((noise**2 - weights**2) / 2).sum(axis=0) + np.log(spreads).sum())
            proposals.append(scales[:, None] * weights)
        odds = np.exp(np.concatenate(importance) - np.max(importance))
        return np.hstack(proposals)[:, self._random.choice(len(odds), draws, p=odds / odds.sum())]


def draw_rates(found: Flags, size: Numbers | None = None) -> Numbers:
    """Return how much likelier each policy is to be drawn than one on the model's larger side.

    Each side gets marks by the square root of its size. That is near the best split for a share, and leaves a rare
    answer enough of them to show the model's precision.
    """
    sides = np.bincount(found, size, 2)
    return np.sqrt(sides.max() / sides[found.astype(int)])


def _design(strata: Strata) -> tuple[Numbers, Numbers, Flags]:
    """Return the features, scaled to have standard normal weights, the offset, and which features are of drift."""
    period = strata.stands.argmax(axis=1)
    positives, overall = strata.size * strata.found, (strata.size @ strata.found + 0.5) / (strata.size.sum() + 1)
    cell = np.unique(period * (strata.group.max() + 1) + strata.group, return_inverse=True)[1]
    share = (np.bincount(cell, positives) + _SHRINKAGE * overall) / (np.bincount(cell, strata.size) + _SHRINKAGE)
    shift = np.log(share / (1 - share))[cell]
    shift -= np.average(shift, weights=strata.size)
    # The first cosines of a random walk, from the first period to the last.
    waves = np.arange(1, _WAVES + 1)
    walk = np.cos(np.pi * np.outer((period + 0.5) / (period.max() + 1), waves)) / waves
    drift = np.column_stack([walk - np.average(walk, axis=0, weights=strata.size), shift / 2])
    marked_groups = np.unique(strata.group[(strata.marked > 0) & strata.group.any()])
    steady = np.column_stack([np.full(len(shift), _LEVEL), _GROUP * np.equal.outer(strata.group, marked_groups)])
    is_drift = np.arange(steady.shape[1] + drift.shape[1]) >= steady.shape[1]
    return np.hstack([steady, drift]), _offset(strata, np.log(overall / (1 - overall)), shift), is_drift


def _offset(strata: Strata, overall: float, shift: Numbers) -> Numbers:
    """Return the prior log odds of a true yes, from those of the model's overall share and each stratum's shift.

    Errors flatten the model's trend, by the difference between the two sides' rates of true yeses.
    """
    side = strata.found.astype(int)
    yes, marked = (np.bincount(side, each, 2) for each in (strata.weighted_yes, strata.weighted_marked))
    missed, right = (yes + np.array([0, 2])) / (marked + 2)
    return overall + np.where(strata.found, _TRUST, -_TRUST) + shift / max(right - missed, 0.5)


def _mode(features: Numbers, offset: Numbers, trials: Numbers, yes: Numbers) -> tuple[Numbers, Numbers]:
    """Return the likeliest weights under a standard normal prior, and the curvature there, by Newton's method."""
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        probabilities = sigmoid(features @ weights + offset)
        curvature = np.eye(len(weights)) + features.T * (trials * probabilities * (1 - probabilities)) @ features
        step = np.linalg.solve(curvature, (yes - trials * probabilities) @ features - weights)
        weights += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return weights, curvature
