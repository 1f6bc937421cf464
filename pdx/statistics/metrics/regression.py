"""The metrics of a continuous label, each with the influence of a case on it."""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaincinv

from pdx.core.arrays import Array, mean_by, renumber
from pdx.statistics.binomial import ALPHA, Z
from pdx.statistics.cases import Cases
from pdx.statistics.metrics.base import Spread, metric, ratio

_ROUNDING = 1e-9


def _errors(cases: Cases) -> Array:
    return cases.predicted - cases.target.values


def _within_sites(cases: Cases, function: Callable[..., Array], *columns: Array) -> Array:
    """The function of each held-out site's own values, so that a difference between the sites earns nothing."""
    if cases.sites is None:
        return function(*columns)
    result = np.empty(len(cases))
    for site in np.unique(cases.sites):
        rows = cases.sites == site
        result[rows] = function(*(column[rows] for column in columns))
    return result


def _influence_on_mean(values: Array) -> Array:
    return (values - values.mean()) / len(values)


def _gamma_limits(spread: Spread) -> tuple[float, float]:
    """A mean of errors is positive and skewed. It is taken as a gamma variable, as a sample variance is."""
    if spread.value <= 0 or spread.margin == 0:
        return spread.value, spread.value
    shape = (Z * spread.value / spread.margin) ** 2
    low, high = spread.value * shape / gammaincinv(shape, [1 - ALPHA / 2, ALPHA / 2])
    return low, high


def _rmse_limits(spread: Spread) -> tuple[float, float]:
    of_square = spread._replace(value=spread.value**2, margin=2 * spread.value * spread.margin)
    low, high = np.sqrt(_gamma_limits(of_square))
    return low, high


def _fisher_limits(spread: Spread) -> tuple[float, float]:
    """A correlation's interval is symmetric in Fisher's z."""
    if abs(spread.value) >= 1:
        return spread.value, spread.value
    z = np.arctanh(spread.value)
    margin = spread.margin / (1 - spread.value**2)
    return np.tanh(z - margin), np.tanh(z + margin)


def _influence_on_mae(cases: Cases) -> Array:
    return _influence_on_mean(np.abs(_errors(cases)))


@metric(
    "cases",
    label="MAE",
    task="regression",
    high=np.inf,
    unit="",
    higher_is_better=False,
    is_smooth=True,
    influence=_influence_on_mae,
    limits=_gamma_limits,
)
def mae(cases: Cases) -> float:
    """The mean absolute error, in the label's units."""
    return float(np.abs(_errors(cases)).mean())


def _influence_on_rmse(cases: Cases) -> Array:
    return ratio(_influence_on_mean(_errors(cases) ** 2), np.array(2 * rmse(cases)))


@metric(
    "cases",
    label="RMSE",
    task="regression",
    high=np.inf,
    unit="",
    higher_is_better=False,
    is_smooth=True,
    influence=_influence_on_rmse,
    limits=_rmse_limits,
)
def rmse(cases: Cases) -> float:
    """The root of the mean squared error, in the label's units."""
    return float(np.sqrt(np.mean(_errors(cases) ** 2)))


def _squared_deviations(cases: Cases) -> Array:
    """Their mean is the label's variance within a site. Each further site's mean uses up one case."""
    deviations = _within_sites(cases, _centred, cases.target.values)
    further_sites = 0 if cases.sites is None else len(np.unique(cases.sites)) - 1
    return deviations**2 * (len(cases) / (len(cases) - further_sites))


def _centred(values: Array) -> Array:
    return values - values.mean() if np.ptp(values) else np.zeros(len(values))


def _influence_on_r2(cases: Cases) -> Array:
    squares = _squared_deviations(cases)
    on_error = _influence_on_mean(_errors(cases) ** 2)
    return ratio((1 - r2(cases)) * _influence_on_mean(squares) - on_error, squares.mean())


def _r2_limits(spread: Spread) -> tuple[float, float]:
    least_unexplained, most_unexplained = _gamma_limits(spread._replace(value=1 - spread.value))
    return 1 - most_unexplained, 1 - least_unexplained


@metric(
    "cases",
    label="R²",
    task="regression",
    low=-np.inf,
    unit="",
    is_smooth=True,
    influence=_influence_on_r2,
    limits=_r2_limits,
)
def r2(cases: Cases) -> float:
    """The share of the label's variance that is explained. Below 0, the label's own mean would do better."""
    return float(1 - ratio(np.mean(_errors(cases) ** 2), _squared_deviations(cases).mean()))


def _standardised(values: Array) -> Array:
    return ratio(values - values.mean(), values.std())


def _correlation(first: Array, second: Array) -> float:
    return float(np.clip(np.mean(_standardised(first) * _standardised(second)), -1, 1))


def _influence_on_correlation(first: Array, second: Array) -> Array:
    a = _standardised(first)
    b = _standardised(second)
    return (a * b - np.mean(a * b) * (a**2 + b**2) / 2) / len(a)


def _sum_above(values: Array, weights: Array) -> Array:
    """For each value, the total weight of the higher ones, and half that of the equal ones."""
    levels = renumber(values)
    of_level = np.bincount(levels, weights)
    return (of_level.sum() - of_level.cumsum() + of_level / 2)[levels]


def _ranks(values: Array) -> Array:
    """As shares of the number of values. Ties have the same rank."""
    return 1 - _sum_above(values, np.ones(len(values))) / len(values)


def _both_ranks(cases: Cases) -> tuple[Array, Array]:
    return _within_sites(cases, _ranks, cases.target.values), _within_sites(cases, _ranks, cases.scores[:, 0])


def _lift(values: Array, slopes: Array) -> Array:
    return _influence_on_mean(_sum_above(values, slopes))


def _influence_on_spearman(cases: Cases) -> Array:
    truth, predicted = _both_ranks(cases)
    correlation = _correlation(truth, predicted)
    influence = _influence_on_correlation(truth, predicted)
    # A case also lifts the rank of every case above it.
    for own, other in ((truth, predicted), (predicted, truth)):
        slopes = ratio(_standardised(other) - correlation * _standardised(own), len(own) * own.std())
        influence += _within_sites(cases, _lift, own, slopes)
    return influence


@metric(
    "cases", task="regression", low=-1, unit="", is_smooth=True, influence=_influence_on_spearman, limits=_fisher_limits
)
def spearman(cases: Cases) -> float:
    """The correlation between the ranks of the predictions and those of the truth."""
    return _correlation(*_both_ranks(cases))


def _changes(cases: Cases) -> tuple[Array, Array]:
    """The truth and the prediction, each minus its person's mean."""
    people = renumber(cases.people)
    both = np.column_stack([cases.target.values, cases.scores])
    changes = both - mean_by(people, both)[people]
    changes[np.abs(changes) <= _ROUNDING * np.abs(both).max(axis=0)] = 0
    return changes[:, 0], changes[:, 1]


def _influence_on_within(cases: Cases) -> Array:
    return _influence_on_correlation(*_changes(cases))


@metric(
    "cases",
    label="Within-person r",
    task="regression",
    low=-1,
    unit="",
    influence=_influence_on_within,
    limits=_fisher_limits,
)
def within_correlation(cases: Cases) -> float:
    """The correlation between predicted and true changes within a person, from recording to recording."""
    return _correlation(*_changes(cases))
