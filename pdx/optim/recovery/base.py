"""What every kind of least-squares problem offers: its settings, and the instance that they give for each seed."""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np
from pydantic import Field

from pdx.core.arrays import Array, stream
from pdx.core.spec import Settings
from pdx.optim.operators import LinearMap
from pdx.optim.posing import INSTANCES_KEPT, Lambda, ProblemSpec, making
from pdx.optim.recovery.quality import measure

Order = Literal["C", "F"]
"""An image is flattened row by row, as in NumPy, or column by column, as in MATLAB."""


class Basis(Protocol):
    """An orthogonal map between a flat vector of weights and a signal or image."""

    def signal_of(self, w: Array) -> Array: ...

    def weights_of(self, signal: Array) -> Array: ...


@dataclass(frozen=True)
class Entries:
    """The weights are the signal's own entries."""

    shape: tuple[int, ...]
    order: Order = "C"

    def signal_of(self, w: Array) -> Array:
        return w.reshape(self.shape, order=self.order)

    def weights_of(self, signal: Array) -> Array:
        return signal.flatten(self.order)


@dataclass(frozen=True, eq=False)
class Instance:
    """An image has the shape (height, width) or (height, width, 3). Weights and b are always flat."""

    linear: LinearMap
    """A"""
    b: Array
    truth: Array | None
    """The true signal or image, if it is known."""
    basis: Basis
    pixels: Basis | None = None
    """How b is laid out, if the problem is an image."""
    peak: float = 1.0
    """The peak value of PSNR, and the range of SSIM."""

    @property
    def is_image(self) -> bool:
        return self.pixels is not None

    @property
    def observed(self) -> Array:
        """b as it is drawn. If it does not fill the image, Aᵀb stands for it."""
        if self.pixels is None:
            return self.b
        fills_image = len(self.b) == self.linear.size
        return self.pixels.signal_of(self.b if fills_image else self.linear.adjoint(self.b))

    @property
    def size(self) -> int:
        return self.linear.size

    def landmarks(self) -> list[Array]:
        """Arrays that tell this instance from another. An operator object is known only by what it does."""
        return [values for values in (self.b, self.linear.adjoint(self.b), self.truth) if values is not None]

    def given_signals(self) -> tuple[Array | None, Array]:
        """The truth and what was observed, as a result folder holds them."""
        truth = None if self.truth is None else self._as_saved(self.truth)
        return truth, self._as_saved(self.observed)

    def recovered_signal(self, w: Array) -> Array:
        return self._as_saved(self.signal_of(w))

    def _as_saved(self, signal: Array) -> Array:
        """An image is large, and single precision holds far more than its own depth."""
        return signal.astype(np.float32) if self.is_image else signal

    def signal_of(self, w: Array) -> Array:
        return self.basis.signal_of(w)

    def weights_of(self, signal: Array) -> Array:
        return self.basis.weights_of(signal)

    def quality(self, w: Array) -> dict[str, float]:
        """Those of `mse`, `snr`, `psnr` and `ssim` that apply. Without a truth, none does."""
        if self.truth is None:
            return {}
        return measure(self.truth, self.signal_of(w), self.peak, is_image=self.is_image)


class LeastSquaresSpec(ProblemSpec):
    """Minimise ½‖Aw − b‖² plus a penalty. Each kind says how A and b are made."""

    penalty: Literal["l1", "l2"] = "l1"
    """The penalty of every solver that sets none: λ‖w‖₁ or λ‖w‖₂²."""
    lambda_: Lambda = Field(0.02, alias="lambda")
    """The λ of every solver that sets none: a number, or a share of ‖Aᵀb‖∞ such as `0.01*lambda_max`."""
    if TYPE_CHECKING:
        noise: float = 0  # each kind declares this key, with its own default and words

    @abstractmethod
    def _without_noise(self, seed: int) -> Instance: ...

    def _takes_seed(self) -> bool:
        """Whether more than the noise depends on the seed."""
        return False

    @property
    def is_random(self) -> bool:
        return self.noise > 0 or self._takes_seed()

    def solver_defaults(self) -> Settings:
        return {"penalty": self.penalty, "lambda": self.lambda_}

    def instance(self, seed: int) -> Instance:
        with making:
            return _noisy(self, seed if self.is_random else 0, self.versions())


@lru_cache(maxsize=INSTANCES_KEPT)
def _noisy(spec: LeastSquaresSpec, seed: int, versions: Hashable) -> Instance:
    """`versions` are those of the files, so that an edited file is read again."""
    clean = _clean(spec, seed if spec._takes_seed() else 0, versions)
    noise = spec.noise * stream(seed, "noise").standard_normal(len(clean.b))
    return replace(clean, linear=clean.linear.copy(), b=clean.b + noise)


@lru_cache(maxsize=1)
def _clean(spec: LeastSquaresSpec, seed: int, versions: Hashable) -> Instance:
    """Instances that differ only in their noise share this one, so their files are read once."""
    return spec._without_noise(seed)
