"""The neuro-fuzzy classifier with linguistic hedges (Cetişli 2010).

A rule fires with strength ∏ⱼ μⱼ(xⱼ)^pⱼ, where μ is Gaussian and the hedge p says how much the feature matters.
A class's output is its rules' share of all the firing. Training minimises the squared error by L-BFGS.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from pdx.arrays import Array


def cluster(X: Array, count: int, seed: int) -> tuple[Array, Array]:
    """k-means: the centres that have rows, and each row's centre."""
    from scipy.cluster.vq import kmeans2

    with warnings.catch_warnings(action="ignore"):  # empty clusters are dropped below
        centres, nearest = kmeans2(X, min(count, len(X)), minit="points", rng=seed)
    used, nearest = np.unique(nearest, return_inverse=True)
    return centres[used], nearest


def as_scores(probabilities: Array) -> Array:
    """On the scale of the ±1 targets."""
    return 2 * (probabilities[:, 1:] if probabilities.shape[1] == 2 else probabilities) - 1


@dataclass(frozen=True)
class Rules:
    centres: Array
    log_widths: Array
    hedges: Array
    outcomes: Array
    """Rules by classes: 1 for the class that each rule concludes."""

    @classmethod
    def clustered(cls, X: Array, y: Array, classes: int, per_class: int, seed: int) -> "Rules":
        centres, widths, concluded = [], [], []
        for label in np.unique(y):
            own = X[y == label]
            for index, centre in enumerate((found := cluster(own, per_class, seed))[0]):
                centres.append(centre)
                widths.append(own[found[1] == index].std(axis=0))
                concluded.append(label)
        # A cluster of one or two rows has no spread of its own.
        log_widths = np.log(np.maximum(widths, np.where(X.std(axis=0) > 0, X.std(axis=0) / 4, 1)))
        return cls(np.array(centres), log_widths, np.full_like(log_widths, 0.5), np.eye(classes)[concluded])

    def scores(self, X: Array) -> Array:
        return as_scores(self._fire(X) @ self.outcomes)

    def _fire(self, X: Array) -> Array:
        sharpness = self.hedges * np.exp(-2 * self.log_widths)
        pull = sharpness * self.centres
        return softmax(X @ pull.T - (X * X @ sharpness.T + np.vecdot(pull, self.centres)) / 2, axis=1)

    def error(self, X: Array, y: Array) -> tuple[float, dict[str, Array]]:
        """The mean squared error, and its gradient in each parameter."""
        share = self._fire(X)
        miss = share @ self.outcomes - (y[:, None] == np.arange(self.outcomes.shape[1]))
        by_share = miss @ self.outcomes.T / len(X)
        by_strength = share * (by_share - np.vecdot(by_share, share)[:, None])
        # Sums over rows of by_strength·(x − c) and by_strength·(x − c)², without a rows × rules × features array.
        total, first, second = by_strength.sum(axis=0)[:, None], by_strength.T @ X, by_strength.T @ (X * X)
        precision = np.exp(-2 * self.log_widths)
        offsets = precision * (first - total * self.centres)
        squares = precision * (second - 2 * first * self.centres + total * self.centres**2)
        gradient = {"centres": self.hedges * offsets, "log_widths": self.hedges * squares, "hedges": -squares / 2}
        return float(np.sum(miss**2) / (2 * len(X))), gradient

    def trained(self, X: Array, y: Array, epochs: int, free: tuple[str, ...]) -> "Rules":
        from scipy.optimize import minimize

        def unpack(vector: Array) -> "Rules":
            return replace(self, **dict(zip(free, vector.reshape(len(free), *self.centres.shape), strict=True)))

        def objective(vector: Array) -> tuple[float, Array]:
            error, gradient = unpack(vector).error(X, y)
            return error, np.ravel([gradient[name] for name in free])

        limits = {"centres": (None, None), "log_widths": (-50, 50), "hedges": (0, None)}
        bounds = [limits[name] for name in free for _ in range(self.centres.size)]
        start = np.ravel([getattr(self, name) for name in free])
        return unpack(minimize(objective, start, jac=True, bounds=bounds, options={"maxiter": epochs}).x)


def hedges(X: Array, y: Array) -> Array:
    """Each feature's hedges, summed over one rule a class, when the hedges alone are trained."""
    return Rules.clustered(X, y, y.max() + 1, 1, 0).trained(X, y, 50, ("hedges",)).hedges.sum(axis=0)
