"""The lasso with no constraint, solved by Newton steps that change many weights of the support at once.

Given A itself, it forms AᵀA only for a working set of columns, which grows until no other column is wanted.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs

from pdx.core.arrays import Array
from pdx.optim.exact.elastic_net import DAMPING, EPSILON, ElasticNet, principal_block, solve_in_place

_LEAST_JOINING = 48
_GROWTH = 0.5
"""The columns that join at once number at most this share of the support, or `_LEAST_JOINING` if that is more."""
_ROUNDS_PER_SET = 2
"""While columns are still joining the working set, solving it to the end would be wasted work."""
_MOST_ROUNDS = 10_000
_LEAST_FOR_UPDATE = 100
"""A smaller system is simply factorised again."""
_MOST_HELD = 0.25
"""So is one in which more than this share of the unknowns has been held at zero since it was last factorised."""


class Lasso:
    """Minimisers of ½‖Aw − b‖² + l1·‖w‖₁, with a count of the linear solves."""

    def __init__(self, l1: float, rows: int) -> None:
        """A has at most this many `rows`, and some minimiser has no more weights than that."""
        self.solves = 0
        self._l1 = l1
        self._rows = rows

    def from_gram(self, gram: Array, moment: Array) -> Array:
        """The minimiser, from AᵀA and Aᵀb."""
        w = np.zeros_like(moment)
        self._descend(gram, moment, w, _MOST_ROUNDS)
        return w

    def from_columns(self, A: Array, b: Array, moment: Array) -> tuple[Array, Array, float]:
        """The minimiser w, the gradient Aᵀ(Aw − b), and a bound on ‖A‖² for the columns that were used."""
        working = _WorkingSet(A)
        correlation = moment
        is_solved = True
        has_moved = False
        for _ in range(_MOST_ROUNDS):
            support_size = int(np.count_nonzero(working.weights))
            joining = _strongest(correlation, working.indices, self._l1, _most_joining(support_size))
            if is_solved and not joining.size:
                break

            # Columns leave only after the objective has fallen, so they cannot come and go for ever.
            idle = len(working.indices) - support_size
            if has_moved and idle > _GROWTH * support_size + 2 * _LEAST_JOINING:
                working.drop_idle()
            working.add(np.sort(joining))

            allowed = _ROUNDS_PER_SET if joining.size else _MOST_ROUNDS
            rounds = self._descend(working.gram, moment[working.indices], working.weights, allowed)
            is_solved = rounds < allowed or not joining.size
            has_moved = rounds > 0
            if has_moved:
                correlation = (b - working.fitted()) @ A

        w = np.zeros_like(moment)
        w[working.indices] = working.weights
        return w, -correlation, float(working.gram.trace())

    def _descend(self, gram: Array, moment: Array, w: Array, most_rounds: int) -> int:
        """Improve `w` in place, and count the rounds. Fewer than `most_rounds` means that it is the minimiser."""
        largest_entry = gram.diagonal().max()
        for rounds in range(most_rounds):
            correlation = moment - gram.dot(w)
            support = w.nonzero()[0]
            rounding = 4 * EPSILON * (self._l1 + largest_entry * np.abs(w).sum())
            room = max(1, min(self._rows - support.size, _most_joining(support.size)))
            joining = _strongest(correlation, support, self._l1 + rounding, room)

            active = np.concatenate([support, joining])
            signs = np.sign(np.concatenate([w[support], correlation[joining]]))
            descent = correlation[active] - self._l1 * signs
            if np.abs(descent).max(initial=0) <= rounding:
                return rounds

            block = principal_block(gram, active)
            old = w[active]
            new = self._newton_point(block, moment[active], old, signs)
            if not self._is_better(block, correlation[active], old, new):
                # Dropping many weights at once can go too far. Moving one at a time is slower, but sure.
                net = ElasticNet(block, moment[active])
                new = net.active_set(self._l1, 0, old)
                self.solves += net.solves
                if not self._is_better(block, correlation[active], old, new):
                    return rounds
            w[active] = new
        return most_rounds

    def _newton_point(self, block: Array, moment: Array, old: Array, signs: Array) -> Array:
        """The minimiser with these signs, after dropping the weights that would take the other sign."""
        # The damping pulls towards the old point, so it leaves no error once the steps are small.
        damping = DAMPING * block.trace()
        right_side = moment - self._l1 * signs + damping * old
        system = _ShrinkingSystem(block, damping, right_side)
        while True:
            self.solves += 1
            new = system.solve()
            is_wrong = new * signs < 0
            if not is_wrong.any():
                return new
            # Newcomers go first, since it is often they that turn the signs of the others.
            is_wrong_newcomer = is_wrong & (old == 0)
            leaving = is_wrong_newcomer if is_wrong_newcomer.any() else is_wrong
            system.hold_at_zero(leaving.nonzero()[0])

    def _is_better(self, block: Array, correlation: Array, old: Array, new: Array) -> bool:
        """The fall of the objective is found from the step, since a difference of two objectives would lose it."""
        step = new - old
        fall_of_loss = step.dot(correlation - block.dot(step) / 2)
        rise_of_penalty = self._l1 * (np.abs(new) - np.abs(old)).sum()
        return bool(fall_of_loss > rise_of_penalty)


class _WorkingSet:
    """Some columns of A, with their Gram matrix and their weights."""

    def __init__(self, A: Array) -> None:
        self.indices = np.zeros(0, int)
        self.gram = np.zeros((0, 0))
        self.weights = np.zeros(0)
        self._A = A
        self._columns = np.empty(A.shape[::-1])  # one in each row, from the top; the rest is never touched

    def add(self, indices: Array) -> None:
        held = len(self.indices)
        total = held + len(indices)
        new = self._columns[held:total]
        # `take` is the quicker on an array stored by rows, but would copy the whole of any other.
        new[:] = self._A.take(indices, 1).T if self._A.flags.c_contiguous else self._A.T[indices]

        gram = np.empty((total, total))
        gram[:held, :held] = self.gram
        gram[:held, held:] = self._columns[:held] @ new.T
        gram[held:, :held] = gram[:held, held:].T
        gram[held:, held:] = new @ new.T
        self.gram = gram
        self.indices = np.concatenate([self.indices, indices])
        self.weights = np.concatenate([self.weights, np.zeros(len(indices))])

    def drop_idle(self) -> None:
        """Keep only the columns whose weights are not zero."""
        kept = self.weights.nonzero()[0]
        self._columns[: kept.size] = self._columns[kept]
        self.gram = principal_block(self.gram, kept)
        self.indices = self.indices[kept]
        self.weights = self.weights[kept]

    def fitted(self) -> Array:
        """Aw"""
        return self.weights @ self._columns[: len(self.indices)]


class _ShrinkingSystem:
    """The equations (matrix + damping·I) x = right side, in which more and more unknowns are held at zero.

    With the Cholesky factor L, holding xᵢ at zero projects L⁻¹·right side off L⁻¹eᵢ. For a few unknowns of a large
    system, that is much cheaper than a new factor.
    """

    def __init__(self, matrix: Array, damping: float, right_side: Array) -> None:
        self._matrix = matrix
        self._damping = damping
        self._right_side = right_side
        self._is_free = np.ones(len(matrix), bool)
        self._factorise()

    def _factorise(self) -> None:
        self._factored = self._is_free.nonzero()[0]
        size = self._factored.size
        self._directions = np.zeros((size, 0))
        if size == 0:
            return
        block = self._matrix.copy() if size == len(self._matrix) else principal_block(self._matrix, self._factored)
        block.flat[:: size + 1] += self._damping
        self._factor, _ = dpotrf(block.T, lower=True, clean=False, overwrite_a=True)
        self._half_solved, _ = dtrtrs(self._factor, self._right_side[self._factored], lower=True)

    def hold_at_zero(self, unknowns: Array) -> None:
        self._is_free[unknowns] = False
        size = self._factored.size
        held = self._directions.shape[1] + unknowns.size
        if size < _LEAST_FOR_UPDATE or held > _MOST_HELD * size:
            self._factorise()
            return
        units = np.equal.outer(self._factored, unknowns).astype(float, order="F")
        directions, _ = dtrtrs(self._factor, units, lower=True, overwrite_b=True)
        self._directions = np.hstack([self._directions, directions])

    def solve(self) -> Array:
        x = np.zeros(len(self._matrix))
        if self._factored.size == 0:
            return x
        half_solved = self._half_solved
        directions = self._directions
        if directions.size:
            multipliers = solve_in_place(directions.T @ directions, half_solved @ directions)
            half_solved = half_solved - directions @ multipliers
        x[self._factored], _ = dtrtrs(self._factor, half_solved, lower=True, trans=True)
        x[~self._is_free] = 0
        return x


def _most_joining(support_size: int) -> int:
    return max(_LEAST_JOINING, int(_GROWTH * support_size))


def _strongest(correlation: Array, excluded: Array, threshold: float, most: int) -> Array:
    """The columns whose correlations with the residual exceed the threshold, or the `most` strongest of them."""
    strength = np.abs(correlation)
    strength[excluded] = 0
    above = (strength > threshold).nonzero()[0]
    if above.size <= most:
        return above
    return above[strength[above].argpartition(-most)[-most:]]
