"""Loading a training table, an outside cohort, or rows to predict.

The readers are imported inside the functions, since worker processes import this package but never read.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pdx.arrays import Array
from pdx.data.dataset import Dataset, Feature
from pdx.data.layout import fold
from pdx.data.spec import DataSpec
from pdx.errors import InputError, listing


@dataclass(frozen=True)
class NewRows:
    """Rows to predict. The fields mean what they do in a Dataset."""

    X: Array
    people: Array
    subjects: tuple[str, ...]
    has_people: bool
    notes: tuple[str, ...]


def load(spec: DataSpec, frame: Any = None) -> Dataset:
    """The table in `spec.path`; or a pandas DataFrame, which messages then call by that path."""
    from pdx.data.encoding import assemble, encode
    from pdx.data.reading import read
    from pdx.data.roles import Roles

    table = read(spec, frame)
    if spec.label is None:
        names = listing((column.name for column in table.columns), 30)
        raise InputError(f"{spec.path}: say which column to predict with --label COL. It has: {names}")
    roles = Roles(table, spec)
    if roles.problems or roles.y is None:
        raise InputError(roles.problems[0])
    features = tuple(
        Feature(column.name, tuple(sorted(map(fold, column.words.spellings))))
        if roles.is_text(column)
        else Feature(column.name, extremes=column.extremes)
        for column in roles.features
    )
    X, _ = encode(table, roles.features, features)
    return assemble(spec.name or spec.file.stem, X, features, roles.y, roles.classes, roles.people, roles.notes)


def load_new(spec: DataSpec, features: tuple[Feature, ...], frame: Any = None) -> NewRows:
    """Rows for a model with these features. `spec` is the training table's, with another path."""
    from pdx.data.encoding import encode_new
    from pdx.data.matching import match_columns
    from pdx.data.people import read_people
    from pdx.data.reading import read

    table = read(spec, frame)
    match = match_columns(table, spec, features, needs_label=False)
    X, notes = encode_new(table, match.features, features)
    people = read_people(table, match.subject, spec.subject_pattern)
    if spec.subject_column is not None and not people.known:
        notes.append(f"There is no column {spec.subject!r}, so every row counts as another person.")
    return NewRows(X, people.codes, people.subjects, people.known, tuple(notes))


def load_cohort(spec: DataSpec, training: Dataset) -> Dataset:
    """The outside cohort in `spec.test`, with the features and classes of the training table."""
    from pdx.data.encoding import assemble, encode_new
    from pdx.data.labels import match_classes
    from pdx.data.matching import match_columns
    from pdx.data.people import fingerprints, read_people
    from pdx.data.reading import read

    if spec.test is None:
        raise InputError(f"{spec.path}: no outside cohort is given. Add --test FILE.")
    table = read(spec.model_copy(update={"path": spec.test}))
    match = match_columns(table, spec, training.features, needs_label=True)
    label = match.label if spec.test_label is None else table.find(spec.test_label, "--test-label")
    if label is None or label in match.features:
        raise InputError(f"{spec.test}: found no label beside the features. Name it with --test-label.")
    if training.has_people and match.subject is None:
        raise InputError(f"{spec.test}: there is no column {spec.subject!r}. Add it, as in the training table.")
    X, notes = encode_new(table, match.features, training.features)
    if (seen := np.isin(fingerprints(X), fingerprints(training.X))).any():
        raise InputError(
            f"{table.place(int(seen.argmax()))}: this row is also in {spec.path} ({seen.sum()} of {len(X)} "
            "rows are). An outside cohort must be new; delete those rows from one of the files."
        )
    y = match_classes(table, label, spec, training.classes)
    people = read_people(table, match.subject, spec.subject_pattern)
    if people.known and not spec.test_new_people:
        _refuse_shared_ids(spec, training.subjects, people.subjects)
    return assemble(Path(spec.test).stem, X, training.features, y, training.classes, people, notes)


def _refuse_shared_ids(spec: DataSpec, known: tuple[str, ...], new: tuple[str, ...]) -> None:
    """Nothing in the files can tell a follow-up of the same people from another study that also counts from 1."""

    def key(subject: str) -> str:
        return fold(subject).lstrip("0")  # a spreadsheet may have stripped the zeros from one file's ids

    seen = set(map(key, known))
    if shared := [subject for subject in new if key(subject) in seen]:
        raise InputError(
            f"{spec.test}: {len(shared)} of its ids also occur in {spec.path} ({listing(shared, 5)}). Add "
            "--test-new-people if the files number different people alike; otherwise delete those people from one."
        )
