"""A dry run on a toy problem, which finds a mistake in a scheme, kernel or activation before any real work."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pdx import plugins
from pdx.arrays import Array
from pdx.errors import InputError, listing
from pdx.models.activations import ACTIVATIONS
from pdx.models.kernels import KERNELS
from pdx.optim import driver
from pdx.optim.conditions import sampled_iterations
from pdx.optim.formula import Schedule
from pdx.optim.monitor import Job, Stop
from pdx.optim.problem import Problem
from pdx.optim.proximal import Ball, Penalty
from pdx.optim.schemes import SCHEMES
from pdx.registry import REQUIRED

_ROWS = np.sin(np.arange(1.0, 16) ** 2).reshape(5, 3)
_ROWS.flags.writeable = False  # a kernel that wrote into its arguments would spoil the training rows


def scheme(name: str, parameters: Mapping[str, Any], penalty: Penalty, ball: Ball | None, iterations: int) -> None:
    schedules = driver.schedule_names(name)
    for key, value in SCHEMES.arguments(name, parameters).items():
        if key not in schedules:
            if isinstance(value, str):
                raise InputError(
                    f"{key} of {name} is a plain number, not a formula such as {value!r}"
                    + ". To make it a schedule, give the argument a default in quotes" * plugins.is_reference(name)
                )
            if value is None and SCHEMES.defaults(name)[key] is not None:
                raise InputError(f"{key} of {name} must be a number, and is empty")
            continue
        try:
            values = Schedule(value, np.float64(100)).over(sampled_iterations(iterations))
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
        if not np.isfinite(values).all():
            raise InputError(f"{key}: the formula {value!r} is not finite for every k from 1 to {iterations}")
        if key == "tau" and np.any(values <= 0):
            raise InputError(f"tau: the step size must be above 0, and {value!r} is not")

    problem = Problem.of(_ROWS, np.ones(5), penalty, ball)
    if not driver.solve(name, parameters, [Job(problem, np.zeros(3))], Stop(5))[0].iterations:
        raise InputError(f"{plugins.place_of(SCHEMES[name])}: the scheme yields no iterate")
    if penalty.weight and not problem.resolvents:
        raise InputError(f"{name} never calls `problem.prox`, so it ignores the penalty. Call it, or set `lambda: 0`")
    if ball and not problem.projections:
        able = [other for other in SCHEMES if "project" in SCHEMES[other].__code__.co_names]
        raise InputError(
            f"{name} never calls `problem.project`, so it cannot handle a constraint. "
            f"Remove the constraint, or use one of: exact, {listing(able)}"
        )


def kernel(name: str, parameters: Mapping[str, Any]) -> None:
    function = KERNELS[name]
    if not plugins.is_reference(name):
        for key, value in parameters.items():
            if (
                isinstance(value, str | bool | None)
                or not 0 <= value < np.inf
                or (value == 0 and key not in ("w", "c"))
            ):
                raise InputError(f"{key} of the {name} kernel must be a positive number, not {value!r}")
        return
    _rowwise(function, lambda rows: function(rows, _ROWS[:4], **parameters), 4, "len(U) × len(V)")


def activation(name: str) -> None:
    function = ACTIVATIONS[name]
    if plugins.is_reference(name):
        if REQUIRED in ACTIVATIONS.defaults(name).values():
            raise InputError(f"{plugins.place_of(function)}: an activation is given t alone")
        _rowwise(function, lambda rows: function(rows.copy()), 3, "t's shape")


def _rowwise(function: Callable[..., Any], apply: Callable[[Array], Any], columns: int, shape: str) -> None:
    """A row's outputs must not depend on the other rows, or test rows would affect one another."""
    with plugins.blaming_own_code(), np.errstate(all="ignore"):
        whole, part = apply(_ROWS), apply(_ROWS[:2])
    place = f"{plugins.place_of(function)}: {function.__name__}"
    if getattr(whole, "shape", None) != (5, columns) or getattr(part, "shape", None) != (2, columns):
        raise InputError(f"{place} must return an array of {shape}")
    if not np.allclose(whole[:2], part, equal_nan=True):
        raise InputError(f"{place} mixes rows: a row's result must not depend on which others come with it")
