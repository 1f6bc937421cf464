"""The multi-layer ELM against scikit-learn's solvers, and as a user meets it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from scipy.stats import zscore
from sklearn.linear_model import Lasso, Ridge

import pdx
from pdx import models
from pdx.config import build
from pdx.core.spec import located
from pdx.core.targets import Continuous
from pdx.errors import InputError
from pdx.models import trainer
from pdx.models.stored import from_tree, to_tree
from pdx.optim.solution import Status

SMALL = {"model": "deep_elm", "nodes": 20, "encoder_nodes": 6, "lambda": 0.1}


def test_without_layers_it_is_the_elm(voices, fit):
    sample = voices()
    deep = fit(sample, "deep_elm", layers=0, nodes=30)
    assert_array_equal(deep.pipeline.scores(sample.X), fit(sample, "elm", nodes=30).pipeline.scores(sample.X))


@pytest.mark.parametrize("penalty", ["l1", "l2"])
@pytest.mark.parametrize("solver", ["exact", "fista_restart", "algorithm1_restart", "algorithm1_adaptive"])
def test_every_layer_agrees_with_scikit_learn(penalty, solver, voices):
    sample = voices()
    model = models.build(SMALL | {"encoder_penalty": penalty, "solver": solver, "iterations": 3000})
    lasso = Lasso(0.1 / len(sample), fit_intercept=False, tol=1e-13, max_iter=10**6)
    ridge = Ridge(0.2, fit_intercept=False)
    X = zscore(sample.X)
    for depth in range(2):
        hidden = model.autoencoder_layer(X.shape[1], 0, depth)(X)
        decoder = (lasso if penalty == "l1" else ridge).fit(hidden, X).coef_
        X = zscore(expit(zscore(X @ decoder)))
    hidden = model.hidden_layer(6, 0)(X)
    expected = ridge.fit(hidden, sample.target.encoded()[:, 0]).predict(hidden)
    assert_allclose(trainer.fit(model, sample, 0).pipeline.scores(sample.X)[:, 0], expected, atol=1e-4)


def test_the_autoencoders_never_see_the_label(voices, fit):
    sample = voices()
    relabelled = replace(sample, target=sample.target[np.arange(len(sample))[::-1]])
    first, second = (fit(one, **SMALL).pipeline.transform(sample.X) for one in (sample, relabelled))
    assert_array_equal(first, second)


def test_regression_survives_storing(voices, fit):
    train, test = voices(60), voices(60, seed=1)
    train = replace(train, target=Continuous(100 + 5 * train.X[:, 0]))
    pipeline = fit(train, "deep_elm", nodes=40, encoder_nodes=20).pipeline
    scores = pipeline.scores(test.X)
    assert np.abs(scores[:, 0] - 100 - 5 * test.X[:, 0]).mean() < 0.4 * 5 * test.X[:, 0].std()
    assert_array_equal(from_tree(to_tree(pipeline)).scores(test.X), scores)


def test_exact_autoencoders_are_the_same_for_every_scheme(voices, fit):
    sample = voices()
    exact = fit(sample, **SMALL).pipeline.transform(sample.X)
    short = SMALL | {"solver": "fista", "iterations": 5}
    assert_array_equal(fit(sample, **short, encoder_solver="exact").pipeline.transform(sample.X), exact)
    assert not np.allclose(fit(sample, **short).pipeline.transform(sample.X), exact, atol=0.01)


def test_an_autoencoder_that_diverges_spoils_the_fit(voices, fit):
    sample = voices()
    fitted = fit(sample, **SMALL | {"nodes": 1, "encoder_nodes": 200}, solver="forward_backward", tau=0.02)
    assert fitted.solutions[0].status is Status.DIVERGED
    assert np.isnan(fitted.pipeline.scores(sample.X)).all()
    assert any(notice.startswith("in an autoencoder, the solver diverged") for notice in fitted.notices)


def test_nodes_that_the_penalty_removes_stay_removed(voices, fit):
    sample = voices()
    sparse = SMALL | {"layers": 1, "encoder_nodes": 30, "encoder_lambda": 3, "iterations": 3000}
    exact = fit(sample, **sparse).pipeline.transform(sample.X)
    own = fit(sample, **sparse, solver="algorithm1_restart")
    assert 0 < (exact.std(axis=0) < 1e-9).sum() < 30
    assert_allclose(own.pipeline.transform(sample.X), exact, atol=1e-3)


def test_a_penalty_that_removes_every_node_is_reported(voices, fit):
    assert any("Lower `encoder_lambda`" in notice for notice in fit(voices(), **SMALL, encoder_lambda=1e6).notices)


@pytest.mark.parametrize("key", [{"layers": -1}, {"layers": 21}, {"encoder_nodes": 0}, {"encoder_lambda": 0}])
def test_bad_settings_are_refused(key):
    with pytest.raises(InputError, match=next(iter(key))), located("row"):
        models.build(SMALL | key)


def test_a_users_scheme_trains_every_layer_and_pays_for_it(tmp_path):
    scheme = tmp_path / "mine.py"
    scheme.write_text(
        "def plain(problem, w):\n"
        "    while True:\n"
        "        w = problem.prox(w - problem.gradient(w) / problem.L, 1 / problem.L)\n"
        "        yield w\n",
        encoding="utf-8",
    )
    config = {
        "data": "oxford",
        "split": {"folds": 2},
        "repeats": 1,
        "defaults": SMALL | {"iterations": 10},
        "models": [{"solver": [f"{scheme}:plain", "forward_backward", "algorithm1_restart"]}],
    }
    pdx.run(config, out=tmp_path / "out", jobs=1)
    predictions = pd.read_csv(tmp_path / "out" / "predictions.csv").groupby("model")["score"]
    assert_allclose(predictions.get_group("plain"), predictions.get_group("forward_backward"), atol=1e-5)
    fits = pd.read_csv(tmp_path / "out" / "fits.csv").set_index("model")
    problems = 22 + 6 + 1
    assert set(fits.loc["plain", "products"]) == {2 * 10 * problems}
    assert "Our variant of Algorithm 1" in (tmp_path / "out" / "table.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("encoder_solver", "problems"), [("same", 2), ("exact", 1)])
def test_schemes_share_a_problem_only_on_exact_autoencoders(encoder_solver, problems):
    rows = [{"model": "deep_elm", "solver": name, "encoder_solver": encoder_solver} for name in ("fista", "tseng")]
    assert len({models.describe(row).problem_key for row in rows}) == problems


@pytest.mark.parametrize(
    ("keys", "problems"),
    [({"gaps": [0.1]}, 1), ({"residuals": [0.1]}, 1), ({"gaps": [0.1], "encoder_solver": "same"}, 2), ({}, 2)],
)
def test_schemes_that_race_share_a_problem_by_default(keys, problems):
    config = build({"name": "race", "data": "oxford", "models": [SMALL | keys | {"solver": ["fista", "tseng"]}]})
    assert len({models.describe(model.resolved()).problem_key for model in config.models}) == problems
