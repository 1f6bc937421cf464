"""The permutation test against release 0.2.0 and against scikit-learn, and its false-positive rate.

`python -m bench.permutations` runs the simulation.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn import config_context
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import pdx
from bench.harness import Ratio, race
from bench.release import ROOT, against_the_release, beside_the_release, write_table
from pdx.analyses.scores.permutations import against_shuffles
from pdx.studies.evaluation.scenarios import VOICE_SHUFFLES

SHUFFLES = 1000
PEER_SHUFFLES = 10
"""Every turn of the peer's loop costs the same, so a few are timed."""
NODES = 200
WITH_ONE_VOICE_SHUFFLE = "import runpy, {0}; {0}.VOICE_SHUFFLES = 1; runpy.run_module('pdx', run_name='__main__')"


def permutations_of_auto():
    """Whole commands, with their start, their one real repeat and their report."""
    with beside_the_release() as folder:
        options = ["--model", "auto", "--repeats", 1, "--jobs", 1, "--permutations"]
        case = "`auto`, 300 shuffles, Oxford"
        yield against_the_release(case, folder, "evaluate", "oxford", *options, 300, rounds=1)
        yield hundred_shuffles_with_age("`auto`", folder, "--model", "auto")


def permutations_with_age():
    with beside_the_release() as folder:
        yield hundred_shuffles_with_age("Default models", folder)


def hundred_shuffles_with_age(models, folder, *options):
    """The processor time of a whole command. The release would take many minutes, so each side is scaled from three."""
    table = write_table(folder / "wide.csv", 250, 3, 750, covariates=True)
    arguments = [*table, *options, "--repeats", 1, "--jobs", 1, "--permutations"]
    now = partial(processor_time, ROOT, "pdx.studies.evaluation.scenarios", *arguments)
    release = partial(processor_time, folder / "release", "pdx.studies.scenarios", *arguments)
    # Each side's time for no shuffle, for one, and for several, which must outweigh the noise of the other two.
    ours, theirs = zip((now(0), release(0)), (now(1), release(1)), (now(11), release(4)), strict=True)
    case = f"{models}, 100 shuffles, 750 × 750 with age and sex"
    return Ratio(case, scaled_to_hundred(*ours, 11), "pdx 0.2.0", scaled_to_hundred(*theirs, 4))


def processor_time(code, scenarios, *arguments):
    """Of `evaluate` from the folder `code`, whose module `scenarios` is held to one shuffle for "Voices alone"."""
    with TemporaryDirectory() as scratch:
        words = [sys.executable, "-c", WITH_ONE_VOICE_SHUFFLE.format(scenarios), "evaluate", *map(str, arguments)]
        before = os.times()
        subprocess.run(words, cwd=scratch, env=os.environ | {"PYTHONPATH": str(code)}, check=True, capture_output=True)
        after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def scaled_to_hundred(with_none, with_one, with_several, several):
    shuffle = (with_several - with_one) / (several - 1)
    voice_shuffle = with_one - with_none - shuffle
    return with_none + 100 * shuffle + VOICE_SHUFFLES * voice_shuffle


def scikit_learn_loop(estimator, frame, shuffles):
    """The AUC by person of each shuffle. `permutation_test_score` cannot shuffle between people."""
    X = frame.drop(columns=["id", "status"]).to_numpy()
    who = frame["id"].to_numpy()
    status = frame.groupby("id")["status"].first().to_numpy()
    folds = who % 5
    rng = np.random.default_rng(0)
    areas = []
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for _ in range(shuffles):
            shuffled = rng.permutation(status)
            signs = 2.0 * shuffled[who] - 1
            scores = np.empty(len(X))
            for fold in range(5):
                is_tested = folds == fold
                scores[is_tested] = estimator.fit(X[~is_tested], signs[~is_tested]).predict(X[is_tested])
            areas.append(roc_auc_score(shuffled, np.bincount(who, scores) / np.bincount(who)))
    return areas


def models_and_peers(features):
    """Each model at fixed settings, where scikit-learn has least to do."""
    rng = np.random.default_rng(0)
    weights = np.sqrt(3 / features) * rng.uniform(-1, 1, (features, NODES))
    biases = rng.uniform(0, 1, NODES)
    layer = FunctionTransformer(lambda X: expit(X @ weights + biases))
    elm = make_pipeline(StandardScaler(), layer, Ridge(1.0, fit_intercept=False))
    yield {"model": "elm", "nodes": NODES, "lambda": 0.5}, elm
    kernel_ridge = make_pipeline(StandardScaler(), KernelRidge(1.0, kernel="rbf", gamma=1 / features))
    yield {"model": "kernel_elm", "gamma": 1 / features, "E": 1}, kernel_ridge


def run(path, model, shuffles, seed=0):
    data = {"path": str(path), "label": "status", "subject": "id"}
    config = {"data": data, "models": [model], "repeats": 1, "permutations": shuffles, "seed": seed}
    return pdx.run(config | {"report": {"show": []}}, path.with_name(f"out-{process_time()}"), jobs=1)


def against_the_loop(path, model, estimator, shape):
    """The time that the shuffles add to a run, those for "Voices alone" included."""
    frame = pd.read_csv(path)
    times, _ = race(
        2,
        process_time,
        plain=lambda: run(path, model, 0),
        shuffled=lambda: run(path, model, SHUFFLES),
        loop=lambda: scikit_learn_loop(estimator, frame, PEER_SHUFFLES),
    )
    ours = (times["shuffled"] - times["plain"]) / SHUFFLES
    case = f"`{model['model']}`, each of {SHUFFLES:,} shuffles, {shape}"
    return Ratio(case, ours, "scikit-learn loop", times["loop"] / PEER_SHUFFLES)


def permutations_of_ridges():
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for people, recordings, features in [(32, 6, 22), (250, 3, 750)]:
            write_table(path, people, recordings, features)
            for model, estimator in models_and_peers(features):
                yield against_the_loop(path, model, estimator, f"{people * recordings} × {features}")


def p_value_without_signal(path, seed, shuffles):
    """Each of 32 people has a voice of their own, which says nothing of their label."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(32), 3)
    voices = rng.normal(size=(32, 8))[who] + 0.5 * rng.normal(size=(len(who), 8))
    frame = pd.DataFrame(voices).add_prefix("voice")
    frame.assign(id=who, status=(who % 4 > 0).astype(int)).to_csv(path, index=False)
    results = run(path, {"model": "elm", "nodes": 20}, shuffles, seed)
    return against_shuffles(results.models[0], "auc").p


def false_positives(tables=400, shuffles=99):
    with TemporaryDirectory() as folder:
        p = np.array([p_value_without_signal(Path(folder, "table.csv"), seed, shuffles) for seed in range(tables)])
    for level in (0.01, 0.05, 0.1, 0.5):
        print(f"p ≤ {level}: {np.mean(p <= level):.1%} of {tables} tables")


if __name__ == "__main__":
    false_positives()
