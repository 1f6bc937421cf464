"""Batching for a scheme that was written for one problem.

The scheme is handed `Lanes`, which look like one problem's vectors and numbers but hold every problem's.
They allow only operations that keep the problems apart. Anything else, such as an `if` or an index, raises
`Unbatchable`, and the driver then solves the problems one at a time.
"""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from pdx.arrays import Array
from pdx.optim.formula import Schedule
from pdx.optim.problem import Problem
from pdx.optim.proximal import inner, norm
from pdx.optim.schemes import Iterates, Scheme


class Unbatchable(BaseException):
    """Not an Exception, so that a scheme's own `except Exception` lets it pass."""


_refused = ContextVar("refused", default=False)
"""A bare `except:` swallows even Unbatchable, and then takes a branch that one problem alone would not."""


def _refuse(*_: object, **__: object) -> NoReturn:
    _refused.set(True)
    raise Unbatchable


class Lanes(NDArrayOperatorsMixin):
    """A vector (problems × weights) or a number (problems × 1) for each problem."""

    def __init__(self, data: Array) -> None:
        self._data = data

    __array__ = __bool__ = __float__ = __int__ = __index__ = __len__ = __iter__ = _refuse
    __getattr__ = __getitem__ = __setitem__ = __format__ = __round__ = __hash__ = _refuse
    __class__ = property(_refuse)  # or `isinstance(step, float)` would silently be false

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> "Lanes":
        if method != "__call__" or options or ufunc.nout != 1 or (ufunc is np.power and _are_numbers(*inputs)):
            _refuse()
        if ufunc is np.matmul:
            return Lanes(inner(*map(_vectors, inputs)))
        try:
            return _refuse() if ufunc.signature else Lanes(ufunc(*map(_unwrap, inputs)))
        except Exception:  # such as one problem's FloatingPointError, which she would handle for them all
            _refuse()

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> "Lanes":
        if options or (function, len(arguments)) not in _SEPARABLE:
            _refuse()
        return Lanes(_SEPARABLE[function, len(arguments)](*arguments))

    def __pow__(self, exponent: Any) -> "Lanes":
        return _power(self, exponent)

    def __rpow__(self, base: Any) -> "Lanes":
        return _power(base, self)

    def copy(self) -> "Lanes":
        return self  # nothing can change Lanes in place


def _unwrap(value: Any) -> Any:
    if isinstance(value, Lanes):
        return value._data
    return value if np.ndim(value) <= 1 else _refuse()


def _vectors(value: Any) -> Array:
    return value._data if isinstance(value, Lanes) and value._data.shape[1] > 1 else _refuse()


def _are_numbers(*values: Any) -> bool:
    return all(np.shape(_unwrap(value))[-1:] in ((), (1,)) for value in values)


def _power(base: Any, exponent: Any) -> Any:
    """Between numbers, ** is C's pow. So is float_power, while np.power may differ in the last bit."""
    return (np.float_power if _are_numbers(base, exponent) else np.power)(base, exponent)


_SEPARABLE: dict[tuple[Any, int], Callable[..., Array]] = {
    (np.linalg.norm, 1): lambda v: norm(_vectors(v)),
    (np.dot, 2): lambda u, v: inner(_vectors(u), _vectors(v)),
    (np.sum, 1): lambda v: _vectors(v).sum(axis=1, keepdims=True),
    (np.where, 3): lambda *choice: np.where(*map(_unwrap, choice)),
    (np.zeros_like, 1): lambda v: np.zeros_like(_unwrap(v)),
}


class _Facade:
    """The documented face of a Problem, on Lanes."""

    __getattr__ = _refuse

    def __init__(self, batch: Problem) -> None:
        self._batch, self.L = batch, Lanes(batch.L)

    def gradient(self, w: Lanes) -> Lanes:
        return Lanes(self._batch.gradient(_vectors(w)))

    def loss(self, w: Lanes) -> Lanes:
        return Lanes(self._batch.loss(_vectors(w))[:, None])

    def prox(self, v: Lanes, tau: Any) -> Lanes:
        return Lanes(self._batch.prox(_vectors(v), _unwrap(tau)))

    def project(self, v: Lanes) -> Lanes:
        return Lanes(self._batch.project(_vectors(v)))


def iterates(scheme: Scheme, batch: Problem, starts: Array, arguments: Mapping[str, Any]) -> Iterates:
    def in_lanes(schedule: Schedule) -> Callable[[int], Any]:
        return (lambda k: Lanes(schedule(k))) if np.ndim(schedule(1)) else schedule

    given = {name: in_lanes(value) if isinstance(value, Schedule) else value for name, value in arguments.items()}
    _refused.set(False)
    try:
        for w in scheme(_Facade(batch), Lanes(starts), **given):
            if _refused.get():
                break
            yield _vectors(w)
    except Exception as error:  # alone, the scheme will work or show its real mistake
        raise Unbatchable from error
    if _refused.get():
        raise Unbatchable
