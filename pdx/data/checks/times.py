"""Columns of time. Scores drift with it, so a model could seem to follow change from the calendar alone."""

import re
from typing import NamedTuple

import numpy as np

from pdx.core.arrays import Array, mean_by, renumber
from pdx.data.table.column import Column

_NAME = re.compile(r"(^|[\W_])(time|timepoint|days?|weeks?|months?|years?|visit|elapsed|follow.?up)($|[\W_])", re.I)
_FEWEST_PEOPLE = 5
_ALIKE = 0.1  # of the column's interquartile range
_SHARE_OF_SLIPS = 0.05
_BY_CHANCE = 0.001


class SignsOfTime(NamedTuple):
    """A measurement may show any one of these."""

    is_named_so: bool = False
    starts_alike: bool = False
    """Everyone has about the same least value, whereas voices differ between people."""
    label_follows: bool = False
    """Within people, and beyond chance."""


def signs_of_time(column: Column, labels: Array, people: Array) -> SignsOfTime:
    """It has none unless the continuous label changes within people, and changes only when the column does."""
    is_filled = ~np.isnan(column.numbers)
    values = column.numbers[is_filled]
    labels = labels[is_filled]
    people = renumber(people[is_filled])
    if not len(values) or people.max() + 1 < _FEWEST_PEOPLE or not np.isfinite(values).all():
        return SignsOfTime()

    starts = np.full(people.max() + 1, np.inf)
    np.minimum.at(starts, people, values)
    is_named_so = bool(_NAME.search(column.header))
    starts_alike = _interquartile_range(starts) < _ALIKE * _interquartile_range(values)
    if not (is_named_so or starts_alike) or not _marks_the_changes(values, labels, people):
        return SignsOfTime()
    return SignsOfTime(is_named_so, starts_alike, _changes_together(values, labels, people))


def _interquartile_range(values: Array) -> float:
    return float(np.ptp(np.percentile(values, [25, 75])))


def _marks_the_changes(values: Array, labels: Array, people: Array) -> bool:
    def distinct(*columns: Array) -> int:
        return len(np.unique(np.column_stack([people, *columns]), axis=0))

    return distinct(labels) > distinct() and distinct(values, labels) <= (1 + _SHARE_OF_SLIPS) * distinct(values)


def _changes_together(values: Array, labels: Array, people: Array) -> bool:
    """A t-test of each person's covariance."""
    from scipy.special import stdtrit  # slow to import, and seldom needed

    both = np.column_stack([values, labels])
    changes = both - mean_by(people, both)[people]
    covariances = mean_by(people, changes.prod(axis=1, keepdims=True))
    standard_error = covariances.std(ddof=1) / np.sqrt(len(covariances))
    return bool(abs(covariances.mean()) > stdtrit(len(covariances) - 1, 1 - _BY_CHANCE / 2) * standard_error)
