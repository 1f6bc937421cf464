"""Finding the training table's columns in another file."""

import re
from dataclasses import dataclass

import numpy as np

from pdx.data.dataset import Feature
from pdx.data.layout import fold
from pdx.data.spec import ColumnRef, DataSpec
from pdx.data.table import Column, Table
from pdx.errors import InputError, listing


@dataclass(frozen=True)
class Match:
    features: list[Column]
    label: Column | None
    subject: Column | None


def match_columns(table: Table, spec: DataSpec, features: tuple[Feature, ...], needs_label: bool) -> Match:
    """By name where both files have a header, and otherwise by position."""
    names = [feature.name for feature in features]
    if all(name.startswith("column ") and _position(name) for name in names):
        return _by_position(table, spec, [_position(name) for name in names], needs_label)
    if not table.layout.has_header:
        if len(table.columns) == len(names) and not needs_label:
            return Match(table.columns, None, None)
        raise InputError(f"{table.source}: no header was found, but the training table has one. Add the column names.")
    if missing := [name for name in names if fold(name) not in table.by_name]:
        raise InputError(
            f"{table.source}: columns that the model needs are missing: {listing(missing, 10)}. "
            "Add them, under the names that they have in the training table."
        )
    columns = [table.by_name[fold(name)] for name in names]

    def besides_features(ref: ColumnRef | None) -> Column | None:
        column = None if ref is None else table.get(ref)
        return None if column in columns else column

    return Match(columns, besides_features(spec.label), besides_features(spec.subject_column))


def _position(ref: ColumnRef | None) -> int:
    """A column's number in a training table without a header, or 0."""
    match = re.fullmatch(r"(?:column )?([0-9]{1,9})", fold(ref))
    return int(match[1]) if match else 0


def _by_position(table: Table, spec: DataSpec, features: list[int], needs_label: bool) -> Match:
    """The file has the training table's columns, or lacks just the dropped ones, the label or the person."""
    label, subject = _position(spec.label), _position(spec.subject_column)
    dropped = set(map(_position, spec.drop))
    everything = range(1, max(*features, label, subject, *dropped) + 1)
    absences = [set(), dropped]
    if not needs_label:
        absences += [{label}, dropped | {label}, set(everything) - set(features)]
    # Separators at the ends of lines add empty columns, which a single row cannot tell from missing cells.
    filled = max(column.number for column in table.columns if not np.isnan(column.extremes[0]))
    for width in (len(table.columns), filled):
        orders = [[number for number in everything if number not in absent] for absent in absences]
        placings = [dict(zip(order, table.columns, strict=False)) for order in orders if len(order) == width]
        if len({tuple(placing[number] for number in features) for placing in placings}) == 1:
            return Match([placings[0][n] for n in features], placings[0].get(label), placings[0].get(subject))
    raise InputError(
        f"{table.source}: its {len(table.columns)} columns cannot be matched by position with the "
        f"{len(everything)} of the training table, which has no header. "
        "Give it the same columns in the same order."
    )
