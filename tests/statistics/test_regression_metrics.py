from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as reference

from pdx.core.arrays import stream
from pdx.core.covariates import Covariates
from pdx.core.targets import Classes, Continuous
from pdx.statistics.adjustment.shuffling import Shuffler
from pdx.statistics.cases import Cases
from pdx.statistics.intervals import Blocks, Uncertainty
from pdx.statistics.metrics import METRICS, metrics_for
from pdx.statistics.splits import Split

NAMES = ["mae", "rmse", "r2", "spearman", "within_correlation"]


def draw(rng, people=40, recordings=4):
    groups = np.repeat(np.arange(people), recordings)
    level = rng.normal(size=people)[groups]
    change = rng.normal(size=len(groups))
    truth = 20 + 8 * level + 3 * change
    predicted = 20 + 5 * level + 5 * rng.normal(size=people)[groups] + change + 2 * rng.normal(size=len(groups))
    return Cases(Continuous(truth), predicted[:, None], predicted, groups)


def test_the_metrics_agree_with_scikit_learn_and_scipy():
    cases = draw(np.random.default_rng(0))
    truth = cases.target.values.round()  # with ties
    cases = Cases(Continuous(truth), cases.scores, cases.predicted, cases.groups)
    by_person = [values.reshape(40, 4) for values in (truth, cases.predicted)]
    changes = [(values - values.mean(axis=1, keepdims=True)).ravel() for values in by_person]
    expected = {
        "mae": reference.mean_absolute_error(truth, cases.predicted),
        "rmse": reference.root_mean_squared_error(truth, cases.predicted),
        "r2": reference.r2_score(truth, cases.predicted),
        "spearman": stats.spearmanr(truth, cases.predicted).statistic,
        "within_correlation": stats.pearsonr(*changes).statistic,
    }
    assert {name: METRICS[name](cases) for name in NAMES} == pytest.approx(expected)


def test_a_difference_between_sites_earns_nothing():
    cases = draw(np.random.default_rng(0))
    sites = cases.groups % 2
    truth = cases.target.values + 100 * sites
    predicted = cases.predicted + 100 * sites
    shifted = Cases(Continuous(truth), predicted[:, None], predicted, cases.groups, sites=sites)
    each = [stats.spearmanr(truth[sites == site], predicted[sites == site]).statistic for site in (0, 1)]
    variance = np.mean([truth[sites == site].var() for site in (0, 1)]) * 160 / 159
    assert METRICS["spearman"](shifted) == pytest.approx(np.mean(each))
    assert METRICS["r2"](shifted) == pytest.approx(1 - reference.mean_squared_error(truth, predicted) / variance)


@pytest.mark.parametrize("has_sites", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_a_persons_influence_is_what_leaving_them_out_changes(name, has_sites):
    cases = draw(np.random.default_rng(1), people=200)
    cases = replace(cases, sites=(cases.groups < 70).astype(int) if has_sites else None)
    metric = METRICS[name]
    left_out = np.array([metric(cases) - metric(cases[cases.groups != person]) for person in range(200)])
    influence = np.bincount(cases.groups, metric.influence(cases))
    assert np.linalg.norm(influence - left_out) < 0.06 * np.linalg.norm(left_out)


def test_the_intervals_cover_the_truth():
    rng = np.random.default_rng(2)
    population = draw(rng, people=50_000)
    truths = {name: METRICS[name](population) for name in NAMES}
    covered = dict.fromkeys(NAMES, 0)
    for _ in range(400):
        cases = draw(rng)
        uncertainty = Uncertainty([cases], Blocks.of(np.zeros(40, int)), tested_also_train=False)
        for name in NAMES:
            estimate = uncertainty.estimate(METRICS[name], METRICS[name](cases))
            covered[name] += estimate.low <= truths[name] <= estimate.high
    assert all(0.91 <= count / 400 <= 0.99 for count in covered.values()), covered


def test_a_constant_prediction_has_no_correlation():
    cases = draw(np.random.default_rng(3))
    constant = Cases(cases.target, 0 * cases.scores + 0.1, 0 * cases.predicted + 0.1, cases.groups)
    assert np.isnan(METRICS["spearman"](constant))
    assert np.isnan(METRICS["within_correlation"](constant))


def test_folds_of_a_continuous_label_keep_people_whole_and_have_like_means():
    cases = draw(np.random.default_rng(4), people=50)

    def spread_of_fold_means(split, seed):
        folds = split.assign(cases.target, cases.groups, stream(seed))
        assert (np.ptp(folds.reshape(50, 4), axis=1) == 0).all()
        return np.std([cases.target.values[folds == fold].mean() for fold in range(5)])

    stratified = np.mean([spread_of_fold_means(Split(), seed) for seed in range(20)])
    plain = np.mean([spread_of_fold_means(Split(stratify=False), seed) for seed in range(20)])
    assert stratified < plain / 2


def test_a_shuffle_moves_peoples_means_only_inside_their_stratum():
    cases = draw(np.random.default_rng(5))
    strata = np.arange(40) % 3
    before = cases.target.pooled(cases.groups).values
    after = Shuffler(strata).shuffled(cases.target, cases.groups, stream(0)).pooled(cases.groups).values
    assert not np.allclose(before, after)
    for stratum in range(3):
        assert np.sort(after[strata == stratum]) == pytest.approx(np.sort(before[strata == stratum]))


def test_predictive_values_at_a_prevalence_follow_bayes_rule():
    truth = np.repeat([1, 0], [100, 20])
    predicted = np.repeat([1, 0, 1, 0], [80, 20, 5, 15])
    cases = Cases(Classes(truth, ("0", "1")), predicted[:, None] - 0.5, predicted, np.arange(120))
    metrics = metrics_for("classification", prevalence=0.02)
    assert metrics["ppv_at_prevalence"](cases) == pytest.approx(0.016 / (0.016 + 0.98 * 0.25))
    assert metrics["npv_at_prevalence"](cases) == pytest.approx(0.735 / (0.735 + 0.02 * 0.2))


def test_a_persons_covariates_are_those_of_the_rows_that_have_them():
    values = np.array([[60, 1], [62, np.nan], [np.nan, 1], [np.nan, np.nan]])
    covariates = Covariates(values, ("age", "site"), ("age", "site"), ((), ("A", "B")))
    np.testing.assert_array_equal(covariates.pooled(np.array([0, 0, 0, 1])).values, [[61, 1], [np.nan, np.nan]])


def interval_of(name, cases):
    uncertainty = Uncertainty([cases], Blocks.of(np.zeros(40, int)), tested_also_train=True)
    estimate = uncertainty.estimate(METRICS[name], METRICS[name](cases))
    return estimate.low, estimate.high


@pytest.mark.parametrize("name", NAMES)
def test_an_interval_needs_five_people_however_often_they_were_recorded(name):
    cases = draw(np.random.default_rng(0), recordings=20)
    assert np.isnan(interval_of(name, cases[cases.groups < 4])).all()
    assert np.isfinite(interval_of(name, cases[cases.groups < 5])).all()


def test_the_changes_of_two_people_among_many_have_no_interval():
    cases = draw(np.random.default_rng(0))
    is_first_recording = np.arange(len(cases)) % 4 == 0
    two_came_back = cases[is_first_recording | (cases.groups < 2)]
    assert np.isnan(interval_of("within_correlation", two_came_back)).all()
    assert np.isfinite(interval_of("mae", two_came_back)).all()
