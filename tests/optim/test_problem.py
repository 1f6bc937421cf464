"""Schemes run through the driver on an inclusion that is no least squares, and has a known solution."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pdx.errors import InputError
from pdx.optim.driver import loop
from pdx.optim.driver.stopping import Stop
from pdx.optim.driver.trace import Gauge
from pdx.optim.inclusions.operator import OperatorProblem
from pdx.optim.inclusions.sets import Box
from pdx.optim.problem import Job
from pdx.optim.schemes import SCHEMES
from pdx.optim.solution import Status
from pdx.optim.solver import Solver

ROTATION = np.kron(np.eye(2), [[0, 1.0], [-1, 0]])
SOLUTION = np.array([2.0, 0, 0, 1])
F_AT_SOLUTION = np.array([-1, 3, -0.5, -1])
"""With G = ∂‖w‖₁ on w ≥ 0, F must be −1 where w is positive, and at least −1 where it is zero."""


def posed(pull):
    """F has a skew Jacobian, so it is no gradient. `pull` makes it strongly monotone near its one solution."""

    def F(w):
        return F_AT_SOLUTION + (w - SOLUTION) @ ROTATION.T + pull * np.tanh(w - SOLUTION)

    def resolvent(v, tau):
        return np.sign(v) * np.maximum(abs(v) - tau, 0)

    return Job(OperatorProblem(F, np.ones(4), 1 + pull, resolvent, constraint=Box(0)), np.ones(4))


LACKING_A_STEP = ("ifb", "imfb", "subgradient_extragradient", "cq", "cq_adaptive")


@pytest.mark.parametrize("name", [name for name in SCHEMES if name not in LACKING_A_STEP])
def test_every_scheme_that_projects_finds_the_solution(name):
    given = {"sigma": 0.1, "alpha": 0, "beta": 1}
    parameters = {key: value for key, value in given.items() if key in SCHEMES.defaults(name)}
    solutions = Solver(name, parameters, 2000, tolerance=1e-10).solve([posed(3), posed(5)])
    for solution in solutions:
        assert (solution.status, solution.batched) == (Status.CONVERGED, False)
        assert_allclose(solution.weights, SOLUTION, atol=1e-9)


def spinning():
    """G = 0 and there is no constraint, so a forward step leads away from the solution."""
    return Job(OperatorProblem(lambda w: (w - SOLUTION) @ ROTATION.T, np.ones(4), 1), np.ones(4))


@pytest.mark.parametrize(
    ("name", "status"),
    [("tseng", Status.CONVERGED), ("forward_reflected", Status.CONVERGED), ("forward_backward", Status.DIVERGED)],
)
def test_an_operator_that_is_only_monotone_needs_a_scheme_for_it(name, status):
    [solution] = Solver(name, {}, 2000, tolerance=1e-10).solve([spinning()])
    assert solution.status is status
    assert_allclose(solution.weights, SOLUTION if status is Status.CONVERGED else np.nan, atol=1e-9)


class Known(Gauge):
    solution = SOLUTION


def test_the_trace_has_the_cost_of_each_residual_and_the_distance():
    stop = Stop(2000, targets=(1e-3, 1e-8), gauge=Known, history=2000)
    [solution] = loop.solve("tseng", {}, [spinning()], stop)
    # A rotation keeps lengths, so the residual ‖F(w)‖ is the distance from the solution.
    distances = np.linalg.norm(solution.path - SOLUTION, axis=1)
    trace = solution.trace
    assert_allclose(trace["residual"], distances[trace["iteration"] - 1], atol=1e-14)
    assert_allclose(trace["distance"], trace["residual"] / np.linalg.norm(SOLUTION), atol=1e-14)
    for target in stop.targets:
        first = np.argmax(distances <= target) + 1
        assert trace["gradients"][trace["residual"] <= target][0] == 2 * first
    assert (solution.status, solution.iterations) == (Status.CONVERGED, first)


def test_an_own_scheme_is_guarded_and_counted(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "def mine(problem, w, tau='0.5/L'):\n"
        "    while True:\n"
        "        y = problem.project(problem.prox(w - tau(1) * problem.gradient(w), tau(1)))\n"
        "        w = problem.project(problem.prox(w - tau(1) * problem.gradient(y), tau(1)))\n"
        "        yield w\n"
        "def needs_a_loss(problem, w):\n"
        "    yield problem.loss(w) * w\n",
        encoding="utf-8",
    )
    job = replace(posed(1), observe=lambda w: {"first": w[0]})
    [solution] = Solver(f"{file}:mine", {}, 1000, gradients=600).solve([job])
    assert (solution.iterations, solution.gradients, solution.proximal_steps) == (300, 600, 600)
    assert_allclose(solution.weights, SOLUTION, atol=1e-9)
    assert solution.trace["first"][-1] == solution.weights[0]
    with pytest.raises(InputError, match=r"line 7: .* no attribute 'loss'"):
        Solver(f"{file}:needs_a_loss", {}, 10).solve([job])


@pytest.mark.parametrize(("name", "gaps"), [("exact", ()), ("tseng", [1e-3])])
def test_what_only_least_squares_has_is_refused(name, gaps):
    with pytest.raises(InputError, match="needs a least-squares problem"):
        Solver(name, {}, 10).solve([posed(1)], targets=gaps)
