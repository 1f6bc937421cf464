"""The minimiser of all six models, to rounding error and with a certificate.

Each is an elastic net with at most one multiplier. An L1 ball's adds to the L1 weight, and is found inside
the active-set method (Osborne, Presnell and Turlach 2000). An L2 ball's adds to the ridge, and is found by
Newton's method on 1/‖w‖ (Moré and Sorensen 1983).
"""

from time import perf_counter

import numpy as np
from scipy.linalg import eigh, svd
from scipy.linalg.lapack import dposv

from pdx.arrays import Array
from pdx.optim.problem import Problem
from pdx.optim.proximal import L1, L1Ball, L2Ball
from pdx.optim.solution import Solution, Status

CERTIFIED = 1e-8
"""The KKT residual below which a solution counts as converged."""
_EPSILON = float(np.finfo(float).eps)


def solve(problem: Problem) -> Solution:
    began, search = perf_counter(), _Search(problem)
    weight, ball = problem.penalty.weight, problem.constraint
    l1, ridge = (weight, 0.0) if isinstance(problem.penalty, L1) else (0.0, 2 * weight)
    w = np.zeros_like(problem.moment)
    if isinstance(ball, L2Ball):
        w = search.on_l2_ball(l1, ridge, np.sqrt(ball.bound))
    elif l1 > 0:
        w = search.active_set(l1, ridge, w, ball)
    else:
        free = search.ridge(ridge)
        w = free if ball is None or ball.size(free) <= ball.bound else search.active_set(0, ridge, w, ball)
    w = problem.project(w)
    residual = float(problem.residual(w))
    status = Status.CONVERGED if residual <= CERTIFIED else Status.LIMIT
    return Solution(w, status, search.steps, search.steps, perf_counter() - began, residual)


class _Search:
    """Minimisers of ½‖Aw − B‖² + l1·‖w‖₁ + ½ ridge·‖w‖², with a count of the linear solves."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.steps = problem, 0
        self.scale = float(np.trace(problem.gram)) or 1.0
        # Just above the rounding error of AᵀA, so that a singular block still has a Cholesky factor.
        self.damping = 8 * _EPSILON * self.scale

    def shifted(self, ridge: float) -> Array:
        matrix = self.problem.gram.copy()
        matrix.flat[:: len(matrix) + 1] += ridge
        return matrix

    def ridge(self, ridge: float) -> Array:
        self.steps += 1
        if ridge > 1e-10 * self.scale:
            return dposv(self.shifted(ridge).T, self.problem.moment, lower=1, overwrite_a=1)[1]
        if self.problem.design is None:
            values, vectors = eigh(self.problem.gram, check_finite=False)
            kept = values + ridge > self.damping
            return vectors[:, kept] @ (self.problem.moment @ vectors[:, kept] / (values[kept] + ridge))
        # AᵀA has lost the small singular values, which matter when the ridge is this weak.
        A, B = self.problem.design
        left, values, right = svd(A, full_matrices=False, check_finite=False)
        kept = values > _EPSILON * max(A.shape) * values[0]
        return (values[kept] / (values[kept] ** 2 + ridge) * (B @ left[:, kept])) @ right[kept]

    def active_set(self, l1: float, ridge: float, w: Array, ball: L1Ball | None = None) -> Array:
        """From w: take a Newton step on the support as far as the signs allow, and drop the weight that
        reaches zero; after a whole step, admit the weight that most violates optimality."""
        gram, moment, w = self.shifted(ridge), self.problem.moment, w.copy()
        damped, signs = self.shifted(ridge + self.damping), np.sign(w)
        noise = 16 * _EPSILON * (self.scale + ridge)
        multiplier, settled, refinements = 0.0, not w.any(), 0
        for _ in range(100 * len(w) + 1000):
            pull = moment - gram.dot(w)
            if settled:
                strength = np.abs(pull)
                strength[signs != 0] = 0
                j = strength.argmax()
                if strength[j] > l1 + multiplier + noise * (1 + np.sqrt(w.dot(w))):
                    signs[j] = 1 if pull[j] > 0 else -1
                elif (refinements := refinements + 1) > 2 or not signs.any():
                    break  # the two further steps took out the damping's error
            self.steps += 1
            support = signs.nonzero()[0]
            s, old = signs[support], w[support]
            block = damped.take(support, 0).take(support, 1).T
            force = pull[support] - (l1 + multiplier) * s
            if ball is None:
                step = dposv(block, force, 1, 1, 1)[1]
            else:
                step, response = dposv(block, np.array([force, s]).T, 1, 1, 1)[1].T
                change = max((s.dot(old + step) - ball.bound) / s.dot(response), -multiplier)
                step, multiplier = step - change * response, multiplier + change
            new = old + step
            crossing = (new * s < 0).nonzero()[0]
            if crossing.size:
                reach = old[crossing] / step[crossing]
                first = reach.argmax()
                new = old - reach[first] * step
                new[crossing[first]] = signs[support[crossing[first]]] = 0
            w[support] = new
            settled = not crossing.size or support.size == 1
        return w

    def on_l2_ball(self, l1: float, ridge: float, radius: float) -> Array:
        w = np.zeros_like(self.problem.moment)
        multiplier, low, high = 0.0, 0.0, float(np.linalg.norm(self.problem.moment)) / radius
        for _ in range(200):
            w = self.active_set(l1, ridge + multiplier, w) if l1 > 0 else self.ridge(ridge + multiplier)
            length = float(np.linalg.norm(w))
            if (multiplier == 0 and length <= radius) or abs(length / radius - 1) < 1e-10:
                break
            low, high = (multiplier, high) if length > radius else (low, multiplier)
            if high - low <= 1e-12 * high + self.damping / 8:
                break
            support = w.nonzero()[0]
            block = self.shifted(ridge + multiplier + self.damping)[np.ix_(support, support)]
            slope = w[support] @ dposv(block, w[support])[1]
            newton = multiplier + length**2 / slope * (length / radius - 1)
            multiplier = newton if low < newton < high else (low + high) / 2
        # Land on the sphere: from just inside it, the certificate would not see the multiplier.
        return w * (radius / length) if multiplier and abs(length / radius - 1) < 1e-6 else w
