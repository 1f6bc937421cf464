"""What was understood of a table, and what is suspicious, without stopping at it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdx.arrays import Array
from pdx.data.layout import Layout
from pdx.data.spec import DataSpec
from pdx.voting import majority_label


@dataclass(frozen=True)
class ColumnSurvey:
    name: str
    number: int
    role: str
    """One of "feature", "label", "person" and "left out"."""
    kind: str
    """One of "number", "text" and "date"."""
    missing: int
    values: Array | None
    """A numeric column's cells, NaN where missing or unreadable."""
    levels: tuple[str, ...]
    """Any other column's different values, in order of first appearance."""


@dataclass(frozen=True)
class Survey:
    name: str
    layout: Layout
    rows: int
    columns: tuple[ColumnSurvey, ...]
    class_rows: dict[str, int]
    """Rows in each class, the positive one last; empty without a usable label."""
    class_people: dict[str, int]
    """People by their most frequent label; empty without a usable label and subject."""
    recordings: Array | None
    """Each person's number of rows; None without a usable subject."""
    problems: tuple[str, ...]
    """What stops `load`, which raises the first."""
    notes: tuple[str, ...]


def survey(spec: DataSpec, frame: Any = None) -> Survey:
    """Needs no label, and raises only where the file cannot be read as a table at all."""
    from pdx.data.encoding import twin_notes
    from pdx.data.people import fingerprints, in_order_of_appearance, merge_twins
    from pdx.data.reading import read
    from pdx.data.roles import Roles

    table = read(spec, frame)
    roles = Roles(table, spec)
    role_of = dict.fromkeys(roles.left_out, "left out")
    role_of |= {column: role for column, role in [(roles.subject, "person"), (roles.label, "label")] if column}
    columns = tuple(
        ColumnSurvey(
            name=column.name,
            number=column.number,
            role=role_of.get(column, "feature"),
            kind=column.kind,
            missing=int(np.isnan(column.values).sum()),
            values=column.numbers if column.kind == "number" else None,
            levels=() if column.kind == "number" else tuple(column.words.spellings),
        )
        for column in table.columns
    )
    people, notes = roles.people, roles.notes
    if roles.features:
        X = np.column_stack([column.values for column in roles.features]) + 0.0
        twins = in_order_of_appearance(fingerprints(X))
        notes += twin_notes(people, twins, merge_twins(people, twins))

    def counted(y: Array) -> dict[str, int]:
        return {name: int((y == position).sum()) for position, name in enumerate(roles.classes)}

    class_people = {}
    if roles.y is not None and people.known:
        class_people = counted(majority_label(roles.y, people.codes, len(roles.classes)))
    return Survey(
        name=spec.name or spec.file.stem,
        layout=table.layout,
        rows=len(table),
        columns=columns,
        class_rows={} if roles.y is None else counted(roles.y),
        class_people=class_people,
        recordings=np.bincount(people.codes) if people.known else None,
        problems=tuple(roles.problems),
        notes=tuple(notes),
    )
