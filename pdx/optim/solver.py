"""A solver with its settings: how the rest of pdx has a problem solved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdx.core import registry
from pdx.errors import unknown
from pdx.optim import conditions, dry_run
from pdx.optim.driver import loop
from pdx.optim.driver.outputs import Outputs, by_fit
from pdx.optim.driver.stopping import Stop
from pdx.optim.driver.trace import Distance, Gauge, as_columns
from pdx.optim.exact import solver
from pdx.optim.least_squares import as_least_squares, batch_size
from pdx.optim.optimum import Gap, broken_at_optimum
from pdx.optim.penalties import NormBall, Penalty
from pdx.optim.problem import PRODUCTS_PER_GRADIENT, Job, Problem
from pdx.optim.schemes import SCHEMES, SchemeParameters, arguments_for
from pdx.optim.solution import Error, Solution, Status

__all__ = ["EXACT", "Job", "Solver", "batch_size", "parameter_defaults"]

EXACT = "exact"
_GAUGES: dict[Error, type[Gauge]] = {"gap": Gap, "residual": Gauge, "distance": Distance}


def parameter_defaults(name: str) -> dict[str, object]:
    """The parameters that a config may give the solver called `name`, with their defaults."""
    if name == EXACT:
        return {}
    _require_known(name)
    return SCHEMES.defaults(name)


@dataclass(frozen=True)
class Solver:
    """The fields from `iterations` on are stopping rules, which `Stop` explains."""

    name: str
    """`exact`, a scheme's name, or `FILE.py:FUNCTION`. The exact solver ignores the other fields."""
    parameters: SchemeParameters
    """The scheme's own parameters, where they differ from its defaults."""
    iterations: int
    gradients: int | None = None
    products: int | None = None
    tolerance: float | None = None
    step_tolerance: float | None = None
    patience: int = 50

    def check(self, penalty: Penalty | None, constraint: NormBall | None, *, history: int = 0) -> None:
        """Raise an InputError now if this solver would fail on problems with this `penalty` and `constraint`.

        With no penalty, the problem is not yet known, and only the parameters are checked.
        Pass the `history` that `solve` will be given, since it can make a scheme run beyond `iterations`.
        """
        if self.name == EXACT:
            return
        _require_known(self.name)
        dry_run.check_parameters(self.name, self.parameters, max(self.iterations, history))
        if penalty is not None:
            dry_run.check_scheme(self.name, self.parameters, penalty, constraint)

    def solve(
        self, jobs: Sequence[Job], *, targets: Sequence[float] = (), error: Error = "gap", history: int = 0
    ) -> list[Solution]:
        """A solution for each of the `jobs`, which share one size, penalty and constraint.

        With `targets`, the `error` is traced, and the least of them ends the run.
        Neighbouring jobs with the very same matrix are then one fit's outputs, and share a trace of their sum.
        A scheme keeps its first `history` iterates in `Solution.path`.
        """
        if self.name == EXACT:
            solutions = [
                solution for fit in by_fit(jobs) for solution in _solve_exactly(fit, error if targets else None)
            ]
        else:
            has_objective = all(job.problem.has_objective for job in jobs)
            without_targets = Gap if has_objective else Gauge
            stop = Stop(
                iterations=self.iterations,
                gradients=self.gradients,
                products=self.products,
                tolerance=self.tolerance,
                step_tolerance=self.step_tolerance,
                patience=self.patience,
                targets=targets,
                gauge=_GAUGES[error] if targets else without_targets,
                history=history,
            )
            solutions = loop.solve(self.name, self.parameters, jobs, stop)
        return [
            replace(solution, notices=tuple(sorted(self._notices(job.problem, solution, traced=bool(targets)))))
            for job, solution in zip(jobs, solutions, strict=True)
        ]

    def _notices(self, problem: Problem, solution: Solution, traced: bool) -> Iterator[str]:
        yield from solution.notices
        if solution.status is Status.DIVERGED:
            yield f"the solver {problem.how_it_diverges}, so nothing was scored"
        elif solution.status is Status.LIMIT and not traced:  # a trace shows for itself which targets were missed
            yield "the solver reached its limit before its stopping rule was met"
        elif solution.status is Status.RETURNED:
            yield "the scheme stopped itself"

        if solution.optimum == "reference" and solution.trace and solution.trace["gap"].min() < 0:
            yield "the scheme went below the reference optimum, so the true gaps are larger than those shown"
        yield from problem.notices(solution.weights, solution.proximal_steps)
        if self.name != EXACT:
            for condition in self._broken_conditions(problem, solution.iterations):
                yield f"breaks the convergence condition {condition}"

    def _broken_conditions(self, problem: Problem, iterations: int) -> Iterator[str]:
        stated = conditions.stated(SCHEMES[self.name])
        arguments = arguments_for(self.name, self.parameters, problem.L)
        yield from conditions.broken(stated, arguments, problem.L, iterations)
        for need, words in conditions.NEEDS.items():
            if need in stated and problem.lacks(need):
                yield words
        yield from broken_at_optimum(stated, problem)


def _solve_exactly(jobs: Sequence[Job], error: Error | None) -> list[Solution]:
    """The outputs of one fit. Their trace is one point, whose gap is zero if all are certified."""
    problems = [as_least_squares(job.problem, "the exact solver", "Use a scheme, such as tseng") for job in jobs]
    solutions = [solver.solve(problem) for problem in problems]
    if not error and not jobs[0].observe:
        return solutions

    weights = [solution.weights for solution in solutions]
    gap = 0.0 if all(solution.status is Status.CONVERGED for solution in solutions) else np.nan
    products = max(solution.products for solution in solutions)
    point = {
        "iteration": max(solution.iterations for solution in solutions),
        "products": products,
        "proximal_steps": 0,
        "gradients": products / PRODUCTS_PER_GRADIENT,
        "seconds": sum(solution.seconds for solution in solutions),
        "objective": float(np.sum([problem.objective(w) for problem, w in zip(problems, weights, strict=True)])),
        "gap": gap,
        "distance": gap,
    }
    if error and error != "gap":
        measures = _GAUGES[error](Outputs(jobs), ()).measure(np.concatenate(weights))
        point[error] = float(measures[error])
    if jobs[0].observe:
        point |= jobs[0].observe(np.concatenate(weights))
    trace = as_columns([point])
    return [
        replace(solution, trace=trace, error=error, optimum="exact" if error == "gap" else None)
        for solution in solutions
    ]


def _require_known(name: str) -> None:
    if name not in SCHEMES and not registry.is_reference(name):
        raise unknown("solver", name, [EXACT, *SCHEMES, "FILE.py:FUNCTION"])
