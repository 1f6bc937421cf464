"""A hidden layer with linear output weights, worked through in chunks of rows so that memory is bounded."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from pdx.arrays import Array
from pdx.errors import InputError
from pdx.models.activations import ACTIVATIONS
from pdx.models.kernels import KERNELS
from pdx.optim.problem import Problem
from pdx.optim.proximal import Ball, Penalty

CHUNK = 2**20
"""The entries of the hidden layer's output that are held at once."""
_CACHED = 2**15


def chunks(rows: int, width: int, entries: int = CHUNK) -> Iterator[slice]:
    step = max(1, entries // width)
    return (slice(first, first + step) for first in range(0, rows, step))


@dataclass(frozen=True)
class RandomLayer:
    weights: Array
    biases: Array
    activation: str

    def __len__(self) -> int:
        return len(self.biases)

    def __call__(self, X: Array) -> Array:
        outputs, activate = X @ self.weights, ACTIVATIONS[self.activation]
        for rows in chunks(len(X), len(self), _CACHED):  # the activation's temporaries stay in the cache
            outputs[rows] = activate(outputs[rows] + self.biases)
        return outputs


@dataclass(frozen=True)
class KernelLayer:
    centres: Array
    kernel: str
    parameters: dict[str, Any]

    def __len__(self) -> int:
        return len(self.centres)

    def __call__(self, X: Array) -> Array:
        return np.asarray(KERNELS[self.kernel](X, self.centres, **self.parameters), float)


Layer = RandomLayer | KernelLayer


@dataclass(frozen=True)
class Network:
    layer: Layer
    weights: Array
    """Hidden nodes by outputs."""
    offset: float = 0.0

    def scores(self, X: Array) -> Array:
        parts = [self.layer(X[rows]) @ self.weights for rows in chunks(len(X), len(self.layer))]
        return np.concatenate(parts) + self.offset


def require_finite(outputs: Array) -> Array:
    if not np.isfinite(outputs).all():
        raise InputError(
            "the hidden layer's outputs are not finite. Scale the features (`scale`), "
            "or change the parameters of the kernel or activation"
        )
    return outputs


def least_squares(layer: Layer, X: Array, targets: Array, penalty: Penalty, ball: Ball | None = None) -> list[Problem]:
    """The problem of fitting each column of the targets with the layer's outputs."""
    parts = list(chunks(len(X), len(layer), max(CHUNK, 1024 * len(layer))))
    if len(parts) == 1:
        A = layer(X)
        gram, moments = A.T @ A, targets.T @ A
    else:
        A, (gram, moments) = None, _accumulate(layer, X, targets, parts)
    require_finite(gram.diagonal())
    return [
        Problem(gram, moment, B @ B / 2, penalty, ball, None if A is None else (A, B))
        for moment, B in zip(moments, targets.T, strict=True)
    ]


def _accumulate(layer: Layer, X: Array, targets: Array, parts: list[slice]) -> tuple[Array, Array]:
    """A thread for each BLAS thread shares out the activations too. The sum keeps its order, and so its bits."""

    def products(rows: slice) -> tuple[Array, Array]:
        A = layer(X[rows])
        return A.T @ A, targets[rows].T @ A

    blas, context = ThreadpoolController().select(user_api="blas"), copy_context()
    threads = min([library.num_threads for library in blas.lib_controllers], default=1)
    threads = max(1, min(threads, 2**26 // len(layer) ** 2))  # each holds a matrix of its own
    gram, moments = np.zeros((len(layer), len(layer))), np.zeros((targets.shape[1], len(layer)))
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        for gram_part, moment_part in pool.map(lambda rows: context.copy().run(products, rows), parts):
            gram += gram_part
            moments += moment_part
    return gram, moments
