"""Many fits of the same rows that share their work: the shuffles of a permutation test, and a grid of ridges.

The preprocessing is learnt once. For a ridge regression, each labelling and each ridge is one more right side.
An SVM's kernel is computed once.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdx.core.arrays import Array
from pdx.core.spec import Settings
from pdx.core.targets import Target
from pdx.models.base import Model
from pdx.models.elm.kernels import scale_gamma
from pdx.models.elm.ridge import RidgeModel
from pdx.models.preparation import Preparation, explaining_failures, standardised
from pdx.models.sample import Sample
from pdx.models.sklearn.model import ScikitLearn
from pdx.models.training.tuning import ScoreRows, Tuning

RIDGE_LABELLINGS = 500
"""How many labellings of a ridge regression make a good unit of work."""
SVM_LABELLINGS = 20
MOST_KERNEL_ROWS = 2000
"""With more training rows, an SVM's whole kernel is not held."""
FEWEST_RIDGES = 4
"""With fewer in a grid, a fit for each is as quick."""


def labellings_at_once(model: Model) -> int:
    """How many labellings `scores_by_labelling` should be given. It is 0 where each needs a whole fit."""
    if model.tune or model.select or model.decides:
        return 0
    if isinstance(model, RidgeModel) and model.is_ridge_regression:
        return RIDGE_LABELLINGS
    return SVM_LABELLINGS if _is_plain_svm(model) else model.labellings_at_once


def scores_by_labelling(model: Model, train: Sample, labellings: Sequence[Target], X: Array, seed: int) -> Array:
    """Labellings by rows by outputs: the scores of X by the model that is fitted to each labelling of `train`."""
    preparation = Preparation.learn(model, train)
    sample = preparation.sample
    X = preparation.transform(X)
    targets, scales = zip(*(standardised(model, labels) for labels in labellings), strict=True)
    if _is_plain_svm(model) and len(sample) <= MOST_KERNEL_ROWS:
        model, sample, X = _with_precomputed_kernel(model, sample, X)

    with explaining_failures(model):
        if isinstance(model, RidgeModel) and model.is_ridge_regression:
            regression = model.regression(sample, seed)
            right_sides = np.stack([target.encoded() for target in targets], axis=1)
            choice = regression.choose(right_sides)
            scores = regression.scores(right_sides, choice.layers, choice.ridges, X)
        else:
            each_learnt = (model.learn(replace(sample, target=target), seed) for target in targets)
            scores = np.array([learnt.learner.scores(X) for learnt in each_learnt])

    for position, scale in enumerate(scales):
        if scale:
            scores[position] = scale.in_units(scores[position])
    return scores


def _is_plain_svm(model: Model) -> bool:
    return isinstance(model, ScikitLearn) and model.model == "svm" and not model.params


def _with_precomputed_kernel(svm: Model, train: Sample, X: Array) -> tuple[Model, Sample, Array]:
    """The same SVM, and the rows' kernels with the training rows in place of their features."""
    from sklearn.metrics.pairwise import rbf_kernel

    gamma = scale_gamma(train.X)
    among_training_rows = rbf_kernel(train.X, gamma=gamma)
    return svm.varied({"kernel": "precomputed"}), replace(train, X=among_training_rows), rbf_kernel(X, train.X, gamma)


def along_ridges(model: Model, tune: Tuning, sample: Sample, seed: int, by_fitting: ScoreRows) -> ScoreRows:
    """A quicker way to score a search's candidates where one key is a grid of ridges, and otherwise `by_fitting`."""
    if not isinstance(model, RidgeModel):
        return by_fitting
    values = tune.space.get(model.ridge_key)
    if not isinstance(values, list) or len(values) < FEWEST_RIDGES:
        return by_fitting
    if not all(isinstance(value, int | float) and value > 0 for value in values):
        return by_fitting
    paths: dict[tuple[int, str], Array | None] = {}

    def score_rows(settings: Settings, train: Array, test: Array) -> Array:
        others = dict(settings)
        value = others.pop(model.ridge_key)
        fold = int(test.argmax())  # folds share no row, so the first row names one
        key = (fold, repr(others))
        if key not in paths:
            paths[key] = _path(model.varied(settings), sample[train], sample.X[test], seed, np.array(values, float))
        path = paths[key]
        return by_fitting(settings, train, test) if path is None else path[values.index(value)]

    return score_rows


def _path(model: RidgeModel, train: Sample, X: Array, seed: int, values: Array) -> Array | None:
    """Values by rows by outputs: the scores of X. None if these settings have no closed form."""
    if not model.is_ridge_regression:
        return None
    model.check_target(train.target)
    model.check_size(len(train), X.shape[1], train.target.outputs)
    preparation = Preparation.learn(model, train)
    regression = model.regression(preparation.sample, seed)
    if len(regression.layers) > 1:  # each ridge would choose among them
        return None

    right_sides = np.stack([preparation.sample.target.encoded()] * len(values), axis=1)
    layers = np.zeros(len(values), int)
    with explaining_failures(model):
        scores = regression.scores(right_sides, layers, model.ridges_of(values), preparation.transform(X))
    return preparation.in_label_units(scores)
