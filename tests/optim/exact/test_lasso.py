"""The exact lasso on working sets, against scikit-learn, the optimality conditions and the method that uses AᵀA."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import lars_path

from pdx import ELMClassifier
from pdx.optim.exact import solver
from pdx.optim.exact.elastic_net import ElasticNet
from pdx.optim.least_squares import LeastSquares
from pdx.optim.operators import LinearMap
from pdx.optim.penalties import L1
from pdx.optim.solution import Status

rng = np.random.RandomState(0)


def sigmoid_layer(rows, features, nodes):
    return 1 / (1 + np.exp(-rng.rand(rows, features) @ rng.uniform(-1, 1, (features, nodes))))


DESIGNS = {
    "tall": rng.randn(500, 260),
    "wide": rng.randn(120, 900),
    "by columns": np.asfortranarray(rng.randn(150, 600)),
    "ill-conditioned": sigmoid_layer(150, 6, 700),
    "repeated columns": np.repeat(rng.randn(100, 60), 12, axis=1),
    "rank-deficient": rng.randn(200, 15) @ rng.randn(15, 500),
    "unequal scales": rng.randn(150, 500) * 10 ** rng.uniform(-3, 3, 500),
    "zero columns": rng.randn(150, 500) * (rng.rand(500) < 0.5),
    "signs": rng.choice([-1.0, 1.0], (12, 6000)),
    "one row": rng.randn(1, 70000),
}


def posed(A, share):
    b = np.sign(np.sin(np.arange(1, len(A) + 1) ** 2))
    lam = share * np.abs(b @ A).max()
    return LeastSquares.of_operator(LinearMap.of_matrix(A), b, L1(lam))


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("share", [1.5, 0.5, 1e-2, 1e-4])
def test_the_duality_gap_is_closed(design, share):
    A = DESIGNS[design]
    problem = posed(A, share)
    b = problem.b
    lam = problem.penalty.weight
    solution = solver.solve(problem)

    errors = b - A @ solution.weights
    primal = errors @ errors / 2 + lam * np.abs(solution.weights).sum()
    feasible = errors * min(1, lam / np.abs(errors @ A).max())
    dual = b @ feasible - feasible @ feasible / 2
    assert solution.status is Status.CONVERGED
    assert primal - dual <= 1e-6 * primal
    assert "matrix" not in vars(problem.operator)  # AᵀA was never formed


@pytest.mark.parametrize("design", ["tall", "wide", "ill-conditioned"])
def test_every_method_finds_the_same_weights(design):
    A = DESIGNS[design]
    problem = posed(A, 0.01)
    lam = problem.penalty.weight
    weights = solver.solve(problem).weights

    from_gram = solver.solve(LeastSquares.of(A, problem.b, L1(lam))).weights
    one_at_a_time = ElasticNet(A.T @ A, problem.moment).active_set(lam, 0, np.zeros(A.shape[1]))
    _, _, by_lars = lars_path(A, problem.b, alpha_min=lam / len(A), method="lasso", return_path=False, max_iter=9999)
    for expected in (from_gram, one_at_a_time, by_lars):
        assert_allclose(weights, expected, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-6, 1e8])
def test_the_units_of_the_matrix_do_not_matter(unit):
    A = DESIGNS["wide"][:40, :200]
    expected = solver.solve(posed(A, 1e-4)).weights
    problem = posed(unit * A, 1e-4)
    one_at_a_time = ElasticNet(problem.gram, problem.moment).active_set(problem.penalty.weight, 0, np.zeros(200))
    assert_allclose(unit * solver.solve(problem).weights, expected, atol=1e-8)
    assert_allclose(unit * one_at_a_time, expected, atol=1e-8)


def test_an_unfinished_solve_is_not_certified(monkeypatch):
    monkeypatch.setattr("pdx.optim.exact.lasso._MOST_ROUNDS", 1)
    assert solver.solve(posed(DESIGNS["wide"], 0.01)).status is Status.LIMIT


@pytest.mark.parametrize("classes", [2, 3])
def test_a_wide_elm_needs_no_gram_matrix(classes, monkeypatch):
    X = np.random.RandomState(1).randn(120, 5)
    y = X[:, :classes].argmax(axis=1)

    def scores():
        return ELMClassifier(nodes=700, penalty="l1", lam=0.05).fit(X, y).decision_function(X)

    with monkeypatch.context() as patch:
        patch.setattr("pdx.models.elm.elm.suits_working_sets", lambda *sizes: False)
        expected = scores()
    monkeypatch.delattr("pdx.models.elm.elm.least_squares")
    monkeypatch.delattr(LinearMap, "matrix")
    assert_allclose(scores(), expected, atol=1e-7)
