import numpy as np
import pytest

from smallprint.udfs.history.trends import wilson
from smallprint.udfs.questions.intervals import Estimate, Interval, Strata, draw_rates

YEAR = np.arange(5).repeat(400)
STANDS = np.equal.outer(YEAR, np.arange(5))


def lake(random, recall=(0.85, 0.85)):
    truth = random.random(len(YEAR)) < np.linspace(0.15, 0.4, 5)[YEAR]
    return truth, random.random(len(YEAR)) < np.where(truth, np.linspace(*recall, 5)[YEAR], 0.03)


def marks_of(random, truth, found, count):
    turns = random.exponential(size=len(YEAR)) / draw_rates(found)
    return np.where(turns <= np.sort(turns)[count - 1], truth, np.nan)


def bounds(found, marks, stands=STANDS, **more):
    return np.quantile(Estimate(Strata.of(found, stands, marks, **more), draws=600).shares(), (0.025, 0.975), axis=1)


@pytest.mark.parametrize("recall", [(0.85, 0.85), (0.9, 0.8)], ids=["steady", "drifting"])
def test_pooled_intervals_cover_the_truth_at_half_the_width_of_a_years_own_marks(recall):
    random, covered, widths = np.random.default_rng(1), [], []
    for _ in range(150):
        truth, found = lake(random, recall)
        low, high = bounds(found, marks_of(random, truth, found, 100))
        true = truth.reshape(5, -1).mean(axis=1)
        covered.append((low <= true) & (true <= high))
        widths.append(high - low)
    _, alone_low, alone_high = wilson(5, 20)
    assert 0.92 <= np.mean(covered) <= 0.985
    assert np.mean(widths) < (alone_high - alone_low) / 3


def test_marks_that_speak_against_pooling_are_followed():
    random = np.random.default_rng(2)
    truth, found = lake(random, recall=(1, 0.1))
    low, high = bounds(found, marks_of(random, truth, found, 400))
    true = truth.reshape(5, -1).mean(axis=1)
    assert found[YEAR == 4].mean() < found[YEAR == 0].mean()
    assert low[4] > high[0] and low[4] <= true[4] <= high[4]


def test_a_sample_with_no_error_leaves_doubt_until_the_whole_lake_is_marked():
    random = np.random.default_rng(3)
    truth, _ = lake(random)
    widths = [np.ptp(bounds(truth, marks_of(random, truth, truth, count)), axis=0) for count in (50, 500, len(YEAR))]
    assert (widths[0] > 0.03).all() and (widths[0] > widths[1]).all() and (widths[2] == 0).all()


def test_a_group_has_errors_of_its_own():
    random, group = np.random.default_rng(4), np.arange(len(YEAR)) % 2
    truth, _ = lake(random)
    found = truth & (group == 0)
    fitted = Estimate(Strata.of(found, STANDS, marks_of(random, truth, found, 400), group=group))
    assert [fitted.shares(each).mean() for each in (0, 1)] == pytest.approx([truth.mean()] * 2, abs=0.07)


def test_the_marks_said_to_be_needed_give_about_that_width():
    random = np.random.default_rng(5)
    truth, found = lake(random)
    fitted = Estimate(Strata.of(found, STANDS, marks_of(random, truth, found, 100)))
    more = fitted.marks_needed(0.07, np.ones(5, bool))
    widest = [np.ptp(bounds(found, marks_of(random, truth, found, 100 + more)), axis=0).max() for _ in range(10)]
    assert np.mean(widest) == pytest.approx(0.07, abs=0.02)
    assert fitted.marks_needed(0.5, np.ones(5, bool)) == 0 < more
    assert Interval.of(fitted.shares()[4]).high - Interval.of(fitted.shares()[4]).low > 0.1
