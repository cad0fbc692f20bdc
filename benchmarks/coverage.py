"""How wide the 95% intervals of `estimate` are, and how often they hold a year's true share, in a seeded simulation.

Each lake has five years and gets 100 marks. The yardstick is a simple random sample of 100, with each year corrected
by its own marks alone, under Jeffreys priors.

Usage: python benchmarks/coverage.py [ROUNDS] [SEED]
"""

import sys
from itertools import product

import numpy as np

from smallprint.udfs.questions.intervals import CHANGE_DRIFTS, Estimate, Strata, draw_rates

YEARS, SITES, MARKS, DRAWS = 5, 1000, 100, 1000
SHARES = {"rare": (0.05, 0.05), "rising": (0.1, 0.4), "common": (0.6, 0.7)}
"""The true share in the first year and in the last."""
MODELS = {"good": (0.9, 0.02), "poor": (0.7, 0.1)}
"""The share of true yeses that each finds, and that of true noes that it takes for yes, in the middle year."""
DRIFTS = {"steady": (1, 1), "misses double": (2, 1), "both errors double": (2, 2)}
"""By what factor the odds of a miss, and of a false alarm, grow from the first year to the last."""
YEAR = np.arange(YEARS).repeat(SITES)
STANDS = np.equal.outer(YEAR, np.arange(YEARS))


def drifted(rate, factor):
    odds = rate / (1 - rate) * factor ** (YEAR / (YEARS - 1) - 0.5)
    return odds / (1 + odds)


def by_own_marks(random, found, truth):
    """Return the yardstick's mean width."""
    is_marked, widths = random.permutation(len(found)) < MARKS, []
    for year in STANDS.T:
        said = found[year].mean()
        sides = (truth[year & is_marked & side] for side in (found, ~found))
        right, missed = (random.beta(each.sum() + 0.5, (~each).sum() + 0.5, DRAWS) for each in sides)
        widths.append(np.ptp(np.quantile(said * right + (1 - said) * missed, (0.025, 0.975))))
    return np.mean(widths)


def one_lake(random, shares, model, drift):
    """Return the share of years covered, whether the change is, the mean width, and the yardstick's."""
    truth = random.random(len(YEAR)) < np.linspace(*shares, YEARS)[YEAR]
    errors = np.where(truth, drifted(1 - model[0], drift[0]), drifted(model[1], drift[1]))
    found = truth ^ (random.random(len(YEAR)) < errors)
    marks = np.full(len(YEAR), np.nan)
    drawn = np.argsort(random.exponential(size=len(YEAR)) / draw_rates(found))[:MARKS]
    marks[drawn] = truth[drawn]
    strata, true = Strata.of(found, STANDS, marks), truth @ STANDS.astype(int) / SITES
    first, *_, last = Estimate(strata, drifts=CHANGE_DRIFTS, draws=DRAWS).shares()
    estimates = np.vstack([Estimate(strata, draws=DRAWS).shares(), last - first])
    true = np.append(true, true[-1] - true[0])
    low, high = np.quantile(estimates, (0.025, 0.975), axis=1)
    covered = (low <= true) & (true <= high)
    return covered[:-1].mean(), covered[-1], (high - low)[:-1].mean(), by_own_marks(random, found, truth)


def summary(lakes):
    covered, of_change, width, yardstick = np.mean(lakes, axis=0)
    return f"covered {covered:.1%}, the change {of_change:.1%}; width {width:.3f}, {width / yardstick:.2f} of yardstick"


def main(rounds="400", seed="0"):
    random = np.random.default_rng(int(seed))
    for drift in DRIFTS:
        all_lakes = []
        for shares, model in product(SHARES, MODELS):
            lakes = [one_lake(random, SHARES[shares], MODELS[model], DRIFTS[drift]) for _ in range(int(rounds))]
            print(f"  {shares}, {model} model: {summary(lakes)}")
            all_lakes += lakes
        print(f"{drift}: {summary(all_lakes)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
