import numpy as np
import pytest
from scipy import sparse

from smallprint.models.logistic import label_probabilities, sigmoid
from smallprint.udfs.learn.regression import fit_logistic, fit_pooled_logistic


def test_soft_targets_and_weights_give_the_optimum():
    random = np.random.default_rng(0)
    features, targets, weights = (random.random(shape, np.float32) for shape in ((200, 5), (200, 3), (200, 3)))
    coefficients, bias = fit_logistic(sparse.csr_array(features), targets, weights, 2)
    errors = (sigmoid(features @ coefficients + bias) - targets) * weights
    assert features.T @ errors + 2 * coefficients == pytest.approx(0, abs=0.05)
    assert errors.sum(axis=0) == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("weight", [0, 1])
def test_a_label_with_no_positive_example_is_unlikely(weight):
    features = sparse.csr_array(np.eye(20, dtype=np.float32))
    coefficients, bias = fit_logistic(features, np.zeros((20, 1), np.float32), np.full((20, 1), weight, np.float32), 1)
    assert sigmoid(features @ coefficients + bias).max() < 0.01


def test_pooled_labels_are_pulled_toward_their_mean():
    random = np.random.default_rng(0)
    features, targets = random.normal(size=(100, 4, 3)).astype(np.float32), random.random((100, 4)) < 0.3
    known = np.tile([True, True, True, False], (100, 1))
    fitted = fit_pooled_logistic(features, targets, known, penalty=4)
    slopes = np.einsum("el,elf->lf", (label_probabilities(features, fitted) - targets) * known, features)
    assert slopes + 4 * (fitted - fitted.mean(axis=0)) + 0.01 * fitted == pytest.approx(0, abs=0.05)
    assert fitted[3] == pytest.approx(fitted[:3].mean(axis=0), abs=0.01)
