"""The permutation test: its shortcuts equal whole fits, and its p-value holds its level."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import pdx
from pdx import config
from pdx.analyses.scores.permutations import against_shuffles
from pdx.models.elm import elm
from pdx.models.elm import kernel as kernel_elm
from pdx.statistics.adjustment.shuffling import Shuffler
from pdx.statistics.auc import area_under_curve
from pdx.statistics.significance import permutation_p
from pdx.studies.evaluation import planning as evaluation
from pdx.studies.evaluation.completion import completed
from pdx.studies.evaluation.folds import Batch, train_and_test
from pdx.studies.evaluation.scenarios import scenarios_of
from pdx.studies.evaluation.shuffles import train_and_test_shuffles
from pdx.studies.loaded import LoadedData

PEOPLE = 30
WHO = np.repeat(np.arange(PEOPLE), 2 + np.arange(PEOPLE) % 2)
LABELS = {"two": (WHO % 3 > 0).astype(int), "three": WHO % 3, "continuous": 20 + 7 * np.sin(WHO)}


def settings(folder, labels="two", columns=None, **changes):
    rng = np.random.default_rng(0)
    voices = rng.normal(size=(PEOPLE, 4))[WHO] + rng.normal(size=(len(WHO), 4))
    voices[3, 1] = np.nan
    frame = pd.DataFrame(voices).add_prefix("voice").assign(id=WHO, status=LABELS[labels])
    frame.assign(**columns or {}).to_csv(folder / "voices.csv", index=False)
    data = {"path": str(folder / "voices.csv"), "label": "status", "subject": "id"}
    return {"data": data, "models": [{"model": "elm", "nodes": 10}], "repeats": 1, "permutations": 6} | changes


def planned(written):
    """The plans of the real labels, and of their shuffles."""
    loaded = config.build({"name": "shuffles"} | written)
    tables = [LoadedData.load(loaded.data[0])]
    loaded = completed(loaded, tables)
    plans = evaluation.plan(loaded, scenarios_of(loaded, tables), {})
    return plans[0], next(plan for plan in plans if plan.scenario.is_permutation)


def answers(plan):
    (task,) = plan.tasks
    return task.function(task.shared, task.argument)["answers"]


def assert_equals_whole_fits(plan):
    assert plan.tasks[0].function is train_and_test_shuffles
    batch = Batch(plan.model, plan.folds, plan.report, [], {}, "person", False)
    expected = train_and_test(plan.scenario.resampling, batch)["answers"]
    found = answers(plan)
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize(
    "model",
    [
        {"model": "elm", "nodes": 15},
        {"model": "elm", "nodes": 90, "lambda": 0.3},
        {"model": "kernel_elm"},
        {"model": "kernel_elm", "centres": 12, "E": 3},
        {"model": "kernel_elm", "kernel": "wavelet", "w": 1, "y": 9, "E": 2},
        {"model": "auto"},
        {"model": "svm"},
    ],
    ids=str,
)
def test_shared_fitting_equals_a_whole_fit_of_each_shuffle(tmp_path, model, labels):
    assert_equals_whole_fits(planned(settings(tmp_path, labels, models=[model], permutations=3))[1])


@pytest.mark.parametrize("labels", ["two", "continuous"])
@pytest.mark.parametrize("model", ["elm", "kernel_elm"])
def test_so_it_does_where_only_a_part_of_the_rows_tunes(tmp_path, monkeypatch, model, labels):
    monkeypatch.setattr(elm, "TUNING_ROWS", 30)
    monkeypatch.setattr(kernel_elm, "TUNING_ROWS", 30)
    split = {"method": "holdout"}
    assert_equals_whole_fits(planned(settings(tmp_path, labels, models=[{"model": model}], split=split))[1])


@pytest.mark.parametrize(
    "model",
    [
        {"model": "elm", "select": 2},
        {"model": "elm", "penalty": "l1"},
        {"model": "elm", "threshold": "sensitivity=0.9"},
        {"model": "kernel_elm", "tune": {"space": {"E": [1, 2]}}},
        {"model": "deep_elm"},
        {"model": "svm", "params": {"kernel": "linear"}},
    ],
    ids=str,
)
def test_what_has_no_closed_form_is_fitted_whole(tmp_path, model):
    _, shuffles = planned(settings(tmp_path, models=[model]))
    assert shuffles.tasks[0].function is train_and_test


@pytest.mark.parametrize("model", ["auto", "elm", "svm"])
def test_shuffles_among_people_of_like_age_share_their_fitting_too(tmp_path, model):
    columns = {"age": 50 + WHO + 4 * LABELS["two"]}
    _, shuffles = planned(settings(tmp_path, columns=columns, models=[{"model": model}], permutations=3))
    assert shuffles.scenario.resampling.shuffler.leanings is not None
    assert_equals_whole_fits(shuffles)


def test_a_shuffle_that_moves_nothing_scores_as_the_first_real_repeat(tmp_path):
    real, shuffles = planned(settings(tmp_path, permutations=2))
    (task,) = shuffles.tasks
    everyone_alone = replace(task.shared, shuffler=Shuffler(np.arange(PEOPLE)))
    scores = task.function(everyone_alone, task.argument)["answers"]["scores"]
    np.testing.assert_allclose(scores, np.tile(answers(real)["scores"], (2, 1)), atol=1e-8)


def test_labels_move_evenly_and_only_among_like_people_of_one_fold(tmp_path):
    sex = np.where(WHO < 14, "F", "M")
    real, shuffles = planned(settings(tmp_path, columns={"sex": sex}, split={"folds": 2}))
    target, folds = real.scenario.resampling.draw(0)
    first_rows = np.unique(WHO, return_index=True)[1]
    cells = [first_rows[(folds == fold)[first_rows] & (sex == one)[first_rows]] for fold in (0, 1) for one in "FM"]
    seen = Counter()
    for repeat in range(1000):
        shuffled, own_folds = shuffles.scenario.resampling.draw(repeat)
        assert np.array_equal(own_folds, folds)
        assert [shuffled.values[cell].sum() for cell in cells] == [target.values[cell].sum() for cell in cells]
        seen[tuple(shuffled.values[cells[0]])] += 1
    assert len(seen) > 5
    assert chisquare(list(seen.values())).pvalue > 0.001


@pytest.mark.parametrize(
    "changes",
    [
        {"split": {"by": "recording"}},
        {"split": {"method": "leave_one_out"}},
        {"split": {"folds": 10}},
        {"columns": {"status": np.arange(len(WHO)) % 2}},
    ],
    ids=["by recording", "leave one out", "small folds", "changing labels"],
)
def test_folds_are_drawn_anew_where_keeping_them_is_invalid_or_leaves_little_to_shuffle(tmp_path, changes):
    _, shuffles = planned(settings(tmp_path, **changes))
    assert shuffles.scenario.resampling.kept_folds is None


def p_value_of_noise(real, shuffles, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(PEOPLE, 4))[WHO] + 0.3 * rng.normal(size=(len(WHO), 4))
    areas = []
    for plan in (real, shuffles):
        (task,) = plan.tasks
        resampling = replace(task.shared, sample=replace(task.shared.sample, X=X))
        scores = task.function(resampling, task.argument)["answers"]["scores"].reshape(-1, len(WHO))
        for repeat, own_scores in enumerate(scores):
            target, folds = resampling.draw(repeat)
            areas.append(area_under_curve(target.values[np.argsort(folds, kind="stable")] == 1, own_scores))
    return permutation_p(areas[0], np.array(areas[1:]))


def test_p_values_of_noise_are_uniform(tmp_path):
    real, shuffles = planned(settings(tmp_path, permutations=9, split={"folds": 3}))
    p = [p_value_of_noise(real, shuffles, seed) for seed in range(300)]
    counts = np.bincount(np.round(10 * np.array(p)).astype(int), minlength=11)[1:]
    assert chisquare(counts).pvalue > 0.001


def test_the_first_repeat_is_what_the_shuffles_are_set_against(tmp_path):
    results = pdx.run(settings(tmp_path, repeats=3, permutations=19), tmp_path / "out", jobs=1)
    first = results.table("repeats").query("level == 'person' and repeat == 0")["auc"].item()
    shuffled = results.table("permutations").query("level == 'person'")["auc"]
    test = against_shuffles(results.models[0], "auc")
    assert test.real == first != results.models[0].score("auc")
    assert test.p == (1 + (shuffled >= first).sum()) / 20
    assert "Real is the score of the first repeat" in (tmp_path / "out/table.md").read_text(encoding="utf-8")
