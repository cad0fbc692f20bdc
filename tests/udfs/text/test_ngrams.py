import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from smallprint.udfs.text.ngrams import BUCKETS, NgramVocabulary

NEAR_THE_ENDS = np.array([*range(70), *range(BUCKETS - 70, BUCKETS)])


@given(st.sets(st.sampled_from(NEAR_THE_ENDS.tolist()), min_size=1))
def test_a_known_bucket_has_its_place_as_its_column_and_others_have_none(known):
    buckets = np.array(sorted(known))
    vocabulary = NgramVocabulary(buckets, np.ones(len(buckets), np.float32))
    rows, columns, _ = vocabulary.weigh(np.arange(len(NEAR_THE_ENDS)), NEAR_THE_ENDS)
    assert NEAR_THE_ENDS[rows].tolist() == buckets.tolist()
    assert columns.tolist() == list(range(len(buckets)))
