"""From a table to a Dataset."""

import hashlib

import numpy as np

from pdx.data.dataset import Dataset, Feature
from pdx.data.spec import DataSpec


def load(spec: DataSpec) -> Dataset:
    names = spec.file.read_text().partition("\n")[0].split(",")
    cells = np.loadtxt(spec.file, delimiter=",", skiprows=1)
    X, y, people = cells[:, 2:].copy(), cells[:, 1].astype(int), cells[:, 0].astype(int) - 1
    subjects = tuple(str(person + 1) for person in range(people.max() + 1))
    features = tuple(Feature(name) for name in names[2:])
    sha256 = hashlib.sha256(cells.tobytes()).hexdigest()
    twins = np.arange(len(y))
    name = spec.name or spec.file.stem
    return Dataset(name, X, features, y, ("0", "1"), people, subjects, True, twins, people, (), sha256)
