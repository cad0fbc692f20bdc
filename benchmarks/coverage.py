"""How often the 95% intervals of `estimate` hold the true share, in a seeded simulation.

Usage: python benchmarks/coverage.py [ROUNDS]
"""

import sys
from itertools import product

import numpy as np

from smallprint.udfs.history.trends import wilson
from smallprint.udfs.questions.intervals import Estimate, SampleCounts

SITES = 5000
SHARES, MARKED = (0.05, 0.3, 0.7), (50, 200, 500)
MODELS = ((0.9, 0.02), (0.7, 0.1))
"""The share of true yeses that each finds, and that of true noes that it takes for yes."""


def main(rounds: str = "1000") -> None:
    random, all_covered = np.random.default_rng(0), []
    for marked, share, (recall, alarms) in product(MARKED, SHARES, MODELS):
        chances = [share * recall, (1 - share) * alarms, share * (1 - recall), (1 - share) * (1 - alarms)]
        covered, uncorrected, widths = [], [], []
        for _ in range(int(rounds)):
            sample, rest = random.multinomial(marked, chances), random.multinomial(SITES - marked, chances)
            found = int((sample + rest)[:2].sum())
            _, low, high = Estimate(SampleCounts(SITES, found, *sample.tolist()), draws=2000).share
            covered.append(low <= share <= high)
            widths.append(high - low)
            _, low, high = wilson(found, SITES)
            uncorrected.append(low <= share <= high)
        all_covered += covered
        _, low, high = wilson(round(share * marked), marked)
        print(
            f"{marked} marked, share {share}, recall {recall}: covered {np.mean(covered):.1%} "
            f"(uncorrected {np.mean(uncorrected):.1%}); "
            f"{np.mean(widths) / (high - low):.2f} of the width by marks alone"
        )
    print(f"In all: {np.mean(all_covered):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
