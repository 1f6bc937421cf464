"""From the label column to classes."""

import re
import shlex

import numpy as np

from pdx.arrays import Array
from pdx.data.layout import fold
from pdx.data.limits import MAX_CLASSES
from pdx.data.spec import DataSpec, Value
from pdx.data.table import Column, Table, tidy
from pdx.errors import InputError, listing, unknown

_POSITIVE = re.compile(
    r"\+?1|y|yes|t|true|(tested.)?pos(itive)?|\+|pd|pwp|parkinson.*|patients?|cases?|diseased?|sick|ill"
    r"|malignant|abnormal|affected|present"
)
_NEGATIVE = re.compile(
    r"0|-1|n|no|f|false|(tested.)?neg(ative)?|hc|healthy([ _-]controls?)?|controls?|ctrl|non?[ _-]?pd"
    r"|benign|normal|unaffected|absent"
)
_REST = "not "
_OR = " or "


def natural_order(text: str) -> tuple[float, list[str]]:
    """Numbers by value, and `stage 2` before `stage 10`."""
    value = float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else np.inf
    return value, [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", fold(text))]


def label_values(table: Table, column: Column, spec: DataSpec) -> list[str]:
    """The different labels, once it is sure that every row has one and that they name classes."""
    values = column.words.spellings
    if missing := int((column.words.codes < 0).sum()):
        raise InputError(
            f"{table.place(column.words.first_row(-1), column)}: the label is missing "
            f"(in {missing} of {len(table)} rows). Fill it in; merged cells count as "
            "empty below their first row. Delete a row only if its label is unknown."
        )
    sides_given = spec.positive is not None or spec.negative is not None
    if column.kind == "number" and len(values) > 2 and not sides_given and (bad := column.bad_number()):
        raise InputError(f"{table.place(bad[0], column)}: the label {bad[1]}, unlike the others. Correct it.")
    has_fractions = column.is_numeric and bool(np.any(column.numbers != np.round(column.numbers)))
    many = len(values) > 10 and (has_fractions or 3 * len(values) > len(table))
    if len(values) > MAX_CLASSES or many or (has_fractions and len(values) == len(table) > 2):
        raise InputError(
            f"{table.source}: {column} has {len(values)} different values, so it looks like a measurement or "
            "an id, not a class. Give the column of diagnoses with --label."
        )
    return values


def read_classes(table: Table, column: Column, spec: DataSpec) -> tuple[Array, tuple[str, ...]]:
    values = sorted(label_values(table, column, spec), key=natural_order)
    where = f"{table.source}: {column}"
    if len(values) < 2:
        raise InputError(f"{where} has only one class, {values[0]!r}. Training needs rows of two or more.")
    positive = _chosen(spec.positive, values, f"{where}: --positive")
    negative = _chosen(spec.negative, values, f"{where}: --negative")
    names: tuple[str, ...]
    if positive or negative:
        rest = [value for value in values if value not in positive + negative]
        if set(positive) & set(negative) or bool(rest) == bool(positive and negative):
            raise InputError(
                f"{where}: --positive and --negative must part its values ({listing(values)}) in two. "
                "Name the values of one side only."
            )
        rest_name = rest[0] if len(rest) == 1 else _REST + _OR.join(positive or negative)
        names = (_OR.join(negative) or rest_name, _OR.join(positive) or rest_name)
        positions = {value: int(value in (positive or rest)) for value in values}
    else:
        names = tuple(values) if len(values) > 2 else _evident_order(values, where)
        positions = {value: names.index(value) for value in values}
    return np.array([positions[value] for value in column.words.spellings])[column.words.codes], names


def match_classes(table: Table, column: Column, spec: DataSpec, classes: tuple[str, ...]) -> Array:
    """Another file's labels as positions in the training table's classes."""
    positions = {fold(value): i for i, name in enumerate(classes) for value in name.split(_OR)}
    rest = None
    for i, name in enumerate(classes):
        if len(classes) == 2 and name == _REST + classes[1 - i]:
            rest = i
            positions = {fold(value): 1 - i for value in classes[1 - i].split(_OR)}
    positions |= {fold(name): i for i, name in enumerate(classes)}
    found = [positions.get(fold(value), rest) for value in label_values(table, column, spec)]
    if None in found:
        code = found.index(None)
        raise InputError(
            f"{table.place(column.words.first_row(code), column)}: {column.words.spellings[code]!r} is not a "
            f"class of the training table ({listing(classes)}). Use the same labels, or check --test-label."
        )
    return np.array(found)[column.words.codes]


def _chosen(given: Value | list[Value] | None, values: list[str], where: str) -> list[str]:
    chosen = set()
    for one in given if isinstance(given, list) else [] if given is None else [given]:
        # YAML turns an unquoted yes or no into a boolean.
        spellings = {fold(tidy(str(one)))} | ({"yes" if one else "no"} if isinstance(one, bool) else set())
        matches = {value for value in values if fold(value) in spellings}
        if not matches:
            raise InputError(f"{where}: {unknown('label', one, values)}")
        chosen |= matches
    return [value for value in values if value in chosen]


def _evident_order(values: list[str], where: str) -> tuple[str, ...]:
    for negative, positive in (values, values[::-1]):
        low, high = fold(negative), fold(positive)
        # Beside a word such as `healthy`, whatever the other class is called is the disease.
        only_one_can_be = low.isalpha() and len(low) > 1 and not _NEGATIVE.fullmatch(high)
        if _NEGATIVE.fullmatch(low) and (_POSITIVE.fullmatch(high) or only_one_can_be):
            return negative, positive
    raise InputError(
        f"{where} has the classes {values[0]!r} and {values[1]!r}, and it is not evident which is positive. "
        f"Add --positive {shlex.quote(values[1])} or --positive {shlex.quote(values[0])}."
    )
