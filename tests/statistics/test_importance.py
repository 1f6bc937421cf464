import numpy as np
import pytest
from scipy.stats import norm
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_absolute_error, roc_auc_score

from pdx.core.arrays import stream
from pdx.core.targets import Classes, Continuous
from pdx.statistics.cases import Cases
from pdx.statistics.importance import donor_rows, importances, merit, near_copies
from pdx.statistics.intervals import Blocks, Uncertainty
from pdx.statistics.metrics import METRICS
from pdx.statistics.sample_size import growth_for_auc, growth_for_mean, nested_parts


def cases_of(target, scores, groups=None):
    return Cases(target, scores, target.best_guess(scores), np.arange(len(target)) if groups is None else groups)


def shuffled_by(score, X, people, shuffles, rng):
    found = np.empty((X.shape[1], shuffles, len(X), 1))
    for feature, shuffle in np.ndindex(found.shape[:2]):
        changed = X.copy()
        changed[:, feature] = X[donor_rows(people, rng), feature]
        found[feature, shuffle, :, 0] = score(changed)
    return found


def test_near_copies_are_grouped_whatever_their_sign_scale_or_gaps():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 200))
    with_gaps = np.where(np.arange(200) < 5, np.nan, b)
    X = np.column_stack([a, b, -np.exp(3 * a), c, with_gaps, a + 0.1 * noise, c + noise, np.ones(200)])
    assert near_copies(X).tolist() == [0, 1, 0, 3, 1, 0, 6, 7]
    assert near_copies(X[::-1]).tolist() == near_copies(X).tolist()
    assert near_copies(X[:, :1]).tolist() == [0]


def test_each_person_takes_from_one_person_and_gives_to_one():
    people = stream(0).permutation(np.repeat([3, 8, 9, 20, 21, 40], [1, 2, 3, 3, 5, 4]))
    seen = set()
    for seed in range(60):
        donors = people[donor_rows(people, stream(seed))]
        pairs = set(zip(people, donors, strict=True))
        assert len(pairs) == len(set(donors)) == 6
        seen |= pairs
    assert len(seen) == 36


def test_merit_is_scikit_learns_score():
    rng = np.random.default_rng(1)
    labels, scores = rng.integers(3, size=90), rng.dirichlet(np.ones(3), 90)
    expected = roc_auc_score(labels, scores, multi_class="ovr")
    assert merit(Classes(labels, ("a", "b", "c")), scores)[0] == pytest.approx(expected)
    assert merit(Continuous(1.0 * labels), scores[:, :1])[0] == pytest.approx(
        -mean_absolute_error(labels, scores[:, 0])
    )


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_importance_agrees_with_scikit_learn(task):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(400, 3))
    y = X @ [1, 0.5, 0] + rng.normal(size=400)
    if task == "classification":
        target = Classes((y > 0).astype(int), ("no", "yes"))
        model = LogisticRegression().fit(X, target.values)
        score, scoring = model.decision_function, "roc_auc"
    else:
        target = Continuous(y)
        model = LinearRegression().fit(X, y)
        score, scoring = model.predict, "neg_mean_absolute_error"
    theirs = permutation_importance(model, X, target.values, scoring=scoring, n_repeats=100, random_state=0)
    shuffled = shuffled_by(score, X, np.arange(400), 100, stream(0))
    ours, _ = importances([cases_of(target, score(X)[:, None])], [shuffled], 1)
    assert (abs(ours - theirs.importances_mean) < 4 * theirs.importances_std * np.sqrt(2 / 100)).all()


def test_intervals_cover_the_known_importance_and_count_people():
    """The score is x0 + x1, and the class shifts x0 by 1.5. Each person has four equal recordings."""
    real = norm.cdf(1.5 / 2)
    shifts = np.array([-1.5, 0, 0, 1.5])
    truth = np.array([real - norm.cdf(shifts / 2).mean(), 0])
    people = np.repeat(np.arange(60), 4)
    target = Classes(people % 2, ("no", "yes"))
    covered = []
    for seed in range(200):
        rng = stream(seed)
        X = rng.normal(size=(60, 2))[people] + target.values[:, None] * [1.5, 0]
        shuffled = shuffled_by(lambda X: X.sum(axis=1), X, people, 5, rng)
        losses, margins = importances([cases_of(target, X.sum(axis=1)[:, None], people)], [shuffled], 1)
        covered.append(abs(losses - truth) <= margins)
    assert np.mean(covered, axis=0).min() > 0.92


def test_parts_are_nested_stratified_and_keep_people_whole():
    people = np.repeat(np.arange(40), 3)
    target = Classes((people < 10).astype(int), ("no", "yes"))
    small, large = nested_parts(target, people, [0.2, 0.6], stream(0))
    assert np.bincount(target.values[small]).tolist() == [18, 6]
    assert np.bincount(target.values[large]).tolist() == [54, 18]
    assert large[small].all()
    assert not set(people[large]) & set(people[~large])


def interval_width(metric, people, rng):
    if metric == "auc":
        target = Classes((np.arange(people) % 4 > 0).astype(int), ("no", "yes"))
        scores = 1.3 * target.values + rng.normal(size=people)
    else:
        target = Continuous(rng.normal(size=people))
        scores = target.values + rng.normal(size=people)
    cases = cases_of(target, scores[:, None])
    strata = target.values if metric == "auc" else np.zeros(people, int)
    uncertainty = Uncertainty([cases], Blocks.of(strata), tested_also_train=True)
    estimate = uncertainty.estimate(METRICS[metric], METRICS[metric](cases))
    return estimate.value, estimate.high - estimate.low


@pytest.mark.parametrize(("metric", "wanted"), [("auc", 0.1), ("mae", 0.16)])
def test_a_study_of_the_advised_size_has_the_wanted_width(metric, wanted):
    rng = np.random.default_rng(3)
    widths = []
    for _ in range(25):
        value, width = interval_width(metric, 60, rng)
        growth = growth_for_auc(value, width, wanted, [15, 45]) if metric == "auc" else growth_for_mean(width, wanted)
        widths.append(interval_width(metric, round(60 * growth), rng)[1])
    assert np.median(widths) == pytest.approx(wanted, rel=0.15)


def test_a_feature_that_only_tells_held_out_sites_apart_has_no_importance():
    sites = np.repeat([0, 1], 50)
    target = Classes((np.arange(100) % 50 < 10 + 30 * sites).astype(int), ("0", "1"))
    within = np.random.default_rng(0).normal(size=(100, 1))
    scores = within + 10 * sites[:, None]
    cases = Cases(target, scores, target.best_guess(scores), np.arange(100), sites=sites)
    losses, _ = importances([cases], [within[None, None]], 1)
    assert losses == pytest.approx([0])
