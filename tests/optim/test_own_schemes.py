"""Schemes from a user's file, written for one problem with no thought of batches."""

from textwrap import indent

import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pdx import plugins
from pdx.errors import InputError
from pdx.models import trial
from pdx.optim import driver
from pdx.optim.monitor import Stop
from pdx.optim.proximal import L1, L2Ball
from pdx.optim.schemes import SCHEMES
from pdx.optim.solution import Status

TEMPLATE = """\
import numpy as np
def mine(problem, w, tau="1/L"):
    mine.calls = getattr(mine, "calls", 0) + 1
    previous = w * 0
    for k in range(1, 10**9):
        d, theta = w - previous, 0.1
{}
        y = w + theta * d
        previous, w = w, problem.project(problem.prox(y - tau(k) * problem.gradient(y), tau(k)))
        yield w
"""
BATCHABLE = [
    "theta = np.minimum(0.5, 0.01 / np.linalg.norm(d))",
    "theta = 0.1 / (1 + d @ d + np.dot(w, w) + np.sum(abs(d) ** 2))",
    "theta = np.where(problem.loss(w) < problem.loss(previous), 0.5, 1 / problem.L)",
    "theta = sum(np.sin(1e9 * np.linalg.norm(w) ** p + 1e9 * p ** (w @ w)) for p in (0.5, 1.5, 2, 3)) / 9",
    "d = d.copy() + np.zeros_like(d)",
]
ONE_BY_ONE = [
    "if np.linalg.norm(d) > 0.02: theta = 0.4",
    "theta = min(0.5, 0.01 / np.linalg.norm(d))",
    "theta = abs(d[0])",
    "w += 0.1 * d",
    "theta = abs(d).sum() / 9",
    "theta = np.max(abs(d)) / 2",
    "theta = np.linalg.norm(d, 1) / 9",
    "theta = 1 / len(w)",
    "theta = np.power(d @ d, 1.5) / 9",
    "if isinstance(tau(k), float): theta = 0.4",
    "d = problem.gram @ d / problem.L",
    "if k > 3 and np.linalg.norm(d) < 0.02: return",
    "try: theta = min(0.5, 0.01 / np.linalg.norm(d))\nexcept Exception: theta = 0",
    "try: theta = min(0.5, 0.01 / np.linalg.norm(d))\nexcept: theta = 0",
    "try: theta = float(d @ d) / 9\nexcept: return",
    "try: theta = round(d @ d, 3) / 9\nexcept TypeError: theta = 0",
    "try:\n  with np.errstate(all='raise'): theta = 0.1 / (problem.L < 100)\nexcept FloatingPointError: theta = 0",
]


@pytest.fixture
def write(tmp_path):
    def save(source):
        (tmp_path / "own.py").write_text(source)
        return f"{tmp_path / 'own.py'}:mine"

    return save


def with_lines(lines):
    return TEMPLATE.format(indent(lines, " " * 8))


@pytest.mark.parametrize("lines", BATCHABLE + ONE_BY_ONE)
def test_a_batch_is_never_mixed(lines, write, job):
    name, stop = write(with_lines(lines)), Stop(12, keep=12)
    jobs = [job(seed, ball=L2Ball(0.2), scale=1 + seed) for seed in range(3)]
    together = driver.solve(name, {}, jobs, stop)
    assert (SCHEMES[name].calls == 1) == (lines in BATCHABLE)
    for own, solution in zip(jobs, together, strict=True):
        alone = driver.solve(name, {}, [own], stop)[0]
        assert_array_equal(solution.path, alone.path)
        assert (solution.iterations, solution.gradients) == (alone.iterations, alone.gradients)


def test_iterates_that_are_updated_in_place_are_recorded(write, job):
    name, own = write("def mine(problem, w):\n  while True:\n    w *= 0.5\n    yield w"), job()
    assert_array_equal(driver.solve(name, {}, [own], Stop(2, keep=2))[0].path, [job().start / 2, job().start / 4])
    assert_array_equal(own.start, job().start)


def test_returning_before_the_tolerance_is_met_is_reported(write, job):
    solution = driver.solve(write(with_lines("if k > 3: return")), {}, [job()], Stop(50, tolerance=1e-9))[0]
    assert (solution.status, solution.iterations) == (Status.LIMIT, 3)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (with_lines("theta = sigma"), "line 7: NameError"),
        (with_lines("theta = ("), r"line \d+: SyntaxError"),
        (with_lines("if k == 4: problem.gradient(w[1:])"), "line 7: ValueError"),
        (with_lines("problem.hessian"), "line 7: AttributeError"),
        (with_lines("yield w, k"), "line 7: TypeError: a scheme must yield one vector"),
        (with_lines("while k > 3: problem.gradient(w)"), "line 7: .* no new iterate"),
        ("def mine(problem, w):\n  while True:\n    w = problem.project(w)\n  yield w", "line 3: .* no new iterate"),
        ("def mine(problem, w):\n  return w", "line 1: mine must `yield`"),
        ("def mine(w):\n  yield w", r"line 1: mine must take \(problem, w\)"),
        ("\nimport no_such_module", "line 2: ModuleNotFoundError"),
        ("def mien(problem, w):\n  yield w", "did you mean 'mien'"),
        ("def mine(problem, w, tau):\n  yield w", "needs a value for 'tau'"),
    ],
)
@pytest.mark.parametrize("problems", [1, 2])
def test_a_mistake_gives_her_line(source, message, problems, write, job, monkeypatch):
    monkeypatch.setattr(driver, "MOST_USES", 100)
    with pytest.raises(InputError, match=message):
        driver.solve(write(source), {}, [job(seed) for seed in range(problems)], Stop(200))


def test_a_scheme_without_iterates_is_refused(write):
    with pytest.raises(InputError, match="line 2: the scheme yields no iterate"):
        trial.scheme(write(with_lines("return")), {}, L1(1), None, 10)


def test_a_catch_all_parameter_is_not_a_key(write):
    assert SCHEMES.defaults(write("def mine(problem, w, tau='1/L', **rest):\n  yield w")) == {"tau": "1/L"}


def test_a_pinned_source_outlives_an_edit(write):
    name = write("def mine(problem, w, edited=1): yield w")
    with plugins.pinned({plugins.file_of(name): b"def mine(problem, w, original=1): yield w"}):
        assert list(SCHEMES.defaults(name)) == ["original"]
    assert list(SCHEMES.defaults(name)) == ["edited"]


def test_the_shipped_example_converges(repository, job, by_cvxpy):
    name, own = f"{repository}/configs/own/adaptive_inertia.py:adaptive_inertia", job()
    solution = driver.solve(name, {}, [own, job(1)], Stop(2000, tolerance=1e-9))[0]
    assert_allclose(solution.weights, by_cvxpy(*own.problem.design, own.problem.penalty, None), atol=1e-6)
