"""From chosen columns to the arrays of a Dataset."""

import hashlib

import numpy as np

from pdx.arrays import Array
from pdx.data.dataset import Dataset, Feature
from pdx.data.doubts import unlike_training
from pdx.data.layout import fold
from pdx.data.people import People, fingerprints, in_order_of_appearance, merge_twins
from pdx.data.table import Column, Table
from pdx.errors import InputError, listing


def encode(table: Table, columns: list[Column], features: tuple[Feature, ...]) -> tuple[Array, list[str]]:
    """The matrix, and notes on text that is not among a feature's levels."""
    notes, values = [], []
    for column, feature in zip(columns, features, strict=True):
        if not feature.levels:
            table.check_numbers(column)
            values.append(column.numbers)
            continue
        positions = {level: position for position, level in enumerate(feature.levels)}
        texts = [fold(text) for text in column.words.spellings]
        values.append(np.array([*(positions.get(text, np.nan) for text in texts), np.nan])[column.words.codes])
        if unseen := [repr(text) for text in texts if text not in positions]:
            notes.append(f"In {column}, values not seen in training count as missing: {listing(unseen, 5)}.")
    X = np.empty((len(table), len(values)))
    for start in range(0, len(X), 4096):  # in blocks that stay in the cache
        block = X[start : start + 4096]
        # Equal values get equal bits, for the hashes: adding zero turns -0.0 into 0.0.
        block[:] = np.array([column[start : start + 4096] for column in values]).T + 0.0
        block[np.isnan(block)] = np.nan
    return X, notes


def encode_new(table: Table, columns: list[Column], features: tuple[Feature, ...]) -> tuple[Array, list[str]]:
    """Rows that are to be scored by a model with these features."""
    X, notes = encode(table, columns, features)
    if (blank := np.all([np.isnan(column.values) for column in columns], axis=0)).any():
        raise InputError(f"{table.place(int(blank.argmax()))}: the row has no measurements. Fill it in, or delete it.")
    return X, [*notes, *unlike_training(X, features)]


def assemble(
    name: str,
    X: Array,
    features: tuple[Feature, ...],
    y: Array,
    classes: tuple[str, ...],
    people: People,
    notes: list[str],
) -> Dataset:
    twins = in_order_of_appearance(fingerprints(X))
    groups = merge_twins(people, twins)
    digest = hashlib.sha256(repr(X.shape).encode())
    for array in (X.astype("<f8", copy=False), y.astype("<i8"), people.codes.astype("<i8")):
        digest.update(array.data)
    return Dataset(
        name=name,
        X=X,
        features=features,
        y=y,
        classes=classes,
        people=people.codes,
        subjects=people.subjects,
        has_people=people.known,
        twins=twins,
        groups=groups,
        notes=(*notes, *twin_notes(people, twins, groups)),
        sha256=digest.hexdigest(),
    )


def twin_notes(people: People, twins: Array, groups: Array) -> list[str]:
    notes = []
    if repeats := len(twins) - int(twins.max()) - 1:
        notes.append(f"{repeats} of {len(twins)} rows repeat an earlier row; splits keep identical rows together.")
    if people.known and (count := int(groups.max()) + 1) < len(people.subjects):
        notes.append(f"Some people share an identical row, so {len(people.subjects)} people split as {count} groups.")
    return notes
