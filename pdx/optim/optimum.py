"""The least value of a least-squares problem, how far it can be trusted, and the gap that is measured from it."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from pdx.core.arrays import Array
from pdx.optim.conditions import C3, CONSISTENT, NEEDS
from pdx.optim.driver.outputs import Outputs
from pdx.optim.driver.trace import Gauge
from pdx.optim.exact import solver
from pdx.optim.least_squares import LeastSquares, as_least_squares
from pdx.optim.operators import Gram, LinearMap
from pdx.optim.penalties import L1, L2, L1Ball
from pdx.optim.problem import Problem
from pdx.optim.schedules import Schedule
from pdx.optim.schemes.splitting import fista_restart
from pdx.optim.solution import OptimumKind, Status

FINEST_ACCURACY = 1e-10
_MARGIN = 100
"""The optimum should be known this many times more finely than the least gap."""
_LEAST_SCALE = 1e-6
"""A perfect fit has F* = 0, so a gap is relative to at least this share of ½‖b‖²."""
LEAST_SCALE_IN_WORDS = f"{_LEAST_SCALE:g} × ½‖b‖²"
_SMALL = 20_000
"""Up to this many weights, a run aims at the finest accuracy, whatever is asked for."""
_SHORTEST_RUN = 3000
_LONGEST_RUN = 50_000
_WEIGHT_UPDATES = 10**8
"""Between those limits, a reference run has this many iterations times weights."""
_STEPS_BETWEEN_CHECKS = 50


@dataclass(frozen=True)
class Optimum:
    weights: Array
    objective: float
    kind: OptimumKind


_found: WeakKeyDictionary[Gram | LinearMap, dict[Hashable, Optimum]] = WeakKeyDictionary()
"""The optima of the problems with each operator, for as long as the operator lives."""


def optimum_of(problem: LeastSquares, accuracy: float = FINEST_ACCURACY) -> Optimum:
    """The minimiser, found once. With no Gram matrix, it is certified if a bound proves this relative `accuracy`."""
    optima = _found.setdefault(problem.operator, {})
    moment_hash = sha256(problem.moment.tobytes()).digest()
    key = (problem.penalty, problem.constraint, accuracy, float(problem.energy), moment_hash)
    if key not in optima:
        optima[key] = _exactly(problem) if isinstance(problem.operator, Gram) else _by_long_run(problem, accuracy)
    return optima[key]


def broken_at_optimum(stated: Sequence[str], problem: Problem) -> Iterator[str]:
    """Those of a scheme's conditions that only a minimiser can decide. Other kinds of problem have none."""
    if not isinstance(problem, LeastSquares):
        return
    if CONSISTENT in stated and optimum_of(problem).objective > _LEAST_SCALE * float(problem.energy):
        yield NEEDS[CONSISTENT]
    if C3 in stated and constraint_is_active(problem):
        yield C3


def constraint_is_active(problem: LeastSquares) -> bool:
    """Whether the minimiser without the constraint lies outside it."""
    if problem.constraint is None:
        return False
    unconstrained = optimum_of(replace(problem, constraint=None)).weights
    return not problem.constraint.size(unconstrained)[0] <= problem.constraint.bound


class Gap(Gauge):
    """The objective F at the nearest point of the constraint set, and (F − F*) / F*. A fit's outputs are summed."""

    error = "gap"

    def __init__(self, outputs: Outputs, targets: Sequence[float]) -> None:
        super().__init__(outputs, targets)
        self._problems = [as_least_squares(job.problem, "`gaps`", "Use `residuals`") for job in outputs.jobs]
        if not targets:
            return
        optima = [optimum_of(problem, min(targets) / _MARGIN) for problem in self._problems]
        kinds = {optimum.kind for optimum in optima}
        self.optimum = kinds.pop() if len(kinds) == 1 else "reference"
        self.solution = np.concatenate([optimum.weights for optimum in optima])
        self._least = sum(optimum.objective for optimum in optima)
        self._scale = _gap_scale(self._least, sum(float(problem.energy) for problem in self._problems))
        if self._scale > self._least:
            self.notices = (f"F* is almost zero, so the gap is F − F* over {LEAST_SCALE_IN_WORDS}, and not over F*",)

    def measure(self, iterates: Array) -> dict[str, Array]:
        parts = zip(self._problems, self.outputs.split(iterates), strict=True)
        objective = np.sum([problem.objective(problem.nearest_feasible(w)) for problem, w in parts], axis=0)
        if not self.targets:
            return {"objective": objective}
        return {"objective": objective, "gap": (objective - self._least) / self._scale}


def _gap_scale(least_objective: float, energy: float) -> float:
    """What an excess of the objective is divided by, to give a relative gap."""
    return max(least_objective, _LEAST_SCALE * energy) or 1.0


def _exactly(problem: LeastSquares) -> Optimum:
    solution = solver.solve(problem)
    objective = float(problem.objective(solution.weights))
    return Optimum(solution.weights, objective, "exact" if solution.status is Status.CONVERGED else "reference")


def _by_long_run(problem: LeastSquares, accuracy: float) -> Optimum:
    """The best point of a restarted FISTA run. It is certified if its relative gap is provably within `accuracy`."""
    iterations = int(np.clip(_WEIGHT_UPDATES // problem.size, _SHORTEST_RUN, _LONGEST_RUN))
    aim = min(accuracy, FINEST_ACCURACY) if problem.size <= _SMALL else accuracy
    iterates = fista_restart(problem, np.zeros(problem.size), tau=Schedule("1/L", problem.L))

    energy = float(problem.energy)
    best = np.zeros(problem.size)
    least_objective = energy
    bound = 0.0
    for w in islice(iterates, 0, iterations, _STEPS_BETWEEN_CHECKS):
        objective = float(problem.objective(w))
        if objective <= least_objective:
            best = w
            least_objective = objective
        bound = max(bound, lower_bound(problem, w))
        proven_gap = (least_objective - bound) / _gap_scale(least_objective, energy)
        if proven_gap <= aim:
            break
    return Optimum(best, least_objective, "certified" if proven_gap <= accuracy else "reference")


def lower_bound(problem: LeastSquares, w: Array) -> float:
    """A number below the least objective, which nears it as w nears a minimiser.

    It is the Fenchel dual ⟨b, r⟩ − ½‖r‖² − h*(Aᵀr) at the residual r = b − Aw, where h is the penalty on C.
    """
    correlation = -problem.F(w)
    alignment = 2 * problem.energy - problem.moment @ w
    loss = problem.loss(w)
    penalty = problem.penalty
    ball = problem.constraint

    if isinstance(penalty, L2) and penalty.weight > 0:
        maximiser = problem.nearest_feasible(correlation / (2 * penalty.weight))
        return float(alignment - loss - (correlation @ maximiser - penalty(maximiser)))
    if ball is None:
        # h* is infinite unless ‖Aᵀr‖∞ ≤ λ, so r is shrunk until that holds.
        largest = np.abs(correlation).max()
        share = 1.0 if largest <= penalty.weight else penalty.weight / largest
        return float(share * alignment - share**2 * loss)
    excess = L1(penalty.weight).prox(correlation, 1.0)
    if isinstance(ball, L1Ball):
        return float(alignment - loss - ball.bound * np.abs(excess).max())
    return float(alignment - loss - np.sqrt(ball.bound) * np.linalg.norm(excess))
