"""Regularised least squares: minimise ½‖Aw − b‖² + penalty(w) over a ball.

F is the gradient of the loss, and the resolvent is the proximal map of the penalty. For these penalties and balls,
P_C J_τ is the exact resolvent of both together.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import prod
from typing import Any, Self

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike

from pdx.core.arrays import Array
from pdx.errors import InputError
from pdx.optim.operators import Gram, LinearMap, Map
from pdx.optim.penalties import NormBall, Penalty
from pdx.optim.problem import PRODUCTS_PER_GRADIENT, CountedMatrix, Problem, StepMap
from pdx.optim.schedules import Scalar, Schedule

BATCH_BYTES = 8 * 2**20
"""A batch's matrices should stay in the processor's cache."""
_ENTRIES_WERE_READ = "the scheme reads the entries of the matrix, and that work is not among its products"


def batch_size(weights: int) -> int:
    """How many problems with this many `weights` are stepped together."""
    matrix_bytes = 8 * weights**2
    return max(1, BATCH_BYTES // matrix_bytes)


@dataclass
class LeastSquares(Problem):
    """One problem, or a batch of them along a leading axis. It needs b only through Aᵀb and ‖b‖."""

    has_objective = True

    operator: Gram | LinearMap
    """A"""
    moment: Array
    """Aᵀb"""
    energy: Scalar
    """½‖b‖²"""
    penalty: Penalty
    constraint: NormBall | None = field(default=None, kw_only=True)
    design: tuple[Array, Array] | None = None
    """A and b themselves, where they are small enough to keep beside a Gram matrix."""
    b: Array | None = None
    """b, for a linear map."""

    @classmethod
    def of(cls, A: Array, b: Array, penalty: Penalty, constraint: NormBall | None = None) -> Self:
        return cls.from_products(A.T @ A, A.T @ b, b @ b / 2, penalty, constraint, design=(A, b))

    @classmethod
    def from_products(
        cls,
        gram: Array,
        moment: Array,
        energy: Scalar,
        penalty: Penalty,
        constraint: NormBall | None = None,
        design: tuple[Array, Array] | None = None,
    ) -> Self:
        """The problem with `gram` = AᵀA, `moment` = Aᵀb and `energy` = ½‖b‖², which can be summed over chunks of rows.

        `design` is (A, b), if they are at hand. The exact solver is more accurate with it when λ is almost zero.
        """
        return cls(Gram(gram), moment, energy, penalty, constraint=constraint, design=design)

    @classmethod
    def of_operator(cls, linear: LinearMap, b: Array, penalty: Penalty, constraint: NormBall | None = None) -> Self:
        """The problem whose A is known only by its products."""
        return cls(linear, linear.adjoint(b), b @ b / 2, penalty, constraint=constraint, b=b)

    @classmethod
    def batch(cls, problems: Sequence[Self]) -> Self:
        """The `problems` have Gram matrices of one size, and one penalty and constraint."""
        batch = cls.from_products(
            gram=np.stack([problem.gram for problem in problems]),
            moment=np.stack([problem.moment for problem in problems]),
            energy=np.array([problem.energy for problem in problems]),
            penalty=problems[0].penalty,
            constraint=problems[0].constraint,
        )
        batch.L = np.array([problem.L for problem in problems])[:, None]
        return batch

    def largest_batch(self) -> int:
        return batch_size(self.size) if isinstance(self.operator, Gram) else 1

    def fit_identity(self) -> int:
        """The outputs of one fit share the very same Gram matrix or linear map."""
        return id(self.gram if isinstance(self.operator, Gram) else self.operator)

    @property
    def size(self) -> int:
        return self.moment.shape[-1]

    @property
    def gram(self) -> Array:
        """AᵀA, for the solvers that need its entries."""
        return self.operator.matrix

    @cached_property
    def L(self) -> Scalar:
        """‖A‖². A batch has a column of them."""
        squared_norm = self.operator.squared_norm()
        return np.float64(squared_norm if squared_norm > 0 else 1)  # every constant bounds a zero matrix

    def F(self, w: Array) -> Array:
        """Aᵀ(Aw − b)"""
        return self.operator.normal(w) - self.moment

    def resolvent(self, v: Array, tau: Scalar) -> Array:
        return self.penalty.prox(v, tau)

    def forward_backward(self, tau: Schedule) -> StepMap:
        if not tau.constant:
            return super().forward_backward(tau)

        # A constant step lets both halves be prepared once. Whole arrays are quicker than broadcast ones.
        step = np.broadcast_to(tau(1), self.moment.shape).copy()
        forward = self.operator.descent(step)
        backward = self.penalty.shifted_prox(step, shift=step * self.moment)
        counts = self.counts

        def T(w: Array, k: int) -> Array:
            counts.products += PRODUCTS_PER_GRADIENT
            counts.proximal_steps += 1
            return backward(forward(w))

        return T

    def loss(self, w: Array) -> Array:
        """½‖Aw − b‖². One problem also takes a stack of iterates. A batch gives a column, as it does for L."""
        if isinstance(self.operator, LinearMap):
            errors = (self.operator.forward(row) - self.b for row in np.atleast_2d(w))
            losses = np.array([error @ error / 2 for error in errors])
            return losses if w.ndim == 2 else losses[0]
        loss = np.vecdot(w, self.operator.normal_of_rows(w) / 2 - self.moment) + self.energy
        is_batch = self.moment.ndim == 2
        return loss[:, None] if is_batch else loss

    def objective(self, w: Array) -> Array:
        """The loss plus the penalty."""
        loss = self.loss(w)
        return loss + np.reshape(self.penalty(w), loss.shape)

    def merit(self, w: Array) -> Array:
        return self.objective(w)

    def merit_at_zero(self) -> float:
        return float(self.energy)

    def residual(self, w: Array) -> Array:
        """The KKT residual of one problem: zero just at its minimisers, and about 1 at w = 0."""
        tau = 1 / (self.operator.squared_norm_bound() or 1)
        return self.residual_of_step(w, w - tau * (self.operator.normal_of_rows(w) - self.moment), tau)

    def residual_of_step(self, w: Array, stepped: Array, tau: float) -> Array:
        """The KKT residual, where the gradient step `stepped` = w − τF(w) is already known."""
        scale = np.linalg.norm(self.moment) or 1
        # One name for all three stages frees each large stack of iterates as soon as the next is made.
        stepped = self.resolvent(stepped, tau)
        stepped = self.nearest_feasible(stepped)
        return np.linalg.norm(w - stepped, axis=-1) / (tau * scale)

    def notices(self, weights: Array, proximal_steps: int) -> Iterator[str]:
        if self.constraint and self.constraint.excludes(weights):
            yield "the final weights lie outside the constraint set"

    def scores(self, w: Array) -> dict[str, float]:
        return {"objective": float(self.objective(w)), "distance_from_c": self.distance_from_c(w)}

    def offered(self) -> dict[str, object]:
        losses = _CountedLosses(self)
        return (
            super().offered()
            | self._offered_matrix()
            | {
                "gradient": losses.gradient,
                "loss": partial(losses.counted, self.loss),
                "objective": partial(losses.counted, self.objective),
                "gram": _CountedGram(self),
                "moment": self.moment,
                "penalty": self.penalty,
            }
        )

    def _offered_matrix(self) -> dict[str, object]:
        """A and b, where they are kept. As a split feasibility problem, it has Q = {b}."""
        if isinstance(self.operator, LinearMap) and self.b is not None:
            b = self.b.copy()
            A = CountedMatrix(self.operator.forward, self.operator.adjoint, self.counts)
        elif self.design is not None:
            matrix = self.design[0]
            b = self.design[1].copy()
            A = CountedMatrix(matrix.dot, matrix.T.dot, self.counts)
        else:
            return {}
        return {"A": A, "b": b, "project_Q": lambda image: b.copy()}

    def count(self, products: int, stack: Array) -> None:
        """Count this many `products` for each vector that the `stack` holds for one problem."""
        leading_axes = np.shape(stack)[: -self.moment.ndim]
        self.counts.products += products * prod(leading_axes)


def as_least_squares(problem: Problem, wanted_by: str, advice: str) -> LeastSquares:
    if not isinstance(problem, LeastSquares):
        raise InputError(f"{wanted_by} needs a least-squares problem. {advice}")
    return problem


class _CountedLosses:
    """A scheme's loss costs what it computes, and nothing where a recent loss or gradient has already needed Aw."""

    def __init__(self, problem: LeastSquares) -> None:
        self._problem = problem
        self._price = 1 if isinstance(problem.operator, LinearMap) else 2  # Aw, or else AᵀAw
        self._known: list[tuple[Array, bytes]] = []
        """The latest points whose Aw has been paid for, with their entries then. Empty until a loss is asked for."""

    def gradient(self, w: Array) -> Array:
        if self._known:
            self._remember(w)
        return self._problem.gradient(w)

    def counted(self, measure: Map, w: Array) -> Array:
        entries = w.tobytes()
        if not any(point is w and entries == then for point, then in self._known):
            self._problem.count(self._price, w)
        self._remember(w)
        return measure(w)

    def _remember(self, w: Array) -> None:
        others = [known for known in self._known if known[0] is not w]
        self._known = [*others[-1:], (w, w.tobytes())]


class _CountedGram(NDArrayOperatorsMixin):
    """A scheme's AᵀA. `@` and `dot` are counted, and need no matrix. Any other use gets the entries, and a notice."""

    def __init__(self, problem: LeastSquares) -> None:
        self._problem = problem
        self.shape = (*problem.moment.shape, problem.size)

    @property
    def T(self) -> Self:
        return self

    def __len__(self) -> int:
        return self.shape[0]

    def dot(self, columns: ArrayLike) -> Array:
        return self._times_rows(np.asarray(columns).T).T

    def _times_rows(self, rows: ArrayLike) -> Array:
        rows = np.asarray(rows)
        self._problem.count(2, rows)
        return self._problem.operator.normal_of_rows(rows)

    def _product(self, left: ArrayLike, right: ArrayLike) -> Array:
        return self.dot(right) if left is self else self._times_rows(left)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        is_one_problem = self._problem.moment.ndim == 1
        if ufunc is np.matmul and is_one_problem and not options:
            return self._product(*inputs)
        if ufunc is np.matvec and inputs[0] is self and not options:
            return self._times_rows(inputs[1])
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __array_function__(self, function: Callable[..., Any], types: object, arguments: Any, options: Any) -> Any:
        if function is np.dot and not options:
            return self._product(*arguments)
        return function(*map(_plain, arguments), **{key: _plain(value) for key, value in options.items()})

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        self._problem.counts.notices.add(_ENTRIES_WERE_READ)
        return np.array(self._problem.gram, dtype)  # a copy, since other schemes solve the same problem

    def __getitem__(self, index: Any) -> Array:
        self._problem.counts.notices.add(_ENTRIES_WERE_READ)
        return self._problem.gram[index].copy()

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return type(value)(map(_plain, value))
    return np.asarray(value) if isinstance(value, _CountedGram) else value
