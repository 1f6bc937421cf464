"""Recognising the columns through which a model could score without learning anything."""

import re
from dataclasses import dataclass
from math import lgamma, log

import numpy as np

from pdx.arrays import Array
from pdx.data.table import Column

_SUFFIX = r"(id|identifier|no|nr|num|number|code|key|name|index|idx)"
_PERSON_NAME = re.compile(
    rf"(subject|subj|patient|proband|volunteer|talker|participant|person|speaker|individual|user|donor){_SUFFIX}?"
    r"|id|id(no|number|code)|identifier|pid|sid|patno|mrn|(first|last|full|sur)?name"
)
_RECORDING_NAME = re.compile(
    r"(row|record|recording|rec|sample|file|trial|take|rep|repetition|replicate|session|visit)"
    rf"{_SUFFIX}?|index|idx|no|nr|sno|unnamed\d+|(index)?level0|(file)?path|uuid|samplecodenumber"
)
_DATE_NAME = re.compile(r"(^|[\W_])(date|datetime|timestamp)($|[\W_])", re.I)
_ID_WORD = re.compile(r"(^|[\W_])(?i:id)($|[\W_])|[a-z]I[dD]$")
FALSE_ALARMS = 0.001  # the share of tables in which chance alone may pass for a leak
_SAMPLE_ROWS = 300


@dataclass(frozen=True)
class Identifier:
    what: str
    may_be_person: bool = False


def identify(column: Column, y: Array | None) -> Identifier | None:
    """What the column is, if it tells rows or people apart instead of measuring them."""
    squeezed = re.sub(r"[\W_]", "", column.header).lower()
    if _PERSON_NAME.fullmatch(squeezed):
        return Identifier("an id or a name", may_be_person=True)
    if _RECORDING_NAME.fullmatch(squeezed) or column.header == "#":
        return Identifier("a row or recording number", may_be_person=_groups(column, y))
    if _ID_WORD.search(column.header):
        return Identifier("an id", may_be_person=True)
    if column.kind == "date" or _DATE_NAME.search(column.header):
        return Identifier("a date or a time")
    if column.kind == "text":
        if _groups(column, y):
            return Identifier("a person's id", may_be_person=True)
        distinct, filled = len(column.words.spellings), (column.words.codes >= 0).sum()
        unique = distinct == filled > 3 or (distinct >= 10 and 2 * distinct > filled)
        return Identifier("text that differs from row to row") if unique else None
    head = column.numbers[:_SAMPLE_ROWS]
    return _identify_integers(column, y) if column.is_numeric and (head == np.floor(head)).all() else None


def _identify_integers(column: Column, y: Array | None) -> Identifier | None:
    values, (low, high) = column.numbers, column.extremes
    if not 0 <= low < high < 1e30:
        return None
    rows, distinct, steps = len(values), len(np.unique(values)), np.diff(values)
    gapless = high - low + 1 == distinct
    leads = column.number == 1 and not column.header
    if distinct == rows:
        counts_up = (steps > 0).all() and (rows >= 20 or (gapless and rows >= 5))
        if counts_up or (gapless and rows >= 10) or (leads and rows >= 30):
            return Identifier("a row number")
    elif leads and rows >= 20 and low >= 10_000 and 2 * distinct > rows:
        return Identifier("an id", may_be_person=True)
    elif gapless and low <= 1 and distinct >= 3 and rows >= 12 and ((steps == 1) | (values[1:] == low)).all():
        if 2 * (steps == 1).sum() > rows:
            return Identifier("a recording number")
    # Age is also the same on all of a person's rows, but it has gaps, stays small and does not lead a file unnamed.
    elif (leads or (gapless and (low <= 1 or y is not None)) or (high > 250 and y is not None)) and _groups(column, y):
        return Identifier("a person's id", may_be_person=True)
    return None


def _groups(column: Column, y: Array | None) -> bool:
    """Whether the column parts the rows as people do: into many small groups, mostly of one diagnosis."""
    values = column.values
    sizes = np.unique(values, return_counts=True)[1]
    distinct = len(sizes)
    if distinct < 8 or 3 * distinct > 2 * len(values) or np.isnan(values).any():
        return False
    in_runs = np.count_nonzero(np.diff(values)) + 1 == distinct
    even = 2 * sizes.min() >= sizes.max()  # unlike the runs of a table that is sorted by age
    if y is None:
        return bool(in_runs and (even or column.kind == "text"))
    mixed = len(np.unique(values + 1j * y)) - distinct
    if in_runs and (10 * mixed <= distinct or (even and not column.header)):
        return True
    # A few people may have changed diagnosis; each makes that many more tables fit by chance.
    log_rules = distinct * log(y.max() + 1) + mixed * (log(distinct) + sizes.max() * log(y.max() + 1))
    return bool(10 * mixed <= distinct and _beyond_chance(log_rules, np.bincount(y), tries=1))


def person_pattern(column: Column, y: Array | None) -> str | None:
    """A pattern that finds people inside names that are all different, as S01 in phon_R01_S01_1."""
    if column.kind != "text":
        return None
    rows = np.flatnonzero(column.words.codes >= 0)[:5000]
    texts = [column.words.spellings[code] for code in column.words.codes[rows]]
    prefixes = re.findall(r"([A-Za-z]+)\d", texts[0])[:10]
    best, most = None, 2
    for pattern in [*(rf"{prefix}\d+" for prefix in prefixes), r"^(.+)[-_ ]", r"^[^-_ ]+", r"^\D*\d+"]:
        found = [match[match.re.groups] for text in texts if (match := re.search(pattern, text))]
        people = len(set(found))
        if len(found) == len(texts) and most < people <= len(set(texts)) / 1.5:
            mixed = 0 if y is None else len(set(zip(found, y[rows], strict=True))) - people
            if 4 * mixed <= people:
                best, most = pattern, people
    return best


def gives_label_away(column: Column, y: Array, people: Array, tries: int) -> bool:
    """Whether the column's values, or its gaps, tell the classes apart, but for the odd slip."""
    values = column.values
    sample = slice(None, None, len(y) // _SAMPLE_ROWS + 1)  # clears nearly every column quickly
    known = ~np.isnan(values)
    trials = [(values, known)] if known.all() else [(values, known), (known, np.ones_like(known))]
    for cells, rows in trials:
        if (cut := _threshold_slips(cells[rows], y[rows])) is not None:
            rows = rows.copy()
            rows[np.flatnonzero(rows)[cut]] = False
        if _rules(cells[sample][rows[sample]], y[sample][rows[sample]]) is None:
            continue
        if (log_rules := _rules(cells[rows], y[rows])) is not None:
            # A person's recordings are not independent evidence, so each person counts once in a class.
            classes = y.max() + 1
            sizes = np.bincount(np.unique(people[rows] * classes + y[rows]) % classes)
            if _beyond_chance(log_rules, sizes, tries):
                return True
    return False


def _threshold_slips(values: Array, y: Array) -> Array | None:
    """Of two classes, the few rows that the best threshold gets wrong; None if it gets more than a few."""
    if len(y) < 2 or y.max() != 1:
        return None
    allowed = min(max(1, len(y) // 100), np.bincount(y).min() // 20)
    step = len(y) // _SAMPLE_ROWS + 1
    if not allowed or (step > 1 and len(_fewest_slips(values[::step], y[::step])) > _SAMPLE_ROWS // 20):
        return None
    slips = _fewest_slips(values, y)
    return slips if len(slips) <= allowed else None


def _fewest_slips(values: Array, y: Array) -> Array:
    order = np.argsort(values)
    cuts = np.append(np.diff(values[order]) > 0, True)
    wrong_if_rising = np.cumsum(2 * y[order] - 1) + np.count_nonzero(y == 0)
    errors = np.where(cuts, [wrong_if_rising, len(y) - wrong_if_rising], len(y))
    falling, last_below = np.unravel_index(errors.argmin(), errors.shape)
    return order[y[order] != ((np.arange(len(y)) > last_below) ^ bool(falling))]


def _rules(values: Array, y: Array) -> float | None:
    """The log of how many rules there are as simple as the one from values to classes; None if none fits."""
    order = np.argsort(values)
    values, y = values[order], y[order]
    new_value, new_class = values[1:] != values[:-1], y[1:] != y[:-1]
    if (new_class & ~new_value).any():
        return None
    classes, distinct = np.count_nonzero(np.bincount(y)), np.count_nonzero(new_value) + 1
    if np.count_nonzero(new_class) < max(int(classes), 1):
        return lgamma(classes + 1)  # thresholds: one rule for each order of the classes
    return distinct * log(classes) if distinct <= 30 else None  # a class for each value


def _beyond_chance(log_rules: float, class_sizes: Array, tries: int) -> bool:
    """Shuffled labels fit some rule with a probability of at most the rules over the possible shuffles."""
    log_shuffles = lgamma(class_sizes.sum() + 1) - sum(lgamma(size + 1) for size in class_sizes)
    return log_rules - log_shuffles + log(tries) < log(FALSE_ALARMS)
