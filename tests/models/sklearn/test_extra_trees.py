import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from pdx import models
from pdx.core.targets import Classes, Continuous
from pdx.models.sample import Sample
from pdx.models.sklearn.saving import storable


def table(classes):
    rng = np.random.default_rng(classes)
    X = rng.normal(size=(160, 9))
    signal = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=len(X)) / 2
    if classes:
        codes = signal.argsort().argsort() * classes // len(X)
        target = Classes(codes, tuple("abc"[:classes]))
    else:
        target = Continuous(signal)
    return Sample(X, target, np.arange(len(X))), rng.normal(size=(60, 9))


def learnt(sample, seed=0, **settings):
    return models.build({"model": "extra_trees", **settings}).learn(sample, seed).learner


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_many_trees_score_as_scikit_learns_forest_does(classes):
    sample, new = table(classes)
    if classes:
        forest = ExtraTreesClassifier(800, random_state=1).fit(sample.X, sample.target.values)
        expected = 2 * forest.predict_proba(new)[:, 1 if classes == 2 else 0 :] - 1
    else:
        forest = ExtraTreesRegressor(800, min_samples_split=5, random_state=1)
        expected = forest.fit(sample.X, sample.target.values).predict(new)[:, None]
    scores = learnt(sample, trees=800).scores(new)
    assert scores.shape == expected.shape
    assert np.sqrt(np.mean((scores - expected) ** 2)) < 0.06  # two forests' random cuts alone give 0.045
    assert expected.std() > 0.2


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_arrays_of_a_model_file_give_the_same_scores(classes):
    sample, new = table(classes)
    learner = learnt(sample, trees=10)
    saved = storable(learner, sample.X)
    assert saved is not learner
    np.testing.assert_allclose(saved.scores(new), learner.scores(new), atol=1e-12)


def test_the_seed_decides_the_trees():
    sample, new = table(2)
    first, again, other = (learnt(sample, seed, trees=5).scores(new) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_number_beyond_single_precision_is_still_the_largest():
    X = np.array([[0.0], [1.0], [1e60], [1e61]])
    sample = Sample(X, Classes(np.array([0, 0, 1, 1]), ("a", "b")), np.arange(4))
    np.testing.assert_array_equal(learnt(sample, trees=5).scores(X)[:, 0], [-1, -1, 1, 1])
