"""The conditions under which a scheme is proved to converge, and which of them a run breaks."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from pdx.optim import exact
from pdx.optim.formula import Schedule, parse
from pdx.optim.problem import Problem
from pdx.registry import F

C3 = "(C3), that a minimiser of the unconstrained problem lies in the constraint set"


def converges_if(*conditions: str) -> Callable[[F], F]:
    """State a scheme's conditions as inequalities in its parameters, k and L, such as `0 < tau*L < 2`."""

    def mark(scheme: F) -> F:
        vars(scheme)["conditions"] = conditions
        return scheme

    return mark


def broken(
    scheme: Callable[..., Any], arguments: Mapping[str, Any], problem: Problem, iterations: int
) -> Iterator[str]:
    """The scheme's conditions that fail for one problem at some of its iterations."""
    ks = sampled_iterations(iterations)
    values = {"k": ks, "L": problem.L} | {
        name: value.over(ks) if isinstance(value, Schedule) else value for name, value in arguments.items()
    }
    for condition in getattr(scheme, "conditions", ()):
        if not (_constraint_is_inactive(problem) if condition == C3 else _holds(condition, values)):
            yield condition


def sampled_iterations(iterations: int) -> Any:
    """Every k up to 1,000, then a thousand more that are spread to the last."""
    first = np.arange(1.0, min(iterations, 1000) + 1)
    return first if iterations <= 1000 else np.append(first, np.geomspace(1000, iterations, 1000).round())


def _holds(inequality: str, values: Mapping[str, Any]) -> bool:
    pieces = re.split("([<>]=?)", inequality)
    with np.errstate(all="ignore"):
        sides = [parse(side, tuple(values)).evaluate(values) for side in pieces[::2]]
    for sign, (left, right) in zip(pieces[1::2], pairwise(sides), strict=True):
        margin = right - left if "<" in sign else left - right
        rounding = 1e-12 * np.abs(right)  # (2/L)·L is 2, whatever the last bit says
        if not np.all(margin >= -rounding if "=" in sign else margin > rounding):
            return False
    return True


def _constraint_is_inactive(problem: Problem) -> bool:
    if problem.constraint is None:
        return True
    free = exact.solve(replace(problem, constraint=None)).weights
    return bool(problem.constraint.size(free)[0] <= problem.constraint.bound)
