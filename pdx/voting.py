"""The rule for a person whose label changes between recordings."""

import numpy as np

from pdx.arrays import Array


def label_counts(y: Array, groups: Array, classes: int) -> Array:
    """Groups by classes: how many rows each has of each. `groups` are codes from 0."""
    return np.bincount(groups * classes + y, minlength=(groups.max() + 1) * classes).reshape(-1, classes)


def majority_label(y: Array, groups: Array, classes: int) -> Array:
    """Each group's most frequent label; a tie goes to the later class."""
    return classes - 1 - label_counts(y, groups, classes)[:, ::-1].argmax(axis=1)
