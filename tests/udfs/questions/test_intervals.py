import numpy as np
import pytest

from smallprint.udfs.history.trends import wilson
from smallprint.udfs.questions.intervals import Estimate, SampleCounts


@pytest.mark.parametrize(("share", "recall", "alarms"), [(0.3, 0.85, 0.02), (0.1, 0.7, 0.1)])
def test_intervals_cover_the_truth_where_uncorrected_ones_do_not(share, recall, alarms):
    random, covered = np.random.default_rng(1), []
    for _ in range(1000):
        truth = random.random(3000) < share
        found = random.random(3000) < np.where(truth, recall, alarms)
        _, low, high = Estimate(SampleCounts.of(found, np.arange(3000) < 200, truth), draws=1000).share
        _, plain_low, plain_high = wilson(int(found.sum()), 3000)
        covered.append((low <= share <= high, plain_low <= share <= plain_high))
    corrected, uncorrected = np.mean(covered, axis=0)
    assert 0.93 <= corrected <= 0.97
    assert uncorrected < 0.2


def test_a_sample_with_no_error_still_leaves_doubt_but_less_than_marks_alone():
    value, low, high = Estimate(SampleCounts(10_000, 3000, 30, 0, 0, 70)).share
    _, alone_low, alone_high = wilson(30, 100)
    assert value == 0.3
    assert 0.03 < high - low < (alone_high - alone_low) / 2


def test_what_the_sample_cannot_show_is_not_made_up():
    assert Estimate(SampleCounts(100, 40, 0, 0, 0, 0)).share == (None, None, None)
    only_negatives = Estimate(SampleCounts(100, 40, 0, 0, 0, 20))
    assert (only_negatives.precision.value, only_negatives.recall.value) == (None, None)
    assert only_negatives.share.low < 0.05 and only_negatives.share.high > 0.4
