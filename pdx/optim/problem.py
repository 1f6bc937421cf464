"""The problem that every scheme solves: find w in a set C with 0 ∈ F(w) + G(w)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Protocol, Self

import numpy as np

from pdx.core.arrays import Array
from pdx.errors import InputError
from pdx.optim.schedules import Scalar, Schedule

PRODUCTS_PER_GRADIENT = 2
"""What one evaluation of F costs, since Aᵀ(Aw − b) takes two products."""
EXPLODED = 1e12
"""A merit this many times the starting one ends the run at once."""
StepMap = Callable[[Array, int], Array]


class ConvexSet(Protocol):
    def project(self, v: Array) -> Array:
        """The point of the set that is nearest to v."""


@dataclass(slots=True)
class Counts:
    """What a scheme has asked of its problem."""

    products: int = 0
    proximal_steps: int = 0
    projections: int = 0
    notices: set[str] = field(default_factory=set)
    """About work that could not be counted."""


@dataclass
class Problem(ABC):
    """A kind of problem gives the abstract methods, and may have a `constraint`.

    Weights lie along the last axis. `resolvent` and the constraint must also take a stack of iterates.
    """

    has_objective: ClassVar[bool] = False
    how_it_diverges: ClassVar[str] = "diverged"
    most_growth: ClassVar[float] = 2
    """A final merit this many times the starting one is divergence too, only slower."""

    constraint: ConvexSet | None = field(default=None, kw_only=True)
    """C"""
    counts: Counts = field(default_factory=Counts, init=False)
    """The driver puts new ones here for each run."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of weights."""

    @property
    @abstractmethod
    def L(self) -> Scalar:
        """The Lipschitz constant of F."""

    @abstractmethod
    def F(self, w: Array) -> Array: ...

    @abstractmethod
    def resolvent(self, v: Array, tau: Scalar) -> Array:
        """J_τ v = (I + τG)⁻¹v"""

    # What a scheme calls. These are counted.

    def gradient(self, w: Array) -> Array:
        """F(w), which need not be the gradient of anything."""
        self.counts.products += PRODUCTS_PER_GRADIENT
        return self.F(w)

    def prox(self, v: Array, tau: Scalar) -> Array:
        """J_τ v"""
        self.counts.proximal_steps += 1
        return self.resolvent(v, tau)

    def project(self, v: Array) -> Array:
        """P_C v"""
        self.counts.projections += 1
        return v if self.constraint is None else self.constraint.project(v)

    def forward_backward(self, tau: Schedule) -> StepMap:
        """T(w, k) = J_τ(w − τF(w)) with τ = tau(k)."""
        return lambda w, k: self.prox(w - tau(k) * self.gradient(w), tau(k))

    def offered(self) -> dict[str, object]:
        """All that a user's scheme can reach in one run, by name. None of it may make a product without counting it."""
        names = ("gradient", "prox", "project", "forward_backward", "L", "constraint")
        return {name: getattr(self, name) for name in names}

    # What the driver asks about one iterate, or about a stack of them. These are not counted.

    def nearest_feasible(self, v: Array) -> Array:
        return v if self.constraint is None else self.constraint.project(v)

    @abstractmethod
    def residual(self, w: Array) -> Array:
        """The length of a forward-backward step over its step size. It is zero just at a solution."""

    def merit(self, w: Array) -> Array:
        """A number that is never negative, and whose growth shows that a run diverges."""
        return self.residual(w)

    @abstractmethod
    def merit_at_zero(self) -> float:
        """Growth is measured from this, where the start has less."""

    def distance_from_c(self, w: Array) -> float:
        return float(np.linalg.norm(w - self.nearest_feasible(w)))

    # What a solver and a study ask, before and after a solve.

    def given_start(self) -> Array:
        raise InputError("`start: given` is for inclusions. Use zeros, ones, random or adjoint")

    def lacks(self, need: str) -> bool:
        """Whether it was shown, when it was posed, to fail one of the `conditions.NEEDS`."""
        return False

    @abstractmethod
    def notices(self, weights: Array, proximal_steps: int) -> Iterator[str]:
        """What the user should know of a solve that ended at these `weights`."""

    def scores(self, w: Array) -> dict[str, float]:
        """The metrics that depend on a solver's own penalty and constraint."""
        return {}

    # How problems go together.

    def fit_identity(self) -> int:
        """Problems that have the same one are the outputs of one fit."""
        return id(self)

    def largest_batch(self) -> int:
        """How many such problems can be stepped together. A kind that allows more than one gives `batch`."""
        return 1

    @classmethod
    def batch(cls, problems: Sequence[Self]) -> Self:
        """One problem whose weights have a row for each of the `problems`."""
        raise NotImplementedError


@dataclass(frozen=True)
class CountedMatrix:
    """A scheme's A, for `A @ v` and `A.T @ v`. Each is one product."""

    forward: Callable[[Array], Array]
    adjoint: Callable[[Array], Array]
    counts: Counts
    __array_ufunc__ = None  # so that NumPy leaves `v @ A` to this class

    @property
    def T(self) -> "CountedMatrix":
        return CountedMatrix(self.adjoint, self.forward, self.counts)

    def __matmul__(self, v: Array) -> Array:
        if np.ndim(v) != 1:
            raise TypeError("problem.A multiplies one vector at a time")
        self.counts.products += 1
        return self.forward(v)

    dot = __matmul__

    def __rmatmul__(self, v: Array) -> Array:
        return self.T @ v


class HasLoss(Protocol):
    def loss(self, w: Array) -> Array: ...


@dataclass(frozen=True)
class Job:
    """A problem to solve, and where to start."""

    problem: Problem
    start: Array
    validation: HasLoss | None = None
    """The same problem on held-out rows. With it, the iterate with the least held-out loss is kept."""
    observe: Callable[[Array], dict[str, float]] | None = None
    """Measures an iterate, such as by its PSNR. With it, a trace is kept, with a column for each measure."""
    solution: Array | None = None
    """A known solution, or the true signal, that the distance of each iterate can be measured from."""
