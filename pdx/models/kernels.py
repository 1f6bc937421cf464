"""Kernels: each takes two sets of rows, and gives the matrix between them. d is the Euclidean distance."""

from collections.abc import Callable

import numpy as np

from pdx.arrays import Array
from pdx.registry import F, Registry

KERNELS = Registry("kernel", inputs=2, pluggable=True)
Grid = Callable[[float], Array]
_WIDTHS = 2.0 ** np.arange(-4, 4)
_FREQUENCIES = np.array([0.5, 1, 2, 4])


def kernel(**grids: Grid) -> Callable[[F], F]:
    """Register a kernel. Each grid gives the values that `auto` tries, from the rows' mean squared distance."""

    def register(function: F) -> F:
        vars(function)["grids"] = grids
        return KERNELS.add(function)

    return register


def grids_of(name: str) -> dict[str, Grid]:
    return getattr(KERNELS[name], "grids", {})


def squared_distances(U: Array, V: Array) -> Array:
    middle = V.mean(axis=0)  # far from the origin, the expansion below would cancel
    U, V = U - middle, V - middle
    squares = (-2 * U) @ V.T
    squares += np.vecdot(U, U)[:, None]
    squares += np.vecdot(V, V)
    return np.maximum(squares, 0, out=squares)


@kernel(gamma=lambda d2: 1 / (d2 * _WIDTHS))
def gaussian(U: Array, V: Array, gamma: float) -> Array:
    """exp(−gamma·d²)"""
    return np.exp(-gamma * squared_distances(U, V))


@kernel(gamma=lambda d2: 1 / (np.sqrt(d2) * _WIDTHS))
def exponential(U: Array, V: Array, gamma: float) -> Array:
    """exp(−gamma·d)"""
    return np.exp(-gamma * np.sqrt(squared_distances(U, V)))


@kernel(w=lambda d2: _FREQUENCIES / np.sqrt(d2), y=lambda d2: d2 * _WIDTHS[:6])
def wavelet(U: Array, V: Array, w: float, y: float, x: float = 1) -> Array:
    """The GA paper's equation (8), cos(w·d/x)·exp(−d²/y). It is not positive definite."""
    squares = squared_distances(U, V)
    return np.cos(w / x * np.sqrt(squares)) * np.exp(squares / -y)


@kernel(w=lambda d2: _FREQUENCIES / np.sqrt(d2), y=lambda d2: d2 * _WIDTHS[:6])
def product_wavelet(U: Array, V: Array, w: float, y: float, x: float = 1) -> Array:
    """The product over features of cos(w·dᵢ/x)·exp(−dᵢ²/y), which is positive definite."""
    product = gaussian(U, V, 1 / y)
    # cos(a − b) = cos a cos b + sin a sin b takes the cosines of rows, not of pairs.
    left, right = (np.stack([np.cos(w / x * R.T), np.sin(w / x * R.T)], axis=-1) for R in (U, V))
    for a, b in zip(left, right, strict=True):
        product *= a @ b.T
    return product


@kernel(degree=lambda _: np.array([2, 3, 4]))
def polynomial(U: Array, V: Array, degree: int, c: float = 1) -> Array:
    """(u·v + c)^degree"""
    return (U @ V.T + c) ** degree


@kernel()
def linear(U: Array, V: Array) -> Array:
    """u·v"""
    return U @ V.T
