import numpy as np

from smallprint.models.folder import ModelFolder
from smallprint.udfs.annotate.disclosures.skimming import deciding_segments, likely_segments
from smallprint.udfs.annotate.disclosures.tagger import Scorers
from smallprint.udfs.text.segment import Segment


def logits_of(*by_column):
    chances = np.array(by_column, np.float32).T
    return np.log(chances / (1 - chances))


def deciding(affirms, denies=(0.001,) * 5, kinds=("paragraph",) * 5):
    segments = [Segment("Some words.", "", kind, at) for at, kind in enumerate(kinds)]
    flags = deciding_segments(segments, logits_of(affirms, denies), ["L2", "L2:none"], ["L2"], least=0.02, sure=0.98)
    return np.flatnonzero(flags).tolist()


def test_a_label_that_is_settled_is_not_read_unless_it_is_also_denied():
    assert deciding([0.1, 0.99, 0.5, 0.1, 0.1]) == []
    assert deciding([0.1, 0.99, 0.1, 0.1, 0.1], denies=[0.01, 0.01, 0.01, 0.6, 0.01]) == [1, 3]


def test_a_label_in_doubt_has_its_best_three_read_and_an_absent_one_its_best():
    assert deciding([0.5, 0.9, 0.4, 0.6, 0.1]) == [0, 1, 3]
    assert deciding([0.004, 0.004, 0.005, 0.004, 0.004]) == [2]


def test_a_heading_settles_nothing():
    assert deciding([0.99, 0.5, 0.01, 0.01, 0.01], kinds=["heading", *["paragraph"] * 4]) == [0, 1]


def test_likely_segments_include_each_columns_best_two():
    logits = logits_of([0.99, 0.5, 0.3, 0.01, 0.01, 0.01], [0.01, 0.01, 0.01, 0.02, 0.03, 0.01])
    assert np.flatnonzero(likely_segments(logits, 0.08)).tolist() == [0, 1, 2, 3, 4]


def test_a_model_from_before_settling_still_reads_all_likely_segments():
    model = ModelFolder.open("default")
    segments = [Segment("You have the right to request that we delete your personal information.", "", "item", 0)] * 9
    (logits,) = Scorers(model).by_ngrams([segments])
    assert not Scorers(model).promising(segments, logits).all()
    del model.manifest["recipe"]["decision"]["settled_above"]
    assert Scorers(model).promising(segments, logits).all()
