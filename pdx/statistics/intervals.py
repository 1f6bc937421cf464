"""95% intervals that count people, because a person's recordings and repeated tests are not independent.

The intervals are of the score type: they ask which true values could have given the observed one. So a perfect score
has an interval too. `bench/coverage.py` measures how often they cover the truth.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from pdx.core.arrays import Array
from pdx.statistics import auc, drift
from pdx.statistics.binomial import ALPHA, FEWEST_PEOPLE, exact_interval, wilson_interval
from pdx.statistics.cases import Cases, Confusion
from pdx.statistics.metrics import Metric, ratio
from pdx.statistics.metrics.base import Spread, measure

MOST_BLOCKS = 300
"""Beyond this many people, influence is kept for blocks of people: the same spread at a bounded cost."""
_FEWEST_BLOCKS_A_CLASS = 20
_ROUNDING = 1e-12


class Nesting(NamedTuple):
    """A score's place among those of a model and of the same model with one more input."""

    family: str
    """The same for all of them."""
    direction: int
    """0 for the smaller model. For a larger one, 1 if a useful input raises the score, and −1 if it lowers it."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    influence: Array
    """How far each block of people moves the value. Two models' influences show how alike their errors are."""
    fewest_people: float
    """Of the smallest class that was tested."""
    from_people: float = 1
    """The share of the interval's width that would be left if the threshold did not drift."""
    nesting: Nesting | None = None

    @classmethod
    def certain(cls, value: float, blocks: int) -> "Estimate":
        return cls(value, value, value, np.zeros(blocks), 0)


@dataclass(frozen=True)
class Blocks:
    """The people of a table, each in a block that holds one class."""

    of_group: Array
    strata: Array
    """Of each block."""

    @classmethod
    def of(cls, group_strata: Array) -> "Blocks":
        strata = np.unique(group_strata)
        most = MOST_BLOCKS
        if len(group_strata) > MOST_BLOCKS:
            most = max(MOST_BLOCKS // len(strata), _FEWEST_BLOCKS_A_CLASS)
        of_group = np.empty(len(group_strata), int)
        block_strata: list[int] = []
        for stratum in strata:
            members = np.flatnonzero(group_strata == stratum)
            of_group[members] = len(block_strata) + np.arange(len(members)) % most
            block_strata += [stratum] * min(len(members), most)
        return cls(of_group, np.array(block_strata))

    def __len__(self) -> int:
        return len(self.strata)

    def totals(self, of_groups: Array) -> Array:
        totals = np.zeros((len(self), *of_groups.shape[1:]))
        np.add.at(totals, self.of_group, of_groups)
        return totals


def effective_count(weights: Array) -> Array:
    """How many equal people are worth as much as people with these weights, down the first axis (Kish 1965)."""
    return ratio(weights.sum(axis=0) ** 2, (weights**2).sum(axis=0))


class Uncertainty:
    """The intervals of one model's tests.

    Args:
        repeats: Each repeat's tested cases.
        blocks: Of all the groups that the cases' codes may name.
        tested_also_train: False for an outside cohort, whose people train no model.
    """

    def __init__(self, repeats: list[Cases], blocks: Blocks, *, tested_also_train: bool) -> None:
        self.repeats = repeats
        self.blocks = blocks
        self.tested_also_train = tested_also_train

        self._groups = np.concatenate([cases.groups for cases in repeats])
        self._truth = np.concatenate([cases.target.values for cases in repeats])
        self._predicted = np.concatenate([cases.predicted for cases in repeats])
        self._cases_by_group = np.bincount(self._groups, minlength=len(blocks.of_group))

    @cached_property
    def by_group(self) -> Confusion:
        classes = self.repeats[0].classes.count

        def count(labels: Array, weights: Array | None = None) -> Array:
            counts = np.bincount(self._groups * classes + labels, weights, len(self.blocks.of_group) * classes)
            return counts.reshape(-1, classes).astype(float)

        return Confusion(count(self._truth, self._truth == self._predicted), count(self._truth), count(self._predicted))

    @cached_property
    def matrix(self) -> Array:
        return np.sum([cases.confusion_matrix() for cases in self.repeats], axis=0)

    @cached_property
    def _counts_by_class(self) -> Array:
        """Groups by classes. A continuous label counts as one class."""
        tested = replace(self.repeats[0].target, values=self._truth)
        return tested.counts_by(self._groups)

    @cached_property
    def people_of_class(self) -> Array:
        return effective_count(self._counts_by_class)

    @cached_property
    def correction(self) -> float:
        """The factor on each variance.

        In cross-validation every pair of people counts twice: each trains the model that tests the other. Without
        a signal this doubles the variance, and with one it adds less. A hold-out has only a share of those pairs.
        """
        if not self.tested_also_train:
            return 1.0
        return 1 + np.count_nonzero(self._cases_by_group) / len(self.blocks.of_group)

    def has_enough_people(self, metric: Metric) -> bool:
        """A proportion rests on the people whom it is a share of, and any other metric on each tested class."""
        counts = metric.function(self.by_group).bottom if metric.is_proportion else self._counts_by_class
        people = np.count_nonzero(counts, axis=0)
        return bool(np.all((people == 0) | (people >= FEWEST_PEOPLE)))

    def measured(self, metric: Metric) -> Estimate:
        """The metric's mean over the repeats in which it is defined, with its interval."""
        values = measure(self.repeats, [metric])[metric.name]
        defined = values[~np.isnan(values)]
        return self.estimate(metric, float(defined.mean()) if len(defined) else np.nan)

    def estimate(self, metric: Metric, value: float) -> Estimate:
        """The interval of a metric whose mean over the repeats is `value`. It is NaN if too few people decide that."""
        fewest_people = float(np.nanmin(self.people_of_class))
        undefined = Estimate(value, np.nan, np.nan, np.zeros(len(self.blocks)), fewest_people)
        if np.isnan(value) or not self.has_enough_people(metric):
            return undefined
        from_people = 1.0
        if metric.name == "auc":
            influence, low, high = self._of_auc()
        elif metric.takes == "cases":
            influence = self._influence_on_cases(metric, value)
            if _is_moved_by_few(influence):
                return undefined
            influence = self._centred(influence)
            margin = self._margin(influence)
            low = value - margin
            high = value + margin
            if metric.limits:
                low, high = metric.limits(Spread(value, margin, self.correction, self.repeats))
        else:
            influence = self._influence_on_confusion(metric)
            low, high = self._of_proportions(metric) if metric.is_proportion else self._from_recalls(metric)
            steady_width = high - low
            fall, rise = self._from_drift(metric)
            low = value - np.hypot(max(value - low, 0), fall)
            high = value + np.hypot(max(high - value, 0), rise)
            from_people = float(steady_width / (high - low)) if high > low else 1.0
        low = np.clip(low, metric.low, value)
        high = np.clip(high, value, metric.high)
        return Estimate(value, float(low), float(high), influence, fewest_people, from_people)

    def _binomial(self, share: Array, people: Array) -> tuple[Array, Array]:
        if self.tested_also_train:
            return wilson_interval(share, people / self.correction)
        return exact_interval(share, people)

    def _of_proportions(self, metric: Metric) -> tuple[float, float]:
        tops, bottoms = metric.function(self.by_group)
        shares = ratio(tops.sum(axis=0), bottoms.sum(axis=0))
        lows, highs = self._binomial(shares, effective_count(bottoms))
        if bottoms.sum() > self.matrix.sum():  # the classes' shares count the same cases, and so move together
            return lows.mean(), highs.mean()
        below = np.linalg.norm(shares - lows) / len(shares)
        above = np.linalg.norm(highs - shares) / len(shares)
        return shares.mean() - below, shares.mean() + above

    def _from_recalls(self, metric: Metric) -> tuple[float, float]:
        """Move each class's recall to its limits."""
        moves = []
        for label in np.flatnonzero(self.matrix.sum(axis=1)).tolist():
            recall = self.matrix[label, label] / self.matrix[label].sum()
            limits = self._binomial(recall, self.people_of_class[label])
            moves.append([_with_recall(self.matrix, label, limit) for limit in limits])
        fall, rise = self._effects(metric, moves)
        pooled = float(metric.of_confusion(Confusion.of_matrix(self.matrix)))
        return pooled - fall, pooled + rise

    @cached_property
    def _odds_factors(self) -> dict[int, float]:
        """Between held-out sites, the calls differ by the site. As on a cohort, the trained models are then given."""
        return drift.odds_factors(self.repeats) if self.repeats[0].sites is None else {}

    def _from_drift(self, metric: Metric) -> tuple[float, float]:
        """How far the metric falls and rises when the threshold of each class is moved to its limits."""
        moves = []
        for label, factor in self._odds_factors.items():
            moves.append([_with_odds(self.matrix, label, limit) for limit in (1 / factor, factor)])
        return self._effects(metric, moves)

    def _effects(self, metric: Metric, moves: list[list[Array]]) -> tuple[float, float]:
        """The fall and the rise from pairs of moved matrices, added in quadrature (Zou and Donner 2008)."""
        pooled = metric.of_confusion(Confusion.of_matrix(self.matrix))
        falls = []
        rises = []
        for moved in moves:
            changes = np.append(metric.of_confusion(Confusion.of_matrix(np.stack(moved))) - pooled, 0)
            falls.append(np.nanmin(changes))
            rises.append(np.nanmax(changes))
        return float(np.linalg.norm(falls)), float(np.linalg.norm(rises))

    def _of_auc(self) -> tuple[Array, float, float]:
        """With several classes, the mean of each class's limits against the rest."""
        classes = self.repeats[0].classes.count
        influences = []
        limits = []
        for output, label in enumerate(range(classes) if classes > 2 else [1]):
            area, influence = self._area_and_influence(output)
            positives, negatives = self._people_compared(output, label)
            if min(positives, negatives) < FEWEST_PEOPLE and self.repeats[0].sites is not None:
                return influence, np.nan, np.nan
            # The formula assumes that both classes' scores spread alike. Where the data show more, they decide.
            assumed = auc.variance(area, positives, negatives)
            excess = max(1, influence @ influence / assumed) if assumed > 0 else 1
            limits.append(auc.score_interval(area, positives, negatives, self.correction * excess))
            influences.append(influence)
        low, high = np.mean(limits, axis=0)
        return np.mean(influences, axis=0), low, high

    def _people_compared(self, output: int, label: int) -> tuple[float, float]:
        """How many equal members of the class, and others, its AUC rests on."""
        cases = self.repeats[0]
        if cases.sites is None:
            members = self.by_group.actual[:, label]
            return float(effective_count(members)), float(effective_count(self.by_group.total[:, 0] - members))
        is_positive, _ = cases.one_against_rest()[output]
        weights = np.zeros(len(cases))
        for rows, share in auc.comparable(is_positive, cases.sites):
            own = is_positive[rows]
            weights[rows] = share / np.where(own, own.sum(), (~own).sum())
        counts = [effective_count(np.bincount(cases.groups, weights * side)) for side in (is_positive, ~is_positive)]
        return float(counts[0]), float(counts[1])

    def _area_and_influence(self, output: int) -> tuple[float, Array]:
        areas = []
        influence = np.zeros(len(self.blocks))
        for cases in self.repeats:
            is_positive, scores = cases.one_against_rest()[output]
            areas.append(auc.area_under_curve(is_positive, scores, cases.sites))
            blocks = self.blocks.of_group[cases.groups]
            influence += np.bincount(blocks, auc.contributions(is_positive, scores, cases.sites), len(self.blocks))
        return float(np.nanmean(areas)), influence / np.isfinite(areas).sum()

    @cached_property
    def _confusion_without_each_block(self) -> Confusion:
        counts = (self.by_group.correct, self.by_group.actual, self.by_group.predicted)
        return Confusion(*(of_groups.sum(axis=0) - self.blocks.totals(of_groups) for of_groups in counts))

    def _influence_on_confusion(self, metric: Metric) -> Array:
        return self._centred(-metric.of_confusion(self._confusion_without_each_block))

    def _influence_on_cases(self, metric: Metric, value: float) -> Array:
        if metric.influence is None:
            return value - self._without_each_block(metric)
        by_repeat = []
        for cases in self.repeats:
            of_cases = metric.influence(cases)
            if np.isfinite(of_cases).all():
                by_repeat.append(np.bincount(self.blocks.of_group[cases.groups], of_cases, len(self.blocks)))
        return np.mean(by_repeat, axis=0) if by_repeat else np.zeros(len(self.blocks))

    def _without_each_block(self, metric: Metric) -> Array:
        values = np.full((len(self.blocks), len(self.repeats)), np.nan)
        for repeat, cases in enumerate(self.repeats):
            blocks = self.blocks.of_group[cases.groups]
            values[:, repeat] = metric.function(cases)
            for block in np.unique(blocks):
                values[block, repeat] = metric.function(cases[blocks != block])
        return ratio(np.nansum(values, axis=1), np.isfinite(values).sum(axis=1))

    @cached_property
    def _tested_blocks_by_class(self) -> list[Array]:
        is_tested = self.blocks.totals(self._cases_by_group) > 0
        return [np.flatnonzero(is_tested & (self.blocks.strata == one)) for one in np.unique(self.blocks.strata)]

    def _centred(self, influence: Array) -> Array:
        """The class sizes are fixed, so only a block's difference from the others of its class counts."""
        centred = np.zeros(len(influence))
        for blocks in self._tested_blocks_by_class:
            blocks = blocks[np.isfinite(influence[blocks])]
            if len(blocks):
                centred[blocks] = influence[blocks] - influence[blocks].mean()
        return centred

    def _margin(self, influence: Array) -> float:
        """Half the width of a symmetric interval."""
        fewest_blocks = min(len(blocks) for blocks in self._tested_blocks_by_class if len(blocks))
        if fewest_blocks < 2:
            return np.nan
        squares = influence**2
        variance = self.correction * squares.sum() * fewest_blocks / (fewest_blocks - 1)
        # Where a few people make up most of the variance, it is known no better than from those few.
        freedom = np.fmin(fewest_blocks - 1, 2 * effective_count(squares))
        return float(stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance))


def _is_moved_by_few(influence: Array) -> bool:
    """As the correlation within a person is, where only two people have a second recording."""
    sizes = np.abs(influence)
    return bool(0 < np.count_nonzero(sizes > _ROUNDING * sizes.max()) < FEWEST_PEOPLE)


def _with_recall(matrix: Array, label: int, recall: Array) -> Array:
    """The matrix with another recall for one class, whose errors keep their proportions."""
    errors = matrix[label].astype(float)
    errors[label] = 0
    if not errors.any():
        errors = np.where(np.arange(len(errors)) == label, 0.0, 1.0)
    size = matrix[label].sum()
    moved = matrix.astype(float)
    moved[label] = (1 - recall) * size * errors / errors.sum()
    moved[label, label] = recall * size
    return moved


def _with_odds(matrix: Array, label: int, factor: float) -> Array:
    """The matrix with the odds of calling one class multiplied by a factor. The classes keep their sizes."""
    moved = matrix.astype(float)
    moved[:, label] *= factor
    growth = ratio(moved.sum(axis=1), matrix.sum(axis=1))
    return moved / np.nan_to_num(growth, nan=1)[:, None]
