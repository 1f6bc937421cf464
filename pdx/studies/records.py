"""What every study keeps of each fit, and the tables that it makes of that."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict, cast

import numpy as np
import pandas as pd

from pdx.analyses.base import Analysis, Evaluation, Fits, Fitted, Fold
from pdx.core.arrays import Array
from pdx.core.spec import Settings
from pdx.optim.solution import Solution, Status
from pdx.store import sheets
from pdx.store.manifest import Entry, Manifest, Notice
from pdx.store.workspace import Workspace

COUNTS = ("iterations", "gradients", "products", "proximal_steps")
"""The costs of a fit that do not depend on the machine. The summary has their means."""


class FitRecord(TypedDict):
    """Plain values, so that a stopped run can save them and carry on."""

    numbers: dict[str, float]
    """By their column in fits.csv."""
    status: NotRequired[str]
    chosen: Settings
    notices: list[str]
    taken: dict[str, Any]
    """By the analysis's name."""


def record_of(fitted: Fitted, analyses: list[Analysis]) -> FitRecord:
    """What a fit cost and chose, and what the analyses take from it. In an evaluation, `fitted` is a whole Fold."""
    fit = fitted.fit
    taken = {analysis.name: analysis.take(cast(Fold, fitted)) for analysis in analyses}
    numbers = {"seconds": fit.seconds}
    record = FitRecord(numbers=numbers, chosen=fit.chosen, notices=list(fit.notices), taken=taken)
    if fit.solutions:
        worst = max(fit.solutions, key=_trouble)
        record["status"] = worst.status
        numbers["iterations"] = worst.iterations
        numbers["batched"] = any(solution.batched for solution in fit.solutions)
        if not fitted.model.stop_on_test:  # these belong to the solver's own stop
            numbers["gradients"] = worst.gradients
            numbers["products"] = worst.products
            numbers["proximal_steps"] = worst.proximal_steps
            numbers["residual"] = worst.residual
    return record


def _trouble(solution: Solution) -> tuple[int, int]:
    """Of several outputs, the one with the worst status, and then the most iterations, speaks for the fit."""
    return list(Status).index(solution.status), solution.iterations


def taken_by(analyses: list[Analysis], records: Sequence[FitRecord]) -> dict[str, list[Any]]:
    return {one.name: [record["taken"].get(one.name) for record in records] for one in analyses}


def numbers_of(records: Sequence[FitRecord], *names: str) -> dict[str, Array]:
    return {name: np.array([record["numbers"].get(name) for record in records], float) for name in names}


def fits_table(
    fits: Fits, records: Sequence[FitRecord], first: Mapping[str, Array], scores: Mapping[str, Array]
) -> pd.DataFrame:
    """A row for each fit: the study's `first` columns, what it cost, its `scores`, how it ended and what it chose.

    `batched` is 1 where the time is a share of a batch's.
    """
    columns = {
        **first,
        **numbers_of(records, *COUNTS, "residual", "seconds", "batched"),
        **scores,
        "status": [record.get("status") for record in records],
        "chosen": [json.dumps(record["chosen"]) if record["chosen"] else None for record in records],
    }
    return pd.DataFrame(fits.folds, columns=["repeat", "fold"]).join(pd.DataFrame(columns))


def summary_row(
    entry: Entry, level: str, by_repeat: pd.DataFrame, unscored: int, limits: Mapping[str, tuple[float, float]]
) -> dict[str, Any]:
    """Each metric's mean and spread over the repeats, and the `limits` of those that have an interval."""
    if unscored:  # a mean of the other repeats would flatter an unstable scheme
        by_repeat = by_repeat * np.nan
        limits = {}
    row = {"level": level, "data": entry.data, "split": entry.split, "repeats": len(by_repeat), "unscored": unscored}
    row |= by_repeat.mean().to_dict()
    for name, sd in by_repeat.std().items():
        low, high = limits.get(name, (np.nan, np.nan))
        row |= {f"{name}_sd": sd, f"{name}_low": low, f"{name}_high": high}
    return row


class DraftTables:
    """The CSV files of a run's draft, gathered model by model. The manifest is told of them."""

    def __init__(self, workspace: Workspace, manifest: Manifest) -> None:
        self.workspace = workspace
        self.manifest = manifest
        self._parts: dict[str, list[pd.DataFrame]] = defaultdict(list)

    def add(self, stem: str, part: pd.DataFrame | None, model: str | None = None) -> None:
        """Some rows of the file with this stem. Those of one `model` get its name as their first column."""
        if part is None or not len(part):
            return
        if model is not None:
            part.insert(0, "model", model)
        self._parts[stem].append(part)

    def add_analyses(self, analyses: list[Analysis], fits: Fits) -> None:
        for analysis in analyses:
            # An analysis that takes part in recovery reads only what every study's fits have.
            self.add(analysis.file_stem, analysis.table(cast(Evaluation, fits)), fits.name)

    def add_notices(self, model: str, records: Sequence[FitRecord]) -> None:
        counts = Counter(text for record in records for text in record["notices"])
        for text, count in counts.items():
            self.manifest.notices.append(Notice(model=model, text=text, fits=count, of=len(records)))

    def write(self) -> None:
        for stem, parts in self._parts.items():
            table = pd.concat(parts)
            with (self.workspace.draft / f"{stem}.csv").open("wb") as file:
                self.manifest.tables[stem] = sheets.write(file, [table])
            self.manifest.numeric_columns[stem] = list(table.select_dtypes(["number", "bool"]))
