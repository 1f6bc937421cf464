"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), which grow far quicker than a random forest.

Classes too are learnt by regression trees, on ±1. The squared error then ranks splits as the Gini index does, and
scikit-learn need not examine the labels again for every tree.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import Field

from pdx.core.arrays import Array
from pdx.core.targets import Task
from pdx.models.base import Model, register
from pdx.models.description import ModelFacts
from pdx.models.fit import Learnt
from pdx.models.sample import Sample
from pdx.models.sklearn.arrays import Forest, Tree, in_single_precision

TREE_SETTINGS: dict[str, dict[str, Any]] = {
    "classification": {"max_features": "sqrt"},
    "regression": {"max_features": None, "min_samples_split": 5},
}
_SETTINGS_IN_WORDS = {
    "classification": "each split was the best of random cuts in √p of the p features",
    "regression": "each node of five or more rows was split by the best of random cuts in all the features",
}


@dataclass(frozen=True)
class GrownTrees:
    trees: list[Any]
    """scikit-learn's, which score several times as quickly as the arrays of a model file."""

    def scores(self, X: Array) -> Array:
        X = in_single_precision(X)
        total = sum(tree.predict(X, check_input=False) for tree in self.trees)
        return np.reshape(total, (len(X), -1)) / len(self.trees)

    def as_arrays(self) -> Forest:
        trees = [Tree.of(tree) for tree in self.trees]
        if self.trees[0].n_outputs_ > 1:  # a forest holds the classes' shares, and these trees hold means of ±1
            trees = [replace(tree, values=(tree.values + 1) / 2) for tree in trees]
        return Forest(tuple(trees))


@register("extra_trees")
class ExtraTrees(Model):
    """A quick forest of scikit-learn's extremely randomised trees. Each split is the best of some random cuts."""

    title = "a forest of scikit-learn's extremely randomised trees"
    tasks = frozenset({"classification", "regression"})

    trees: int = Field(100, ge=1, le=10_000)
    """How many trees are averaged."""

    @classmethod
    def describe(cls, settings: Mapping[str, Any], task: Task) -> ModelFacts:
        return replace(super().describe(settings, task), searched=[_SETTINGS_IN_WORDS[task]])

    def learn(self, sample: Sample, seed: int) -> Learnt:
        from sklearn import config_context
        from sklearn.tree import ExtraTreeRegressor

        X = in_single_precision(sample.X)
        targets = sample.target.encoded()
        settings = TREE_SETTINGS[sample.target.task]
        generator = np.random.RandomState(seed)
        trees = []
        # On a small table, checking the same input for each tree would take longer than growing it.
        with config_context(skip_parameter_validation=True):
            for _ in range(self.trees):
                tree = ExtraTreeRegressor(**settings, random_state=generator)
                trees.append(tree.fit(X, targets, check_input=False))
        return Learnt(GrownTrees(trees))
