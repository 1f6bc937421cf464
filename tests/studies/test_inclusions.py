from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import pdx
from pdx.optim.schemes import SCHEMES

OWN = """
import numpy as np
from scipy.special import expit

import pdx

rng = np.random.default_rng(0)
X = rng.standard_normal((60, 5))
y = X[:, 0] + rng.standard_normal(60) > 0


def logistic(seed):
    def resolvent(v, tau):
        return np.sign(v) * np.maximum(np.abs(v) - 2 * tau, 0)

    return pdx.Inclusion(lambda w: X.T @ (expit(X @ w) - y), np.zeros(5), resolvent, A=X)


def landweber(problem, w):
    while True:
        w = problem.prox(w - problem.A.T @ (problem.A @ w - problem.b) / problem.L, 1 / problem.L)
        yield w


def stops_itself(problem, w):
    for _ in range(33):
        w = problem.prox(w - problem.gradient(w) / problem.L, 1 / problem.L)
        yield w


def ignores_c(problem, w):
    while True:
        w = w - problem.gradient(w) / problem.L
        yield w
"""
SPARSE = {"kind": "sparse_recovery", "size": 64, "sparsity": 4}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(OWN)


def run(problem, solvers, out="out", **keys):
    return pdx.run({"name": "study", "problem": problem, "solvers": solvers, "repeats": 2} | keys, out=out, jobs=1)


def notices(results):
    return [notice.text for notice in results.manifest.notices]


def test_every_scheme_with_a_resolvent_finds_scikit_learns_logistic_lasso():
    without_resolvent = ["subgradient_extragradient", "cq"]
    solvers = [name for name in SCHEMES if name != "cq_adaptive"]
    keys = {"defaults": {"residuals": [1e-6], "iterations": 20_000}, "report": {"hide": ["quality", "profiles"]}}
    results = run({"kind": "inclusion", "code": "own.py:logistic"}, solvers, **keys)
    given = {}
    exec(OWN, given)
    oracle = LogisticRegression(l1_ratio=1, C=0.5, fit_intercept=False, solver="saga", tol=1e-10, max_iter=10**5)
    if getattr(oracle, "penalty", None) == "l2":  # before scikit-learn 1.8, that would overrule l1_ratio
        oracle.set_params(penalty="elasticnet")
    expected = oracle.fit(given["X"], given["y"]).coef_[0]
    for name, weights in results.signals.recovered.items():
        if name != "ifb":  # its inertia of 0.9999 dies out too slowly
            assert np.allclose(weights, expected, atol=1e-4) == (name not in without_resolvent), name
    told = [notice.model for notice in results.manifest.notices if "ignores G" in notice.text]
    assert told == without_resolvent
    assert set(results.summary["repeats"]) == {1}


def test_lists_make_cases_with_a_group_of_columns_each_and_the_saved_config_runs_again():
    problem = {"kind": "variational_inequality", "example": "known_solution", "size": [5, 10]}
    tuned = {"solver": "tseng", "tune": {"metric": "gradients", "space": {"tau": ["0.1/L", "0.8/L"]}}}
    results = run(problem, ["extragradient", tuned], defaults={"distances": [1e-4], "iterations": 5000})
    assert list(results.summary["model"]) == [
        f"{name} (size={size})" for size in (5, 10) for name in ("extragradient", "tseng")
    ]
    assert results.fits["distance"].between(1e-5, 1e-4).all()
    assert set(results.fits["chosen"].dropna()) == {'{"tau": "0.8/L"}'}
    signals = results.signals_of(2)
    assert np.linalg.norm(signals.recovered["tseng"] - signals.truth) == pytest.approx(results.fits["distance"][6])
    assert r"\multicolumn{3}{c}{size=10}" in Path("out/table.tex").read_text(encoding="utf-8")
    assert 'colspan="3">size=10<' in Path("out/report.html").read_text(encoding="utf-8")

    again = pdx.run("out/config.yaml", out="again", jobs=1)
    assert list(again.fits["gradients"]) == list(results.fits["gradients"])


def test_lambda_as_a_share_of_its_maximum_in_cases_of_their_own():
    results = run(SPARSE | {"lambda": ["1.001*lambda_max", "0.99*lambda_max"]}, ["exact"])
    assert not results.signals_of(1).recovered["exact"].any()
    assert np.count_nonzero(results.signals_of(2).recovered["exact"]) == 1
    assert len({entry.splits for entry in results.entries}) == 2


def test_products_with_a_are_counted_as_a_gradient_is():
    results = run(SPARSE, ["own.py:landweber", "forward_backward"], defaults={"residuals": [1e-4]})
    products = results.table("convergence").set_index("model")["products"]
    assert list(products["landweber"]) == list(products["forward_backward"])


def test_a_scheme_that_returns_has_stopped_itself_and_its_last_iterate_is_traced():
    results = run(SPARSE, ["own.py:stops_itself"], defaults={"gaps": [1e-12]})
    assert set(results.fits["status"]) == {"stopped itself"}
    assert set(results.table("convergence")["last_iteration"]) == {33}


def test_a_scheme_that_never_projects_runs_and_shows_its_distance_from_c():
    keys = {"constraint": "l2", "bound": 1, "iterations": 300}
    results = run(SPARSE | {"lambda": 0}, ["own.py:ignores_c"], defaults=keys)
    expected = np.linalg.norm(results.signals.recovered["ignores_c"]) - 1
    assert results.fits["distance_from_c"][0] == pytest.approx(expected)
    assert "distance_from_c" in results.config.report.columns


def test_a_gap_from_an_optimum_of_zero_names_what_it_is_divided_by():
    results = run(SPARSE | {"lambda": 0, "noise": 0}, ["fista"], defaults={"gaps": [1e-3]})
    assert notices(results) == ["F* is almost zero, so the gap is F − F* over 1e-06 × ½‖b‖², and not over F*"]


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        ({"solver": "tseng", "gaps": [0.1]}, "Use `residuals`"),
        ({"solver": "tseng", "distances": [0.1]}, "needs a known solution"),
        ({"solver": "tseng", "lambda": 0.1}, "`lambda` is for least squares"),
        ("exact", "needs a least-squares problem"),
        ("cq_adaptive", "needs the problem's A"),
    ],
)
def test_what_an_inequality_cannot_do_is_refused_before_any_work(solver, message):
    with pytest.raises(pdx.InputError, match=message):
        run("variational_inequality", [solver])
    assert not Path("out").exists()


def test_solvers_that_stop_at_a_residual_are_not_ranked_by_it():
    claims = [{"text": "Nearer.", "model": "tseng", "beats": ["extragradient"], "by": "residual"}]
    problem = {"kind": "variational_inequality", "size": 5}
    run(problem, ["tseng", "extragradient"], defaults={"residuals": [1e-3]}, claims=claims)
    report = Path("out/report.md").read_text(encoding="utf-8")
    assert "the residual is set by where each solver was stopped" in report
    assert "Gradients to a residual of 0.001" in report
