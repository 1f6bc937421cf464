"""The baseline that every model must beat, and the GA paper's rivals that scikit-learn lacks."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field
from scipy.special import softmax

from pdx.arrays import Array
from pdx.models.base import Fit, Model, Sample
from pdx.models.fuzzy import Rules, as_scores, cluster
from pdx.models.kernel_elm import fit_on_centres
from pdx.models.kernels import squared_distances
from pdx.models.network import KernelLayer, chunks
from pdx.models.preprocessing import Scale
from pdx.randomness import derive


@dataclass(frozen=True)
class Constant:
    answer: Array

    def scores(self, X: Array) -> Array:
        return np.repeat(self.answer, len(X), axis=0)


class Majority(Model):
    """Always the class with the most training rows."""

    scale: Scale = "none"

    def batch_size(self) -> int:
        return 50

    def learn(self, sample: Sample, seed: int) -> Fit:
        commonest = sample.classes - 1 - np.bincount(sample.y, minlength=sample.classes)[::-1].argmax()
        return Fit(Constant(as_scores(np.eye(sample.classes)[[commonest]])))


class AnfisLH(Model):
    """Neuro-fuzzy classifier with linguistic hedges."""

    rules: int = Field(3, ge=1, le=100)
    """Rules for each class, started from k-means clusters."""
    epochs: int = Field(100, ge=1)
    """L-BFGS iterations on the centres, widths and hedges."""

    def learn(self, sample: Sample, seed: int) -> Fit:
        start = Rules.clustered(sample.X, sample.y, sample.classes, self.rules, derive(seed, "clusters"))
        return Fit(start.trained(sample.X, sample.y, self.epochs, ("centres", "log_widths", "hedges")))


class RBFNetwork(Model):
    """Gaussian units on k-means centres, with least-squares output weights."""

    centres: int = Field(20, ge=2, le=5000)
    """How many units."""
    width: float = Field(2, ge=1e-100, le=1e100)
    """Their standard deviation, in mean distances from a centre to the nearest other one."""
    E: float = Field(1000, ge=1e-100)
    """The inverse of the ridge on the output weights."""

    def learn(self, sample: Sample, seed: int) -> Fit:
        centres = cluster(sample.X, self.centres, derive(seed, "clusters"))[0]
        nearest = np.sqrt(np.sort(squared_distances(centres, centres))[:, :2].max(axis=1))
        gamma = float(0.5 / (self.width * nearest.mean() or 1) ** 2)
        return Fit(fit_on_centres(KernelLayer(centres, "gaussian", {"gamma": gamma}), sample, self.E))


@dataclass(frozen=True)
class Parzen:
    rows: Array
    membership: Array
    sigma: float

    def scores(self, X: Array) -> Array:
        shares = [
            softmax(squared_distances(X[some], self.rows) / (-2 * self.sigma**2), axis=1) @ self.membership
            for some in chunks(len(X), len(self.rows))
        ]
        return as_scores(np.concatenate(shares))


class PNN(Model):
    """Probabilistic neural network: each class's share of Gaussian windows on the training rows."""

    scale: Scale = "minmax"
    sigma: float = Field(0.1, ge=1e-100, le=1e100)
    """The windows' standard deviation."""

    def learn(self, sample: Sample, seed: int) -> Fit:
        return Fit(Parzen(sample.X, np.eye(sample.classes)[sample.y], self.sigma))
