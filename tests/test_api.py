"""The command line and the Python functions offer the same things."""

import inspect
import re
from copy import deepcopy
from pathlib import Path

import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from typer.main import get_command

import pdx
from pdx.analyses import ANALYSES
from pdx.cli import app
from pdx.cli.options import COHORT, FILE, JOIN, LABELLED_TABLE, PERSON, SPEECH_TASK
from pdx.config import build
from pdx.config.defaults import DEFAULT_MODELS, evaluation_config
from pdx.data import DataSpec
from pdx.statistics.metrics import METRICS

TABLE_KEYS = set(DataSpec.model_fields) - {"path", "stack"}  # both come from the first argument
COHORT_KEYS = {option.name for option in COHORT}
KEYS_THAT_APPLY = {
    "evaluate": TABLE_KEYS,
    "fit": TABLE_KEYS - COHORT_KEYS - {"name"},
    "predict": {option.name for option in PERSON + SPEECH_TASK + FILE + JOIN},
}


def names(models):
    return [model.name for model in build({"name": "a", "data": "oxford", "models": models}).models]


def test_every_key_of_a_table_but_its_name_is_an_option():
    assert {option.name for option in LABELLED_TABLE + COHORT} == TABLE_KEYS - {"name"}


@pytest.mark.parametrize(("name", "keys"), KEYS_THAT_APPLY.items())
def test_a_function_and_its_command_take_the_table_keys_that_apply(name, keys):
    assert set(inspect.signature(getattr(pdx, name)).parameters) >= keys
    assert {option.name for option in get_command(app).commands[name].params} >= keys - {"name"}


@pytest.mark.parametrize("name", ["run", "evaluate", "fit", "predict"])
def test_every_parameter_is_named_typed_and_documented(name):
    function = getattr(pdx, name)
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        assert parameter.annotation is not parameter.empty
        assert re.search(rf"^(    )?(\w+, )*{parameter.name}(,|:| :|$)", inspect.getdoc(function), re.M), parameter


def test_every_table_argument_of_evaluate_reaches_the_config(monkeypatch):
    monkeypatch.setattr("pdx.studies.run.run", lambda config, *_, **__: config)
    monkeypatch.setattr("pdx.studies.evaluation.scenarios.LoadedData.load", lambda *_: None)
    table = {key: key for key in TABLE_KEYS} | {
        "task": "classification",
        "covariate": ["c"],
        "test_rename": {"old": "new"},
        "features": ["f*"],
        "drop": ["a"],
        "keep": ["b"],
        "join": ["Sheet"],
        "on": ["id"],
        "test_join": [str(Path("more.csv").resolve())],
        "drop_constant": False,
        "label_changes": True,
        "header": 0,
        "decimal": ",",
        "encoding": "cp1251",
        "test": str(Path("cohort.csv").resolve()),
        "test_new_people": True,
        "hold_out": None,  # it cannot go with `test`
        "measures": ["vowel"],
    }
    config = pdx.evaluate(["voices.csv", "others.csv"], models="majority", **table)
    assert config.data[0].model_dump(exclude={"path"}) == table | {"stack": [str(Path("others.csv").resolve())]}


def test_subject_may_be_repeated_on_the_command_line_and_be_a_list_in_python(cli, voices):
    frame = voices()
    number = frame["id"].astype(int)
    frame = frame.assign(site=[f"site {value}" for value in number // 10], id=number % 10)
    frame.to_csv("v.csv", index=False)
    people = ["--subject", "site", "--subject", "id"]
    cli("evaluate", "v.csv", "--label", "status", *people, "--model", "majority", "--repeats", 1, "--jobs", 1)
    assert pdx.Results("results/evaluate_v").manifest.data[0].people == [15, 15]
    results = pdx.evaluate("v.csv", label="status", subject=("site", "id"), models="majority", repeats=1, jobs=1)
    assert results.folder == Path("results/evaluate_v")
    assert "30 people" in cli("describe", "v.csv", "--label", "status", *people).said


def test_describe_shows_the_features_in_the_order_of_the_file(cli, voices):
    for order in (["jitter", "shimmer", "pitch", "noise"], ["pitch", "noise", "shimmer", "jitter"]):
        voices()[[*order, "id", "status"]].to_csv("v.csv", index=False)
        said = cli("describe", "v.csv", "--label", "status", "--subject", "id").said
        assert sorted(order, key=said.index) == order


def test_fit_and_predict_print_the_decision_rule(cli, voices):
    voices().to_csv("v.csv", index=False)
    fitted = cli("fit", "v.csv", "--label", "status", "--subject", "id", "--model", "elm", "--out", "m.pdx")
    rule = pdx.predict("m.pdx", "v.csv").attrs["rule"]
    assert "score" in rule
    assert rule in fitted.said
    assert rule in cli("predict", "m.pdx", "v.csv").said


def test_a_model_that_holds_rows_is_saved_only_on_request(cli, refused, voices):
    voices().to_csv("v.csv", index=False)
    fit = ["fit", "v.csv", "--label", "status", "--subject", "id", "--model", "pnn", "--out", "m.pdx"]
    assert "--keep-training-rows" in refused(*fit)
    assert not Path("m.pdx").exists()
    cli(*fit, "--keep-training-rows")
    assert Path("m.pdx").exists()


def test_every_exported_name_can_be_imported():
    assert [getattr(pdx, name).__name__ for name in pdx.__all__] == pdx.__all__


def test_the_help_names_the_default_models(cli):
    assert ", ".join(DEFAULT_MODELS) in cli("evaluate", "--help").said


def test_list_names_every_metric_and_optional_analysis(cli):
    optional = [name for name, analysis in ANALYSES.items() if analysis.optional]
    assert set(cli("list").said.split()) >= {*METRICS, *optional}


def test_elm_means_the_same_in_evaluate_as_in_a_config():
    overrides = {"solver": "fista"}
    evaluated = evaluation_config({"path": "oxford"}, ["elm"], overrides)
    configured = build({"name": "a", "data": "oxford", "models": ["elm"]}, overrides)
    assert evaluated.models == configured.models


def test_objects_of_one_class_get_distinct_names():
    assert names(SVC()) == ["SVC"]
    assert names([SVC(), {"model": SVC(C=2)}, RandomForestClassifier()]) == ["SVC", "SVC 2", "RandomForestClassifier"]
    assert names([SVC(), "SVC"]) == ["SVC 2", "SVC"]
    assert names([{"name": "mine", "model": SVC()}, SVC()]) == ["mine", "SVC"]
    assert names([{"name": "G", "model": [SVC(), SVC(C=2)]}]) == ["G SVC", "G SVC 2"]


def test_building_leaves_the_callers_config_as_it_was():
    given = {"name": "a", "data": {"path": "oxford"}, "defaults": {"scale": "rank"}, "models": [{"model": "elm"}]}
    before = deepcopy(given)
    build(given, {"data.drop": "NHR", "nodes": 5, "models.0.lambda": 2})
    assert given == before


def test_an_object_scores_as_its_name_does_and_stays_unfitted(voices):
    mine = SVC(C=3)
    models = [mine, {"name": "named", "model": "SVC", "params": {"C": 3}}, {"model": [SVC(C=3)], "name": "swept"}]
    results = pdx.evaluate(voices(), label="status", subject="id", models=models, repeats=1, jobs=1)
    scores = results.predictions.groupby("model", observed=True)["score"].apply(list)
    assert scores["SVC"] == scores["named"] == scores["swept SVC 2"]
    assert not hasattr(mine, "support_")


@pytest.mark.parametrize("make", [lambda: make_pipeline(PCA(2), SVC()), lambda: pdx.ELMClassifier(nodes=20)])
def test_a_pipeline_or_one_of_our_estimators_may_stand_alone(voices, make):
    results = pdx.evaluate(voices(), label="status", subject="id", models=make(), repeats=1, jobs=1)
    assert results.summary["model"].nunique() == 1
    assert (results.summary["auc"] > 0.6).all()


def test_results_stay_with_their_folder_when_the_working_folder_changes(voices, tmp_path, monkeypatch):
    runs = {}
    for people in (12, 16):
        (tmp_path / str(people)).mkdir()
        monkeypatch.chdir(tmp_path / str(people))
        keywords = {"label": "status", "subject": "id", "repeats": 1, "overrides": {"report.show": []}}
        runs[people] = pdx.evaluate(voices(people), models=["logistic"], out="out", **keywords)
    for people, results in runs.items():
        assert results.predictions["subject"].nunique() == people
        assert results.folder.resolve() == (tmp_path / str(people) / "out").resolve()
