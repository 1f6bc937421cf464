"""Any scikit-learn classifier, by name. Nothing outside scikit-learn can be named."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from pdx.arrays import Array
from pdx.errors import InputError, unknown
from pdx.models.base import Fit, Model, Sample
from pdx.models.rivals import Majority
from pdx.randomness import derive

SHORT_NAMES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "logistic": ("linear_model", "LogisticRegression", {"max_iter": 1000}),
    "svm": ("svm", "SVC", {}),
    "random_forest": ("ensemble", "RandomForestClassifier", {}),
    "naive_bayes": ("naive_bayes", "GaussianNB", {}),
    "ridge": ("linear_model", "RidgeClassifier", {}),
    "decision_tree": ("tree", "DecisionTreeClassifier", {}),
    "mlp": ("neural_network", "MLPClassifier", {}),
}


@cache
def classifiers() -> dict[str, type]:
    from sklearn.utils import all_estimators

    return dict(all_estimators("classifier"))


def is_classifier(name: str) -> bool:
    return name in SHORT_NAMES or _class_name(name) in classifiers()


def _class_name(name: str) -> str:
    return name.rpartition(".")[2] if name.startswith("sklearn.") else name


@dataclass(frozen=True)
class Fitted:
    estimator: Any
    classes: int

    def scores(self, X: Array) -> Array:
        with _blaming(type(self.estimator).__name__):
            own = _scores_of_seen_classes(self.estimator, X)
        # A class that the training rows lacked can never be the answer.
        scores = np.repeat(own.min(axis=1, keepdims=True) - 1, self.classes, axis=1)
        scores[:, self.estimator.classes_] = own
        return scores[:, 1:] if self.classes == 2 else scores


def _scores_of_seen_classes(estimator: Any, X: Array) -> Array:
    if hasattr(estimator, "centroids_") and estimator.priors == "uniform":
        from sklearn.metrics import pairwise_distances

        # NearestCentroid predicts by plain distances, but rescales the features in its decision function.
        distances = pairwise_distances(X, estimator.centroids_, metric=estimator.metric)
        return distances.mean(axis=1, keepdims=True) - distances
    if hasattr(estimator, "decision_function"):
        own = estimator.decision_function(X)
        return own if own.ndim == 2 else np.column_stack([-own, own])
    if hasattr(estimator, "predict_proba"):
        return 2 * estimator.predict_proba(X) - 1
    return np.where(estimator.predict(X)[:, None] == estimator.classes_, 1.0, -1.0)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """How scikit-learn refuses parameters, or data that a classifier cannot take."""
    try:
        yield
    except (ValueError, TypeError, IndexError, NotImplementedError) as error:
        raise InputError(f"{name}: {error}") from error


class ScikitLearn(Model):
    """A scikit-learn classifier. Its score is its decision function, or else 2·probability − 1."""

    savable: ClassVar[bool] = False

    params: dict[str, Any] = Field(default_factory=dict)
    """The classifier's own arguments. Its `random_state` comes from the run's seed."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.params or self.model not in SHORT_NAMES:  # otherwise the slow import can wait
            self._estimator()
        return self

    def varied(self, settings: dict[str, Any]) -> Self:
        own = {key: value for key, value in settings.items() if key in self.keys_allowed()}
        passed = {key: value for key, value in settings.items() if key not in own}
        return super().varied(own | {"params": self.params | passed})

    def _estimator(self) -> Any:
        if self.model in SHORT_NAMES:
            module, name, defaults = SHORT_NAMES[self.model]
            kind = getattr(import_module(f"sklearn.{module}"), name)
        else:
            kind, defaults = classifiers()[_class_name(self.model)], {}
        try:
            estimator = kind(**defaults)
        except TypeError:
            raise InputError(f"{self.model} wraps other estimators, which a config cannot build") from None
        for key in self.params.keys() - (valid := estimator.get_params()).keys():
            raise unknown(f"parameter of {kind.__name__}", key, valid)
        if self.params.get("decision_function_shape") == "ovo":
            raise InputError("pdx needs a score for each class, not each pair: remove `decision_function_shape`")
        return estimator.set_params(**self.params)

    def learn(self, sample: Sample, seed: int) -> Fit:
        from sklearn.exceptions import ConvergenceWarning

        if np.ptp(sample.y) == 0:  # an inner fold of a very small table
            return Majority(model="majority").learn(sample, seed)
        estimator = self._estimator()
        if hasattr(estimator, "random_state") and "random_state" not in self.params:
            estimator.set_params(random_state=derive(seed, "scikit-learn"))
        with warnings.catch_warnings(record=True, action="always") as raised, _blaming(self.model):
            estimator.fit(sample.X, sample.y)
        notices = {
            "scikit-learn stopped at its iteration limit before converging"
            if issubclass(warning.category, ConvergenceWarning)
            else f"scikit-learn warned: {str(warning.message).strip().splitlines()[0]}"
            for warning in raised
        }
        return Fit(Fitted(estimator, sample.classes), notices=sorted(notices))
