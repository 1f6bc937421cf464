from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from pdx.core.arrays import chunks, mean_by
from pdx.core.pooling import Pooling
from pdx.models.auto import model as auto
from pdx.models.auto.fourier import FourierEnsemble, FourierFeatures
from pdx.models.training.pipeline import HighestScore
from pdx.statistics.cases import Cases

EACH_ROW_ALONE = sparse.eye_array(20, format="csc")


@pytest.mark.parametrize("width", [4, 60])
def test_members_and_their_held_out_scores_equal_refits(voices, width):
    sample = voices(9, classes=3)
    features = np.cos(sample.X @ np.random.RandomState(0).randn(5, width))
    K, targets, people = features @ features.T, sample.target.encoded(), np.arange(len(sample))
    shares = np.linspace(1, 3, len(K)) / (2 * len(K))
    variance = shares @ K.diagonal() - shares @ K @ shares

    def refit(rows, ridge):
        """Weighted kernel ridge with a free intercept, from its optimality conditions."""
        system = np.pad(K[np.ix_(rows, rows)] + np.diag(ridge / shares[rows]), (0, 1), constant_values=1)
        system[-1, -1] = 0
        solution = np.linalg.solve(system, np.pad(targets[rows], [(0, 1), (0, 0)]))
        return K[:, rows] @ solution[:-1] + solution[-1]

    members = auto._members(features.copy(), targets, shares, auto.RIDGES["classification"])
    for ridge, (weights, intercept, held_out, duals, _) in zip(
        auto.RIDGES["classification"] * variance / len(K), members, strict=True
    ):
        assert_allclose(features @ weights + intercept, refit(people, ridge), atol=1e-7)
        assert_allclose((features - shares @ features).T @ duals, weights, atol=1e-7)
        assert_allclose(held_out, [refit(people[people != i], ridge)[i] for i in people], atol=1e-7)


@pytest.mark.parametrize("exact_columns", [[0, 1, 2, 3, 4], [1, 3]])
def test_fourier_features_estimate_the_gaussian_kernel(exact_columns):
    rng = np.random.RandomState(0)
    X = rng.randn(20, 5) / np.sqrt(10)
    fourier = FourierFeatures(rng.randn(5, 20_000), np.array(exact_columns))
    for gamma, features in zip(auto.GAMMAS, fourier(X, auto.GAMMAS, EACH_ROW_ALONE), strict=True):
        assert_allclose(features @ features.T, rbf_kernel(X, gamma=gamma), atol=0.03)


@pytest.mark.parametrize("exact_columns", [[0, 1, 2, 3, 4], [1, 3]])
def test_the_stored_form_scores_as_the_features_do(exact_columns):
    rng = np.random.RandomState(0)
    X, view = rng.randn(20, 5), rng.rand(5)
    fourier = FourierFeatures(rng.randn(5, 8), np.array(exact_columns))
    weights = rng.randn(len(fourier), 3)
    gammas = np.array([0.3])
    terms = [part[None, None] for part in fourier.terms(weights, 0.3)]
    ensemble = FourierEnsemble(fourier.directions, view[None], gammas, *terms, intercept=np.zeros(3))
    assert_allclose(ensemble.scores(X), next(fourier(X * view, gammas, EACH_ROW_ALONE)) @ weights)


@pytest.mark.parametrize("exact_columns", [[0, 1, 2, 3, 4], [1, 3]])
def test_a_persons_features_are_the_mean_of_their_rows(exact_columns):
    rng = np.random.RandomState(0)
    X, view, people = rng.randn(20, 5), rng.rand(5), rng.permutation(20) % 7
    fourier = FourierFeatures(rng.randn(5, 8), np.array(exact_columns))
    expected = [mean_by(people, features) for features in fourier(X * view, auto.GAMMAS, EACH_ROW_ALONE)]
    assert_allclose(auto._person_features(X, people, view, fourier, auto.GAMMAS), expected, atol=1e-12)


def test_many_people_get_a_bounded_number_of_features(voices, fit, monkeypatch):
    train, test = voices(100), voices(seed=1)
    full = fit(train, "auto").pipeline.scores(test.X)
    monkeypatch.setattr(auto, "MOST_DIRECTIONS", auto.FEWEST_DIRECTIONS)
    monkeypatch.setattr(auto, "LARGEST_SYSTEM", 68)
    assert len(auto._fourier_features(np.ones((3, 5)), len(train), people=100, seed=0)) == 68
    assert np.corrcoef(fit(train, "auto").pipeline.scores(test.X).T, full.T)[0, 1] > 0.98


def test_chunks_and_the_order_of_rows_change_nothing(voices, fit, monkeypatch):
    sample = voices()
    expected = fit(sample, "auto").pipeline.scores(sample.X)
    monkeypatch.setattr(auto, "chunks", lambda rows, *_: chunks(rows, 1, 7))
    assert_allclose(fit(sample[np.argsort(sample.groups)], "auto").pipeline.scores(sample.X), expected, atol=1e-7)


def test_a_person_whose_label_changes_is_one_person_for_each_label(voices, fit):
    sample = voices()
    merged = replace(sample, groups=sample.groups // 2)
    assert_allclose(fit(merged, "auto").pipeline.scores(sample.X), fit(sample, "auto").pipeline.scores(sample.X))


def test_a_rare_class_is_still_called(voices, fit):
    train, test = voices(80), voices(40, seed=1)
    scores = fit(train[(train.target.values == 0) | (train.groups < 8)], "auto").pipeline.scores(test.X)
    decision = HighestScore()
    recordings = Cases(test.target, scores, decision.predict(scores), test.groups)
    people = recordings.by_person(decision.predict(scores, Pooling.by(test.groups)))
    assert people.confusion_matrix().diagonal().min() >= 16


def test_one_person_gives_finite_scores(voices, fit):
    sample = voices()
    assert np.isfinite(fit(sample[sample.groups == 6], "auto").pipeline.scores(sample.X)).all()
