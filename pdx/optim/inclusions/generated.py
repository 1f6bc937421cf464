"""Random variational inequalities and split feasibility problems."""

from typing import Literal

import numpy as np
from pydantic import Field

from pdx.core import machine
from pdx.core.arrays import Array, stream
from pdx.optim.inclusions import probing, sets
from pdx.optim.inclusions.base import InclusionSpec
from pdx.optim.inclusions.operator import Affine, OperatorProblem
from pdx.optim.inclusions.sets import SetName
from pdx.optim.operators import LinearMap

_COPIES_OF_MATRIX = 8
_FAR = 1e7
"""Beyond the greatest `bound`."""
_STRONG_MONOTONICITY = 0.05
"""Beside a skew part whose norm is about 1. It makes the known solution the only one."""


class VariationalInequality(InclusionSpec):
    """Find w in C with ⟨Mw + q, v − w⟩ ≥ 0 for every v in C. Solvers start at the vector of ones."""

    kind: Literal["variational_inequality"] = "variational_inequality"
    example: Literal["harker_pang", "known_solution"] = "harker_pang"
    """`harker_pang` has a large symmetric part in M. `known_solution` is mostly skew, as a game is."""
    size: int = Field(100, ge=2, le=5000)
    """The number of unknowns."""
    c: SetName = Field("simplex", alias="set")
    """The set C."""
    bound: float | None = Field(None, gt=0, le=1e6)
    """The sum of the simplex or half-space (by default `size`), the ball's radius (√size), or the box's limit (1)."""

    def describe(self) -> str:
        _, c = sets.named(self.c, self.size, self.bound)
        if self.example == "harker_pang":
            return f"the Harker-Pang variational inequality in {self.size:,} unknowns, on {c}"
        return f"a mostly skew variational inequality in {self.size:,} unknowns with a known solution, on {c}"

    def _drawn(self, seed: int) -> OperatorProblem:
        machine.require(_COPIES_OF_MATRIX * self.size**2, f"a matrix of {self.size:,} rows", "Use a smaller size")
        C, _ = sets.named(self.c, self.size, self.bound)
        rng = stream(seed, "matrix")
        solution = None
        if self.example == "harker_pang":
            N = rng.uniform(-5, 5, (self.size, self.size))
            S = _skew(rng.uniform(-5, 5, (self.size, self.size)))
            M = N @ N.T + S + np.diag(rng.uniform(0, 0.3, self.size))
            q = rng.uniform(-500, 0, self.size)
        else:
            S = _skew(rng.standard_normal((self.size, self.size))) / (2 * self.size**0.5)
            M = S + _STRONG_MONOTONICITY * np.eye(self.size)
            # Any z minus its projection is normal to C there, so that projection solves the inequality.
            z = rng.normal(1, 1, self.size)
            solution = C.project(z)
            q = solution - z - M @ solution

        jacobian = probing.Jacobian(np.eye(self.size), M)
        L = jacobian.norm
        F = Affine(M.T.copy(), q)
        lacking = probing.lacking([jacobian], L)
        return OperatorProblem(F, np.ones(self.size), L, solution=solution, lacking=lacking, constraint=C)


def _skew(entries: Array) -> Array:
    upper = np.triu(entries, 1)
    return upper - upper.T


class SplitFeasibility(InclusionSpec):
    """Find w in C with Aw in Q, for a Gaussian A. Q is moved so that a solution exists. Solvers start at random."""

    kind: Literal["split_feasibility"] = "split_feasibility"
    size: int = Field(100, ge=2, le=10**5)
    """The number of unknowns."""
    measurements: int | None = Field(None, ge=2, le=10**5)
    """The number of rows of A. The default is half of `size`."""
    c: SetName = Field("ball", alias="set")
    """The set C."""
    bound: float | None = Field(None, gt=0, le=1e6)
    """The size of C, as for a variational inequality."""
    q: SetName = Field("box", alias="image_set")
    """Q, before it is moved."""
    image_bound: float | None = Field(None, gt=0, le=1e6)
    """The size of Q."""

    @property
    def rows(self) -> int:
        return self.measurements or max(2, self.size // 2)

    def describe(self) -> str:
        _, c = sets.named(self.c, self.size, self.bound)
        _, q = sets.named(self.q, self.rows, self.image_bound)
        A = f"a Gaussian A of {self.rows:,} × {self.size:,}"
        return f"split feasibility with {A}, where C is {c}, and Q is a shift of {q}"

    def _drawn(self, seed: int) -> OperatorProblem:
        what = f"a matrix of {self.rows:,} × {self.size:,}"
        machine.require(_COPIES_OF_MATRIX * self.rows * self.size, what, "Use a smaller size or fewer measurements")
        C, _ = sets.named(self.c, self.size, self.bound)
        Q, _ = sets.named(self.q, self.rows, self.image_bound)
        rng = stream(seed, "matrix")
        A = rng.normal(scale=self.rows**-0.5, size=(self.rows, self.size))
        feasible = C.project(rng.standard_normal(self.size))
        start = C.project(rng.standard_normal(self.size))

        # The feasible point's image is put on Q's edge, by projecting a point that lies outside.
        outside = rng.standard_normal(self.rows) + (_FAR if self.q == "half_space" else 0)
        if self.q in ("box", "ball"):
            outside *= _FAR
        edge = Q.project(outside)
        if (outside - edge) @ A @ (start - feasible) < 0:  # the start's image must lie on the outer side
            A = -A
        shift = A @ feasible - edge

        def project_Q(image: Array) -> Array:
            return shift + Q.project(image - shift)

        def F(w: Array) -> Array:
            image = w @ A.T
            return (image - project_Q(image)) @ A

        def loss(w: Array) -> float:
            image = A @ w
            return float(np.sum((image - project_Q(image)) ** 2) / 2)

        linear = LinearMap.of_matrix(A)
        return OperatorProblem(F, start, linear.squared_norm(), A=linear, project_Q=project_Q, loss=loss, constraint=C)
