"""The problem that every solver is given: minimise ½‖Aw − B‖² + penalty(w) over a set C."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.linalg import eigvalsh

from pdx.arrays import Array
from pdx.optim.formula import Schedule
from pdx.optim.proximal import Ball, Penalty

Step = Callable[[Array, int], Array]


@dataclass
class Problem:
    """One problem, or a batch of them along a leading axis."""

    gram: Array
    """AᵀA"""
    moment: Array
    """AᵀB"""
    energy: Any
    """½‖B‖²"""
    penalty: Penalty
    constraint: Ball | None = None
    design: tuple[Array, Array] | None = None
    """A and B themselves, where they are small enough to keep."""
    gradients: int = field(default=0, init=False)
    """How many gradients have been taken."""
    resolvents: int = field(default=0, init=False)
    projections: int = field(default=0, init=False)
    """How often a scheme has asked for J_τ and P_C, which shows whether it heeds the penalty and the constraint."""

    @classmethod
    def of(cls, A: Array, B: Array, penalty: Penalty, constraint: Ball | None = None) -> "Problem":
        return cls(A.T @ A, A.T @ B, B @ B / 2, penalty, constraint, (A, B))

    @classmethod
    def batch(cls, problems: Sequence["Problem"]) -> "Problem":
        """Problems of one size, penalty and constraint, to be stepped together."""

        def stacked(name: str) -> Array:
            return np.stack([getattr(problem, name) for problem in problems])

        first = problems[0]
        batch = cls(stacked("gram"), stacked("moment"), stacked("energy"), first.penalty, first.constraint)
        batch.L = stacked("L")[:, None]
        return batch

    @cached_property
    def L(self) -> Any:
        """‖A‖², the Lipschitz constant of the gradient."""
        last = len(self.gram) - 1
        largest = eigvalsh(self.gram, subset_by_index=(last, last), check_finite=False)[0]
        return largest if largest > 0 else np.float64(1)  # every constant bounds a zero matrix

    @cached_property
    def _times_gram(self) -> Callable[[Array], Array]:
        return _multiplier(self.gram)

    def gradient(self, w: Array) -> Array:
        """Aᵀ(Aw − B)"""
        self.gradients += 1
        return self._times_gram(w) - self.moment

    def loss(self, w: Array) -> Array:
        """½‖Aw − B‖². One problem also takes a stack of iterates."""
        product = w @ self.gram if self.gram.ndim == 2 else self._times_gram(w)
        return np.vecdot(w, product / 2 - self.moment) + self.energy

    def objective(self, w: Array) -> Array:
        return self.loss(w) + self.penalty(w)

    def prox(self, v: Array, tau: Any) -> Array:
        """The resolvent J_τ of the penalty alone."""
        self.resolvents += 1
        return self.penalty.prox(tau)(v)

    def project(self, v: Array) -> Array:
        """P_C. For these penalties and balls, `project(prox(v, τ))` is the exact resolvent of both."""
        self.projections += 1
        return v if self.constraint is None else self.constraint.project(v)

    def nearest_feasible(self, v: Array) -> Array:
        """P_C for those who watch a scheme, and so are not counted."""
        return v if self.constraint is None else self.constraint.project(v)

    def forward_backward(self, tau: Schedule) -> Step:
        """T(w, k) = J_τ(w − τ∇f(w)) with τ = tau(k)."""
        if not tau.constant:
            return lambda w, k: self.prox(w - tau(k) * self.gradient(w), tau(k))
        self.resolvents += 1
        # A constant step folds into the matrix, and whole arrays are quicker than broadcast ones.
        step = np.broadcast_to(tau(1), self.moment.shape).copy()
        matrix = self.gram * -step[..., :1, None]
        np.einsum("...ii->...i", matrix)[...] += 1
        forward, backward = _multiplier(matrix), self.penalty.prox(step, shift=step * self.moment)

        def T(w: Array, k: int) -> Array:
            self.gradients += 1
            return backward(forward(w))

        return T

    def residual(self, w: Array) -> Array:
        """The KKT residual of one problem: zero just at its minimisers, and about 1 at w = 0.

        It is the length of a projected proximal gradient step, over the step size and ‖AᵀB‖.
        """
        tau = 1 / (np.trace(self.gram) or 1)
        moved = self.nearest_feasible(self.penalty.prox(tau)(w - tau * (w @ self.gram - self.moment)))
        return np.linalg.norm(w - moved, axis=-1) / (tau * (np.linalg.norm(self.moment) or 1))


def _multiplier(matrix: Array) -> Callable[[Array], Array]:
    # Both make the same BLAS call for each problem, so a batch changes no bit of the result.
    return matrix.dot if matrix.ndim == 2 else partial(np.matvec, matrix)
