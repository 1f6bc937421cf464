"""What a fit adds to a learner: probabilities, thresholds, a label's units, and the voice with covariates."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

from pdx import models
from pdx.core.covariates import Covariates
from pdx.core.pooling import Pooling
from pdx.core.targets import Classes, Continuous
from pdx.errors import InputError
from pdx.models import trainer
from pdx.models.classic.baselines import Majority
from pdx.models.sample import Sample
from pdx.models.second_stage import with_covariates
from pdx.models.training.pipeline import HighestScore
from pdx.models.training.thresholds import learn_decision


def cohort(count, seed, voice="real", task="classification", features=10):
    """Three recordings a person. The label follows age, and a trait that only a `real` voice shows."""
    rng = np.random.RandomState(seed)
    people = np.repeat(np.arange(count), 3)
    age = rng.randn(count)[people]
    trait = rng.randn(count)[people]
    severity = 1.5 * age + trait + 0.5 * rng.randn(count)[people]
    X = rng.randn(count, features)[people] + 0.5 * rng.randn(len(people), features)
    if voice == "real":
        X[:, :3] += 1.5 * trait[:, None]
    elif voice == "age":
        X += 2 * age[:, None]
    target = Continuous(severity) if task == "regression" else Classes((severity > 0).astype(int), ("well", "ill"))
    return Sample(X, target, people, covariates=Covariates(age[:, None], ("age",), ("age",), ((),)))


def fit(sample, model, **keys):
    return trainer.fit(models.build({"model": model} | keys), sample, 0)


@pytest.mark.parametrize(("measure", "label"), [("sensitivity", 1), ("specificity", 0)])
def test_new_cases_meet_the_aim_on_average_even_from_twenty_people(measure, label):
    rng = np.random.RandomState(0)

    def draw(count):
        people = np.repeat(np.arange(count), 5)
        scores = people % 2 + 0.5 * rng.randn(count)[people] + rng.randn(len(people))
        return Classes(people % 2, ("well", "ill")), scores[:, None], people

    reached = []
    for _ in range(200):
        target, scores, people = draw(40)
        new, new_scores, new_people = draw(400)
        decision = learn_decision(f"{measure}=0.9", target, scores, Pooling.by(people), people)
        for level in (None, Pooling.by(new_people)):
            reached.append(np.mean(decision.predict(new_scores, level)[new.values == label] == label))
    assert_allclose(np.reshape(reached, (-1, 2)).mean(axis=0), 0.9, atol=0.012)


@pytest.mark.parametrize(("threshold", "answer"), [("sensitivity=0.9", 1), ("specificity=0.9", 0)])
def test_tied_scores_fall_on_the_side_that_meets_the_aim(threshold, answer):
    people = np.arange(20)
    scores = np.full((20, 1), 0.3)
    decision = learn_decision(threshold, Classes(people % 2, ("well", "ill")), scores, Pooling.by(people), people)
    assert set(decision.predict(scores)) == set(decision.predict(scores, Pooling.by(people))) == {answer}


def test_a_threshold_is_chosen_on_people_whom_the_model_had_not_heard():
    fitted = fit(cohort(200, 0), "pnn", threshold="sensitivity=0.9")  # its training scores are near perfect
    new = cohort(1000, 1)
    predicted = fitted.pipeline.decision.predict(fitted.pipeline.scores(new.X), Pooling.by(new.people))
    assert predicted[new.target.values == 1].mean() == pytest.approx(0.9, abs=0.07)
    assert fitted.chosen["person_threshold"] == fitted.pipeline.decision.per_person


def test_a_probability_threshold_applies_to_the_calibrated_probability():
    fitted = fit(cohort(100, 0), "tuned_logistic", threshold="0.3")
    new = cohort(200, 1)
    scores = fitted.pipeline.scores(new.X)
    for people in (None, Pooling.by(new.people)):
        expected = fitted.pipeline.decision.probabilities(scores, people)[:, 1] >= 0.3
        assert_array_equal(fitted.pipeline.decision.predict(scores, people), expected)
        assert (expected != HighestScore().predict(scores, people)).any()


@pytest.mark.parametrize("threshold", ["sensitivity=90", "recall=0.9", "high", "nan", 0.0, 1.0, "=="])
def test_a_bad_threshold_is_refused(threshold):
    with pytest.raises(ValueError, match="above 0 and below 1"):
        models.build({"model": "elm", "threshold": threshold})


def test_a_threshold_cannot_be_tuned():
    with pytest.raises(ValueError, match="cannot be tuned"):
        models.build({"model": "elm", "tune": {"space": {"threshold": [0.2, 0.4]}}})


def test_a_label_that_the_settings_cannot_serve_is_refused():
    sample = cohort(20, 0, task="regression")
    with pytest.raises(InputError, match="two classes"):
        fit(sample, "elm", threshold=0.5)
    with pytest.raises(InputError, match="cannot predict a continuous label"):
        fit(sample, "pnn")


def test_calibrating_changes_neither_scores_nor_classes():
    sample = cohort(40, 0)
    plain = fit(sample, "elm")
    calibrated = fit(sample, "elm", calibrate=True)
    scores = plain.pipeline.scores(sample.X)
    assert_array_equal(calibrated.pipeline.scores(sample.X), scores)
    assert_array_equal(calibrated.pipeline.decision.predict(scores), plain.pipeline.decision.predict(scores))


def test_selecting_among_noise_earns_no_confidence():
    fitted = fit(cohort(80, 0, voice="noise", features=2000), "kernel_elm", select=10, calibrate=True)
    new = cohort(200, 1, voice="noise", features=2000)
    probabilities = fitted.pipeline.decision.probabilities(fitted.pipeline.scores(new.X), Pooling.by(new.people))[:, 1]
    assert np.mean((probabilities - new.target.values) ** 2) < 0.28


def test_inner_fits_do_not_calibrate_again(monkeypatch):
    calls = []
    learn = Majority.learn
    monkeypatch.setattr(Majority, "learn", lambda *arguments: calls.append(1) or learn(*arguments))
    tune = {"space": {"scale": ["none", "standard"]}, "folds": 3}
    fit(cohort(30, 0), "majority", select=2, calibrate=True, tune=tune)
    assert len(calls) <= 2 * 3 + 1 + 5


def test_a_regression_is_in_the_labels_units_and_selects_as_scikit_learn_does():
    sample = cohort(60, 0, task="regression")
    values = 500 + 80 * sample.target.values
    fitted = fit(replace(sample, target=Continuous(values)), "LinearRegression", select=4)
    columns = SelectKBest(f_regression, k=4).fit(sample.X, values).get_support(indices=True)
    assert_array_equal(fitted.selected, columns)
    expected = LinearRegression().fit(sample.X[:, columns], values).predict(sample.X[:, columns])
    assert_allclose(fitted.pipeline.decision.predict(fitted.pipeline.scores(sample.X)), expected)


def test_scores_and_held_out_scores_follow_a_change_of_units():
    sample = cohort(40, 0, task="regression")
    first = fit(sample, "elm")
    second = fit(replace(sample, target=Continuous(7 + 100 * sample.target.values)), "elm")
    assert_allclose(second.pipeline.scores(sample.X), 7 + 100 * first.pipeline.scores(sample.X), atol=1e-6)
    assert_allclose(second.held_out().scores, 7 + 100 * first.held_out().scores, atol=1e-6)


def test_a_selected_indicator_is_traced_to_its_text_column():
    sample = cohort(60, 0, voice="noise")
    X = sample.X.copy()
    X[:, 2] = sample.target.values
    assert fit(replace(sample, X=X, text_columns=(2,)), "elm", select=2).selected.tolist() == [2]


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("voice", ["noise", "age", "real"])
def test_the_voice_adds_to_the_covariates_only_what_it_knows(voice, task):
    def merit(scores, target):
        if task == "regression":
            return 1 - np.mean((scores[:, 0] - target.values) ** 2) / target.values.var()
        return roc_auc_score(target.values, scores[:, 0])

    recipe = models.build({"model": "elm"})
    test = cohort(500, 100, voice, task)
    gains = []
    for seed in range(6):
        train = cohort(80, seed, voice, task)
        first = trainer.fit(recipe, train, seed)
        scores, _ = with_covariates(recipe, first, train, test, first.pipeline.scores(test.X), seed)
        alone = fit(replace(train, X=train.covariates.values), "covariates").pipeline.scores(test.covariates.values)
        gains.append(merit(scores, test.target) - merit(alone, test.target))
    if voice == "real":
        assert np.mean(gains) > 0.03
    else:
        assert abs(np.mean(gains)) < 0.015


def test_the_voice_with_covariates_obeys_the_threshold_and_ignores_test_labels():
    recipe = models.build({"model": "elm", "threshold": "specificity=0.95"})
    train = cohort(300, 0)
    test = cohort(1000, 1)
    unlabelled = replace(test, target=replace(test.target, values=np.zeros(len(test), int)))
    fit = trainer.fit(recipe, train, 0)
    scores, decision = with_covariates(recipe, fit, train, unlabelled, fit.pipeline.scores(unlabelled.X), 0)
    assert decision.predict(scores, Pooling.by(test.people))[test.target.values == 0].mean() == pytest.approx(
        0.05, abs=0.04
    )
