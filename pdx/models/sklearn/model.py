"""Any scikit-learn classifier or regressor, by name. Nothing outside scikit-learn can be named."""

import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from pdx.core.arrays import Array
from pdx.core.spec import Settings
from pdx.core.targets import Classes, Target, Task
from pdx.errors import InputError, unknown
from pdx.models.base import Model
from pdx.models.description import ModelFacts
from pdx.models.fit import Learnt
from pdx.models.sample import Sample
from pdx.models.sklearn.inner_splits import fit_by_person
from pdx.models.sklearn.parts import parts_of, seed_parts, translate_labels
from pdx.models.training.pipeline import usual_answer

_SEED_LIMIT = np.iinfo(np.int32).max


def can_grow(forest: Any, changed: Collection[str]) -> bool:
    """Whether nothing was changed but the number of trees, to a valid one, and the trees' own settings."""
    allowed = {"n_estimators", *forest.estimator_params} - {"random_state"}
    count = forest.n_estimators
    return set(changed) <= allowed and isinstance(count, int) and count > 0


def grow(forest: Any, X: Array, y: Array) -> None:
    """Fit a forest that `can_grow`.

    On a small table, a forest spends most of its time cloning and checking trees and making random generators. This
    draws the same seeds and rows without that, so the trees are the ones that the forest's own `fit` would grow.
    """
    from sklearn import config_context
    from sklearn.base import is_classifier

    # The forest grows its first tree itself, and so checks the table and sets its own attributes.
    count = forest.n_estimators
    forest.set_params(n_estimators=1).fit(X, y)
    forest.set_params(n_estimators=count)
    first_tree = forest.estimators_[0]

    X = np.asarray(X, np.float32)
    if is_classifier(forest):
        y = forest.classes_.searchsorted(y)
    generator = np.random.RandomState(forest.random_state)
    seeds = [int(generator.randint(_SEED_LIMIT)) for _ in range(count)]
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for seed in seeds[1:]:
            generator.seed(seed)  # far quicker than making a new generator
            times_drawn = np.bincount(generator.randint(0, len(X), len(X)), minlength=len(X))
            generator.seed(seed)
            tree = copy(first_tree)
            tree.random_state = generator
            tree.fit(X, y, sample_weight=times_drawn.astype(float), check_input=False)
            tree.random_state = seed
            forest.estimators_.append(tree)


class ShortName(NamedTuple):
    module: str
    class_name: str
    params: dict[str, Any]
    """Where pdx departs from scikit-learn's defaults."""
    regressor: str | None = None
    """The class of the same module that the name stands for where the label is continuous."""

    def class_for(self, task: Task) -> str:
        return self.regressor if task == "regression" and self.regressor else self.class_name


SHORT_NAMES = {
    "logistic": ShortName("linear_model", "LogisticRegression", {"max_iter": 1000}),
    "svm": ShortName("svm", "SVC", {}, "SVR"),
    "random_forest": ShortName("ensemble", "RandomForestClassifier", {}, "RandomForestRegressor"),
    "naive_bayes": ShortName("naive_bayes", "GaussianNB", {}),
    "ridge": ShortName("linear_model", "RidgeClassifier", {}, "Ridge"),
    "decision_tree": ShortName("tree", "DecisionTreeClassifier", {}, "DecisionTreeRegressor"),
    "mlp": ShortName("neural_network", "MLPClassifier", {}, "MLPRegressor"),
}


@cache
def classifiers() -> dict[str, type]:
    from sklearn.utils import all_estimators

    return dict(all_estimators("classifier"))


@cache
def regressors() -> dict[str, type]:
    from sklearn.utils import all_estimators

    return dict(all_estimators("regressor"))


def tasks_of(name: str) -> list[Task]:
    """What the estimators of this name can do; nothing for a name that scikit-learn lacks."""
    if name in SHORT_NAMES:
        return ["classification", "regression"] if SHORT_NAMES[name].regressor else ["classification"]
    if _class_name(name) in classifiers():
        return ["classification"]
    return ["regression"] if _class_name(name) in regressors() else []


def _class_name(name: str) -> str:
    return name.rpartition(".")[2] if name.startswith("sklearn.") else name


@dataclass(frozen=True)
class FittedClassifier:
    estimator: Any
    classes: int

    def scores(self, X: Array) -> Array:
        with _blaming(type(self.estimator).__name__):
            seen = _scores_of_seen_classes(self.estimator, X)
        # A class that the training rows lacked can never be the answer.
        below_all = seen.min(axis=1, keepdims=True) - 1
        scores = np.repeat(below_all, self.classes, axis=1)
        scores[:, self.estimator.classes_] = seen
        return scores[:, 1:] if self.classes == 2 else scores


@dataclass(frozen=True)
class FittedRegressor:
    estimator: Any

    def scores(self, X: Array) -> Array:
        with _blaming(type(self.estimator).__name__):
            predicted = np.asarray(self.estimator.predict(X), float)
        return predicted.reshape(len(X), 1)


def _scores_of_seen_classes(estimator: Any, X: Array) -> Array:
    from sklearn.metrics import pairwise_distances
    from sklearn.pipeline import Pipeline

    if hasattr(estimator, "best_estimator_"):
        return _scores_of_seen_classes(estimator.best_estimator_, X)
    if type(estimator) is Pipeline:
        transformed = estimator[:-1].transform(X) if len(estimator) > 1 else X
        return _scores_of_seen_classes(estimator[-1], transformed)
    if hasattr(estimator, "centroids_") and getattr(estimator, "priors", None) == "uniform":
        # NearestCentroid predicts by plain distances, but rescales the features in its decision function.
        distances = pairwise_distances(X, estimator.centroids_, metric=estimator.metric)
        return distances.mean(axis=1, keepdims=True) - distances
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(X)
        return scores if scores.ndim == 2 else np.column_stack([-scores, scores])
    if hasattr(estimator, "predict_proba"):
        return 2 * estimator.predict_proba(X) - 1
    return np.where(estimator.predict(X)[:, None] == estimator.classes_, 1.0, -1.0)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """How scikit-learn refuses parameters, or data that an estimator cannot take."""
    try:
        yield
    except (ValueError, TypeError, IndexError, AttributeError, NotImplementedError) as error:
        raise InputError(f"{name}: {error}") from error


def _notice(warning: warnings.WarningMessage) -> str:
    from sklearn.exceptions import ConvergenceWarning

    if issubclass(warning.category, ConvergenceWarning):
        return "scikit-learn stopped at its iteration limit before converging"
    first_line = str(warning.message).strip().partition("\n")[0]
    return f"scikit-learn warned: {first_line}"


def check_scorable(estimator: Any) -> None:
    """Refuse an estimator whose scores do not say which class it predicts."""
    from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

    if getattr(estimator, "decision_function_shape", None) == "ovo":
        raise InputError("pdx needs a score for each class, not each pair: remove `decision_function_shape`")
    if isinstance(estimator, FixedThresholdClassifier | TunedThresholdClassifierCV):
        raise InputError(
            f"pdx decides from scores, so it would ignore the threshold of {type(estimator).__name__}. "
            "Pass the estimator inside it"
        )


def with_untuned_params(settings: Mapping[str, Any]) -> Settings:
    """Saved settings whose `params` has pdx's own defaults too, and none that tuning replaces."""
    short = SHORT_NAMES.get(settings["model"])
    params = (short.params if short else {}) | settings.get("params", {})
    tuned = settings["tune"]["space"] if settings.get("tune") else {}
    return {**settings, "params": {key: value for key, value in params.items() if key not in tuned}}


class ScikitLearn(Model):
    """A scikit-learn classifier or regressor. A classifier's score is its decision function, or 2·probability − 1."""

    title = "a scikit-learn estimator"
    tasks = frozenset({"classification", "regression"})

    params: dict[str, Any] = Field(default_factory=dict)
    """The estimator's own arguments. Classes are named by their labels, and `random_state` comes from the seed."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.params or self.model not in SHORT_NAMES:  # otherwise the slow import can wait
            self._check_params()
        return self

    def _tasks(self) -> list[Task]:
        return tasks_of(self.model)

    def _check_params(self) -> None:
        """Before the label is known, the parameters need only suit one of the estimators that the name stands for."""
        refusals = []
        for task in self._tasks():
            try:
                self._estimator(task)
                return
            except InputError as error:
                refusals.append(error)
        if refusals:
            raise refusals[0]

    def check_target(self, target: Target) -> None:
        if target.task in self._tasks():
            super().check_target(target)
            if self.params:
                self._estimator(target.task)
        elif target.task == "regression":
            raise InputError(
                f"{self.model} is a classifier, and the label is continuous. "
                "Use a regressor, such as `tuned_ridge`, `svm` or `GradientBoostingRegressor`"
            )
        else:
            raise InputError(
                f"{self.model} is a regressor, and the label has classes. "
                "Use a classifier or, for a numeric label, `--task regression`"
            )

    def varied(self, settings: Settings) -> Self:
        return super().varied(self._with_params(settings))

    def _with_params(self, settings: Settings) -> Settings:
        """Tuning may name the estimator's arguments directly. They belong under `params`."""
        own = {key: value for key, value in settings.items() if key in self.keys_allowed()}
        passed = {key: value for key, value in settings.items() if key not in own}
        return own | {"params": self.params | passed}

    @classmethod
    def describe(cls, settings: Mapping[str, Any], task: Task) -> ModelFacts:
        name = settings["model"]
        if name in SHORT_NAMES:
            title = f"scikit-learn's {SHORT_NAMES[name].class_for(task)}"
        elif tasks_of(name):
            title = f"scikit-learn's {name}"
        else:  # the run had a model that this installation lacks
            title = Model.title
        return replace(super().describe(with_untuned_params(settings), task), title=title)

    def _unfitted(self, task: Task) -> Any:
        """A new estimator, before `params`."""
        if self.model in SHORT_NAMES:
            short = SHORT_NAMES[self.model]
            kind = getattr(import_module(f"sklearn.{short.module}"), short.class_for(task))
            return kind(**short.params)
        kinds = regressors() if task == "regression" else classifiers()
        try:
            return kinds[_class_name(self.model)]()
        except TypeError:
            raise InputError(
                f"{self.model} wraps other estimators, which a config cannot build. Pass the object from Python"
            ) from None

    def _estimator(self, task: Task) -> Any:
        estimator = self._unfitted(task)
        valid = estimator.get_params()
        for key in self.params:
            if key not in valid:
                raise unknown(f"parameter of {type(estimator).__name__}", key, valid)
        estimator.set_params(**deepcopy(self.params))  # a fit changes the parts, and must not change the recipe's
        for part in parts_of(estimator):
            check_scorable(part)
        return estimator

    @property
    def standardises_label(self) -> bool:
        """A class name or an object gets the label in its own units, as its parameters are meant for those."""
        return self.model in SHORT_NAMES

    def learn(self, sample: Sample, seed: int) -> Learnt:
        if np.ptp(sample.target.values) == 0:  # an inner fold of a very small table
            return Learnt(usual_answer(sample.target))
        self.check_target(sample.target)
        estimator = self._estimator(sample.target.task)
        seed_parts(estimator, seed)
        with warnings.catch_warnings(record=True, action="always") as raised, _blaming(self.model):
            if isinstance(sample.target, Classes):
                translate_labels(estimator, sample.target)
            if self.model == "random_forest" and can_grow(estimator, self.params):
                grow(estimator, sample.X, sample.target.values)
                notices = set()
            else:
                notices = fit_by_person(estimator, sample, seed)
        notices |= {_notice(warning) for warning in raised}
        if isinstance(sample.target, Classes):
            return Learnt(FittedClassifier(estimator, sample.target.count), notices=sorted(notices))
        return Learnt(FittedRegressor(estimator), notices=sorted(notices))
