"""The user's own inclusion, from a Python function, checked before any solver sees it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from inspect import signature
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from pdx.core import registry
from pdx.core.arrays import Array
from pdx.errors import InputError
from pdx.optim.conditions import CONSISTENT
from pdx.optim.inclusions import probing
from pdx.optim.inclusions.base import InclusionSpec
from pdx.optim.inclusions.operator import OperatorProblem
from pdx.optim.inclusions.sets import NamedSet
from pdx.optim.operators import Map
from pdx.optim.posing import Given, InMemory
from pdx.optim.recovery import linear_maps
from pdx.optim.recovery.files import real_array

_SLACK = 1.001
"""A given L may be rounded down by this factor."""
_SOLVED = 1e-3
"""A given solution's residual must be below this share of the start's."""


@dataclass(frozen=True)
class Inclusion:
    """The problem of finding w in a set C with 0 ∈ F(w) + G(w).

    Args:
        F: A function from a vector to a vector.
        start: The vector at which every solver starts.
        resolvent: `resolvent(v, tau)` gives (I + τG)⁻¹v. Without it, the problem is the variational inequality on C.
        project: The projection on C: a function, or a `Box`, `Ball`, `HalfSpace` or `Simplex`.
        L: The Lipschitz constant of F. Without it, pdx estimates one near the start and nearer the solution.
        solution: The solution, if it is known and is the only one.
        A: A matrix or operator, for schemes that ask for `problem.A`.
        project_Q: The projection on Q, for schemes that solve split feasibility.
        loss: The function whose gradient F is, for schemes that ask for `problem.loss`.
    """

    F: Map
    start: ArrayLike
    resolvent: Callable[[Array, float], Array] | None = None
    project: Map | None = None
    L: float | None = None
    solution: ArrayLike | None = None
    _: KW_ONLY
    A: Any = None
    project_Q: Map | None = None
    loss: Callable[[Array], float] | None = None


class OwnInclusion(InclusionSpec):
    """Your own F, resolvent and projection."""

    kind: Literal["inclusion"] = "inclusion"
    code: Given
    """`FILE.py:FUNCTION`, which takes a seed and returns a `pdx.Inclusion`. In Python, the function or its result."""

    @model_validator(mode="after")
    def _check_code(self) -> Self:
        if not (isinstance(self.code, InMemory) or registry.is_reference(self.code)):
            raise InputError(f"code must be FILE.py:FUNCTION, such as mine.py:make, not {self.code!r}")
        return self

    def files(self) -> list[str]:
        return [] if isinstance(self.code, InMemory) else [registry.file_of(self.code)]

    def describe(self) -> str:
        return f"an inclusion from {'Python' if isinstance(self.code, InMemory) else Path(self.code).name}"

    @property
    def is_random(self) -> bool:
        """Every function takes a seed, and only its results show whether it uses it."""
        first = self.instance(0)
        if not _are_alike(first, self._drawn(0)):
            raise InputError(
                "the function gives another problem each time for the same seed, so solvers would not be compared "
                "on the same one. Draw every random number from `numpy.random.default_rng(seed)`"
            )
        return not _are_alike(first, self.instance(1))

    def _drawn(self, seed: int) -> OperatorProblem:
        with registry.blaming_own_code():
            made = self.code.value if isinstance(self.code, InMemory) else registry.load(self.code)
            if callable(made):
                made = made(seed) if signature(made).parameters else made()
            if not isinstance(made, Inclusion):
                raise InputError(f"the function must return a pdx.Inclusion, not {made!r:.60}")
            return _checked(made)


def _are_alike(first: OperatorProblem, second: OperatorProblem) -> bool:
    pairs = zip(first.landmarks(), second.landmarks(), strict=True)
    return first.size == second.size and all(np.allclose(one, other, rtol=1e-9, atol=0) for one, other in pairs)


@dataclass(frozen=True)
class _OwnSet:
    project: Map


def _checked(given: Inclusion) -> OperatorProblem:
    start = _vector(given.start, "start")
    F = _isolated(given.F, "F", start)
    problem = OperatorProblem(F, start, lipschitz=1, loss=given.loss)
    if given.project is not None:
        project = _isolated(given.project, "project", start)
        problem.constraint = given.project if isinstance(given.project, NamedSet) else _OwnSet(project)
    if given.resolvent is not None:
        problem.given_resolvent = _isolated(given.resolvent, "resolvent", start, 1.0)
    if given.A is not None:
        problem.A, _ = linear_maps.checked(given.A)
        if problem.A.size != len(start):
            raise InputError(f"A has {problem.A.size:,} columns, and start has {len(start):,} entries")
        if given.project_Q is not None:
            problem.project_Q = _isolated(given.project_Q, "project_Q", problem.A.forward(start))

    jacobians = probing.near(F, start, problem.nearest_feasible)
    L = _lipschitz(given.L, jacobians)
    if given.L is None:

        def backward(v: Array, tau: float) -> Array:
            return problem.nearest_feasible(problem.resolvent(v, tau))

        further = probing.further_on(F, problem.nearest_feasible(start), backward, L)
        jacobians += probing.near(F, further, problem.nearest_feasible)
        L = _lipschitz(None, jacobians)
    problem = replace(problem, lipschitz=L, is_L_estimated=given.L is None, lacking=probing.lacking(jacobians, L))
    if probing.is_infeasible(problem):
        problem.lacking |= {CONSISTENT}
    if given.solution is not None:
        problem.solution = _solution(given.solution, problem)
    return problem


def _vector(given: object, name: str) -> Array:
    values = np.atleast_1d(real_array(given, name))
    if values.ndim != 1:
        raise InputError(f"{name} must be one flat vector, and it has the shape {values.shape}")
    return values.copy()


def _isolated(function: Callable[..., Array], name: str, example: Array, *others: float) -> Callable[..., Array]:
    """It takes a stack of vectors too. The user's code may write to its argument, or use its result's memory again."""
    if not callable(function):
        raise InputError(f"{name} must be a function, not {function!r:.60}")
    try:
        signature(function).bind(example, *others)
    except TypeError:
        raise InputError(f"{name} must take {'a vector and a step size' if others else 'one vector'}") from None
    except ValueError:
        pass  # a compiled function may have no signature

    def isolated(v: Array, *arguments: float) -> Array:
        if v.ndim == 2:
            return np.array([isolated(row, *arguments) for row in v])
        return np.array(function(v.copy(), *arguments), dtype=float)

    result = _vector(function(example.copy(), *others), f"the result of {name} at the start")
    if result.shape != example.shape:
        raise InputError(f"{name} turns a vector of {len(example):,} entries into one of {len(result):,}")
    return isolated


def _lipschitz(given: float | None, jacobians: list[probing.Jacobian]) -> float:
    least = max((jacobian.least_norm for jacobian in jacobians), default=0)
    if given is None:
        smooth = [jacobian.norm for jacobian in jacobians if jacobian.least_norm > jacobian.norm / 2]
        if not smooth:
            raise InputError("F is flat or not smooth near the start, so its Lipschitz constant is unknown. Give L")
        return max(smooth)
    if not (np.ndim(given) == 0 and isinstance(given, float | int | np.number) and 0 < given < np.inf):
        raise InputError(f"L must be a number above 0, not {given!r:.60}")
    if least > _SLACK * given:
        raise InputError(
            f"L is {given:g}, but near the start F stretches by {least:g}, so L is no Lipschitz constant of F. "
            "Give a larger one, or leave it out"
        )
    return float(given)


def _solution(given: ArrayLike, problem: OperatorProblem) -> Array:
    solution = _vector(given, "solution")
    if solution.shape != problem.start.shape:
        raise InputError(f"solution has {len(solution):,} entries, and start has {problem.size:,}")
    residual = problem.residual(solution)
    if not residual <= _SOLVED * problem.residual(problem.start) + problem.merit_at_zero():
        raise InputError(f"the given solution does not solve the problem: its residual is {residual:.3g}")
    return solution
