"""`pdx compare` on two folders whose people or splits differ."""

import shutil

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, roc_auc_score

import pdx
from pdx.analyses.formatting import column
from pdx.analyses.pairing import lead_over
from pdx.analyses.scores.comparisons import comparisons
from pdx.analyses.scores.shared_people import _table
from pdx.render.blocks import Table, Text, p_value
from pdx.statistics.metrics import METRICS


@pytest.fixture(scope="module")
def study(run, table, tmp_path_factory):
    def start(name, frame, data=None, **keys):
        out = tmp_path_factory.mktemp("study") / name
        return run(out, data=table(frame, **data or {}), **{"models": ["majority", "logistic"]} | keys)

    return start


@pytest.fixture(scope="module")
def full(study, voices):
    return study("full", voices(60).query("id < '057'"))


def paired(*runs, same_people=True, **keys):
    blocks = comparisons(runs, same_people=same_people, **keys)
    (found,) = (one for one in blocks if isinstance(one, Table) and one.title.endswith("share"))
    return found


def reason(*runs, same_people=True, **keys):
    (found,) = (one for one in comparisons(runs, same_people=same_people, **keys) if isinstance(one, Text))
    return found.text


def on_people(results, people, measure):
    rows = results.predictions.query("model != 'majority'").astype({"label": float})
    rows = rows[rows["subject"].astype(int).isin(people)]
    means = rows.groupby(["repeat", "subject"])[["label", "score"]].mean()
    return means.groupby("repeat").apply(lambda repeat: measure(repeat["label"], repeat["score"])).mean()


def test_only_shared_people_are_scored_and_the_others_are_named(study, full, voices, cli):
    frame = voices(60).query("id >= '002'").drop(columns=["jitter", "shimmer"])
    noise = study("noise", frame.assign(id=frame["id"].astype(int)).iloc[::-1][1:], repeats=3)
    found = paired(full, noise)
    ((names, first, second, _, p),) = found.rows
    assert names == "full: logistic against noise: logistic"
    assert [first, second] == [f"{100 * on_people(one, range(2, 57), roc_auc_score):.1f}" for one in (full, noise)]
    assert float(p.lstrip("<")) < 0.05
    said = cli("compare", full.folder, noise.folder, "--same-people").said
    assert "the 55 people that full and noise share" in said
    assert "only full tested them (2): 000, 001." in said
    assert "only noise tested them (3): 57, 58, 59." in said
    assert paired(full, noise, against="full: logistic").rows[0][0] == "noise: logistic against full: logistic"


@pytest.mark.parametrize("classes", ["01", "abc"])
def test_on_the_same_splits_it_is_the_usual_test(study, voices, classes):
    frame = voices(45, classes)
    first, second = study("a", frame), study("b", frame.drop(columns="jitter"))
    for metric in ("auc", "sensitivity"):
        ((*_, p),) = _table(first.scenarios[0], second.scenarios[0], METRICS[metric], None, True).rows
        assert p == p_value(lead_over(first.models[1], second.models[1], metric).p)


def test_a_continuous_label_is_paired(study, voices):
    frame = voices(40)
    frame["status"] = (frame["jitter"] + frame["pitch"]).groupby(frame["id"]).transform("mean").round(3)
    first = study("a", frame, models=["tuned_ridge"])
    second = study("b", frame.query("id >= '005'").drop(columns="jitter"), models=["tuned_ridge"])
    scores = [float(cell) for cell in paired(first, second).rows[0][1:3]]
    expected = [on_people(one, range(5, 40), mean_absolute_error) for one in (first, second)]
    assert scores == pytest.approx(expected, rel=0.01)


def test_a_state_that_one_folder_lacks_is_left_out(study, voices):
    frame = voices(30).assign(status=[0, 1, 1] * 30)
    first = study("a", frame, {"label_changes": True})
    second = study("b", frame[1:], {"label_changes": True})
    assert "Of 000, the labels that only a has are left out." in paired(first, second).notes


def test_what_may_be_other_people_is_not_paired(study, full, voices):
    frame = voices(40)
    relabelled = frame.assign(status=frame["status"].mask(frame["id"] == "004", "1"))
    assert "the labels disagree for 1 of the 40 ids in both (004)" in reason(full, study("b", relabelled))
    assert "they share 0 tested ids" in reason(full, study("b", voices(first_id=100)))
    assert "(0, 1 against HC, PD)" in reason(full, study("b", voices(classes=["HC", "PD"])))
    rows = study("b", frame[::3].drop(columns="id"), {"subject": "none"})
    assert "the rows of b are not known people" in reason(full, rows)
    assert "b is split by recording" in reason(full, study("b", frame, split={"by": "recording"}))


@pytest.mark.parametrize("status", [np.arange(40) % 2, np.arange(40) // 15 % 2], ids=["alternating", "in blocks"])
def test_unrelated_studies_that_count_alike_are_not_paired(study, voices, status):
    first = study("a", voices(40).assign(status=status.repeat(3)))
    second = study("b", voices(40, seed=1).assign(status=status.repeat(3))[:-12])
    assert "add --same-people" in reason(first, second, same_people=False)
    same_folds = study("c", voices(40, seed=1).assign(status=status.repeat(3)))
    assert "a and c are not paired" in reason(first, same_folds, same_people=False)
    for same_people, tables in ((False, 2), (True, 1)):
        blocks = comparisons([first, same_folds], same_people=same_people)
        assert sum(isinstance(block, Table) for block in blocks) == tables


def test_labels_that_agree_beyond_chance_show_the_same_people(study, voices):
    frame = voices(40)
    frame["id"] = np.random.default_rng(0).permutation(40).repeat(3)
    assert paired(study("a", frame), study("b", frame[6:].drop(columns="jitter")), same_people=False).rows


def test_a_score_that_the_predictions_do_not_give_is_not_guessed(study, full, voices):
    strict = study("b", voices(40), models=[{"model": "logistic", "name": "logistic", "threshold": "specificity=0.99"}])
    assert "alone does not give the sensitivity of b: logistic" in reason(full, strict, metric="sensitivity")
    assert paired(full, strict).rows


@pytest.mark.parametrize("source", ["format1/result", "format2/classes", "format2/regression"])
def test_earlier_folders_are_scored_again_as_they_were(repository, source, tmp_path):
    first, second = (
        pdx.Results(shutil.copytree(repository / "tests/store" / source, tmp_path / name)) for name in "ab"
    )
    found = _table(first.scenarios[0], second.scenarios[0], METRICS[first.lead_metric], None, False)
    model = next(model for model in first.models if found.rows[0][0].startswith(f"a: {model.name} against"))
    assert found.rows[0][1:3] == [column(first.lead_metric).text(model.score(first.lead_metric))] * 2
