"""The estimators that have short names, as plain arrays that give their scores without scikit-learn."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax

from pdx.core.arrays import Array, chunks
from pdx.models.classic.logistic import Linear
from pdx.models.elm.kernels import gaussian
from pdx.models.stored import stored
from pdx.models.training.pipeline import Learner

Fitted = Any
"""A fitted estimator, or any object with its attributes."""
_LEAF = -1
"""The child of a node that has none."""
_ACTIVATIONS = {
    "identity": lambda t: t,
    "exp": np.exp,
    "logistic": expit,
    "relu": lambda t: np.maximum(t, 0),
    "softmax": lambda t: softmax(t, axis=1),
    "tanh": np.tanh,
}


def as_arrays(module: str, name: str, fitted: Fitted) -> Learner | None:
    """The learner that scores as an estimator of this class does, or None if pdx has none."""
    if not module.startswith("sklearn."):
        return None  # a user's own class may have any name
    match name:
        case "LogisticRegression" | "RidgeClassifier" | "Ridge":
            return Linear(np.atleast_2d(fitted.coef_).T, np.atleast_1d(fitted.intercept_))
        case "SVC" | "SVR" if fitted.kernel in ("linear", "poly", "rbf", "sigmoid"):
            return SupportVectors.of(fitted)
        case "DecisionTreeClassifier" | "DecisionTreeRegressor":
            return Forest((Tree.of(fitted),))
        case "RandomForestClassifier" | "RandomForestRegressor":
            return Forest(tuple(map(Tree.of, fitted.estimators_)))
        case "GaussianNB":
            return NaiveBayes(fitted.theta_, fitted.var_, fitted.class_prior_)
        case "MLPClassifier" | "MLPRegressor":
            return Perceptron.of(fitted, is_classifier=name == "MLPClassifier")
    return None


@stored("support_vectors", state=["rows", "weights", "intercepts", "form", "gamma", "degree", "offset"])
@dataclass(frozen=True)
class SupportVectors:
    rows: Array
    weights: Array
    """Rows by machines. With more than two classes, there is a machine for each pair."""
    intercepts: Array
    form: str
    """scikit-learn's name for the kernel."""
    gamma: float
    degree: int
    offset: float

    @classmethod
    def of(cls, svm: Fitted) -> Self:
        weights = svm.dual_coef_.T
        if len(svm.intercept_) > 1:
            weights = _weights_by_pair(svm.dual_coef_, svm._n_support)
        gamma = float(svm._gamma)
        return cls(svm.support_vectors_, weights, svm.intercept_, svm.kernel, gamma, int(svm.degree), float(svm.coef0))

    def scores(self, X: Array) -> Array:
        margins = np.tile(self.intercepts, (len(X), 1))
        if len(self.rows):  # a regression has none if every error lies within epsilon
            for part in chunks(len(X), len(self.rows)):
                margins[part] += self._kernel(X[part]) @ self.weights
        return margins if len(self.intercepts) == 1 else _votes(margins)

    def _kernel(self, X: Array) -> Array:
        if self.form == "rbf":
            return gaussian(X, self.rows, self.gamma)
        products = X @ self.rows.T
        if self.form == "linear":
            return products
        shifted = self.gamma * products + self.offset
        return shifted**self.degree if self.form == "poly" else np.tanh(shifted)


def _weights_by_pair(packed: Array, class_sizes: Array) -> Array:
    """libsvm keeps a row's weights only against the other classes, in their order."""
    class_of_row = np.repeat(np.arange(len(class_sizes)), class_sizes)
    columns = []
    for first, second in combinations(range(len(class_sizes)), 2):
        columns.append(np.select([class_of_row == first, class_of_row == second], [packed[second - 1], packed[first]]))
    return np.column_stack(columns)


def _votes(margins: Array) -> Array:
    """How many pairs each class wins, plus less than a third of a vote for the sum of its margins."""
    classes = int(np.sqrt(2 * margins.shape[1])) + 1
    votes = np.zeros((len(margins), classes))
    totals = np.zeros_like(votes)
    for margin, (first, second) in zip(margins.T, combinations(range(classes), 2), strict=True):
        votes[:, first] += margin >= 0
        votes[:, second] += margin < 0
        totals[:, first] += margin
        totals[:, second] -= margin
    return votes + totals / (3 * (np.abs(totals) + 1))


@stored("tree", state=["left", "right", "columns", "splits", "values"])
@dataclass(frozen=True)
class Tree:
    """Each array has an entry for each node. A row goes left unless its value in the column is above the split."""

    left: Array
    right: Array
    columns: Array
    splits: Array
    values: Array
    """The classes' shares, or the one predicted value."""

    def __post_init__(self) -> None:
        check_links(self.left == _LEAF, self.left, self.right)

    @classmethod
    def of(cls, fitted: Fitted) -> Self:
        state = fitted.tree_.__getstate__()  # of an object that only has the attributes, this gives those
        nodes = state["nodes"]
        values = state["values"].reshape(len(nodes), -1)
        return cls(nodes["left_child"], nodes["right_child"], nodes["feature"], nodes["threshold"], values)

    def leaves(self, X: Array) -> Array:
        nodes = np.zeros(len(X), int)
        rows = np.flatnonzero(self.left[nodes] != _LEAF)
        while len(rows):
            at = nodes[rows]
            goes_left = X[rows, self.columns[at]] <= self.splits[at]
            nodes[rows] = np.where(goes_left, self.left[at], self.right[at])
            rows = rows[self.left[nodes[rows]] != _LEAF]
        return nodes


def check_links(is_leaf: Array, left: Array, right: Array) -> None:
    """Each child must be a later node, or a walk down the tree might never end."""
    branches = np.flatnonzero(~is_leaf)
    children = np.array([left[branches], right[branches]])
    if len(is_leaf) == 0 or not np.all((children > branches) & (children < len(is_leaf))):
        raise ValueError("a tree is damaged")


def in_single_precision(X: Array) -> Array:
    """As scikit-learn's trees read it. A number beyond that range becomes the nearest one within it."""
    largest = np.finfo(np.float32).max
    return np.clip(X, -largest, largest).astype(np.float32)


@stored("forest", state=["trees"])
@dataclass(frozen=True)
class Forest:
    trees: tuple[Tree, ...]

    def scores(self, X: Array) -> Array:
        X = in_single_precision(X)
        total = np.zeros((len(X), self.trees[0].values.shape[1]))
        for tree in self.trees:
            total += tree.values[tree.leaves(X)]
        mean = total / len(self.trees)
        return mean if mean.shape[1] == 1 else _from_probabilities(mean)


@stored("naive_bayes", state=["means", "variances", "priors"])
@dataclass(frozen=True)
class NaiveBayes:
    means: Array
    variances: Array
    """Classes by features, as the means are."""
    priors: Array

    def scores(self, X: Array) -> Array:
        log_densities = []
        for means, variances in zip(self.means, self.variances, strict=True):
            squares = np.sum((X - means) ** 2 / variances, axis=1)
            log_densities.append(-(np.log(2 * np.pi * variances).sum() + squares) / 2)
        with np.errstate(divide="ignore"):  # a prior may be 0
            log_chances = np.log(self.priors) + np.column_stack(log_densities)
        return _from_probabilities(softmax(log_chances, axis=1))


@stored("perceptron", state=["weights", "biases", "activations", "is_classifier"])
@dataclass(frozen=True)
class Perceptron:
    """Each tuple has an entry for each layer."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    activations: tuple[str, ...]
    is_classifier: bool

    @classmethod
    def of(cls, mlp: Fitted, is_classifier: bool) -> Self:
        hidden = [mlp.activation] * (len(mlp.coefs_) - 1)
        return cls(tuple(mlp.coefs_), tuple(mlp.intercepts_), (*hidden, mlp.out_activation_), is_classifier)

    def scores(self, X: Array) -> Array:
        for weights, biases, activation in zip(self.weights, self.biases, self.activations, strict=True):
            X = _ACTIVATIONS[activation](X @ weights + biases)
        return _from_probabilities(X) if self.is_classifier else X


def _from_probabilities(probabilities: Array) -> Array:
    """Of two classes, only the positive one has a score."""
    scores = 2 * probabilities - 1
    return scores[:, 1:] if scores.shape[1] == 2 else scores
