"""How a model file recognises rows that trained it, although it must not tell whether one person took part.

The rows are put in the order of their hashes, and neighbours from two people are hashed together. A table that has many
of those rows has some of the same neighbours. One person's rows match nothing.
"""

from collections.abc import Iterator
from hashlib import sha256
from itertools import islice, pairwise
from math import ceil

import numpy as np

from pdx.core.arrays import Array

_MOST_PAIRS = 1000
_COARSE_STEPS = 128  # about two significant digits
_MOST_COARSE_COLUMNS = 32
_HASH_LENGTH = 16
_FEWEST_BITS = 80
"""A row with less information, such as a few ratings, could be guessed from its hash, or be a stranger's too."""


def hashed_pairs(X: Array, groups: Array) -> tuple[str, ...]:
    """What a model file keeps of these training rows. `groups` are the people, merged where they share a row."""
    digests: list[str] = []
    for rows in _versions(X):
        is_telling = _bits(rows) >= _FEWEST_BITS
        owners = groups[is_telling]
        of_two_people = (digest for one, other, digest in _neighbours(rows[is_telling]) if owners[one] != owners[other])
        digests += islice(of_two_people, _MOST_PAIRS)
    return tuple(sorted(digests))


def trained_rows(X: Array, pairs: tuple[str, ...]) -> list[int]:
    """Those of a cohort's rows that are known to have trained the model. Others may have too."""
    if not pairs:
        return []
    known = set(pairs)
    found: set[int] = set()
    for rows in _versions(X):
        for one, other, digest in _neighbours(rows):
            if digest in known:
                found.update((one, other))
    return sorted(found)


def _versions(X: Array) -> list[Array]:
    """The rows as they are, and as many of them would still be after a loss of digits."""
    some_columns = X[:, :: ceil(X.shape[1] / _MOST_COARSE_COLUMNS)]
    fractions, exponents = np.frexp(some_columns)
    coarse = np.ldexp(np.round(fractions * _COARSE_STEPS) / _COARSE_STEPS, exponents)
    return [X, coarse]


def _bits(X: Array) -> Array:
    """How surprising each row is, by how rare its values are in their columns."""
    bits = np.zeros(len(X))
    for column in X.T:
        _, positions, counts = np.unique(column, return_inverse=True, return_counts=True)
        bits += np.log2(len(X) / counts[positions])
    return bits


def _neighbours(X: Array) -> Iterator[tuple[int, int, str]]:
    """The positions of two different rows, and their joint hash."""
    with np.errstate(over="ignore"):
        rounded = X.astype("<f4")  # a spreadsheet may change the last digits
    position_of = {sha256(row.tobytes()).digest(): position for position, row in enumerate(rounded)}
    for first, second in pairwise(sorted(position_of)):
        yield position_of[first], position_of[second], sha256(first + second).hexdigest()[:_HASH_LENGTH]
