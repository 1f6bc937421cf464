"""Configs that have a `problem` in place of data, from the config to the report."""

import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy import stats
from scipy.sparse.linalg import aslinearoperator
from sklearn.linear_model import Lasso

import pdx
from pdx.config import build, load
from pdx.config.yaml import dump
from pdx.errors import InputError
from pdx.optim import kinds
from pdx.store.workspace import Workspace
from pdx.studies.recovery import solves

SPARSE = {"kind": "sparse_recovery", "size": 64, "measurements": 32, "sparsity": 4}
OWN_SCHEME = """
def plain(problem, w):
    while True:
        w = problem.prox(w - problem.gradient(w) / problem.L, 1 / problem.L)
        yield w
"""


def touch(figure, folder):
    (folder / f"{figure.name}.png").touch()


def recover(out="out", **keys):
    """Runs these keys of a config, without drawing its figures."""
    config = {"problem": SPARSE, "solvers": ["fista"]} | keys
    with patch("pdx.render.canvas.save", touch):
        return pdx.run(config, out, jobs=1)


def page_of(results):
    return (results.folder / "report.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    claims = [
        {"text": "FISTA is cheaper.", "model": "fista", "beats": ["forward_backward"], "by": "products"},
        {"text": "Two steps are better.", "model": "short", "beats": ["fista"], "by": "snr"},
    ]
    return recover(
        tmp_path_factory.mktemp("results") / "race",
        defaults={"gaps": [1e-6], "iterations": 5000, "lambda": 0.01},
        solvers=["exact", "fista", "forward_backward", {"name": "short", "solver": "fista", "iterations": 2}],
        repeats=4,
        claims=claims,
    )


@pytest.fixture
def system():
    rng = np.random.default_rng(0)
    A = rng.normal(size=(20, 8))
    return A, rng.normal(size=20)


def lasso(A, b, lam):
    return Lasso(lam / len(b), fit_intercept=False, tol=1e-12, max_iter=100_000).fit(A, b).coef_


def test_the_scores_are_those_of_the_lasso_on_each_instance(race):
    expected = []
    for repeat in range(4):
        instance = kinds.build(SPARSE).instance(solves.instance_seed(0, repeat))
        A = np.column_stack([instance.linear.forward(unit) for unit in np.eye(64)])
        expected.append(np.mean((lasso(A, instance.b, 0.01) - instance.truth) ** 2))
    assert race.task == "recovery"
    assert len(set(expected)) == 4
    assert_allclose(race.fits.query("model == 'exact'")["mse"], expected, rtol=1e-5)
    assert_allclose(race.fits.query("model == 'fista'")["mse"], expected, rtol=0.1)


def test_the_interval_is_students_over_the_instances(race):
    values = race.fits.query("model == 'fista'")["snr"]
    summary = race.summary.set_index("model").loc["fista"]
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert_allclose(summary[["snr", "snr_low", "snr_high"]].astype(float), [values.mean(), *interval])


def test_costs_curves_and_signals_agree_with_the_scores(race):
    short = race.fits.query("model == 'short'")
    assert short[["iterations", "products", "proximal_steps"]].to_numpy().tolist() == [[2, 4, 2]] * 4
    ends = race.table("quality").query("model == 'short'").groupby("repeat").last()
    assert_allclose(ends["snr"], short["snr"])
    error = race.signals.recovered["short"] - race.signals.truth
    assert np.mean(error**2) == pytest.approx(short["mse"].iloc[0])


def test_claims_are_judged_by_cost_and_by_quality(race):
    lines = page_of(race).splitlines()
    assert "holds" in next(line for line in lines if "FISTA is cheaper" in line)
    assert "contradicted" in next(line for line in lines if "Two steps are better" in line)


def test_the_saved_config_gives_the_same_scores(race):
    with patch("pdx.render.canvas.save", touch):
        again = pdx.run(race.folder / "config.yaml", "again", jobs=1)
    assert again.summary.equals(race.summary)


def test_a_change_of_lambda_reaches_the_solvers_or_is_refused(race):
    assert {model.recipe.lam for model in load("sparse_recovery", {"problem.lambda": 0.3}).models} == {0.3}
    with pytest.raises(InputError, match="Use --set lambda"):
        load(race.folder / "config.yaml", {"problem.lambda": 0.3})


def test_a_cluster_gives_the_same_scores_with_own_code():
    distributed = pytest.importorskip("distributed")
    Path("mine.py").write_text(OWN_SCHEME, encoding="utf-8")
    config = {"problem": SPARSE, "solvers": ["mine.py:plain", "fista"], "repeats": 2}
    cluster = distributed.LocalCluster(
        n_workers=1, processes=False, dashboard_address=None, protocol="tcp://", host="127.0.0.1"
    )
    with cluster, patch("pdx.render.canvas.save", touch):
        remote = pdx.run(config, "remote", jobs=1, scheduler=cluster.scheduler_address)
    assert remote.summary.equals(recover(**config).summary)


def test_compare_and_report_need_no_bulky_file(race, cli):
    shutil.copytree(race.folder, "results/race", ignore=shutil.ignore_patterns("traces.csv", "*.npz", "*.pdf"))
    assert "Paired differences in SNR per instance" in cli("compare").said
    assert "forward_backward" in cli("compare", "--metric", "products").said
    cli("report")
    assert "FISTA is cheaper" in Path("results/README.md").read_text(encoding="utf-8")


def test_an_own_scheme_runs_unchanged_on_an_own_image(cli):
    Path("mine.py").write_text(OWN_SCHEME, encoding="utf-8")
    blocks = np.random.default_rng(0).integers(0, 256, (4, 4, 3), dtype=np.uint8)
    Image.fromarray(blocks.repeat(8, axis=0).repeat(8, axis=1)).save("photo.png")
    config = {
        "problem": {"kind": "deblurring", "image": "photo.png"},
        "solvers": ["mine.py:plain", {"solver": "forward_backward", "tau": "1/L"}],
    }
    Path("blur.yaml").write_text(dump(config), encoding="utf-8")
    said = cli("run", "blur.yaml", "--set", "iterations=40", "--repeats", 1, "--jobs", 1).said
    results = pdx.Results("results/blur")
    own, shipped = results.summary["psnr"]
    assert own == pytest.approx(shipped)
    assert own > results.problem.observed_quality["psnr"]
    assert "SSIM" in said
    assert {"recovered.png", "quality.pdf"} <= set(results.manifest.files)
    for name in ("config.yaml", "run.json"):
        assert str(Path.cwd()) not in (results.folder / name).read_text(encoding="utf-8")


def test_an_own_matrix_without_a_truth_is_scored_by_its_objective(system):
    A, b = system
    np.savez("system.npz", A=A, b=b)
    problem = {"kind": "matrix", "path": "system.npz"}
    results = recover(problem=problem, defaults={"lambda": 2})
    weights = lasso(A, b, 2)
    assert_allclose(results.signals.recovered["fista"], weights, atol=1e-6)
    least = np.sum((A @ weights - b) ** 2) / 2 + 2 * np.abs(weights).sum()
    assert results.summary["objective"].tolist() == pytest.approx([least])
    with pytest.raises(InputError, match="all its instances are the same"):
        recover(problem=problem, repeats=3)


@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_the_default_lambda_of_an_own_matrix_follows_its_units(system, unit):
    A, b = system
    results = recover(problem={"kind": "matrix", "A": unit * A, "b": unit * b})
    assert_allclose(results.signals.recovered["fista"], lasso(A, b, 0.01 * np.abs(A.T @ b).max()), atol=1e-6)


def test_an_own_matrix_has_no_default_lambda_for_a_ridge(system):
    A, b = system
    with pytest.raises(InputError, match="Give `lambda` as a number"):
        recover(problem={"kind": "matrix", "A": A, "b": b, "penalty": "l2"})


def test_another_operator_object_is_another_run(system):
    A, b = system
    folders = []
    for matrix in (A, A, 2 * A):
        problem = {"kind": "operator", "operator": aslinearoperator(matrix), "b": b}
        results = recover(None, problem=problem, defaults={"lambda": 2})
        assert_allclose(results.signals.recovered["fista"], lasso(matrix, b, 2), atol=1e-6)
        folders.append(results.folder)
    assert folders[0] == folders[1] != folders[2]


def test_a_diverged_solver_has_no_score_and_a_sweep_has_its_plot():
    results = recover(solvers=[{"solver": "forward_backward", "tau": ["1/L", "50/L"]}], repeats=2)
    assert results.summary["unscored"].tolist() == [0, 2]
    assert "diverged" in page_of(results)
    assert "sweep_1.png" in results.manifest.files


def test_tuning_sees_none_of_the_reported_instances():
    tune = {"metric": "products", "space": {"tau": ["0.1/L", "1/L"]}, "instances": 2}
    solver = {"solver": "forward_backward", "gaps": [1e-2], "iterations": 5000, "tune": tune}
    results = recover(solvers=[solver], repeats=3)
    assert set(results.fits["chosen"]) == {'{"tau": "1/L"}'}
    tuning = load(results.folder / "config.yaml").models[0].recipe.tune.instance_seeds(0)
    assert set(tuning).isdisjoint(solves.instance_seed(0, repeat) for repeat in range(3))


def test_a_stopped_run_carries_on():
    save = Workspace.save
    saved = []

    def save_and_stop_once(workspace, key, outcome):
        save(workspace, key, outcome)
        saved.append(key)
        if len(saved) == 2:
            raise KeyboardInterrupt

    with patch.object(Workspace, "save", save_and_stop_once):
        with pytest.raises(KeyboardInterrupt):
            recover(repeats=3)
        resumed = recover(repeats=3)
    assert len(saved) == 3
    assert resumed.summary.equals(recover("whole", repeats=3).summary)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"data": "oxford"}, "takes no `data`"),
        ({"split": {"folds": 3}}, "takes no `split`"),
        ({"models": ["fista"]}, "only one of them"),
        ({"solvers": [{"model": "elm"}]}, "solvers and no `model`"),
        ({"solvers": [{"name": "x"}]}, "give it a `solver`"),
        ({"solvers": ["fist"]}, "did you mean 'fista'"),
        ({"solvers": [{"solver": "fista", "scale": "minmax"}]}, "for a model of a table"),
        ({"solvers": [{"solver": "fista", "history": 5}]}, "for a model of a table"),
        ({"solvers": [{"solver": "fista", "tune": {"space": {"tau": ["1/L"]}}}]}, "metric: products"),
        ({"report": {"metric": "auc"}}, "auc cannot be measured"),
        ({"report": {"columns": ["ssim"]}}, "ssim cannot be measured"),
    ],
)
def test_a_fault_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        recover(**keys)


def test_a_table_takes_no_solvers_and_a_problem_gives_no_model_file(refused):
    with pytest.raises(InputError, match="goes with a `problem`"):
        build({"name": "x", "data": "oxford", "solvers": ["fista"]})
    assert "no model to save" in refused("fit", "sparse_recovery", "--out", "model.pdx")


def test_a_solver_that_diverges_on_some_instances_has_no_mean_and_wins_no_claim():
    problem = kinds.build(SPARSE)
    norms = sorted(problem.instance(solves.instance_seed(0, repeat)).linear.squared_norm() for repeat in range(5))
    too_long_for_one = float(4 / (norms[-1] + norms[-2]))
    unstable = {"name": "unstable", "solver": "forward_backward", "tau": too_long_for_one, "lambda": 0}
    claims = [{"text": "Better.", "model": "unstable", "beats": ["fista"], "by": "snr"}]
    results = recover(solvers=[unstable, {"solver": "fista", "lambda": 100}], claims=claims)
    assert results.summary["unscored"].tolist() == [1, 0]
    assert results.summary[["snr", "snr_low"]].iloc[0].isna().all()
    assert "| unstable | diverged |" in page_of(results)
    assert "| Better. | not shown |" in page_of(results)
    assert "unstable diverged" in page_of(results)
