import shutil

import numpy as np
import pandas as pd
import pytest

from pdx.core.arrays import stream

MODELS = ["logistic", "pnn", "majority"]


def test_each_model_is_compared_with_the_baseline(run, voices, table):
    results = run(data=table(voices(60)), models=MODELS)
    found = results.table("comparisons")
    columns = ["model", "against", "level", "metric", "difference", "low", "high", "p", "p_corrected"]
    assert list(found.columns) == columns
    assert set(found["against"]) == {"majority"}
    row = found.query("model == 'logistic' and level == 'person' and metric == 'auc'").iloc[0]
    own = results.summary.query("model == 'logistic' and level == 'person'").iloc[0]
    assert (row[["difference", "low", "high"]] + 0.5).tolist() == pytest.approx(own[["auc", "auc_low", "auc_high"]])
    assert row["p_corrected"] == pytest.approx(2 * row["p"])
    assert ((found["p"] < 0.05) == ((found["low"] > 0) | (found["high"] < 0))).all()


def test_an_outside_cohort_gets_a_test_of_differences(run, voices, table):
    cohort = table(voices(40, seed=1, first_id=100))["path"]
    found = run(data=table(voices(), test=cohort), models=MODELS).table("comparisons")
    assert found.query("model == 'logistic' and metric == 'auc'")["p"].lt(0.05).tolist() == [True, True]


def test_runs_with_other_columns_are_paired(run, voices, table, cli):
    frame = voices(60)
    keys = {"models": ["logistic"], "report": {"show": ["effects"]}}
    run("results/all", data=table(frame), **keys)
    run("results/noise", data=table(frame.drop(columns=["jitter", "shimmer"])), **keys)
    said = cli("compare").said
    assert "reference noise: logistic" in said
    assert "sets differ" not in said

    run("others", data=table(voices(60, seed=1)), **keys)
    assert "all and others are not paired" in cli("compare", "results/all", "others").said


@pytest.mark.parametrize("source", ["format1", "fresh"])
def test_the_order_of_fits_changes_no_comparison(run, cli, repository, source, tmp_path):
    old = repository / "tests/store/format1/result"
    folder = shutil.copytree(old if source == "format1" else run(models=MODELS).folder, tmp_path / "copy")
    before = cli("compare", folder).said
    fits = pd.read_csv(folder / "fits.csv")
    fits.sort_values(["auc", "seconds"]).to_csv(folder / "fits.csv", index=False)
    assert cli("compare", folder).said == before


def test_leave_one_out_gives_chance_on_noise(run, table):
    areas = []
    for seed in range(12):
        frame = pd.DataFrame(stream(seed).randn(20, 5), columns=list("abcde")).assign(status=np.arange(20) % 2)
        models = ["majority", {"model": "svm", "params": {"C": 0.1}}]
        results = run(data=table(frame, subject="none"), models=models, split={"method": "leave_one_out"})
        areas.append(results.summary["auc"].tolist())
    majority, svm = np.mean(areas, axis=0)
    assert majority == 0.5
    assert abs(svm - 0.5) < 0.12


def test_each_person_and_state_is_one_case(run, table):
    rng = stream(0)
    person = np.repeat(np.arange(20), 6)
    state = np.tile([0, 0, 0, 1, 1, 1], 20)
    frame = pd.DataFrame({"id": person, "status": state, "x": 2 * state + rng.randn(120), "y": rng.randn(120)})
    data = table(frame.drop(index=[3, 10, 17]), label_changes=True)
    results = run(data=data, models=["logistic"], report={"show": ["confusion"]})
    assert results.table("confusion").query("level == 'person'")["mean_count"].sum() == 40
    assert results.summary.query("level == 'person'")["auc"].item() > 0.95
    assert results.predictions.groupby(["repeat", "subject"])["fold"].nunique().max() == 1
    assert "117 recordings of 20 people (20 of class 0, 20 of class 1)" in (results.folder / "report.html").read_text(
        encoding="utf-8"
    )
