"""The model that `evaluate --test` scores is the one that `fit` saves, and a saved one is scored as it is."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import sklearn
import yaml

import pdx
from pdx.data.checks.row_pairs import trained_rows
from pdx.models import MODELS, trainer
from pdx.models.sklearn.model import SHORT_NAMES, tasks_of
from pdx.store import model_file

STORE = Path(__file__).parents[1] / "store"
COLUMNS = {"label": "status", "subject": "id"}
QUICK = {"jobs": 1, "overrides": {"report.show": []}}
SMALL = {
    "ga_wavelet_elm": {"population": 4, "generations": 2},
    "anfis_lh": {"epochs": 5},
    "random_forest": {"params": {"n_estimators": 5}},
    "mlp": {"params": {"max_iter": 5}},
}
VARIED = [
    {"name": "tuned", "model": "elm", "tune": {"space": {"nodes": [3, 9, 27]}}},
    {"name": "searched", "model": "ridge", "tune": {"method": "bayes", "trials": 3, "space": {"alpha": [1, 100]}}},
    {"name": "selected", "model": "auto", "select": 2},
    {"name": "iterative", "model": "elm", "nodes": 10, "solver": "fista", "iterations": 20, "history": 5},
]
DECIDING = [
    {"name": "sensitive", "model": "auto", "threshold": "sensitivity=0.9"},
    {"name": "probable", "model": "elm", "select": 3, "threshold": 0.3},
    {"name": "usual", "model": "majority", "threshold": "sensitivity=0.9"},
]


def with_covariates(frame):
    person = frame["id"].astype(int)
    hand = np.random.default_rng(0).choice(["left", "right", "both"], len(frame))
    return frame.assign(age=50 + person * 7 % 30, sex=np.where(person // 2 % 2, "f", "m"), hand=hand)


@pytest.fixture
def tables(voices):
    with_covariates(voices(30)).to_csv("train.csv", index=False)
    cohort = with_covariates(voices(40, seed=1, first_id=100))
    cohort.to_csv("cohort.csv", index=False)
    return cohort


@pytest.fixture
def saved(tables):
    return pdx.fit("train.csv", "m.pdx", **COLUMNS)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_fit_saves_the_model_that_a_cohort_tests(tables, task):
    names = [name for name, kind in MODELS.items() if task in kind.tasks and name != "covariates"]
    names += [name for name in SHORT_NAMES if task in tasks_of(name)]
    models = [{"name": name, "model": name} | SMALL.get(name, {}) for name in names] + VARIED
    data = {"path": "train.csv", "test": "cohort.csv", "subject": "id", "label": "noise", "drop": ["age", "sex"]}
    if task == "classification":
        models += DECIDING
        data["label"] = "status"
    config = {"data": data, "seed": 7, "models": models, "report": {"show": [], "hide": ["comparisons"]}}
    Path("study.yaml").write_text(yaml.dump(config))
    tested = pdx.run("study.yaml", jobs=1).predictions
    for name in [model["name"] for model in models]:
        pdx.fit("study.yaml", "m.pdx", model=name, keep_training_rows=True)
        found = pdx.predict("m.pdx", "cohort.csv")
        expected = tested[tested["model"] == name]
        np.testing.assert_allclose(found.get("score", found["predicted"]), expected["score"], atol=1e-12, err_msg=name)
        if task == "classification":
            assert found["predicted"].astype(str).tolist() == expected["predicted"].tolist(), name


@pytest.mark.parametrize("threshold", [None, "specificity=0.9"])
def test_a_file_gets_the_figures_of_its_outside_cohort_without_training(tables, threshold):
    shown = {"jobs": 1, "overrides": {"report.show": ["roc", "calibration", "importance"]}, "prevalence": 0.1}
    with patch("pdx.render.canvas.save", lambda figure, folder: (folder / f"{figure.name}.png").touch()):
        trained = pdx.evaluate("train.csv", test="cohort.csv", models="auto", threshold=threshold, **COLUMNS, **shown)
        pdx.fit("train.csv", "m.pdx", threshold=threshold, **COLUMNS)
        with patch.object(trainer, "fit_many", side_effect=AssertionError):
            scored = pdx.evaluate(tables, models=Path("m.pdx"), **shown)

    def of(results, table):
        rows = results.models[0].rows(table)
        if table == "subgroups":  # bands of age are cut from everyone in the run
            rows = rows[rows["covariate"] == "sex"]
        return rows.drop(columns=["model", "data"], errors="ignore").reset_index(drop=True)

    for table in ("summary", "predictions", "roc", "calibration", "subgroups", "importance"):
        pd.testing.assert_frame_equal(of(scored, table), of(trained, table), check_dtype=False)
    assert scored.summary["adjusted_auc_low"].notna().all()
    assert scored.models[0].config.threshold == threshold
    assert scored.table("table_one")["people"].unique().tolist() == [20]


def test_the_report_names_the_file_and_what_was_not_checked(saved, cli, refused):
    said = cli("evaluate", "cohort.csv", "--model", "m.pdx", "--explain", "--jobs", 1, "--out", "out").said
    assert "On the outside cohort" in said
    assert "only you can make sure that none of these people also trained it" in said
    results = pdx.Results("out")
    file = results.manifest.model_files["m.pdx"]
    assert file.sha256 == sha256(Path("m.pdx").read_bytes()).hexdigest()
    assert (file.trained_on.people, file.is_another_table) == ([15, 15], True)
    page = Path("out/report.md").read_text("utf-8")
    assert file.sha256 in page
    assert "Nothing was trained" in page
    assert "cross-validation" not in page
    assert results.table("importance")["feature"][0] == "jitter"

    again = pdx.run("out/config.yaml", "again", **QUICK)
    assert again.summary.equals(results.summary)
    assert "again: m.pdx" in cli("compare", "out", "again").said
    pdx.fit("train.csv", "m.pdx", seed=1, **COLUMNS)
    assert "--overwrite" in refused("run", "again/config.yaml", "--out", "again")


def test_files_with_other_features_are_compared_and_each_scores_as_it_does_alone(tables):
    train = pd.read_csv("train.csv")
    Path("other").mkdir()
    pdx.fit(train[train["hand"] != "both"], "m.pdx", model="logistic", drop="pitch", **COLUMNS)
    pdx.fit(train, "other/m.pdx", model="elm", drop="jitter", keep="age", **COLUMNS)
    results = pdx.evaluate("cohort.csv", models=["m.pdx", "other/m.pdx"], **QUICK)
    for model, file in zip(results.models, ["m.pdx", "other/m.pdx"], strict=True):
        np.testing.assert_allclose(model.rows("predictions")["score"], pdx.predict(file, "cohort.csv")["score"])
    assert results.table("comparisons")["p"].notna().any()

    pdx.fit(train, "flipped.pdx", model="elm", positive=0, **COLUMNS)
    with pytest.raises(pdx.InputError, match="cannot be compared"):
        pdx.evaluate("cohort.csv", models=["m.pdx", "flipped.pdx"], **QUICK)


def test_a_cohort_may_have_other_names_files_and_covariates(saved, tables, refused):
    expected = pdx.evaluate("cohort.csv", models="m.pdx", **QUICK).summary
    renamed = tables.drop(columns=["age", "sex"]).rename(columns={"id": "who", "status": "ill", "pitch": "f0"})
    renamed = renamed.assign(smokes=tables["sex"] == "f", site=np.where(tables["age"] > 60, "north", "south"))
    renamed["ill"] = renamed["ill"].map({"0": "well", "1": "PD"})
    renamed[:60].to_csv("a.csv", index=False)
    renamed[60:].to_csv("b.csv", index=False)
    command = ["evaluate", "a.csv", "b.csv", "--model", "m.pdx"]
    assert "--test-rename" in refused(*command)
    assert "with --label" in refused(*command, "--test-rename", "f0=pitch")
    assert "with --subject" in refused(*command, "--test-rename", "f0=pitch", "--label", "ill")
    options = {"label": "ill", "subject": "who", "test_rename": {"f0": "pitch"}, "covariate": "smokes"}
    with pytest.raises(pdx.InputError, match="'well' is not a class"):
        pdx.evaluate(["a.csv", "b.csv"], models="m.pdx", positive="PD", **options, **QUICK)
    options |= {"positive": "PD", "negative": "well"}
    results = pdx.evaluate(["a.csv", "b.csv"], models="m.pdx", **options, **QUICK)
    assert results.summary[["auc", "auc_low"]].equals(expected[["auc", "auc_low"]])
    assert results.manifest.data[0].covariates == ["site", "smokes"]


def test_a_cohort_without_a_header_is_read_by_position(tables):
    for name in ("train", "cohort"):
        pd.read_csv(f"{name}.csv").drop(columns="hand").to_csv(f"{name}.txt", index=False, header=False)
    pdx.fit("train.txt", "m.pdx", model={"model": "elm", "select": 2}, label=6, subject=5, covariate=[7, 8], drop=3)
    results = pdx.evaluate("cohort.txt", models="m.pdx", **QUICK)
    np.testing.assert_allclose(results.predictions["score"], pdx.predict("m.pdx", "cohort.txt")["score"])
    assert results.manifest.data[0].covariates == ["column 7", "column 8"]


def test_recordings_are_measured_as_in_training(saved):
    pytest.importorskip("parselmouth")
    folder = STORE / "format2" / "models"
    recordings = [folder / "a.wav", folder / "b.wav"]
    options = {"label": "file", "label_pattern": "^[ab]", "negative": "a", "positive": "b", "subject": "file"}
    results = pdx.evaluate(recordings, models=folder / "recordings.pdx", subject_pattern=".+", **options, **QUICK)
    expected = pdx.predict(folder / "recordings.pdx", recordings, jobs=1)
    np.testing.assert_allclose(results.predictions["score"], expected["score"])
    with pytest.raises(pdx.InputError, match="cannot score recordings"):
        pdx.evaluate(recordings, models="m.pdx", **options, **QUICK)


def test_a_cohort_of_one_class_is_scored(saved, tables):
    patients = tables[tables["status"] == "1"]
    sensitivity = pdx.evaluate(patients, models="m.pdx", **QUICK).models[0].score("sensitivity")
    assert sensitivity == pytest.approx((pdx.predict("m.pdx", patients)["person_predicted"] == 1).mean())


@pytest.mark.parametrize("model", ["auto", {"model": "elm", "select": 3}], ids=str)
def test_the_training_table_is_no_cohort_however_it_is_saved(tables, model):
    train = pd.read_csv("train.csv")
    train["shimmer"] /= 3
    train.loc[::9, "jitter"] = -999
    pdx.fit(train, "m.pdx", model=model, **COLUMNS)
    disguised = train.assign(id=train["id"] + 500).iloc[::-1, ::-1]
    disguised.to_csv("disguised.csv", index=False, sep=";", decimal=",", float_format="%.15g")
    with pytest.raises(pdx.InputError, match=r"is the table that trained m\.pdx"):
        pdx.evaluate("disguised.csv", models="m.pdx", **QUICK)


def test_a_cohort_that_shares_rows_is_refused_but_one_person_is_not_given_away():
    person = np.arange(300) // 3
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 16))).add_prefix("f")
    rows = rows.assign(id=person, status=person % 2)
    pdx.fit(rows[person < 50], "m.pdx", model="elm", **COLUMNS)
    for shared in (rows, rows[person < 20], rows[person >= 35]):
        shared.iloc[::-1, ::-1].to_csv("shared.csv", index=False, float_format="%.15g")
        with pytest.raises(pdx.InputError, match="this row trained the model"):
            pdx.evaluate("shared.csv", models="m.pdx", **QUICK)
    with pytest.raises(pdx.InputError, match="this row trained the model"):
        pdx.evaluate(rows[person < 50].round(4), models="m.pdx", **QUICK)
    assert len(pdx.evaluate(rows[person >= 50], models="m.pdx", **QUICK).predictions) == 150

    schema = model_file.load(Path("m.pdx")).schema
    X = rows[[feature.name for feature in schema.features]].to_numpy()
    assert len(trained_rows(X[person < 50], schema.row_pairs)) > 140
    assert not any(trained_rows(X[person == one], schema.row_pairs) for one in range(50))
    ratings = rows.assign(**{name: rows[name].round() for name in rows.columns[:16]})
    assert not pdx.fit(ratings, "m.pdx", model="elm", **COLUMNS).schema.row_pairs


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--folds 5", "--folds, or any `split`, needs training"),
        ("--repeats 3", "--repeats needs training"),
        ("--permutations 10", "--permutations needs training"),
        ("--learning-curve", "--learning-curve needs training"),
        ("--model svm", "the model svm needs training"),
        ("--threshold 0.3", "another threshold for m.pdx needs training"),
        ("--set select=2", "`select` needs training"),
        ("--set report.columns=[train_accuracy]", "train_accuracy needs training"),
        ("--test train.csv", "--test, beside the cohort itself, needs training"),
        ("--positive 0", "cannot be positive"),
        ("--keep age", "has its own features"),
        ("--task regression", "trained for classification"),
        ("--drop jitter", "is a feature of the model"),
        ("--covariate height", "height"),
        ("--model none.pdx", "no such model file"),
    ],
)
def test_what_a_file_cannot_do_is_refused(saved, refused, options, expected):
    assert expected in refused("evaluate", "cohort.csv", "--model", "m.pdx", *options.split())
    assert not Path("results").exists()


@pytest.mark.parametrize(("name", "table"), [("threshold", "voices.csv"), ("regression", "severity.csv")])
def test_an_earlier_file_is_scored_and_said_to_be_unchecked(name, table):
    folder = STORE / "format2"
    results = pdx.evaluate(folder / table, models=folder / "models" / f"{name}.pdx", **QUICK)
    old = pd.read_csv(folder / "models" / f"{name}.csv")
    np.testing.assert_allclose(results.predictions["score"], old.get("score", old["predicted"]))
    assert not results.manifest.model_files[f"{name}.pdx"].is_another_table
    assert "could even be the training table itself" in results.manifest.data[0].notes[-1]


def test_describe_says_what_a_file_holds(tables, cli):
    pdx.fit("train.csv", "m.pdx", model="svm", threshold=0.3, keep_training_rows=True, **COLUMNS)
    said = cli("describe", "m.pdx").said
    for words in (
        "scikit-learn's SVC",
        "90 recordings of 30 people (15 of class 0, 15 of class 1)",
        "is 30% or more",
        "hand both, left, right",
        "It holds training rows",
        "plain arrays",
    ):
        assert words in said


def test_fit_and_describe_name_the_release_that_another_estimator_needs(tables, cli, refused):
    options = ["--label", "status", "--subject", "id", "--model", "LinearDiscriminantAnalysis", "--out", "m.pdx"]
    release = ".".join(sklearn.__version__.split(".")[:2])
    assert f"only with scikit-learn {release}.x" in cli("fit", "train.csv", *options).said
    trained = model_file.load(Path("m.pdx"))
    pipeline = replace(trained.pipeline, learner=replace(trained.estimator, version="0.24.2"))
    model_file.save(replace(trained, pipeline=pipeline), Path("m.pdx"))
    assert "only with scikit-learn 0.24.x" in cli("describe", "m.pdx").said
    assert "0.24.2" in refused("evaluate", "cohort.csv", "--model", "m.pdx")


@pytest.mark.parametrize("file", sorted(STORE.glob("format[12]/models/*.pdx")), ids=lambda file: file.stem)
def test_every_earlier_file_is_described(file, cli):
    kept_rows = ("auto", "anfis", "ga_", "kernel", "pnn", "rbf")
    said = cli("describe", file).said
    assert "does not record how many people" in said
    if file.parents[1].name == "format2":
        assert "It holds no training rows" in said
    elif file.stem.startswith(kept_rows):
        assert "It holds training rows" in said
