"""Kernels: each takes two sets of rows, and gives the matrix between them. d is the Euclidean distance."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Any, TypeVar

import numpy as np

from pdx.core.arrays import Array
from pdx.core.registry import Registry
from pdx.errors import InputError

KERNELS = Registry("kernel", inputs=2, pluggable=True)
Function = TypeVar("Function", bound=Callable[..., Array])
Grid = Callable[[float], Array]
"""From the rows' mean squared distance, the values that `auto` tries for a parameter."""
_WIDTHS = 2.0 ** np.arange(-4, 4)
_FREQUENCIES = np.array([0.5, 1, 2, 4])


@dataclass(frozen=True)
class Limit:
    """Which finite numbers a parameter may take."""

    words: str
    allows: Callable[[float], bool]


NUMBER = Limit("a number", lambda value: True)
POSITIVE = Limit("a positive number", lambda value: value > 0)
NOT_NEGATIVE = Limit("0 or a positive number", lambda value: value >= 0)


def kernel(
    *, limits: Mapping[str, Limit] | None = None, grids: Mapping[str, Grid] | None = None
) -> Callable[[Function], Function]:
    """Register a kernel under its function's name.

    Parameters
    ----------
    limits
        The values that each parameter may take. One with no limit, and a number as its default, may be any number.
    grids
        For each parameter that may be `auto`, the values to try.
    """

    def register(function: Function) -> Function:
        vars(function).update(limits=limits or {}, grids=grids or {})
        return KERNELS.add(function)

    return register


def grids_of(name: str) -> Mapping[str, Grid]:
    return getattr(KERNELS[name], "grids", {})


def check_limits(name: str, parameters: Mapping[str, Any]) -> None:
    if name not in list(KERNELS):
        return  # a user's own file states no limits
    limits = {key: NUMBER for key, default in KERNELS.defaults(name).items() if _is_number(default)}
    limits |= getattr(KERNELS[name], "limits", {})
    for key, limit in limits.items():
        value = parameters[key]
        if not (_is_number(value) and limit.allows(value)):
            raise InputError(f"{key} of the {name} kernel must be {limit.words}, not {value!r}")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and isfinite(value)


def scale_gamma(X: Array) -> float:
    """The Gaussian kernel's gamma that scikit-learn calls `scale`, and gives its SVMs by default."""
    total_variance = X.shape[1] * float(X.var())
    return 1 / (total_variance or 1.0)


def squared_distances(U: Array, V: Array) -> Array:
    middle = V.mean(axis=0)  # far from the origin, the expansion below would cancel
    U = U - middle
    V = V - middle
    squares = (-2 * U) @ V.T
    squares += np.vecdot(U, U)[:, None]
    squares += np.vecdot(V, V)
    return np.maximum(squares, 0, out=squares)


@kernel(limits={"gamma": POSITIVE}, grids={"gamma": lambda mean_square: 1 / (mean_square * _WIDTHS)})
def gaussian(U: Array, V: Array, gamma: float) -> Array:
    """exp(−gamma·d²)"""
    return np.exp(-gamma * squared_distances(U, V))


@kernel(limits={"gamma": POSITIVE}, grids={"gamma": lambda mean_square: 1 / (np.sqrt(mean_square) * _WIDTHS)})
def exponential(U: Array, V: Array, gamma: float) -> Array:
    """exp(−gamma·d)"""
    return np.exp(-gamma * np.sqrt(squared_distances(U, V)))


_WAVELET_LIMITS = {"w": NOT_NEGATIVE, "x": POSITIVE, "y": POSITIVE}
_WAVELET_GRIDS: dict[str, Grid] = {
    "w": lambda mean_square: _FREQUENCIES / np.sqrt(mean_square),
    "y": lambda mean_square: mean_square * _WIDTHS[:6],
}


@kernel(limits=_WAVELET_LIMITS, grids=_WAVELET_GRIDS)
def wavelet(U: Array, V: Array, w: float, y: float, x: float = 1) -> Array:
    """The GA paper's equation (8), cos(w·d/x)·exp(−d²/y). It is not positive definite."""
    squares = squared_distances(U, V)
    return np.cos(w / x * np.sqrt(squares)) * np.exp(squares / -y)


@kernel(limits=_WAVELET_LIMITS, grids=_WAVELET_GRIDS)
def product_wavelet(U: Array, V: Array, w: float, y: float, x: float = 1) -> Array:
    """The product over features of cos(w·dᵢ/x)·exp(−dᵢ²/y), which is positive definite."""
    product = gaussian(U, V, 1 / y)
    # cos(a − b) = cos a cos b + sin a sin b takes the cosines of rows, not of pairs.
    left = _cosines_and_sines(w / x * U.T)
    right = _cosines_and_sines(w / x * V.T)
    for left_feature, right_feature in zip(left, right, strict=True):
        product *= left_feature @ right_feature.T
    return product


def _cosines_and_sines(angles: Array) -> Array:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


@kernel(limits={"degree": POSITIVE, "c": NOT_NEGATIVE}, grids={"degree": lambda _: np.array([2, 3, 4])})
def polynomial(U: Array, V: Array, degree: int, c: float = 1) -> Array:
    """(u·v + c)^degree"""
    return (U @ V.T + c) ** degree


@kernel()
def linear(U: Array, V: Array) -> Array:
    """u·v"""
    return U @ V.T
