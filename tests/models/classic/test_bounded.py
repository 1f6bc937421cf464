import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.svm import LinearSVC, LinearSVR

from pdx import models
from pdx.core.targets import Classes, Continuous
from pdx.models import trainer
from pdx.models.auto import model as auto
from pdx.models.classic import squared_hinge
from pdx.models.sample import Sample
from pdx.models.sklearn import model


def made_up(rows, classes=2, seed=0):
    """With no classes, the label is continuous."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, 6))
    value = X[:, 0] + X[:, 1] * X[:, 2] + rng.standard_normal(rows) / 2
    if not classes:
        return Sample(X, Continuous(value), np.arange(rows))
    labels = np.digitize(value, np.linspace(-1, 1, classes + 1)[1:-1])
    return Sample(X, Classes(labels, tuple("abc"[:classes])), np.arange(rows))


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("C", [0.1, 10])
def test_the_bounded_svm_is_a_linear_svm_on_nystroem_features(classes, C, monkeypatch):
    monkeypatch.setattr(squared_hinge, "TOLERANCE", 1e-12)
    sample = made_up(400, classes)
    fit = models.build({"model": "bounded_svm", "centres": 40, "C": C}).learn(sample, 0)
    layer = fit.learner.network.layer
    features = Nystroem(gamma=1 / (6 * sample.X.var()), n_components=40).fit(layer.centres).transform(sample.X)
    settings = {"C": C, "dual": False, "tol": 1e-12, "intercept_scaling": 100, "max_iter": 10_000}
    if classes:
        expected = LinearSVC(**settings).fit(features, sample.target.values).decision_function(features)
    else:
        oracle = LinearSVR(epsilon=0.1, loss="squared_epsilon_insensitive", **settings)
        expected = oracle.fit(features, sample.target.values).predict(features)
    np.testing.assert_allclose(fit.learner.scores(sample.X), expected.reshape(400, -1), atol=5e-3)
    assert not fit.notices


def test_the_bounded_svm_takes_equal_centres_and_says_if_it_stops_early(monkeypatch):
    sample = made_up(30)[np.tile(np.arange(30), 5)]
    recipe = models.build({"model": "bounded_svm", "C": 1e6})
    scores = trainer.fit(recipe, sample, 0).pipeline.scores(sample.X)
    np.testing.assert_array_equal(scores[:, 0] > 0, sample.target.values)
    monkeypatch.setattr(squared_hinge, "MOST_STEPS", 1)
    assert "iteration limit" in trainer.fit(recipe, sample, 0).notices[0]


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize(
    ("bounded", "full"),
    [
        ({"model": "bounded_svm", "centres": 200}, "svm"),
        ({"model": "bounded_forest", "rows_per_tree": 700}, "random_forest"),
    ],
)
def test_a_bounded_model_scores_nearly_as_well_as_the_full_one(bounded, full, classes):
    train = made_up(1500, classes)
    test = made_up(1500, classes, seed=1)
    metric = roc_auc_score if classes else r2_score

    def score(settings):
        return metric(test.target.values, trainer.fit(models.build(settings), train, 0).pipeline.scores(test.X)[:, 0])

    assert score(bounded) > score({"model": full}) - 0.03


@pytest.mark.parametrize(("rows", "drawn"), [(200, 50), (30, 30)])
def test_each_tree_of_the_bounded_forest_draws_no_more_than_its_rows(rows, drawn):
    fit = trainer.fit(models.build({"model": "bounded_forest", "rows_per_tree": 50}), made_up(rows), 0)
    assert {tree.tree_.weighted_n_node_samples[0] for tree in fit.pipeline.learner.estimator.estimators_} == {drawn}


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("params", [{}, {"n_estimators": 7, "max_depth": 3, "max_features": 0.5, "ccp_alpha": 0.01}])
def test_the_quickly_grown_forest_is_the_one_that_scikit_learn_grows(classes, params):
    sample = made_up(60, classes)
    kind = RandomForestClassifier if classes else RandomForestRegressor
    y = 2 * sample.target.values  # as if the training rows lacked some classes
    expected = kind(random_state=7, **params).fit(sample.X, y)
    forest = kind(random_state=7, **params)
    assert model.can_grow(forest, params)
    model.grow(forest, sample.X, y)
    assert forest.get_params() == expected.get_params()
    for tree, expected_tree in zip(forest.estimators_, expected.estimators_, strict=True):
        assert tree.get_params() == expected_tree.get_params()
        np.testing.assert_array_equal(tree.tree_.threshold, expected_tree.tree_.threshold)
        np.testing.assert_array_equal(tree.tree_.value, expected_tree.tree_.value)


def test_auto_scores_the_same_with_one_gamma_at_a_time(monkeypatch):
    sample = made_up(300)
    recipe = models.build({"model": "auto"})
    together = trainer.fit(recipe, sample, 0).pipeline.scores(sample.X)
    monkeypatch.setattr(auto, "FEATURES_AT_ONCE", 1)
    np.testing.assert_allclose(trainer.fit(recipe, sample, 0).pipeline.scores(sample.X), together, atol=1e-9)


def test_single_precision_cosines_barely_change_the_scores_of_auto(monkeypatch):
    sample = made_up(1000)
    recipe = models.build({"model": "auto"})
    rough = trainer.fit(recipe, sample, 0).pipeline.scores(sample.X)
    monkeypatch.setattr(auto, "MOST_PRECISE_ROWS", 1000)
    precise = trainer.fit(recipe, sample, 0).pipeline.scores(sample.X)
    assert 0 < np.abs(rough - precise).max() < 1e-4


@pytest.mark.parametrize("params", [{"n_estimators": 0}, {"bootstrap": False}, {"class_weight": "balanced"}])
def test_other_forests_are_left_to_scikit_learn(params):
    assert not model.can_grow(RandomForestClassifier(**params), params)
