"""What a solver returns."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from pdx.arrays import Array


class Status(StrEnum):
    CONVERGED = "converged"
    COMPLETED = "completed"
    """It ran the iterations asked for, and had no other stopping rule."""
    EARLY = "stopped on validation"
    LIMIT = "limit reached"
    """It had a stopping rule, and ran out of iterations before meeting it."""
    DIVERGED = "diverged"


@dataclass(frozen=True)
class Solution:
    weights: Array
    """NaN after divergence, so that they cannot be scored."""
    status: Status
    iterations: int
    gradients: int
    seconds: float
    residual: float
    """The certificate: see `Problem.residual`."""
    path: Array | None = None
    """The first iterates, where they were asked for."""
    trace: dict[str, Array] | None = None
    """`iteration`, `gradients`, `seconds`, `gap` and `distance`, where the optimum was given."""

    def as_own_optimum(self) -> "Solution":
        """With the one-point trace of the exact solver, whose gap is zero if it is certified."""
        gap = 0.0 if self.status is Status.CONVERGED else np.nan
        point = {
            "iteration": self.iterations,
            "gradients": self.gradients,
            "seconds": self.seconds,
            "gap": gap,
            "distance": gap,
        }
        return replace(self, trace={name: np.array([value]) for name, value in point.items()})
