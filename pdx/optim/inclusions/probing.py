"""What a problem is not: monotone, cocoercive, a gradient or feasible. Probes can disprove each, and prove none."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pdx.core.arrays import Array, stream
from pdx.optim.conditions import COCOERCIVE, CONVEX_GRADIENT, MONOTONE
from pdx.optim.inclusions.operator import OperatorProblem
from pdx.optim.operators import Map
from pdx.optim.schedules import Schedule
from pdx.optim.schemes.splitting import fista_restart

_MOST_DIRECTIONS = 100
_STEP = 1e-4
"""Of a finite difference, relative to the size of the point."""
_ROUNDING = 1e-7
_PILOT_STEPS = 300
_MARGIN = 5
"""A fault must be this many times the error of the finite differences."""
_SPREADS = (0, 0.01, 0.1, 0.3)
"""How far from the start F is probed, relative to the start's entries."""
_FEASIBILITY_STEPS = 2000
_STEPS_BETWEEN_CHECKS = 50
_REACH = 1e6
"""A split problem is infeasible if no feasible point lies within this many times the size of its iterates."""
_NEAR_Q = 1e-5
"""Below this share of ‖A‖‖w‖, a distance from Q may be rounding."""


@dataclass(frozen=True)
class Jacobian:
    """F's Jacobian J at one point, on the orthonormal columns of V."""

    V: Array
    JV: Array
    error: float = 0
    """About how far JV may be off. It is large at a kink, or where F is in single precision."""

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.JV, 2))

    @property
    def least_norm(self) -> float:
        """No Lipschitz constant of F is smaller."""
        return self.norm - _MARGIN * self.error

    def disproves(self, L: float) -> Iterator[str]:
        tolerance = _ROUNDING * L + _MARGIN * self.error
        projected = self.V.T @ self.JV
        symmetric = (projected + projected.T) / 2
        is_monotone = np.linalg.eigvalsh(symmetric)[0] >= -tolerance
        if not is_monotone:
            yield MONOTONE
        if np.linalg.eigvalsh(symmetric - self.JV.T @ self.JV / L)[0] < -tolerance:
            yield COCOERCIVE
        if not is_monotone or np.linalg.norm(projected - symmetric, 2) > tolerance:
            yield CONVEX_GRADIENT


def lacking(jacobians: Iterable[Jacobian], L: float) -> frozenset[str]:
    return frozenset(need for jacobian in jacobians for need in jacobian.disproves(L))


def near(F: Map, start: Array, project: Map) -> list[Jacobian]:
    """At a few points of C around the start. A point where F is not finite is passed over."""
    rng = stream("probes")
    scale = np.abs(start).max() or 1
    points = [project(start + spread * scale * rng.standard_normal(len(start))) for spread in _SPREADS]
    with np.errstate(all="ignore"):
        jacobians = [_at(F, point, rng) for point in points]
    return [jacobian for jacobian in jacobians if jacobian]


def further_on(F: Map, start: Array, backward: Callable[[Array, float], Array], L: float) -> Array:
    """A point nearer to the solution, where F may be steeper. Extragradient steps lead there, halved as need be."""
    w = start
    tau = 1 / L
    with np.errstate(all="ignore"):
        for _ in range(_PILOT_STEPS):
            value = F(w)
            y = backward(w - tau * value, tau)
            at_y = F(y)
            if tau * np.linalg.norm(at_y - value) <= 0.9 * np.linalg.norm(y - w):
                w = backward(w - tau * at_y, tau)
            else:
                tau /= 2
    return w


def is_infeasible(problem: OperatorProblem) -> bool:
    """Whether it has an A and a Q, and no w in C is shown to have Aw in Q.

    FISTA minimises half the squared distance d of Aw from Q. That is convex, so no feasible point is nearer to an
    iterate than about d² over its residual.
    """
    A = problem.A
    project_Q = problem.project_Q
    if A is None or project_Q is None:
        return False

    def excess(w: Array) -> Array:
        image = A.forward(w)
        return image - project_Q(image)

    L = A.squared_norm()
    nearest_miss = OperatorProblem(lambda w: A.adjoint(excess(w)), problem.start, L, constraint=problem.constraint)
    iterates = fista_restart(nearest_miss, problem.start, tau=Schedule("1/L", L))
    for w in islice(iterates, 0, _FEASIBILITY_STEPS, _STEPS_BETWEEN_CHECKS):
        distance = np.linalg.norm(excess(w))
        size = np.linalg.norm(w) + np.linalg.norm(problem.start) + distance / np.sqrt(L)
        if distance <= _NEAR_Q * np.sqrt(L) * size:
            return False
        if distance**2 > _REACH * size * nearest_miss.residual(w):
            return True
    return False


def _at(F: Map, point: Array, rng: np.random.RandomState) -> Jacobian | None:
    """Arnoldi's process, which soon takes in the directions in which F stretches most."""
    step = _STEP * (np.abs(point).max() or 1)
    value = F(point)
    V = np.zeros((min(len(point), _MOST_DIRECTIONS), len(point)))
    ahead = np.zeros_like(V)
    behind = np.zeros_like(V)
    candidate = rng.standard_normal(len(point))
    for row in range(len(V)):
        V[row] = _new_direction(candidate, V[:row], rng)
        ahead[row] = (F(point + step * V[row]) - value) / step
        behind[row] = (value - F(point - step * V[row])) / step
        candidate = ahead[row] + behind[row]
        if not np.isfinite(candidate).all():
            return None
    # The two sides differ at a kink, and by F's rounding.
    return Jacobian(V.T, (ahead + behind).T / 2, error=float(np.linalg.norm(ahead - behind, 2)))


def _new_direction(candidate: Array, V: Array, rng: np.random.RandomState) -> Array:
    """A unit vector at right angles to the rows of V. A little noise keeps it from vanishing."""
    direction = candidate / (np.linalg.norm(candidate) or 1) + _STEP * rng.standard_normal(len(candidate))
    for _ in range(2):  # once is not enough in floating point
        direction -= V @ direction @ V
    return direction / np.linalg.norm(direction)
