import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import pdx
from pdx import models
from pdx.config import load
from pdx.config.defaults import DEFAULT_MODELS
from pdx.core.resources import TABLES, shipped_configs
from pdx.models.base import Model
from pdx.models.classic.logistic import Linear
from pdx.models.elm.elm import ELM
from pdx.models.fit import Learnt
from pdx.optim.least_squares import LeastSquares
from pdx.optim.operators import LinearMap
from pdx.optim.penalties import L1
from pdx.optim.problem import Job
from pdx.optim.solver import Solver

FISTA = {"name": "fista", "model": "elm", "nodes": 20, "solver": "fista", "iterations": 30}
FLAKY = """
def flaky(problem, w):
    tau = (1000 if problem.moment[0] > problem.moment[1] else 1) / problem.L
    while True:
        w = problem.prox(w - tau * problem.gradient(w), tau)
        yield w
"""
WILD = FISTA | {"name": "wild", "tau": "1000/L", "iterations": 400}
MODELS = [FISTA, "logistic", "majority"]
OWN = ["--label", "status", "--subject", "id", "--jobs", 1, "--set", "report.show=[]"]


def by_scikit_learn(cases, classes):
    y, called = cases["label"], cases["predicted"]
    if len(classes) == 2:
        how, auc = {"pos_label": classes[1]}, metrics.roc_auc_score(y == classes[1], cases["score"])
    else:
        how = {"average": "macro"}
        auc = np.mean([metrics.roc_auc_score(y == name, cases[f"score_{name}"]) for name in classes])
    rest = [metrics.recall_score(y != name, called != name) for name in classes[len(classes) == 2 :]]
    return {
        "accuracy": metrics.accuracy_score(y, called),
        "precision": metrics.precision_score(y, called, **how),
        "recall": metrics.recall_score(y, called, **how),
        "f1": metrics.f1_score(y, called, **how),
        "specificity": np.mean(rest),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, called),
        "mcc": metrics.matthews_corrcoef(y, called),
        "auc": auc,
    }


def per_person(cases, classes):
    people = cases.groupby(["subject", "label"])[list(cases.filter(like="score"))].mean().reset_index()
    best = people["score"] > 0 if len(classes) == 2 else people[[f"score_{c}" for c in classes]].to_numpy().argmax(1)
    return people.assign(predicted=np.array(classes)[np.asarray(best, int)])


@pytest.mark.parametrize("classes", [("0", "1"), ("a", "b", "c")])
def test_the_summary_follows_from_the_predictions(run, voices, table, classes):
    folder = run(data=table(voices(classes=classes)), models=MODELS[:2]).folder
    predictions = pd.read_csv(folder / "predictions.csv", dtype=dict.fromkeys(["subject", "label", "predicted"], str))
    summary = pd.read_csv(folder / "summary.csv")
    assert len(summary) == 4
    assert set(predictions["subject"]) == {f"{person:03}" for person in range(30)}
    for row in summary.to_dict("records"):
        repeats = [cases for _, cases in predictions[predictions["model"] == row["model"]].groupby("repeat")]
        cases = [per_person(one, classes) for one in repeats] if row["level"] == "person" else repeats
        for name, values in pd.DataFrame([by_scikit_learn(one, classes) for one in cases]).items():
            assert (row[name], row[f"{name}_sd"]) == pytest.approx((values.mean(), values.std()), abs=1e-12), name


@pytest.fixture(scope="module")
def plain(run):
    return run(models=MODELS)


def test_the_seed_alone_decides_the_files(run, plain):
    again = run(models=MODELS).folder
    for name in (
        "summary.csv",
        "predictions.csv",
        "repeats.csv",
        "table.md",
        "table.tex",
        "estimates.npz",
        "report.html",
    ):
        assert (again / name).read_bytes() == (plain.folder / name).read_bytes(), name
    # The hash of fits.csv follows its measured times.
    assert pdx.Results(again).manifest.model_dump(exclude={"hashes"}) == plain.manifest.model_dump(exclude={"hashes"})
    assert not run(models=MODELS, seed=1).predictions["row"].equals(plain.predictions["row"])


def test_the_batch_size_changes_no_score(run, plain, scores, monkeypatch):
    monkeypatch.setattr(ELM, "batch_size", lambda self: 1)
    assert scores(run(models=MODELS).folder) == scores(plain.folder)


def test_rows_share_splits_and_hidden_layers_whatever_their_name_and_place(run, plain):
    ours = plain.predictions.query("model == 'fista'").drop(columns="model").reset_index(drop=True)
    theirs = run(models=["pnn", FISTA | {"name": "other"}]).predictions.query("model == 'other'")
    pd.testing.assert_frame_equal(theirs.drop(columns="model").reset_index(drop=True), ours)


def test_test_rows_never_influence_training(run, voices, table):
    tuned = {"model": "kernel_elm", "select": 2, "tune": {"space": {"E": [0.1, 10]}}}
    keys = {"models": [tuned, "auto", "svm", FISTA | {"validation": 0.2}], "split": {"method": "holdout"}, "repeats": 1}
    frame = voices()
    frame.loc[::7, "pitch"] = np.nan
    before = run(data=table(frame), **keys).predictions
    altered = before["row"].unique()[:9]
    frame.loc[altered, ["jitter", "pitch"]] += 50
    after = run(data=table(frame), **keys).predictions
    moved = ~np.isclose(after["score"], before["score"], rtol=0, atol=1e-12)
    assert set(before["row"][moved]) == set(altered)


@pytest.mark.parametrize("method", ["kfold", "holdout", "leave_one_out"])
@pytest.mark.parametrize("by", ["person", "recording"])
def test_people_and_identical_rows_never_straddle_a_split(run, voices, table, method, by):
    frame = voices(12)
    frame.iloc[18::3, :4] = frame.iloc[:18:3, :4].to_numpy()
    results = run(data=table(frame), models=["majority"], split={"method": method, "by": by})
    folds = results.predictions.pivot(index="row", columns="repeat", values="fold").reindex(frame.index).fillna(-1)
    assert (folds.groupby(frame["jitter"]).nunique() == 1).all(axis=None)
    assert (folds.groupby(frame["id"]).nunique() == 1).all(axis=None) == (by == "person")
    assert set(results.summary["level"]) == {by, "recording"}


def test_leave_one_out_runs_once_and_pools_its_auc(run, cli):
    results = run(models=["logistic", "pnn"], split={"method": "leave_one_out"})
    assert results.fits.groupby("model").size().tolist() == [32, 32]
    assert results.summary["auc"].between(0.5, 1).all()
    assert "Paired differences in AUC" in cli("compare", results.folder).said


def test_divergence_is_shown_and_never_scored(run):
    results = run(models=[WILD, FISTA])
    assert set(results.fits.query("model == 'wild'")["status"]) == {"diverged"}
    assert results.predictions.query("model == 'wild'")[["score", "predicted"]].isna().all(axis=None)
    assert results.summary["accuracy"].isna().tolist() == [True, True, False, False]
    assert "| wild | diverged |" in (results.folder / "table.md").read_text(encoding="utf-8")


def test_a_model_that_diverges_in_one_fit_has_no_mean(run, cli, tmp_path):
    scheme = tmp_path / "flaky.py"
    scheme.write_text(FLAKY, encoding="utf-8")
    flaky = {"name": "flaky", "model": "elm", "nodes": 5, "lambda": 1, "solver": f"{scheme}:flaky", "iterations": 5}
    split = {"method": "holdout", "by": "person"}
    results = run(models=[flaky, "majority"], split=split, repeats=8, report={"show": ["scores", "roc", "opening"]})
    model = results.models[0]
    assert 0 < model.score("unscored") == (model.rows("fits")["status"] == "diverged").sum() < 8
    assert results.summary.query("model == 'flaky'")[["auc", "auc_low"]].isna().all(axis=None)
    assert "| flaky | diverged |" in (results.folder / "table.md").read_text(encoding="utf-8")
    cli("compare", results.folder)


def test_a_report_is_written_where_everything_diverged(run, cli):
    swept = WILD | {"tau": ["1000/L", "1e300"], "gaps": [1e-3], "history": 5, "published": {"accuracy": 90}}
    rows = ["wild tau=1000/L", "wild tau=1e300"]
    claims = [{"text": "A.", "model": rows[0], "beats": rows[1:], "by": by} for by in ("auc", "gradients")]
    claims += [{"text": "B.", "model": rows[0], "exceeds": 50}]
    results = run(models=[swept], claims=claims, permutations=1, report={"show": ["scores", "roc", "confusion"]})
    assert "the solver diverged" in (results.folder / "report.html").read_text(encoding="utf-8")
    said = cli("compare", results.folder).said
    assert said.count("not shown") == 4
    assert "nan" not in said


def test_every_model_runs_on_every_table_and_split(run, voices, table):
    rows = table(voices(classes="abc").drop(columns="id"), "rows", subject="none")
    results = run(data=["oxford", rows], split=[{"by": "person"}, {"by": "recording"}], models=["pnn", "majority"])
    assert results.summary["model"].nunique() == 8
    assert results.predictions.groupby("model", sort=False).size().tolist() == [390] * 4 + [180] * 4
    assert results.predictions["score_c"].notna().sum() == 4 * 180


@pytest.mark.parametrize("name", sorted(shipped_configs().keys() - {"table4", "ga_table4", "ga_table6"}))
def test_a_shipped_config_runs(shrunk, name):
    """The three that are left out run for the tests of the reports."""
    results = shrunk(name)
    assert (results.summary["unscored"] == 0).all()
    if "residual" in results.summary:
        assert results.summary["residual"].min() < 1e-3
    elif results.task == "recovery":
        assert results.summary["snr"].max() > 10
    else:
        assert results.summary["auc"].max() > 0.6


def test_a_scheme_of_ones_own_gets_sweeps_traces_and_figures(repository):
    shutil.copytree(repository / "configs", "project/configs")
    shrink = {"repeats": 1, "split.folds": 2, "nodes": 10, "report.show": []}
    results = pdx.run("project/configs/own_scheme.yaml", "project/out", overrides=shrink, jobs=1)
    assert results.table("convergence").query("model == 'mine tau=1/L'")["gradients"].notna().all()
    assert {"convergence_1.png", "sweep_1.pdf", "traces.csv"} <= set(results.manifest.files)
    for name in ("config.yaml", "run.json", "report.html"):
        assert str(Path.cwd()) not in (results.folder / name).read_text(encoding="utf-8")
    moved = Path("project").rename("moved")
    assert load(moved / "out/config.yaml").plugin_files()[0].startswith(str(moved.resolve()))


def test_shuffled_diagnoses_give_chance_by_person_but_not_by_recording():
    splits = [{"by": by, "folds": 3, "shuffle_diagnoses": True} for by in ("person", "recording")]
    overrides = {"split": splits, "repeats": 8, "report.show": [], "models.3.trees": 20}
    summary = pdx.evaluate("oxford", overrides=overrides, jobs=1).summary.query("level == 'recording'")
    by_person, by_recording = summary["auc"].to_numpy().reshape(2, len(DEFAULT_MODELS))
    assert np.abs(by_person - 0.5).max() < 0.12
    assert by_recording[1:].min() > 0.7


def test_permutations_give_a_p_value_and_the_score_of_voices_alone(cli, voices, table):
    path = table(voices())["path"]
    cli("evaluate", path, *OWN, "--model", "pnn", "--repeats", 1, "--permutations", 19, "--out", "out")
    shuffles = pdx.Results("out").table("permutations").groupby(["split", "level"])["auc"]
    assert shuffles.size().tolist() == [19, 19, 10]
    chance, voice = shuffles.mean()["person", "person"], shuffles.mean()["recording", "recording"]
    assert 0.35 < chance < 0.6 < 0.8 < voice
    real = pdx.Results("out").summary.query("level == 'person'")["auc"].item()
    p = (1 + (shuffles.get_group(("person", "person")) >= real).sum()) / 20
    assert f"| {p:.3f} | {100 * voice:.1f} ±" in Path("out/table.md").read_text(encoding="utf-8")


def test_a_cohort_of_one_class_leaves_undefined_figures_empty(cli, voices, table):
    cohort = table(voices(seed=1, first_id=100).query("status == '1'"))["path"]
    cli(
        "evaluate",
        table(voices())["path"],
        *OWN,
        "--model",
        "logistic",
        "--test",
        cohort,
        "--permutations",
        2,
        "--out",
        "out",
    )
    assert "Permutation test: accuracy" in Path("out/table.md").read_text(encoding="utf-8")
    results, cells = pdx.Results("out"), pd.read_csv("out/summary.csv", dtype=str, keep_default_na=False)
    assert (cells[["specificity", "auc", "mcc", "balanced_accuracy"]] == "").all(axis=None)
    assert results.summary.eval("sensitivity_low < sensitivity < sensitivity_high").all()
    assert results.predictions["row"].tolist() == list(range(45))
    assert results.predictions["subject"][0] == "101"
    assert results.fits["train_rows"].tolist() == [90]


def test_the_saved_config_repeats_an_evaluation(cli, voices, scores):
    voices(classes=("no", "yes")).to_csv("my voices.csv", index=False)
    cli("evaluate", "my voices.csv", *OWN, "--model", "elm,auto", "--drop", 4, "--folds", 3, "--repeats", 1)
    cli("run", "results/evaluate_my_voices/config.yaml", "--out", "again", "--jobs", 1)
    assert scores(Path("again")) == scores(Path("results/evaluate_my_voices"))
    assert "stratified 3-fold cross-validation, split by person" in Path("again/report.html").read_text(
        encoding="utf-8"
    )


def test_an_evaluation_replaces_only_itself(cli, voices):
    voices().to_csv("v.csv", index=False)
    for options in (["--repeats", 2], ["--repeats", 2], [], [], ["--seed", 1]):
        cli("evaluate", "v.csv", *OWN, "--model", "majority", *options)
    configs = [
        json.loads(path.read_text(encoding="utf-8"))["config"] for path in sorted(Path("results").glob("*/run.json"))
    ]
    assert [(config["repeats"], config["seed"]) for config in configs] == [(2, 0), (10, 0), (10, 1)]


def test_a_dataframe_scores_as_its_file_does(plain):
    frame, overrides = pd.read_csv(TABLES["oxford"]), {"repeats": 2, "report.show": []}
    results = pdx.evaluate(frame, label="status", subject="subject", models="logistic", overrides=overrides, jobs=1)
    assert results.summary["auc"].tolist() == plain.summary.query("model == 'logistic'")["auc"].tolist()


@pytest.mark.parametrize(
    ("people", "options", "expected"),
    [
        (4, [], "5 folds need at least 5 people"),
        (3, ["--folds", 2], "no row of class '1'"),
        (30, ["--model", "elm", "--set", "nodes=1e6"], "GiB"),
        (30, ["--folds", 30, "--permutations", 100_000], "at most 2,000,000 models"),
    ],
)
def test_an_impossible_run_is_refused_before_any_work(refused, voices, table, people, options, expected):
    assert expected in refused("evaluate", table(voices(people))["path"], *OWN, *options)
    assert not Path("results").exists()


def test_a_new_model_with_a_solver_needs_no_nodes(run, monkeypatch):
    class LinearLasso(Model):
        has_solver = True

        def learn_many(self, samples, seeds, solve):
            each = []
            for sample in samples:
                problem = LeastSquares.of_operator(
                    LinearMap.of_matrix(sample.X), sample.target.encoded()[:, 0], L1(0.1)
                )
                (solution,) = solve(Solver("fista", {}, 500), [Job(problem, np.zeros(sample.X.shape[1]))])
                each.append(Learnt(Linear(solution.weights[:, None], np.zeros(1)), solutions=[solution]))
            return each

    monkeypatch.setitem(models.MODELS, "linear_lasso", LinearLasso)
    results = run(models=[{"model": "linear_lasso", "gaps": [0.01]}], repeats=1)
    assert set(results.fits["status"]) == {"converged"}
    assert (results.table("convergence")["products"] > 0).all()
