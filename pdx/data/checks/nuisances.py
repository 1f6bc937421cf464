"""Telling the measurements from the columns beside them, such as a birth year or a hospital, by what they hold."""

import re
from functools import cached_property
from math import log
from typing import NamedTuple

import numpy as np

from pdx.core.arrays import Array, renumber
from pdx.core.targets import Classes, Target
from pdx.data.checks.likeness import ranks, sampled_rows, some_of, sortable
from pdx.data.table.column import Column

_BY_CHANCE = 0.001
_SHARE_OF_SLIPS = 0.1  # of the people in whom chance would make a column vary
_FALSE_ALARMS = 0.02  # the share of tables in which an idle column may seem to follow the label
_ABOUT_AS_WELL = 2 / 3  # of the variance that the measurements explain
_FEWEST_WITH_FRACTIONS = 3
_UNLIKE_IN_VALUES = 3  # times as many different values, or as few
_TIED = 0.5  # a correlation, apart from the label
_LEAST_SHARE_WITHIN_PEOPLE = 0.05  # of a count's variance; an age at each visit has less
_MOST_LEVELS = 100
_FEW_LEVELS = 5
_PEOPLE_PER_LEVEL = 3
_BINS = 10
_RIDGES = (0.01, 0.1, 1, 10)  # for columns of length 1
_ROUNDING_ERROR = 1e-8
_YEARS = (1900, 2100)
_SPREADSHEET_DAYS = (29_000, 55_000)  # about 1980 to 2050
_FEWER_DECIMALS = 2  # than most measurements have
_MOST_DECIMALS = 6
_SET_BY_THE_VISIT = 0.95  # of a column's variance
_NOT_THE_VOICE = re.compile(
    r"(^|[\W_])(race|ethnic|educat|language|birth|age($|[\W_]))|^(start|end)$"
    r"|^(body.?)?(weight|height|bmi)([\W_]*(kg|lbs?|cm|m|in)\W*)?$",
    re.I,
)
_A_QUANTITY = re.compile(r"(^|[\W_])(age|years?|yrs|education)($|[\W_])", re.I)


def steady_columns(columns: list[Column], people: Array) -> list[Column]:
    """Those that do not vary within a person, but for the odd wrong cell, although chance would make them."""
    if not columns or people.max() + 1 == len(people):
        return []
    order = np.argsort(people, kind="stable")
    sizes = np.bincount(people)
    starts = sizes.cumsum() - sizes

    varies = {}
    for column in columns:
        values = column.values[order]
        varies[column] = np.fmin.reduceat(values, starts) < np.fmax.reduceat(values, starts)
    is_telling = np.any(list(varies.values()), axis=0)  # a person whose rows are mere copies shows nothing
    if not is_telling.any():
        return []
    shares_varying = {column: is_varying[is_telling].mean() for column, is_varying in varies.items()}
    # Fractions vary in everyone, but a real answer of yes or no often stays the same.
    usual_share = np.median([share for share in shares_varying.values() if share > _SHARE_OF_SLIPS] or [0])

    steady = []
    for column in [column for column in columns if shares_varying[column] <= _SHARE_OF_SLIPS]:
        counts = np.unique(column.values[~column.is_missing], return_counts=True)[1]
        strangers_agree = np.sum((counts / counts.sum()) ** 2)
        repeats = np.maximum(np.bincount(people, ~column.is_missing)[is_telling] - 1, 0)
        chances_to_stay = np.maximum(strangers_agree**repeats, 1 - usual_share)
        has_few_slips = varies[column].sum() <= _SHARE_OF_SLIPS * np.sum(1 - chances_to_stay)
        if has_few_slips and chances_to_stay[~varies[column][is_telling]].prod() < _BY_CHANCE:
            steady.append(column)
    return steady


def has_too_many_levels(levels: int, people: int) -> bool:
    """Whether categories would hold too few people each to compare anyone within them."""
    return levels > min(max(people / _PEOPLE_PER_LEVEL, _FEW_LEVELS), _MOST_LEVELS)


class Association(NamedTuple):
    p: float
    explained: float
    """The share of the label's variance, less what chance explains. With several classes, the shares add up."""


class CaseTable:
    """The columns with one value for each person and state, since a person's rows are not independent evidence."""

    def __init__(self, target: Target, people: Array) -> None:
        self._rows = sampled_rows(people)
        self._cases = renumber(target[self._rows].cases_of(people[self._rows]))
        self._sizes = np.bincount(self._cases)
        self._target = target[self._rows].pooled(self._cases)

    def __len__(self) -> int:
        return len(self._sizes)

    @cached_property
    def label(self) -> Array:
        """An orthonormal basis, with one column for a number or for two classes."""
        if isinstance(self._target, Classes):
            return _basis(self._target.membership().astype(float))
        return _basis(ranks(self._target.values)[:, None])

    def values(self, column: Column) -> Array:
        """Those of the sampled rows that are filled."""
        values = column.values[self._rows]
        return values[~np.isnan(values)]

    def levels(self, column: Column) -> int:
        return len(np.unique(self.values(column)))

    def ranks(self, columns: list[Column]) -> Array:
        """Each case's mean rank in each column, centred and of length 1."""
        sums = np.column_stack([np.bincount(self._cases, self._row_ranks(column)) for column in columns])
        means = sums / self._sizes[:, None]
        return _of_length_one(means - means.mean(axis=0))

    def without_label(self, ranked: Array) -> Array:
        """What the label does not explain of each column, of length 1."""
        return _of_length_one(ranked - self.label @ (self.label.T @ ranked))

    def shares(self, column: Column) -> Array:
        """The share of each case's rows that has each value or, where there are many, each tenth of them."""
        if self.levels(column) > min(len(self) / 2, _MOST_LEVELS):
            bins = renumber(np.floor(_BINS * self._row_ranks(column)))
        else:
            bins = renumber(column.values[self._rows])
        counts = np.zeros((len(self), bins.max() + 1))
        np.add.at(counts, (self._cases, bins), 1)
        return counts / self._sizes[:, None]

    def share_within_cases(self, column: Column) -> float:
        """Of the column's variance."""
        values = self._row_ranks(column)
        means = np.bincount(self._cases, values) / self._sizes
        return float(np.var(values - means[self._cases]) / np.var(values)) if np.ptp(values) else 0.0

    def counts_the_visits(self, column: Column) -> bool:
        """Whether everyone's first value is alike, and their second, and so on, however many rows they have.

        The months since a first visit are so. Their mean tells only how long a person was followed.
        """
        if column.kind != "number" or np.ptp(self._sizes) == 0:
            return False
        values = np.nan_to_num(column.numbers[self._rows], nan=column.extremes[0])
        order = np.lexsort([values, self._cases])
        values = values[order]
        cases = self._cases[order]
        places = np.arange(len(cases)) - np.searchsorted(cases, cases)
        by_place = np.bincount(places, values) / np.bincount(places)
        return bool(np.var(values - by_place[places]) < (1 - _SET_BY_THE_VISIT) * np.var(values))

    def association(self, column: Column) -> Association:
        """The label may differ between the column's values in any way, or follow their order."""
        from scipy.special import chdtrc  # slow to import, and seldom needed

        designs = [self.shares(column), self.ranks([column])] if column.kind == "number" else [self.shares(column)]
        found = [Association(1.0, 0.0)]
        for design in designs:
            basis = _basis(design)
            spare_cases = len(self) - 1 - basis.shape[1]
            freedom = basis.shape[1] * self.label.shape[1]
            if freedom and spare_cases > 0:
                statistic = (len(self) - 1) * np.sum((basis.T @ self.label) ** 2)  # from Pillai's trace
                found.append(
                    Association(len(designs) * chdtrc(freedom, statistic), (statistic - freedom) / spare_cases)
                )
        return min(found)

    def _row_ranks(self, column: Column) -> Array:
        """A missing cell gets the middle rank."""
        values = sortable(column)[self._rows]
        is_filled = ~np.isnan(values)
        ranked = np.full(len(values), 0.5)
        ranked[is_filled] = ranks(values[is_filled])
        return ranked


def _of_length_one(columns: Array) -> Array:
    return columns / np.maximum(np.linalg.norm(columns, axis=0), _ROUNDING_ERROR)


def _basis(design: Array) -> Array:
    """Orthonormal columns that span the centred ones."""
    left, singular, _ = np.linalg.svd(design - design.mean(axis=0), full_matrices=False)
    return left[:, singular > _ROUNDING_ERROR]


def telling_outsiders(features: list[Column], asked: list[Column], cases: CaseTable) -> list[Column]:
    """Those of the asked features that are unlike the measurements, and that a model's score might rest on."""
    visits = {column for column in asked if cases.counts_the_visits(column)}
    unlike = _unlike_the_rest(features, cases) | visits
    measurements = [column for column in features if column not in unlike]
    outsiders = [column for column in asked if column in unlike]
    if not outsiders or not measurements:
        return []

    measured = cases.ranks(some_of(measurements))
    residuals = cases.without_label(measured)
    has_fractions = any(column.has_fractions for column in measurements)
    foreign = visits | {column for column in outsiders if _is_never_measured(column, cases, has_fractions)}
    suspects = [column for column in outsiders if column in foreign or not _is_tied(column, residuals, cases)]
    found = {column: cases.association(column) for column in suspects}
    telling = [column for column in suspects if found[column].p * len(suspects) < _FALSE_ALARMS]
    # What varies within a person may be a count, or a clinician's score at each visit. It must outdo the measurements.
    varying = {column for column in suspects if column not in foreign and _varies_like_a_count(column, cases)}
    steady = [column for column in suspects if column not in varying]
    are_telling_together = len(steady) > 1 and _combined([found[column].p for column in steady]) < _FALSE_ALARMS
    if not telling and not are_telling_together:
        return []

    by_measurements = _explained(measured, cases.label)
    helping = [column for column in steady if found[column].explained > 0]
    if are_telling_together and sum(found[column].explained for column in helping) > by_measurements / _ABOUT_AS_WELL:
        return helping
    least = {
        column: by_measurements * (1 / _ABOUT_AS_WELL if column in varying else _ABOUT_AS_WELL) for column in telling
    }
    return [column for column in telling if column in foreign or found[column].explained > least[column]]


def _unlike_the_rest(features: list[Column], cases: CaseTable) -> set[Column]:
    """Measurements have fractions. In a table of ratings, counts or answers, they are what most columns are."""
    unlike = {column for column in features if _NOT_THE_VOICE.search(column.header) or _holds_dates(column)}
    coarse = {column for column in features if not _is_fine(column, cases)} - unlike
    fine_count = len(features) - len(unlike) - len(coarse)
    if fine_count >= min(_FEWEST_WITH_FRACTIONS, len(coarse)):
        return unlike | coarse | _written_by_hand(set(features) - unlike - coarse, cases)

    levels = {column: cases.levels(column) for column in coarse}
    usual_levels = np.median(list(levels.values()))
    are_numbers = np.mean([column.kind == "number" for column in coarse]) >= 1 / 2
    for column in coarse:
        is_of_another_kind = (column.kind == "number") != are_numbers
        is_on_another_scale = not usual_levels / _UNLIKE_IN_VALUES <= levels[column] <= usual_levels * _UNLIKE_IN_VALUES
        if is_of_another_kind or is_on_another_scale:
            unlike.add(column)
    return unlike


def _written_by_hand(fine: set[Column], cases: CaseTable) -> set[Column]:
    """Those with one decimal, as an age has, where a program gave most measurements several more."""
    decimals = {column: _decimals(cases.values(column)) for column in fine}
    if not fine or np.median(list(decimals.values())) < 1 + _FEWER_DECIMALS:
        return set()
    return {column for column in fine if decimals[column] == 1}


def _decimals(values: Array) -> int:
    some = values[:_MOST_LEVELS]
    return next((count for count in range(_MOST_DECIMALS) if np.array_equal(some.round(count), some)), _MOST_DECIMALS)


def _holds_dates(column: Column) -> bool:
    """As a spreadsheet counts them, or as years."""
    low, high = column.extremes
    is_a_year = not column.has_fractions and _YEARS[0] <= low and high <= _YEARS[1]
    return column.kind == "number" and (is_a_year or (_SPREADSHEET_DAYS[0] <= low and high <= _SPREADSHEET_DAYS[1]))


def _is_fine(column: Column, cases: CaseTable) -> bool:
    """Whether it has fractions, other than one mean that was filled into its gaps."""
    if column.kind != "number" or not column.has_fractions:
        return False
    values = cases.values(column)
    fractions = values[values % 1 > 0]
    return len(fractions) > len(values) / 2 or (len(fractions) > 0 and np.ptp(fractions) > 0)


def _is_never_measured(column: Column, cases: CaseTable, beside_fractions: bool) -> bool:
    """Whether it cannot be a count either. Then it should add nothing to the score, however good that is."""
    holds_categories = beside_fractions and (column.kind != "number" or cases.levels(column) == 2)
    return _holds_dates(column) or holds_categories or bool(_NOT_THE_VOICE.search(column.header))


def _varies_like_a_count(column: Column, cases: CaseTable) -> bool:
    return _may_be_a_count(column, cases) and cases.share_within_cases(column) > _LEAST_SHARE_WITHIN_PEOPLE


def _may_be_a_count(column: Column, cases: CaseTable) -> bool:
    return column.kind == "number" and cases.levels(column) > _FEW_LEVELS


def _is_tied(column: Column, residuals: Array, cases: CaseTable) -> bool:
    """Whether it goes with some measurement, apart from the label, as a count of pulses goes with the pitch."""
    if not _may_be_a_count(column, cases):
        return False
    correlations = cases.without_label(cases.ranks([column])).T @ residuals
    by_chance = np.sqrt(2 * log(residuals.shape[1] / _FALSE_ALARMS) / len(cases))
    return bool(np.abs(correlations).max() > max(_TIED, by_chance))


def _combined(p_values: list[float]) -> float:
    """Fisher's method."""
    from scipy.special import chdtrc

    return float(chdtrc(2 * len(p_values), -2 * np.log(np.maximum(p_values, np.finfo(float).tiny)).sum()))


def _explained(measured: Array, label: Array) -> float:
    """By the best ridge regression, with each case left out in turn, or by the best single measurement."""
    cases, columns = measured.shape
    by_chance = (label.shape[1] + 2 * log(columns)) / cases
    best = np.sum((measured.T @ label) ** 2, axis=1).max() - by_chance
    left, singular, _ = np.linalg.svd(measured, full_matrices=False)
    for ridge in _RIDGES:
        shrunk = left * (singular**2 / (singular**2 + ridge))
        leverage = np.sum(shrunk * left, axis=1) + 1 / cases
        errors = (label - shrunk @ (left.T @ label)) / (1 - leverage[:, None])
        best = max(best, label.shape[1] - np.sum(errors**2))
    return max(float(best), 0.0)


def holds_codes(column: Column, features: list[Column], cases: CaseTable) -> bool:
    """Whether a covariate's whole numbers name categories, as those of hospitals do.

    In doubt they do: an adjustment for categories also covers a quantity, but not the other way round.
    """
    values, counts = np.unique(cases.values(column), return_counts=True)
    if column.has_fractions or not 1 < len(values) <= min(len(cases) / 2, _MOST_LEVELS):
        return False
    if len(values) <= _FEW_LEVELS or _jumps_between_values(column, features, cases):
        return True
    if has_too_many_levels(len(values), len(cases)) or _A_QUANTITY.search(column.header):
        return False
    has_wide_gaps = np.median(np.diff(values)) > 2
    # Neighbouring values of a quantity are about as common as each other.
    has_a_smooth_histogram = np.mean(np.diff(counts) ** 2) < 2 / 3 * np.var(counts)
    return bool((values[0] in (0, 1) or has_wide_gaps) and not has_a_smooth_histogram)


def _jumps_between_values(column: Column, features: list[Column], cases: CaseTable) -> bool:
    """Whether the label or some feature differs between the column's values, and not just along a smooth curve."""
    from scipy.special import fdtrc

    outcomes = np.hstack([cases.label, *(cases.ranks([feature]) for feature in some_of(features))])
    smooth = _basis(np.vander(cases.ranks([column])[:, 0] * np.sqrt(len(cases)), 4))
    free = _basis(np.hstack([smooth, cases.shares(column)]))
    by_curve = np.sum((smooth.T @ outcomes) ** 2, axis=0)
    by_jumps = np.sum((free.T @ outcomes) ** 2, axis=0) - by_curve
    unexplained = np.maximum(1 - by_curve - by_jumps, _ROUNDING_ERROR)
    jumps = max(free.shape[1] - smooth.shape[1], 1)
    spare_cases = len(cases) - 1 - free.shape[1]
    p = fdtrc(jumps, spare_cases, by_jumps / jumps / (unexplained / spare_cases))
    return bool(np.any((p * len(p) < _BY_CHANCE) & (by_jumps > by_curve / 3)))
