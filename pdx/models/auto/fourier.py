"""Gaussian kernels without centres, so that a fitted model need not keep any row.

For a standard normal direction ω and the angle t = √(2γ)·ω·x, the wave cos t + sin t is a random Fourier feature:
the product of two rows' waves has the mean exp(−γ·d²). The part of a wave that is constant or linear in ω is
exp(−γ‖x‖²)·(1 + t), and its share of that mean is known exactly. That part gets features of its own, and only the
remainder is left to chance, so a few hundred directions do the work of many thousands.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pdx.core.arrays import Array, chunks
from pdx.models.stored import stored

CHUNK = 2**17
"""The entries of a chunk of rows, or of their angles, that are held at once."""


class Terms(NamedTuple):
    """One kernel's weights, with a column for each output."""

    waves: Array
    slopes: Array
    height: Array
    """The slopes and the height make a linear function, which is multiplied by exp(−γ‖x‖²)."""


@dataclass(frozen=True)
class FourierFeatures:
    directions: Array
    """Columns by directions."""
    exact_columns: Array
    """The columns whose linear part has a feature of its own."""
    is_rough: bool = False
    """Take the cosines in single precision, which is many times quicker and right to about six digits."""

    def __len__(self) -> int:
        return self.directions.shape[1] + len(self.exact_columns) + 1

    def __call__(self, X: Array, gammas: Array, averaging: sparse.csc_array) -> Iterator[Array]:
        """For each gamma, `averaging` times the rows' features, whose inner products estimate exp(−gamma·d²)."""
        columns, count = self.directions.shape
        projections = X @ self.directions
        if len(self.exact_columns) == columns:
            exact = X
            exact_projections = projections
        else:
            exact = X[:, self.exact_columns]
            exact_projections = exact @ self.directions[self.exact_columns]
        if self.is_rough:
            projections = projections.astype(np.float32)
        squared_norms = np.vecdot(X, X)

        # Each term is averaged before the terms are combined, as there are then fewer rows.
        for gamma in gammas:
            frequency = sqrt(2 * gamma)
            envelope = np.exp(-gamma * squared_norms)
            heights = averaging @ envelope[:, None]
            linear = averaging.copy()
            linear.data *= np.repeat(frequency * envelope, np.diff(averaging.indptr))
            remainders = averaging @ _waves(frequency * projections)
            remainders -= linear @ exact_projections
            remainders -= heights
            remainders /= sqrt(count)
            yield np.hstack([remainders, linear @ exact, heights])

    def terms(self, weights: Array, gamma: float) -> Terms:
        """The function that these weights on the features make, in a form that is quicker to evaluate."""
        columns, count = self.directions.shape
        waves = weights[:count] / np.sqrt(count)
        slopes = np.zeros((columns, weights.shape[1]))
        taken_from_waves = (self.directions @ waves)[self.exact_columns]
        slopes[self.exact_columns] = np.sqrt(2 * gamma) * (weights[count:-1] - taken_from_waves)
        return Terms(waves, slopes, height=weights[-1] - waves.sum(axis=0))


@stored("fourier_ensemble", state=["directions", "views", "gammas", "waves", "slopes", "heights", "intercept"])
@dataclass(frozen=True)
class FourierEnsemble:
    """A sum of kernels' terms. `waves`, `slopes` and `heights` each have an entry for each view and each gamma."""

    directions: Array
    views: Array
    """Each view's factor on each feature."""
    gammas: Array
    waves: Array
    slopes: Array
    heights: Array
    intercept: Array

    def scores(self, X: Array) -> Array:
        total = np.tile(self.intercept, (len(X), 1))
        for rows in chunks(len(X), max(self.directions.shape), CHUNK):
            for view in range(len(self.views)):
                total[rows] += self._scores_in_view(X[rows], view)
        return total

    def rough_scores(self, X: Array) -> Array:
        """The scores to about five digits. Cosines in single precision are many times quicker."""
        directions, views, gammas = (part.astype(np.float32) for part in (self.directions, self.views, self.gammas))
        return replace(self, directions=directions, views=views, gammas=gammas).scores(X.astype(np.float32))

    def _scores_in_view(self, X: Array, view: int) -> Array:
        X = X * self.views[view]
        projections = X @ self.directions
        squared_norms = np.vecdot(X, X)[:, None]
        total = np.zeros((len(X), len(self.intercept)))
        kernels = zip(self.gammas, self.waves[view], self.slopes[view], self.heights[view], strict=True)
        for gamma, waves, slopes, height in kernels:
            total += _waves(sqrt(2 * gamma) * projections) @ waves
            total += np.exp(-gamma * squared_norms) * (X @ slopes + height)
        return total


def _waves(angles: Array) -> Array:
    """cos + sin, for the price of one cosine."""
    return sqrt(2) * np.cos(angles - np.pi / 4)
