"""An inclusion that is known by its maps alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from pdx.core.arrays import Array
from pdx.optim.conditions import CONSISTENT
from pdx.optim.operators import LinearMap, Map
from pdx.optim.problem import EXPLODED, PRODUCTS_PER_GRADIENT, CountedMatrix, Problem, StepMap
from pdx.optim.schedules import Scalar, Schedule

_ROUNDING = 1e-8
"""Below this share of L‖w‖, a residual that grows is no divergence."""

_EPSILON = float(np.finfo(float).eps)
_REACHES = (1, -1, 1e6, -1e6)
"""How far from the start C and G are looked at, so that a wide set shows too."""
_MOST_ROUNDS = 200
_ACCURACY = 1e-4
"""Dykstra's method ends after that many rounds, or once G and C agree to this share of the step."""


def _length(v: Array) -> Array:
    return np.sqrt(np.vecdot(v, v))


@dataclass(frozen=True, slots=True)
class Affine:
    """w ↦ Mw + q"""

    transposed: Array
    """Mᵀ, so that a stack of rows takes the same product as one vector."""
    q: Array

    def __call__(self, w: Array) -> Array:
        value = w.dot(self.transposed)
        value += self.q
        return value


@dataclass
class OperatorProblem(Problem):
    """With no `given_resolvent` it is the variational inequality on C: G is the normal cone, whose resolvent is P_C.

    Each map takes one vector or a stack of them, and returns a new array.
    """

    how_it_diverges = "diverged or went where F is not finite"
    most_growth = EXPLODED  # an iterate that circles inside C may end with a larger residual, and has not diverged

    operator: Map
    start: Array
    lipschitz: float
    given_resolvent: Callable[[Array, Scalar], Array] | None = None
    solution: Array | None = None
    A: LinearMap | None = None
    project_Q: Map | None = None
    loss: Callable[[Array], float] | None = None
    lacking: frozenset[str] = frozenset()
    """Those of the `conditions.NEEDS` that it is shown to fail."""
    is_L_estimated: bool = False
    _projected: bytes = field(default=b"", init=False)
    """The entries of the latest projection. Most schemes `project` what `prox` gave, which then costs nothing."""

    @property
    def size(self) -> int:
        return len(self.start)

    @property
    def L(self) -> Scalar:
        return np.float64(self.lipschitz)

    def F(self, w: Array) -> Array:
        return self.operator(w)

    def resolvent(self, v: Array, tau: Scalar) -> Array:
        return self.given_resolvent(v, tau) if self.given_resolvent else self.nearest_feasible(v)

    def prox(self, v: Array, tau: Scalar) -> Array:
        self.counts.proximal_steps += 1
        if self.given_resolvent:
            return self.given_resolvent(v, tau)
        nearest = v.copy() if self.constraint is None else self.constraint.project(v)
        self._projected = nearest.tobytes()
        return nearest

    def project(self, v: Array) -> Array:
        if self.given_resolvent:
            return super().project(v)
        if v.tobytes() == self._projected:
            return v
        return self.prox(v, 1)

    def forward_backward(self, tau: Schedule) -> StepMap:
        F = self.operator
        if not (tau.constant and isinstance(F, Affine)):
            return super().forward_backward(tau)

        # With a constant step, w − τF(w) is itself affine, and takes half the calls.
        step = tau(1)
        forward = Affine(np.eye(self.size) - step * F.transposed, -step * F.q)

        def T(w: Array, k: int) -> Array:
            self.counts.products += PRODUCTS_PER_GRADIENT
            return self.prox(forward(w), step)

        return T

    def offered(self) -> dict[str, object]:
        offered = super().offered()
        if self.A:
            offered["A"] = CountedMatrix(self.A.forward, self.A.adjoint, self.counts)
        if self.project_Q:
            offered["project_Q"] = self.project_Q
        if self.loss:
            offered["loss"] = self._counted_loss
        return offered

    def _counted_loss(self, w: Array) -> float:
        assert self.loss is not None
        self.counts.products += 1
        return self.loss(w)

    def residual(self, w: Array) -> Array:
        """It is never below what rounding could hide, or a step too short to change w would look like a solution."""
        if not (self.constraint or self.given_resolvent):
            return _length(self.operator(w))
        tau = 1 / self.lipschitz
        stepped = w - tau * self.operator(w)
        if self.constraint and self.given_resolvent:
            stepped = self._resolvent_with_c(stepped, tau, w)
        else:
            stepped = self.resolvent(stepped, tau)
        return np.maximum(_length(w - stepped), _EPSILON * _length(w)) / tau

    def _resolvent_with_c(self, v: Array, tau: float, w: Array) -> Array:
        """Of G and C together, by Dykstra's method, as nearly as its distance from w needs.

        P_C J_τ is the same only in special cases. Otherwise its fixed point depends on τ, and solves nothing.
        """
        if v.ndim == 2:
            return np.array([self._resolvent_with_c(row, tau, own) for row, own in zip(v, w, strict=True)])
        from_g = np.zeros_like(v)
        from_c = np.zeros_like(v)
        for _ in range(_MOST_ROUNDS):
            resolved = self.resolvent(v + from_g, tau)
            from_g += v - resolved
            v = self.nearest_feasible(resolved + from_c)
            from_c += resolved - v
            if not _length(resolved - v) > _ACCURACY * _length(w - v) + _EPSILON * _length(v):
                break
        return v

    def merit_at_zero(self) -> float:
        """F need not be defined at zero, so this is only a floor for rounding."""
        return _ROUNDING * self.lipschitz * float(np.linalg.norm(self.start))

    def given_start(self) -> Array:
        return self.start

    def lacks(self, need: str) -> bool:
        return need in self.lacking

    def notices(self, weights: Array, proximal_steps: int) -> Iterator[str]:
        if self.given_resolvent and not proximal_steps:
            yield "the scheme never calls `problem.prox`, so it ignores G"
        if self.lacks(CONSISTENT):
            yield "no w in C has Aw in Q, so a small residual does not mean that the split problem is solved"

    # What a study asks of an instance, as it does of one of least squares.

    def given_signals(self) -> tuple[Array | None, Array]:
        """The known solution stands for the truth, and the start for what was observed."""
        return self.solution, self.start

    def recovered_signal(self, w: Array) -> Array:
        return w

    def landmarks(self) -> list[Array]:
        """Arrays that tell this problem from another, which is known only by what it does."""
        direction = np.cos(np.arange(self.size) ** 2)
        values = [self.start, np.array([self.lipschitz])]
        with np.errstate(all="ignore"):
            values += [self.F(self.start), self.F(self.nearest_feasible(self.start + direction))]
            for reach in _REACHES:
                far = self.start + reach * direction
                values += [self.nearest_feasible(far), self.resolvent(far, 1 / self.L)]
        return [np.nan_to_num(array).clip(-1e30, 1e30) for array in values]

    def quality(self, w: Array) -> dict[str, float]:
        """The residual, and each distance that applies."""
        quality = {"residual": float(self.residual(w))}
        if self.solution is not None:
            quality["distance"] = float(np.linalg.norm(w - self.solution))
        if self.constraint:
            quality["distance_from_c"] = self.distance_from_c(w)
        if self.A and self.project_Q:
            image = self.A.forward(w)
            quality["distance_from_q"] = float(np.linalg.norm(image - self.project_Q(image)))
        return quality
