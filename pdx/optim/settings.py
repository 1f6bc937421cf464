"""The keys of a config that choose a solver, start it and stop it."""

from typing import Literal

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from pdx.core.arrays import Array, stream
from pdx.core.spec import Spec
from pdx.errors import InputError
from pdx.optim.costs import USUAL_ITERATIONS
from pdx.optim.least_squares import as_least_squares
from pdx.optim.problem import Problem
from pdx.optim.solver import Solver

MOST_ITERATIONS = 10**8


class SolverSettings(Spec):
    """The solver's own parameters, such as `sigma` and `tau`, are keys too."""

    model_config = ConfigDict(extra="allow")

    solver: str = "exact"
    """`exact`, a scheme's name, or `FILE.py:FUNCTION`."""
    start: Literal["zeros", "ones", "random", "adjoint", "observed", "given"] = "zeros"
    """ω₀ = ω₁ for every scheme. `random` is normal over √weights, `adjoint` is Aᵀb, `observed` the blurred image.

    An inclusion has a start of its own, `given`, which is its default.
    """
    iterations: int = Field(USUAL_ITERATIONS, ge=1, le=MOST_ITERATIONS)
    """Stop after this many iterations at the latest. With `products` or `gradients`, the default is that many."""
    products: int | None = Field(None, ge=1)
    """Stop once this many products with A or Aᵀ are spent."""
    gradients: int | None = Field(None, ge=1)
    """Stop once this many gradients are spent. Any two products count as one."""
    tolerance: float | None = Field(None, gt=0)
    """Stop once the fixed-point residual is this small."""
    step_tolerance: float | None = Field(None, gt=0)
    """Stop once ‖ωₖ₊₁ − ωₖ‖ is this small."""

    @model_validator(mode="before")
    @classmethod
    def _let_budget_decide(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        for key in ("products", "gradients"):
            budget = given.get(key)
            if type(budget) is int and budget > 0:
                return {"iterations": min(budget, MOST_ITERATIONS)} | given
        return given

    def build_solver(self) -> Solver:
        return Solver(
            self.solver,
            self.model_extra or {},
            self.iterations,
            gradients=self.gradients,
            tolerance=self.tolerance,
            products=self.products,
            step_tolerance=self.step_tolerance,
        )

    def starting_point(self, problem: Problem, seed: int, observed: Array | None = None) -> Array:
        """`observed` holds the weights of the observed image, if the problem has one."""
        size = problem.size
        match self.start:
            case "zeros":
                return np.zeros(size)
            case "ones":
                return np.ones(size)
            case "random":
                return stream(seed, "start").standard_normal(size) / np.sqrt(size)
            case "given":
                return problem.given_start()
            case "adjoint":
                return as_least_squares(problem, "`start: adjoint`", "Use zeros, ones or random").moment.copy()
        if observed is None:
            raise InputError("`start: observed` is for images. Use zeros, ones, random or adjoint")
        return observed
