import cvxpy as cp
import numpy as np
import pytest
from scipy.special import expit

import pdx
from pdx.optim import kinds
from pdx.optim.problem import Job
from pdx.optim.solver import Solver

rng = np.random.default_rng(0)
A = rng.standard_normal((300, 150))
SKEW = A[:150] - A[:150].T


def posed(*arguments, **keys):
    return kinds.build({"kind": "inclusion", "code": pdx.Inclusion(*arguments, **keys)}).instance(0)


@pytest.mark.parametrize(
    ("F", "lacking"),
    [
        (lambda w: A.T @ (A @ w - 1), set()),
        (lambda w: A.T @ expit(A @ w), set()),
        (lambda w: A.T @ np.maximum(A @ w, 0), set()),
        (lambda w: (A.T @ (A @ w - 1)).astype(np.float32), set()),
        (lambda w: SKEW @ w, {"cocoercive", "convex gradient"}),
        (lambda w: A.T @ (A @ w) + SKEW @ w / 100, {"convex gradient"}),
        (lambda w: A.T @ (A @ w) - 100 * w, {"monotone", "cocoercive", "convex gradient"}),
    ],
)
def test_probing_finds_what_an_operator_is_not_and_accuses_no_other(F, lacking):
    assert posed(F, np.zeros(150), L=1.1 * np.linalg.norm(A, 2) ** 2).lacking == lacking


def test_a_missing_lipschitz_constant_is_estimated():
    estimate = posed(lambda w: A.T @ expit(A @ w), np.zeros(150)).L
    assert estimate == pytest.approx(np.linalg.norm(A, 2) ** 2 / 4, rel=1e-3)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"L": 1}, "F stretches by 2"),
        ({"L": -1}, "L must be a number above 0"),
        ({"solution": np.zeros(3)}, "does not solve the problem"),
        ({"resolvent": lambda v: v}, "resolvent must take a vector and a step size"),
        ({"project": lambda v: v[:2]}, "3 entries into one of 2"),
    ],
)
def test_a_wrong_part_is_named(keys, message):
    with pytest.raises(pdx.InputError, match=message):
        posed(lambda w: 2 * w - 1, np.ones(3), **keys)


def test_a_point_that_was_changed_after_its_projection_is_projected_again():
    problem = posed(lambda w: w, np.ones(3), project=pdx.Box(0))
    y = problem.prox(np.ones(3), 1)
    problem.project(y)
    assert problem.counts.proximal_steps == 1
    y -= 2
    assert not problem.project(y).any()


def test_a_function_that_ignores_the_seed_for_its_random_numbers_is_refused():
    def make(seed):
        return pdx.Inclusion(lambda w: w, rng.standard_normal(3))

    with pytest.raises(pdx.InputError, match="another problem each time"):
        _ = kinds.build({"kind": "inclusion", "code": make}).is_random


def test_a_step_too_short_to_change_w_is_no_solution():
    problem = posed(lambda w: np.exp(w) - 2, np.full(3, 20.0), project=pdx.Box(-100, 100), L=1e30)
    assert problem.residual(problem.start) > 1e8


def test_the_estimate_of_l_reaches_the_solution():
    assert posed(lambda w: w**3 - 27, np.ones(2)).L >= 27


def test_the_residual_with_a_resolvent_and_a_set_is_zero_at_cvxpys_solution():
    centre = np.array([5.0, 1, -2])

    def shrink(v, tau):
        return v * max(1 - 2 * tau / np.linalg.norm(v), 0) if v.any() else v

    w = cp.Variable(3)
    cp.Problem(cp.Minimize(cp.sum_squares(w - centre) / 2 + 2 * cp.norm(w)), [cp.abs(w) <= 1]).solve("CLARABEL")
    problem = posed(lambda w: w - centre, np.ones(3), shrink, pdx.Box(-1, 1), L=1)
    assert problem.residual(w.value) < 1e-3
    assert problem.residual(np.clip(shrink(centre, 1), -1, 1)) > 0.1


def test_a_seed_that_draws_only_a_wide_set_makes_instances():
    def make(seed):
        return pdx.Inclusion(lambda w: w - 50, np.zeros(3), project=pdx.Ball(20 + seed))

    assert kinds.build({"kind": "inclusion", "code": make}).is_random


def split_problem(matrix, C, Q):
    return posed(lambda w: matrix.T @ (matrix @ w - Q(matrix @ w)), np.ones(20), project=C, A=matrix, project_Q=Q)


@pytest.mark.parametrize("share", [0.1, 0.9, 1.001, 2])
@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_a_split_problem_is_infeasible_just_where_cvxpy_says_so(share, unit):
    matrix = A[:10, :20]
    w = cp.Variable(20)
    least_radius = cp.Problem(cp.Minimize(cp.norm(w)), [matrix @ w >= 1]).solve("CLARABEL")
    problem = split_problem(unit * matrix, pdx.Ball(share * least_radius), pdx.Box(unit))
    assert problem.lacks("consistent") == (share < 1)


def test_an_ill_conditioned_split_problem_is_not_called_infeasible():
    assert not split_problem(np.diag(np.logspace(0, -5, 20)), None, pdx.Box(1, 2)).lacks("consistent")


def test_every_scheme_gets_a_notice_of_an_infeasible_split_problem():
    problem = split_problem(np.eye(20), pdx.Box(0, 1), pdx.Box(2, 3))
    [solution] = Solver("cq", {}, 10, tolerance=1e-9).solve([Job(problem, problem.start)])
    assert solution.notices[0].startswith("no w in C has Aw in Q")
