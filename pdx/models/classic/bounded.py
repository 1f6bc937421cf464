"""An SVM for large tables, on which scikit-learn's own takes minutes for each fit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from pdx.core import machine
from pdx.core.arrays import Array
from pdx.core.targets import Task
from pdx.models.base import Model, register
from pdx.models.classic.squared_hinge import minimise
from pdx.models.description import ModelFacts
from pdx.models.elm.kernel import centre_order
from pdx.models.elm.kernels import scale_gamma
from pdx.models.elm.layers import KernelLayer, Network
from pdx.models.fit import Learnt
from pdx.models.sample import Sample
from pdx.models.stored import stored

EPSILON = 0.1
"""A regression's errors cost nothing up to this many standard deviations of the label, as in scikit-learn's SVR."""


@stored("network_with_intercept", state=["network", "intercept"])
@dataclass(frozen=True)
class NetworkWithIntercept:
    network: Network
    intercept: Array

    def scores(self, X: Array) -> Array:
        return self.network.scores(X) + self.intercept


@register("bounded_svm")
class BoundedSVM(Model):
    """SVM for large tables. It learns from every row, but its Gaussian kernel has a bounded number of centres."""

    title = "a bounded SVM with a squared loss and a Nyström approximation of the Gaussian kernel"
    tasks = frozenset({"classification", "regression"})
    keeps_training_rows: ClassVar[bool] = True

    centres: int = Field(1000, ge=1)
    """How many random training rows are centres."""
    C: float = Field(1, ge=1e-6, le=1e6)
    """The weight of the loss against the penalty."""

    @classmethod
    def describe(cls, settings: Mapping[str, Any], task: Task) -> ModelFacts:
        centres = settings.get("centres", cls.defaults()["centres"])
        searched = f"the kernel's centres were up to {centres:,} random training rows"
        return replace(super().describe(settings, task), searched=[searched])

    def check_size(self, rows: int, features: int, outputs: int) -> float:
        centres = min(self.centres, rows)
        return machine.require(6 * centres**2, f"a bounded SVM with {centres:,} centres", "Set `centres: 1000`")

    def learn(self, sample: Sample, seed: int) -> Learnt:
        X = sample.X
        centres = X[centre_order(sample, seed)[: self.centres]]
        layer = KernelLayer(centres, "gaussian", {"gamma": scale_gamma(X)})

        targets = sample.target.encoded()
        if sample.target.task == "regression":
            low = targets - EPSILON
            high = targets + EPSILON
        else:
            low = np.where(targets > 0, 1, -np.inf)
            high = np.where(targets > 0, np.inf, -1)
        weights, intercept, converged = minimise(layer, X, low, high, self.C)
        notices = [] if converged else ["the bounded SVM stopped at its iteration limit. Use a smaller `C`"]
        return Learnt(NetworkWithIntercept(Network(layer, weights), intercept), notices=notices)
