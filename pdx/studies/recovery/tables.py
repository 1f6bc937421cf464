"""From the finished tasks of a recovery study to its files."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdx.analyses.base import Fits
from pdx.core.arrays import Array
from pdx.engine.tasks import Task
from pdx.statistics.metrics import METRICS
from pdx.statistics.significance import corrected_difference
from pdx.store.manifest import Entry, Manifest
from pdx.store.results import Signals, write_signals
from pdx.store.workspace import Workspace
from pdx.studies.records import COUNTS, DraftTables, fits_table, summary_row, taken_by
from pdx.studies.recovery.solves import Setting, Solved


@dataclass(frozen=True)
class PlannedCase:
    setting: Setting
    entries: list[Entry]
    tasks: list[Task]
    given: Signals
    """The first instance's truth and observation."""


def write_tables(cases: list[PlannedCase], workspace: Workspace, manifest: Manifest) -> None:
    tables = DraftTables(workspace, manifest)
    for number, case in enumerate(cases, 1):
        recovered = _add_case(tables, case)
        write_signals(workspace.draft, number, replace(case.given, recovered=recovered))
    tables.write()


def _add_case(tables: DraftTables, case: PlannedCase) -> dict[str, Array]:
    """Gives the signals that were recovered from its first instance."""
    setting = case.setting
    metrics = setting.metrics
    tasks_by_model = defaultdict(list)
    for task in case.tasks:
        tasks_by_model[task.argument.model.name].append(task)

    recovered = {}
    for entry, own_tasks in zip(case.entries, tasks_by_model.values(), strict=True):
        model = own_tasks[0].argument.model
        solves: list[Solved] = [solved for task in own_tasks for solved in tables.workspace.load(task.key)]
        records = [solved["fit"] for solved in solves]
        folds = [(repeat, 0) for repeat in range(len(solves))]
        taken = taken_by(setting.analyses, records)
        fits = Fits(entry.model, model, folds, taken, setting.report)

        scores = {name: np.array([_score(name, solved) for solved in solves]) for name in metrics}
        of_fits = fits_table(fits, records, {}, scores)
        unscored = sum(not solved["quality"] for solved in solves)
        tables.add("fits", of_fits, entry.model)
        tables.add("summary", _summary(entry, of_fits, metrics, unscored), entry.model)
        tables.add("repeats", pd.DataFrame({"level": entry.level, "repeat": of_fits["repeat"], **scores}), entry.model)
        for repeat, solved in enumerate(solves):
            if solved["curve"]:
                tables.add("quality", pd.DataFrame({"repeat": repeat, **solved["curve"]}), entry.model)
        tables.add_analyses(setting.analyses, fits)
        tables.add_notices(entry.model, records)
        if solves[0]["signal"] is not None:
            recovered[model.name] = solves[0]["signal"]
    return recovered


def _score(metric: str, solved: Solved) -> float:
    """What was not measured is undefined."""
    return METRICS[metric].function(defaultdict(lambda: np.nan, solved["quality"]))


def _summary(entry: Entry, fits: pd.DataFrame, metrics: list[str], unscored: int) -> pd.DataFrame:
    limits = {}
    with np.errstate(invalid="ignore"):  # a perfect recovery has an infinite SNR
        for name in metrics:
            # Instances are independent, so this is Student's interval with no correction.
            mean = corrected_difference(fits[name].to_numpy(), test_over_train=0)
            low, high = np.clip([mean.low, mean.high], METRICS[name].low, METRICS[name].high)
            limits[name] = (low, high)
        row = summary_row(entry, entry.level, fits[metrics], unscored, limits)
    return pd.DataFrame([row | fits[list(COUNTS)].mean().to_dict()])
