"""What solves cost on their way to a target, as one number that tuning can minimise."""

from collections.abc import Sequence

import numpy as np

from pdx.errors import InputError
from pdx.optim.solution import Error, Solution, Status

TARGET_KEYS: dict[str, Error] = {"gaps": "gap", "residuals": "residual", "distances": "distance"}
"""The keys of a model that list targets, with the error that each is for."""
TRACE_COLUMNS = {
    "products": "products",
    "proximal_steps": "proximal_steps",
    "gradients": "gradients",
    "iterations": "iteration",
    "seconds": "seconds",
}
"""For each cost that schemes can be tuned and compared by, its column in a trace and in convergence.csv."""
COSTS = tuple(TRACE_COLUMNS)
USUAL_ITERATIONS = 1000
"""The limit of a scheme that is given none."""

LEAST_COST = 1e-9
"""Stands for a cost of zero, which has no logarithm."""
_MISS = 1e6
"""So far above the logarithm of any number that one miss outweighs every saving on the other instances."""
_WIDEST_ERROR = 1e300


class HasTargets:
    """A model's config, as it is validated or as it was saved. It has at most one of the `TARGET_KEYS`."""

    @property
    def error(self) -> Error:
        return next((error for key, error in TARGET_KEYS.items() if getattr(self, key)), "gap")

    @property
    def targets(self) -> list[float]:
        return getattr(self, f"{self.error}s")


def log_cost(solutions: Sequence[Solution], cost: str) -> float:
    """The mean logarithm of what traced solves spent to reach their least target. Lower is better.

    A solve that misses it is worse than any that reaches it. Of two that miss, the nearer one is better.
    """
    return float(np.mean([_log_cost(solution, TRACE_COLUMNS[cost]) for solution in solutions]))


def _log_cost(solution: Solution, column: str) -> float:
    trace = solution.trace
    if solution.status is Status.DIVERGED or solution.iterations == 0:
        return _MISS + np.log(_WIDEST_ERROR)
    if trace is None or solution.error is None:
        raise InputError(
            "tuning by cost needs `gaps` or `residuals`, such as `gaps: [1e-3]`, and works only in `pdx run`"
        )
    if solution.status is Status.CONVERGED:
        return float(np.log(max(trace[column][-1], LEAST_COST)))
    last_error = np.nan_to_num(trace[solution.error][-1], nan=_WIDEST_ERROR)
    return _MISS + float(np.log(np.clip(last_error, 1 / _WIDEST_ERROR, _WIDEST_ERROR)))
