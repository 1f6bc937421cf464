"""Permutation importance: what a held-out score loses when a feature's values are shuffled between people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import RandomState
from scipy.special import stdtrit

from pdx.core.arrays import Array, renumber
from pdx.core.targets import Classes, Target
from pdx.statistics import auc
from pdx.statistics.binomial import ALPHA
from pdx.statistics.cases import Cases
from pdx.statistics.intervals import FEWEST_PEOPLE

NEAR_COPY = 0.9
"""The absolute rank correlation from which features count as near-copies."""


def near_copies(X: Array) -> Array:
    """For each column, the first column of its group of near-copies.

    A model can read a shuffled feature from its near-copy, so that neither would seem to matter. Groups are merged
    while their mean absolute rank correlation reaches `NEAR_COPY`. The order of the rows changes nothing.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    columns = X.shape[1]
    if columns == 1:
        return np.zeros(1, int)
    ranks = np.column_stack([_centred_ranks(values) for values in X.T])
    products = ranks.T @ ranks
    lengths = np.sqrt(np.maximum(products.diagonal(), 1))
    distances = 1 - np.abs(products / np.outer(lengths, lengths))
    tree = linkage(distances[np.triu_indices(columns, 1)].clip(0), "average")
    clusters = fcluster(tree, 1 - NEAR_COPY, "distance")
    _, first_columns, groups = np.unique(clusters, return_index=True, return_inverse=True)
    return first_columns[groups]


def _centred_ranks(values: Array) -> Array:
    """How many values lie below each, less how many lie above. Whole numbers add up alike in any order."""
    is_known = ~np.isnan(values)
    _, places, counts = np.unique(values[is_known], return_inverse=True, return_counts=True)
    below = counts.cumsum() - counts
    above = counts.sum() - counts.cumsum()
    ranks = np.zeros(len(values))
    ranks[is_known] = (below - above)[places]
    return ranks


def donor_rows(people: Array, rng: RandomState) -> Array:
    """For each row, the row whose values it takes in one shuffle. All of a person's rows take from one person."""
    people = renumber(people)
    sizes = np.bincount(people)
    starts = sizes.cumsum() - sizes
    by_person = np.lexsort([rng.random_sample(len(people)), people])
    donors = rng.permutation(len(sizes))[people[by_person]]
    # A donor with fewer rows gives some of them twice.
    places = (np.arange(len(people)) - starts[people[by_person]]) % sizes[donors]
    rows = np.empty(len(people), int)
    rows[by_person] = by_person[starts[donors] + places]
    return rows


def merit(target: Target, scores: Array, sites: Array | None = None) -> tuple[float, Array]:
    """The AUC, or minus the mean absolute error; and how far each case moves it."""
    if isinstance(target, Classes):
        against_rest = list(zip(target.membership().T, scores.T, strict=True))
        area = sum(auc.area_under_curve(*pair, sites) for pair in against_rest) / target.outputs
        return area, np.sum([auc.contributions(*pair, sites) for pair in against_rest], axis=0) / target.outputs
    errors = np.abs(scores[:, 0] - target.values)
    return -errors.mean(), (errors.mean() - errors) / len(errors)


def importances(repeats: Sequence[Cases], shuffled: Sequence[Array], correction: float) -> tuple[Array, Array]:
    """Each feature's importance, and half the width of its 95% interval.

    A person's parts in the real and the shuffled score are paired, and averaged over the shuffles and repeats. So
    more shuffles remove only the luck of shuffling, and the interval still counts people.

    Args:
        repeats: Each repeat's tested cases, with their real scores.
        shuffled: For each repeat, the scores after shuffling: features by shuffles by cases by outputs.
        correction: The factor on the variance, as in `Uncertainty`.
    """
    features = len(shuffled[0])
    groups = max(cases.groups.max() for cases in repeats) + 1
    losses = np.zeros(features)
    influence = np.zeros((features, groups))
    for cases, by_feature in zip(repeats, shuffled, strict=True):
        real, real_parts = merit(cases.target, cases.scores, cases.sites)
        for feature, by_shuffle in enumerate(by_feature):
            merits, parts = zip(*(merit(cases.target, scores, cases.sites) for scores in by_shuffle), strict=True)
            losses[feature] += np.mean(real - np.array(merits))
            influence[feature] += np.bincount(cases.groups, np.mean(real_parts - np.array(parts), axis=0), groups)
    losses /= len(repeats)
    influence /= len(repeats)

    people = _fewest_people(repeats)
    if people < FEWEST_PEOPLE:
        return losses, np.full(features, np.nan)
    variance = correction * np.vecdot(influence, influence) * people / (people - 1)
    return losses, stdtrit(people - 1, 1 - ALPHA / 2) * np.sqrt(variance)


def _fewest_people(repeats: Sequence[Cases]) -> int:
    """How many people were tested: of the smallest class, where there are classes."""
    groups = np.concatenate([cases.groups for cases in repeats])
    labels = np.concatenate([cases.target.values for cases in repeats])
    tested = replace(repeats[0].target, values=labels)
    return int(np.count_nonzero(tested.counts_by(groups), axis=0).min())
