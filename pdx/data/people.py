"""Whose recording each row is, and which rows a split must keep together."""

import re
from dataclasses import dataclass

import numpy as np

from pdx.arrays import Array
from pdx.data.table import Column, Table, Words
from pdx.errors import InputError


@dataclass(frozen=True)
class People:
    codes: Array
    subjects: tuple[str, ...]
    known: bool

    @classmethod
    def independent(cls, rows: int) -> "People":
        return cls(np.arange(rows), tuple(map(str, range(rows))), known=False)


def read_people(table: Table, column: Column | None, pattern: str | None) -> People:
    if column is None:
        return People.independent(len(table))
    words = column.words if pattern is None else _extract(table, column, pattern)
    if (words.codes < 0).any():
        raise InputError(
            f"{table.place(words.first_row(-1), column)}: the person is missing. "
            "Fill it in on every row, or delete the row."
        )
    return People(words.codes, tuple(words.spellings), known=True)


def _extract(table: Table, column: Column, pattern: str) -> Words:
    try:
        regex = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"--subject-pattern '{pattern}' is not a regular expression: {error}.") from None
    found = []
    for code, text in enumerate(column.words.spellings):
        match = regex.search(text)
        if not (person := match and match[min(regex.groups, 1)]):
            raise InputError(
                f"{table.place(column.words.first_row(code), column)}: --subject-pattern '{pattern}' "
                f"finds nobody in {text!r}. Correct the pattern or the cell."
            )
        found.append(person)
    return Words.merged(column.words.codes, found)


def in_order_of_appearance(keys: Array) -> Array:
    _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]


def fingerprints(X: Array) -> Array:
    """64 bits for each row, equal for equal rows. Two of a million others agree once in 40 million tables."""
    weights = np.random.SeedSequence(0).generate_state(X.shape[1], np.uint64)
    prints = []
    for block in np.array_split(X, X.size // 2**16 + 1):
        bits = block.view(np.uint64) + weights
        for _ in range(2):
            bits ^= bits >> np.uint64(32)
            bits *= np.uint64(0x9E3779B97F4A7C15)
        prints.append((bits ^ bits >> np.uint64(32)).sum(axis=1))
    return np.concatenate(prints)


def merge_twins(people: People, twins: Array) -> Array:
    """People, merged wherever they share an identical row."""
    if not people.known:
        return twins
    owner = np.empty(twins.max() + 1, int)
    owner[twins] = people.codes
    if np.array_equal(owner[twins], people.codes):
        return people.codes
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(twins)), (people.codes, owner[twins])), shape=(len(people.subjects),) * 2)
    return in_order_of_appearance(csgraph.connected_components(links, directed=False)[1][people.codes])
