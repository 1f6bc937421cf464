"""The weightings of the features that `auto` uses, and how much they flatter a held-out person.

Two of the views are learnt from everyone's label. A score that leaves a person out of the regression alone has still
seen their label through the view, and with many features that alone can turn noise into an AUC of 0.8.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pdx.core.arrays import Array, mean_by, renumber
from pdx.core.targets import Target

VIEWS = 3
_TINY = 1e-10


@dataclass(frozen=True)
class Views:
    """Three weightings of the features: equal; by how their level goes with the label; and their level or spread."""

    means: Array
    """People by features, around the mean of all rows."""
    squares: Array
    """The same for the squares."""
    variance: Array
    precision: Array
    """Each feature's weight in the equal view."""
    target: Target
    shares: Array

    @classmethod
    def learn(cls, X: Array, people: Array, target: Target, shares: Array) -> "Views":
        sizes = np.bincount(people)
        averaging = sparse.csc_array((1 / sizes[people], people, np.arange(len(X) + 1)))
        deviations = X - X.mean(axis=0)
        means = averaging @ deviations
        squares = averaging @ np.square(deviations, out=deviations)
        # The unit is the variance between people, but no less than averaging noise alone would leave.
        variance = sizes @ squares / len(X)
        noise = variance * np.mean(1 / sizes)
        unit = np.maximum(means.var(axis=0), noise)
        precision = np.where(unit > _TINY, 1 / (unit + _TINY), 0)
        return cls(means, squares, variance, precision, target, shares)

    def factors(self) -> Array:
        """Views by features. After these factors, the mean squared distance between recordings is 1."""
        level = self._relevance(self.means)
        spread = self._relevance(self.squares)
        return np.sqrt(self._weights(np.array([np.ones_like(level), level, level + spread])))

    def flattery(self, gammas: Array, duals: Array) -> Array:
        """How much of each person's held-out score is owed to their own part in the views.

        `duals` and the result are views by gammas by ridges by people by outputs. To first order, only the person's
        kernel with the others changes when the view is learnt without them.
        """
        factors = self.factors()
        level = self._relevance_without_each(self.means)
        spread = self._relevance_without_each(self.squares)
        flattery = np.zeros_like(duals)
        for view, emphasis in [(1, level), (2, level + spread)]:
            with_them = self._distances(np.broadcast_to(factors[view] ** 2, emphasis.shape))
            without_them = self._distances(self._weights(emphasis))
            for position, gamma in enumerate(gammas):
                change = np.exp(-gamma * with_them) - np.exp(-gamma * without_them)
                # A change that is the same for all the others does nothing, as their duals would sum to 0.
                np.fill_diagonal(change, 0)
                change -= change.sum(axis=1, keepdims=True) / max(len(change) - 1, 1)
                np.fill_diagonal(change, 0)
                flattery[view, position] = change @ duals[view, position]
        return flattery

    def _weights(self, emphasis: Array) -> Array:
        weights = self.precision * emphasis
        mean_squared_distance = 2 * (weights @ self.variance)
        return weights / (mean_squared_distance[:, None] + _TINY)

    def _distances(self, weights: Array) -> Array:
        """The mean squared distance between two people's recordings, under the weights of the first."""
        own = np.vecdot(weights, self.squares)[:, None]
        return own - 2 * (weights * self.means) @ self.means.T + weights @ self.squares.T

    def _relevance(self, by_person: Array) -> Array:
        """The share of each column's variance that the label explains."""
        centred = by_person - self.shares @ by_person
        if self.target.task == "regression":
            explained = (self.shares * self._standardised_label() @ centred) ** 2
        else:
            explained = (mean_by(renumber(self.target.values), centred) ** 2).mean(axis=0)
        return explained / (self.shares @ centred**2 + _TINY)

    def _relevance_without_each(self, by_person: Array) -> Array:
        """People by columns: the relevance if that person's label were unknown."""
        centred = by_person - self.shares @ by_person
        if self.target.task == "regression":
            products = (self.shares * self._standardised_label())[:, None] * centred
            explained = (products.sum(axis=0) - products) ** 2
        else:
            labels = renumber(self.target.values)
            class_means = mean_by(labels, centred)
            classes = len(class_means)
            own_means = class_means[labels]
            others = np.maximum(np.bincount(labels) - 1, 1)
            shifts = (own_means - centred) / others[labels, None]
            gain = 2 * shifts * own_means + shifts**2 * (classes - 1) / classes
            explained = np.maximum((class_means**2).mean(axis=0) + gain / classes, 0)
        return explained / (self.shares @ centred**2 + _TINY)

    def _standardised_label(self) -> Array:
        deviations = self.target.values - self.shares @ self.target.values
        return deviations / np.sqrt(self.shares @ deviations**2 + _TINY)
