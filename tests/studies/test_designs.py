"""Several sites, several speech tasks and paired states."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pdx

FEATURES = list("abcd")


def evaluate(frame, models="logistic", show=("opening",), **options):
    options = {"label": "y", "subject": "id", "repeats": 2} | options
    return pdx.evaluate(
        frame, "out", models=models, jobs=1, overrides={"report.show": list(show)}, overwrite=True, **options
    )


def opening(results):
    return (results.folder / "report.md").read_text("utf-8").partition("**")[0]


def sites(signal, shares=(0.15, 0.4, 0.6, 0.85), size=40, seed=0):
    """A site's sound goes with its share of patients."""
    rng = np.random.default_rng(seed)
    share = np.repeat(shares, size)
    y = (np.tile(np.arange(size), len(shares)) < share * size).astype(int)
    X = rng.normal(size=(len(y), 4)) + 3 * share[:, None] * [1, 1, 0, 0] + signal * y[:, None] * [0, 0, 1, 1]
    names = np.repeat(list("PQRSTU")[: len(shares)], size)
    return pd.DataFrame(X, columns=FEATURES).assign(y=y, id=np.arange(len(y)), clinic=names)


def test_each_site_is_scored_by_a_model_of_the_others():
    frame = sites(1)
    results = evaluate(frame, hold_out="clinic")
    table = results.table("held_out").set_index("group")
    weights = {}
    for name, own in frame.groupby("clinic"):
        others = frame.drop(own.index)
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(others[FEATURES], others["y"])
        assert table.loc[name, "auc"] == pytest.approx(roc_auc_score(own["y"], model.decision_function(own[FEATURES])))
        weights[name] = own["y"].var()
    assert results.models[0].score("auc") == pytest.approx(np.average(table["auc"], weights=list(weights.values())))
    assert f"The worst is {table['auc'].idxmin()}" in opening(results)
    assert results.table("site_recognition")["auc_low"][0] > 0.5


def test_sites_that_differ_in_sound_and_prevalence_earn_no_auc():
    within, pooled = [], []
    for seed in range(16):
        results = evaluate(sites(0, (0, 0.15, 0.4, 0.6, 0.85, 1), seed=seed), hold_out="clinic")
        within.append(results.models[0].score("auc"))
        pooled.append(roc_auc_score(results.predictions["label"].astype(int), results.predictions["score"]))
    assert np.mean(pooled) > 0.7
    assert np.mean(within) == pytest.approx(0.5, abs=0.05)
    assert "P has no AUC, as it has one class" in opening(results)


def test_sites_that_differ_in_sound_and_severity_earn_no_correlation():
    frame = sites(0, (0, 0.3, 0.6, 0.9, 1.2, 1.5))
    frame["y"] = 10 * frame["clinic"].factorize()[0] + 5 * np.random.default_rng(1).normal(size=len(frame))
    results = evaluate(frame, ["mean", "tuned_ridge"], hold_out="clinic")
    model = results.models[1]
    assert model.rows("predictions")[["label", "score"]].corr("spearman").iloc[0, 1] > 0.7
    assert model.interval("spearman")[0] < 0 < model.interval("spearman")[1]
    assert model.score("r2") < 0
    assert "not shown to tell such people apart" in opening(results)


def test_someone_at_two_sites_trains_the_model_of_neither():
    frame = sites(1)
    frame.loc[45:54, ["id", "y"]] = frame.loc[:9, ["id", "y"]].to_numpy()
    assert evaluate(frame, hold_out="clinic").fits["train_rows"].tolist() == [110, 110, 120, 120]


@pytest.mark.parametrize(
    ("shares", "options", "words"),
    [((0, 0, 1, 1), {}, "one class"), ((0, 0.5), {}, "too little is left"), ((0.5, 0.5), {"folds": 3}, "--folds")],
)
def test_a_hold_out_that_can_show_nothing_is_refused(shares, options, words):
    with pytest.raises(pdx.InputError, match=words):
        evaluate(sites(1, shares), hold_out="clinic", **options)


def protocol(signal, people=120, seed=0, has_reading=(0.9, 0.9)):
    """Three vowels and one reading, with features of their own."""
    rng = np.random.default_rng(seed)
    rows = []
    for person in range(people):
        y = person % 2
        voice = rng.normal(size=4) + signal * y
        about = {"id": f"P{seed}-{person}", "y": y}
        for _ in range(3):
            rows.append(about | {"said": "vowel"} | dict(zip("ab", voice[:2] + rng.normal(0, 0.3, 2), strict=True)))
        if rng.random() < has_reading[y]:
            rows.append(about | {"said": "Reading"} | dict(zip("cd", voice[2:], strict=True)))
    return pd.DataFrame(rows)


def test_each_speech_task_alone_is_its_own_run_and_fusing_gains():
    frame = protocol(0.9, 300, has_reading=(1, 1))
    results = evaluate(frame, speech_task="said")
    table = results.table("speech_tasks").set_index("speech_task")
    assert table.loc["fused", "auc"] == results.models[0].score("auc")
    assert (table["gain_low"][:2] > 0).all()
    assert "Fusing does better" in opening(results)
    alone = evaluate(frame.query("said == 'vowel'")[["id", "y", "a", "b"]])
    assert table.loc["vowel", "auc"] == pytest.approx(alone.models[0].score("auc"), abs=0.01)


@pytest.mark.parametrize("has_reading", [(0, 1), (0.1, 0.9)])
@pytest.mark.parametrize("model", ["logistic", "auto"])
def test_who_has_a_task_does_not_give_the_label_away(model, has_reading):
    tables = [protocol(0, seed=seed, has_reading=has_reading) for seed in range(4)]
    summaries = pd.concat(evaluate(table, model, speech_task="said", repeats=1).summary for table in tables)
    means = summaries.query("level == 'person'")[["auc", "balanced_accuracy"]].mean()
    assert means.tolist() == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.mark.parametrize("is_continuous", [False, True])
def test_a_saved_model_fuses_as_a_run_does(is_continuous):
    frame, cohort = protocol(1), protocol(1, 40, seed=1)
    if is_continuous:
        for table in (frame, cohort):
            table["y"] = 10 * table["y"] + table["id"].str[3:].astype(int) / 50
    cohort.to_csv("cohort.csv", index=False)
    tested = evaluate(frame, "auto", speech_task="said", test="cohort.csv", repeats=None)
    metric = tested.lead_metric
    expected = tested.models[0].score(metric)
    scores = tested.predictions.sort_values("row")["score"].tolist()

    pdx.fit(frame, "model.pdx", label="y", subject="id", speech_task="said")
    predicted = pdx.predict("model.pdx", cohort)
    name = "predicted" if is_continuous else "score"
    assert predicted[name].tolist() == pytest.approx(scores)
    people = predicted.assign(y=cohort["y"]).drop_duplicates("subject")
    found = (people["person_predicted"] - people["y"]).abs().mean() if is_continuous else None
    assert (found or roc_auc_score(people["y"], people["person_score"])) == pytest.approx(expected)
    assert pdx.evaluate("cohort.csv", "saved", models="model.pdx", jobs=1).models[0].score(metric) == pytest.approx(
        expected
    )

    vowels = cohort.query("said == 'vowel'").drop(columns=["c", "d"])
    assert pdx.predict("model.pdx", vowels)[name].tolist() == pytest.approx(predicted[name][vowels.index].tolist())
    with pytest.raises(pdx.InputError, match="has not learnt the speech task 'song'"):
        pdx.predict("model.pdx", cohort.assign(said="song"))


def test_a_selection_over_speech_tasks_lists_only_features():
    frame = sites(1).assign(id=np.arange(160) // 2, y=np.arange(160) // 2 % 2, task=["ah", "text"] * 80)
    model = {"model": "ridge", "tune": {"space": {"select": [2, 4]}}}
    results = evaluate(frame.drop(columns="clinic"), [model], speech_task="task", repeats=1, folds=2)
    assert sorted(results.table("selection")["feature"]) == FEATURES


def test_recording_a_task_more_often_gives_it_no_more_weight():
    frame = protocol(1)
    pdx.fit(frame, "model.pdx", label="y", subject="id", speech_task="said")
    one = protocol(1, 2, seed=1, has_reading=(1, 1)).query("y == 0")
    more = pd.concat([one, one.query("said == 'vowel'")], ignore_index=True)
    assert pdx.predict("model.pdx", more)["person_score"][0] == pytest.approx(
        pdx.predict("model.pdx", one)["person_score"][0]
    )


@pytest.mark.parametrize("change", [0, 0.5])
def test_paired_states_lead_with_the_paired_auc(change):
    rng = np.random.default_rng(0)
    y = np.tile([0, 1], 30)
    X = 4 * rng.normal(size=(30, 4)).repeat(2, axis=0) + rng.normal(0, 0.1, (60, 4)) + change * y[:, None]
    results = evaluate(pd.DataFrame(X, columns=FEATURES).assign(y=y, id=np.arange(60) // 2))
    by_state = results.predictions.pivot(index=["repeat", "subject"], columns="label", values="score")
    assert results.lead_metric == "paired_auc"
    assert results.models[0].score("paired_auc") == pytest.approx((by_state["1"] > by_state["0"]).mean())
    assert ("That is better than chance" in opening(results)) == bool(change)


def test_a_task_that_one_class_has_merges_nobody_and_counts_nowhere():
    frame = protocol(1, 80, has_reading=(0, 1))
    reading = frame["said"] == "Reading"
    frame.loc[reading, ["a", "b"]] = frame.loc[reading, ["c", "d"]].to_numpy() + 3
    frame[list("cdefghij")] = np.random.default_rng(0).normal(size=(len(frame), 8)) + 3 * reading.to_numpy()[:, None]
    results = evaluate(frame, speech_task="said")
    assert not any("alike" in note for note in results.manifest.data[0].notes)
    assert "fuses" not in opening(results)
    assert results.models[0].score("sensitivity", "recording") == pytest.approx(
        (results.predictions.query("speech_task == 'vowel' and label == '1'")["predicted"] == "1").mean()
    )


def test_a_site_that_lacks_one_of_three_classes_has_an_auc():
    frame = sites(2, (0.5, 0.5, 0.5))
    frame["y"] = (frame["y"] + frame.index // 40) % 3
    table = evaluate(frame, hold_out="clinic").table("held_out")
    assert table[["auc", "auc_low"]].notna().all(axis=None)
