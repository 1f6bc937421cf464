"""scikit-learn's models in model files: as `arrays` where pdx can score those, and otherwise through skops.

skops writes an estimator as JSON and arrays, so nothing is ever unpickled. Only the same release can open it again.
"""

import json
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from types import SimpleNamespace
from typing import Any
from zipfile import ZipFile

import numpy as np

from pdx.core.arrays import Array
from pdx.errors import InputError, listing
from pdx.models.sklearn.arrays import as_arrays, check_links
from pdx.models.sklearn.extra_trees import GrownTrees
from pdx.models.sklearn.model import FittedClassifier, FittedRegressor
from pdx.models.sklearn.parts import is_splitter
from pdx.models.stored import stored
from pdx.models.training.pipeline import InLabelUnits, Learner

TOLERANCE = 1e-10
"""Arrays stand in for an estimator only if no training row's score moves by more than this share of the largest."""
_TREE = "sklearn.tree._tree.Tree"
_HISTOGRAM_TREE = "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"
_KERNELS = ("ConstantKernel", "DotProduct", "Matern", "Product", "RBF", "RationalQuadratic", "Sum", "WhiteKernel")
TRUSTED = (
    _TREE,
    _HISTOGRAM_TREE,
    "numpy.dtype",
    "sklearn._loss.loss.HalfTweedieLossIdentity",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.feature_selection._univariate_selection.f_regression",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.utils._bunch.Bunch",
    *(f"sklearn.gaussian_process.kernels.{name}" for name in _KERNELS),
)
"""What a file may hold beside the types that skops itself trusts, which are scikit-learn's estimators and arrays."""


@stored("scikit_learn", state=["content", "version", "classes"])
@dataclass(frozen=True)
class SavedEstimator:
    content: Array
    """The bytes that skops wrote."""
    version: str
    """scikit-learn's."""
    classes: int
    """0 for a regressor."""

    @classmethod
    def of(cls, learner: FittedClassifier | FittedRegressor) -> "SavedEstimator":
        import sklearn
        import skops.io

        name = type(learner.estimator).__name__
        try:
            content = skops.io.dumps(_without_search(learner.estimator))
            untrusted = _untrusted_types(content)
        except Exception as error:  # an estimator may hold anything, and skops has many ways to refuse it
            raise InputError(f"{name} cannot be saved without pickling ({error}). Choose another model") from error
        if untrusted:
            raise InputError(
                f"{name} cannot be saved, as it holds code that `predict` would not trust: {listing(untrusted)}. "
                "Build it from scikit-learn's own estimators"
            )
        classes = learner.classes if isinstance(learner, FittedClassifier) else 0
        return cls(np.frombuffer(content, np.uint8), sklearn.__version__, classes)

    @property
    def release(self) -> str:
        """The release of scikit-learn that can open it, such as 1.7."""
        return _release(self.version)

    @cached_property
    def estimator(self) -> Any:
        import sklearn
        import skops.io

        if self.release != _release(sklearn.__version__):
            raise InputError(
                f"the model was saved with scikit-learn {self.version}, and {sklearn.__version__} may score it "
                "differently. Install that version, or make the file again with `pdx fit`"
            )
        content = self._checked_content()
        untrusted = _untrusted_types(content)
        if untrusted:
            raise InputError(
                f"the model file names code that pdx does not trust: {listing(untrusted)}. Make it again with `pdx fit`"
            )
        estimator = skops.io.loads(content, trusted=list(TRUSTED))
        _check_trees(estimator)
        return estimator

    def as_arrays(self) -> Learner | None:
        """Read straight from what skops wrote, so that neither it nor scikit-learn is imported."""
        members = ZipFile(BytesIO(self._checked_content()))
        root = json.loads(members.read("schema.json"))
        return as_arrays(root["__module__"], root["__class__"], _plain(root, members))

    def _checked_content(self) -> bytes:
        """pdx never compresses, so the size that was checked when the file was opened is the true one."""
        content = self.content.tobytes()
        with ZipFile(BytesIO(content)) as members:
            if sum(member.file_size for member in members.infolist()) > len(content):
                raise ValueError("the estimator is larger than its file")
        return content

    def scores(self, X: Array) -> Array:
        if self.classes:
            return FittedClassifier(self.estimator, self.classes).scores(X)
        return FittedRegressor(self.estimator).scores(X)


def storable(learner: Learner, X: Array) -> Learner:
    """The learner, with any scikit-learn estimator in the form that a model file holds. It was trained on X."""
    if isinstance(learner, InLabelUnits):
        return InLabelUnits(storable(learner.learner, X), learner.scale)
    if isinstance(learner, GrownTrees):
        return learner.as_arrays()
    if not isinstance(learner, FittedClassifier | FittedRegressor):
        return learner
    estimator = getattr(learner.estimator, "best_estimator_", learner.estimator)
    arrays = as_arrays(type(estimator).__module__, type(estimator).__name__, estimator)
    if arrays is not None and _agree(arrays.scores(X), learner.scores(X)):
        return arrays
    return SavedEstimator.of(learner)


def _agree(found: Array, expected: Array) -> bool:
    return found.shape == expected.shape and np.abs(found - expected).max() <= TOLERANCE * np.abs(expected).max()


def _plain(node: dict[str, Any], members: ZipFile) -> Any:
    """A value that skops wrote. An object has only its attributes, and what no score needs is None."""
    content: Any = node.get("content")
    match node["__loader__"]:
        case "JsonNode":
            return json.loads(content)
        case "NdArrayNode" if node["type"] == "numpy":
            return np.load(BytesIO(members.read(node["file"])), allow_pickle=False)
        case "ListNode" | "TupleNode":
            return [_plain(item, members) for item in content]
        case "ObjectNode" | "TreeNode" if content and content["__loader__"] == "DictNode":
            return SimpleNamespace(**{name: _plain(value, members) for name, value in content["content"].items()})
    return None


def contents(value: Any, seen: dict[int, Any] | None = None) -> Iterator[Any]:
    """A value, and everything in its attributes and items, however deep."""
    seen = {} if seen is None else seen
    if id(value) in seen or isinstance(value, type):
        return
    seen[id(value)] = value  # holding the value keeps its id from being used again
    yield value
    if isinstance(value, dict):
        inside = list(value.values())
    elif isinstance(value, list | tuple):
        inside = list(value)
    elif isinstance(value, np.ndarray):
        inside = list(value.flat) if value.dtype == object else []
    else:
        inside = list(getattr(value, "__dict__", {}).values())
    for item in inside:
        yield from contents(item, seen)


def _without_search(estimator: Any) -> Any:
    """Scoring needs neither a search's record nor its folds, which say whose recording each row was."""
    estimator = deepcopy(getattr(estimator, "best_estimator_", estimator))
    for part in list(contents(estimator)):
        folds = getattr(part, "cv", None)
        if is_splitter(folds) or isinstance(folds, list):
            part.cv = None
    return estimator


def _untrusted_types(content: bytes) -> list[str]:
    import skops.io

    return sorted(set(skops.io.get_untrusted_types(data=content)) - set(TRUSTED))


def _release(version: str) -> str:
    return ".".join(version.split(".")[:2])


def _check_trees(estimator: Any) -> None:
    """Compiled code follows a tree's links without checking them, so a damaged one could crash or never end."""
    for part in contents(estimator):
        tree: Any = getattr(part, "__dict__", {}).get("tree_")
        if _type_name(tree) == _TREE:
            is_leaf = tree.children_left == -1
            _check_nodes(is_leaf, tree.children_left, tree.children_right, tree.feature, part.n_features_in_)
        for trees in getattr(part, "__dict__", {}).get("_predictors", []):
            for nodes in (own.nodes for own in trees):
                is_leaf = nodes["is_leaf"] > 0
                _check_nodes(is_leaf, nodes["left"], nodes["right"], nodes["feature_idx"], part.n_features_in_)


def _check_nodes(is_leaf: Array, left: Array, right: Array, features: Array, columns: int) -> None:
    check_links(is_leaf, left, right)
    if not np.all((features[~is_leaf] >= 0) & (features[~is_leaf] < columns)):
        raise ValueError("a tree is damaged")


def _type_name(value: Any) -> str:
    return f"{type(value).__module__}.{type(value).__name__}"
