"""What is allowed in a table, but more often a slip than meant. Each is a sentence for the user."""

import re
from collections.abc import Iterator

import numpy as np

from pdx.arrays import Array
from pdx.data.dataset import Feature
from pdx.data.table import Column
from pdx.errors import listing

FEW_PEOPLE = 5
_MISSING_CODES = (-9999, -999, -99, 999, 9999)


def missing_codes(columns: list[Column]) -> Iterator[str]:
    """An extreme such as −999, further from the other values than they are from each other."""
    found = []
    for column in columns:
        for code in set(column.extremes).intersection(_MISSING_CODES) if column.is_numeric else ():
            others = column.numbers[np.isfinite(column.numbers) & (column.numbers != code)]
            if len(others) and np.abs(others - code).min() > np.ptp(others):
                found.append(f"{code:g} in {column}")
    if found:
        yield f"These may stand for missing values, but are used as numbers: {listing(found, 5)}. If so, empty them."


def alike_ids(subjects: tuple[str, ...]) -> Iterator[str]:
    first: dict[str, str] = {}
    for subject in subjects:
        if (other := first.setdefault(re.sub(r"(?<!\d)0+(?=\d)", "", subject.casefold()), subject)) != subject:
            yield f"Ids such as {other!r} and {subject!r} count as two people. If they are one, write them alike."
            return


def small_classes(classes: tuple[str, ...], people: Array) -> Iterator[str]:
    for name, count in zip(classes, people, strict=True):
        if 1 < count < FEW_PEOPLE:
            yield (
                f"Class {name!r} has only {count} people, too few for its scores, intervals or probabilities "
                "to mean much."
            )


def unlike_training(X: Array, features: tuple[Feature, ...]) -> Iterator[str]:
    """For new rows: columns that are empty, or that seem to be in other units."""
    empty, outside = [], []
    for values, feature in zip(X.T, features, strict=True):
        if not len(known := values[~np.isnan(values)]):
            empty.append(feature.name)
        elif feature.extremes and np.mean((known < feature.extremes[0]) | (known > feature.extremes[1])) > 0.5:
            outside.append(feature.name)
    if empty:
        yield f"These columns are empty in the new rows, and get their training median: {listing(empty, 10)}."
    if outside:
        yield f"Most new values lie outside the training range in: {listing(outside, 10)}. Check the units."
