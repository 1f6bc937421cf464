"""The kernel ELM, on all the training rows or on a number of centres."""

from itertools import product
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from pdx import memory
from pdx.arrays import Array
from pdx.errors import InputError
from pdx.models import trial
from pdx.models.base import Fit, Model, Sample
from pdx.models.kernels import KERNELS, grids_of
from pdx.models.leave_out import RIDGES, Groups, Spectrum
from pdx.models.network import KernelLayer, Network, least_squares, require_finite
from pdx.optim import exact
from pdx.optim.proximal import L2
from pdx.randomness import stream

ALL_ROWS_UP_TO = 4000
BOUNDED_CENTRES = 1000
TUNING_ROWS = 1000


def fit_on_centres(layer: KernelLayer, sample: Sample, E: float) -> Network:
    """The reduced kernel ELM: (I/E + AᵀA)⁻¹AᵀT, where A is the kernel between the rows and the centres."""
    problems = least_squares(layer, sample.X, sample.targets, L2(0.5 / E))
    return Network(layer, np.column_stack([exact.solve(problem).weights for problem in problems]))


def fit_on_all_rows(layer: KernelLayer, sample: Sample, E: float) -> Network:
    """The GA paper's equation (7), (I/E + K)⁻¹T. By LU, as K need not be positive definite."""
    matrix = require_finite(np.array(layer(sample.X), float))
    matrix.flat[:: len(matrix) + 1] += 1 / E
    try:
        return Network(layer, np.linalg.solve(matrix, sample.targets))
    except np.linalg.LinAlgError:
        raise InputError(f"I/E + K is singular at E = {E:g}. Use a smaller E") from None


def centre_order(sample: Sample, seed: int) -> Array:
    """The first m of these rows are the centres, for every m and every kernel."""
    return stream(seed, "centres").permutation(len(sample))


class KernelELM(Model):
    """Kernel ELM. The kernel's own parameters are keys too; those without a default are `auto`."""

    model_config = ConfigDict(extra="allow")

    kernel: str = "gaussian"
    """A kernel's name, or `FILE.py:FUNCTION`."""
    centres: Annotated[int, Field(ge=1)] | Literal["all", "auto"] = "auto"
    """How many random training rows are centres. `auto` is `all` up to 4,000 rows, and 1,000 beyond."""
    E: Annotated[float, Field(ge=1e-100)] | Literal["auto"] = "auto"
    """The inverse of the ridge. `auto` minimises the leave-one-person-out error on up to 1,000 training rows."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.check_parameters(list(KERNELS.defaults(self.kernel)))
        trial.kernel(self.kernel, self._candidates(1.0)[0])
        return self

    def _candidates(self, mean_squared_distance: float) -> list[dict[str, Any]]:
        grids = grids_of(self.kernel)
        given = KERNELS.arguments(self.kernel, dict.fromkeys(grids, "auto") | (self.model_extra or {}))
        values = [
            grids[key](mean_squared_distance).tolist() if key in grids and value == "auto" else [value]
            for key, value in given.items()
        ]
        return [dict(zip(given, combination, strict=True)) for combination in product(*values)]

    def _centre_count(self, rows: int) -> int | None:
        """None stands for equation (7)."""
        if isinstance(self.centres, int):
            return min(self.centres, rows)
        return None if self.centres == "all" or rows <= ALL_ROWS_UP_TO else BOUNDED_CENTRES

    def check_size(self, rows: int, features: int, classes: int) -> float:
        centres = self._centre_count(rows) or rows
        return memory.require(
            4 * centres**2, f"a kernel ELM with {centres:,} centres", f"Set `centres: {BOUNDED_CENTRES}`"
        )

    def learn(self, sample: Sample, seed: int) -> Fit:
        count = self._centre_count(len(sample))
        centres = sample.X if count is None else sample.X[centre_order(sample, seed)[:count]]
        candidates = self._candidates(2 * float(sample.X.var(axis=0).sum()) or 1.0)
        ridges = RIDGES if isinstance(self.E, str) else np.array([1 / self.E])
        best, ridge, chosen = candidates[0], ridges[0], {}
        if len(candidates) * len(ridges) > 1:
            part = sample.at_most(TUNING_ROWS, seed)
            groups, errors = Groups(part.groups), []
            for parameters in candidates:
                A = require_finite(KernelLayer(centres if count else part.X, self.kernel, parameters)(part.X))
                spectrum = Spectrum.of_features(A) if count else Spectrum.of_kernel(A)
                errors.append(spectrum.errors(ridges, part.targets, groups))
            which, at = divmod(int(np.argmin(errors)), len(ridges))
            best, ridge = candidates[which], ridges[at]
            chosen = best | {"E": float(1 / ridge)}
        solve = fit_on_centres if count else fit_on_all_rows
        return Fit(solve(KernelLayer(centres, self.kernel, best), sample, 1 / ridge), chosen)
