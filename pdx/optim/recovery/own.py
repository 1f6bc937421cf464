"""The user's own problems: A and b from files, or an operator from Python."""

from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from pdx.core import registry
from pdx.core.arrays import Array
from pdx.errors import InputError, listing, unknown
from pdx.optim.posing import Given, InMemory, Lambda
from pdx.optim.recovery import files, linear_maps
from pdx.optim.recovery.base import Entries, Instance, LeastSquaresSpec, Order
from pdx.optim.recovery.files import UNNAMED, NamedArrays, is_array_file, real_array

_USUAL_NAMES = {"A": ("A",), "b": ("b", "y"), "truth": ("truth", "x_true")}


class OwnProblem(LeastSquaresSpec):
    """What the user's matrix and the user's operator share."""

    lambda_: Lambda = Field("0.01*lambda_max", alias="lambda")
    """The λ of every solver that sets none. The default follows the units of A and b, and is for `l1` alone."""
    b: Given = None
    """The measurements: a file, or the name of an array. Without any, they are made from `truth`."""
    truth: Given = None
    """The true signal or image, given as `b` is. Without it, only the objective is scored."""
    noise: float = Field(0, ge=0, le=1e100)
    """The standard deviation of Gaussian noise that is added to b, afresh for each instance."""

    def _array(self, key: str, named: NamedArrays, source: str) -> object:
        """The array that `key` asks for. `named` holds those that came with A, from the `source`."""
        setting = getattr(self, key)
        if isinstance(setting, InMemory):
            return setting.value
        if is_array_file(setting):
            return _only_array(setting, key)
        if setting is None:
            return _usual_array(named, key)
        if setting not in named:
            raise unknown(f"array in {source}:", setting, [*filter(None, named), "a file such as b.npy"])
        return named[setting]

    def _posed(self, A: object, named: NamedArrays, source: str, order: Order = "C") -> Instance:
        linear, rows = linear_maps.checked(A)
        b = self._array("b", named, source)
        truth = self._array("truth", named, source)
        if truth is not None:
            truth = _checked_truth(truth, linear.size)
        if b is not None:
            b = _checked_measurements(b, rows).ravel(order)
        elif truth is not None:
            b = linear.forward(truth.flatten(order))
        else:
            found = f" It has {listing(named)}." if any(named) else ""
            raise InputError(f"{source} gives no b.{found} Set `b`, or `truth`, to a file or to an array's name")

        if truth is None:
            return Instance(linear, b, None, Entries((linear.size,)))
        peak = np.abs(truth).max()
        if truth.ndim == 1:
            return Instance(linear, b, truth, Entries(truth.shape), peak=peak)
        pixels = Entries(truth.shape, order)
        return Instance(linear, b, truth, basis=pixels, pixels=pixels, peak=max(peak, 1))

    def _with_noise(self, description: str) -> str:
        return f"{description}, with added noise of standard deviation {self.noise:g}" if self.noise else description


class OwnMatrix(OwnProblem):
    """Your own A and b, from .npz, .mat, .npy, .mtx or CSV files. A may be sparse."""

    kind: Literal["matrix"] = "matrix"
    path: str | None = None
    """One .npz or .mat file with the arrays `A`, `b` (or `y`) and perhaps `truth` (or `x_true`)."""
    A: Given = None
    """The matrix: a file, or the name of an array in `path`."""

    @model_validator(mode="after")
    def _check_has_matrix(self) -> Self:
        if self.path is None and not (isinstance(self.A, InMemory) or is_array_file(self.A)):
            raise InputError(
                "give `path`, a .npz or .mat file with A and b, or give `A` and `b` a file each. "
                f"A file ends in {listing(files.SUFFIXES)}"
            )
        return self

    def files(self) -> list[str]:
        separate = [setting for setting in (self.A, self.b, self.truth) if is_array_file(setting)]
        return [self.path, *separate] if self.path else separate

    def describe(self) -> str:
        source = listing(Path(file).name for file in self.files()) or "Python"
        return self._with_noise(f"a matrix A and measurements b from {source}")

    def _without_noise(self, seed: int) -> Instance:
        named = files.read(self.path) if self.path else {}
        source = self.path or "the problem"
        A = self._array("A", named, source)
        if A is None:
            A = named.get(UNNAMED)
        if A is None:
            raise InputError(f"{source} has no array A. Set `A` to one of its arrays: {listing(named)}")
        file_of_matrix = self.A if is_array_file(self.A) else self.path or ""
        is_matlab = file_of_matrix.lower().endswith(".mat")
        return self._posed(A, named, source, order="F" if is_matlab else "C")


class OwnOperator(OwnProblem):
    """Your own SciPy or PyLops operator, which needs no matrix."""

    kind: Literal["operator"] = "operator"
    operator: Given
    """`FILE.py:FUNCTION`, which returns A, (A, b) or (A, b, truth), and may take a `seed`. In Python, A itself."""

    @model_validator(mode="after")
    def _check_operator(self) -> Self:
        if not (isinstance(self.operator, InMemory) or registry.is_reference(self.operator)):
            raise InputError(f"operator must be FILE.py:FUNCTION, such as blur.py:make, not {self.operator!r}")
        return self

    def files(self) -> list[str]:
        arrays = [setting for setting in (self.b, self.truth) if is_array_file(setting)]
        return arrays if isinstance(self.operator, InMemory) else [registry.file_of(self.operator), *arrays]

    def describe(self) -> str:
        source = "Python" if isinstance(self.operator, InMemory) else Path(self.operator).name
        return self._with_noise(f"an operator A from {source}")

    def _function(self) -> Callable[..., object] | None:
        """The function that makes the operator, or None if the operator itself was given."""
        if not isinstance(self.operator, InMemory):
            return registry.load(self.operator)
        given = self.operator.value
        return given if callable(given) and not hasattr(given, "matvec") else None

    def _takes_seed(self) -> bool:
        function = self._function()
        return function is not None and "seed" in signature(function).parameters

    def _without_noise(self, seed: int) -> Instance:
        with registry.blaming_own_code():
            named = _by_name(self._made(seed))
            return self._posed(named["A"], named, "the operator")

    def _made(self, seed: int) -> object:
        function = self._function()
        if function is None:
            return self.operator.value
        arguments = {"seed": seed} if self._takes_seed() else {}
        try:
            signature(function).bind(**arguments)
        except TypeError as error:
            raise InputError(f"the operator's function must take no argument, or only `seed`: {error}") from None
        return function(**arguments)


def _by_name(made: object) -> NamedArrays:
    if isinstance(made, tuple) and len(made) in (2, 3):
        return dict(zip(_USUAL_NAMES, made, strict=False))
    if isinstance(made, dict) and "A" in made:
        return made
    if hasattr(made, "shape"):
        return {"A": made}
    raise InputError(f"the operator's function must return A, (A, b) or (A, b, truth), not {made!r:.60}")


def _usual_array(named: NamedArrays, key: str) -> object:
    return next((named[name] for name in _USUAL_NAMES[key] if name in named), None)


def _only_array(path: str, key: str) -> object:
    named = files.read(path)
    array = next(iter(named.values())) if len(named) == 1 else _usual_array(named, key)
    if array is None:
        raise InputError(f"{path} has the arrays {listing(named)}, and none is called {key}. Save {key} by itself")
    return array


def _checked_truth(given: object, unknowns: int) -> Array:
    truth = np.atleast_1d(real_array(given, "truth").squeeze())
    if truth.size != unknowns:
        raise InputError(f"truth has {truth.size:,} values, and A has {unknowns:,} columns. They must be equal")
    if not truth.any():
        raise InputError("truth is all zeros, so SNR and PSNR are undefined. Leave it out")
    is_image = truth.ndim == 2 or truth.shape[2:] == (3,)
    return truth if is_image else truth.ravel()


def _checked_measurements(given: object, rows: int) -> Array:
    b = real_array(given, "b").squeeze()
    if b.size != rows:
        shape = " × ".join(map(str, b.shape)) or "1"
        raise InputError(f"b has {shape} values, and A has {rows:,} rows. Give one value for each row, and no header")
    return b
