"""A result folder, as its readers see it: the whole run, each of its tables and splits, and each model on those."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from pdx.config.schema import Inputs, headline
from pdx.core.arrays import Array
from pdx.errors import InputError
from pdx.models.description import ModelFacts
from pdx.statistics.intervals import Estimate, Nesting
from pdx.statistics.metrics.base import Study
from pdx.store import archive, sheets, upgrades
from pdx.store.manifest import (
    DataFacts,
    Entry,
    ProblemFacts,
    SavedConfig,
    SavedModelConfig,
    files_of,
    is_result,
    read_manifest,
)

ESTIMATES = "estimates.npz"
SIGNALS = "signals.npz"
_OF_EVERY_RUN = ("summary", "repeats", "fits", "predictions")
_UNREADABLE = (FileNotFoundError, BadZipFile, ValueError, LookupError, EOFError)

Estimates = dict[str, Estimate]
"""By metric."""


@dataclass(frozen=True)
class Signals:
    truth: Array | None
    """None where the true signal is not known."""
    observed: Array
    recovered: dict[str, Array]
    """By the model's name. It is NaN where the solver diverged."""


class Results:
    """A finished run. Its tables are pandas DataFrames, read when first asked for.

    Args:
        folder: A result folder, of this release or an earlier one.
    """

    def __init__(self, folder: str | Path) -> None:
        self._given = Path(folder)
        self._absolute = self._given.absolute()
        self.manifest = read_manifest(self.folder)
        self._files = files_of(self._absolute)
        self._tables: dict[str, pd.DataFrame] = {}
        self._parts: dict[str, dict[tuple[str, ...], pd.DataFrame]] = {}

    @property
    def folder(self) -> Path:
        """As it was given, or in full once the working folder has changed."""
        return self._given if self._given.absolute() == self._absolute else self._absolute

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

    def __reduce__(self) -> tuple[type["Results"], tuple[Path]]:
        """A worker that draws a figure opens the folder itself, and is not sent every table that was read."""
        return Results, (self.folder,)

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each model and level: means over the repeats, with their spread."""
        return self.table("summary")

    @property
    def repeats(self) -> pd.DataFrame:
        """Every metric of each repeat."""
        return self.table("repeats")

    @property
    def fits(self) -> pd.DataFrame:
        """A row for each training: its cost, its status, what it chose and how it scored."""
        return self.table("fits")

    @property
    def predictions(self) -> pd.DataFrame:
        """Every test row's score."""
        if self.task == "recovery":
            raise InputError(f"{self.folder} holds a recovery problem, which has no predictions. Use `signals`")
        return self.table("predictions")

    def has(self, name: str) -> bool:
        """Whether the run wrote a CSV file of this name, such as "roc"."""
        return name in self.manifest.tables

    def table(self, name: str) -> pd.DataFrame:
        """The CSV file of this name, such as "traces"."""
        if name not in self._tables:
            self._tables[name] = upgrades.table(name, self._read(name))
        return self._tables[name]

    def _read(self, name: str) -> pd.DataFrame:
        path = self._files / f"{name}.csv"
        if not self.has(name) or not path.is_file():
            raise InputError(
                f"{self.folder / path.name} is missing. `pdx run {self.folder / 'config.yaml'}` makes this folder again"
            )
        table = sheets.read(path, self.manifest.tables[name], self.manifest.numeric_columns.get(name))
        # A spreadsheet that saves a file again may turn names into dates.
        if "model" in table or name in _OF_EVERY_RUN:
            models = {entry.model for entry in self.entries}
            if "model" not in table or not models.issuperset(table["model"].unique()):
                raise sheets.not_as_written(path, "its column 'model' no longer has the models' names")
        if name == "predictions" and self.task == "regression":
            return table.astype({"label": float, "predicted": float})
        return table

    def _rows(self, name: str, model: str, level: str) -> pd.DataFrame:
        table = self.table(name)
        key = {"model": model, "level": level} if "level" in table else {"model": model}
        if name not in self._parts:
            self._parts[name] = dict(iter(table.groupby(list(key))))
        return self._parts[name].get(tuple(key.values()), table[:0])

    @cached_property
    def estimates(self) -> dict[str, Estimates] | None:
        """By model, at its split's level: what paired comparisons need. Format 1 and recovery problems have none."""
        if ESTIMATES not in self.manifest.files:
            return None
        by_model: dict[str, Estimates] = {}
        try:
            for stored in archive.read(self._files / ESTIMATES):
                estimates = by_model[stored["model"]] = {}
                rows = zip(stored["metrics"], stored["numbers"], stored["influences"], strict=True)
                for metric, (value, low, high, fewest_people), influence in rows:
                    estimates[metric] = Estimate(value, low, high, influence.astype(float), fewest_people)
                # Format 2 has neither of these, and so is compared as it was when it was written.
                for metric, share in stored.get("from_people", {}).items():
                    estimates[metric] = replace(estimates[metric], from_people=share)
                for metric, nesting in stored.get("nesting", {}).items():
                    estimates[metric] = replace(estimates[metric], nesting=Nesting(*nesting))
        except _UNREADABLE:
            path = self.folder / ESTIMATES
            raise InputError(f"{path} is missing or damaged. Run the folder's config.yaml again") from None
        return by_model

    @cached_property
    def signals(self) -> Signals:
        """The `truth`, the `observed` and each model's `recovered` signal or image, of the first instance."""
        return self.signals_of(1)

    def signals_of(self, case: int) -> Signals:
        """The same for one of several cases, counted from 1."""
        path = self.folder / _signals_file(case)
        try:
            with np.load(path, allow_pickle=False) as arrays:
                recovered = dict(zip(arrays["models"].tolist(), arrays["recovered"], strict=True))
                return Signals(arrays.get("truth"), arrays["observed"], recovered)
        except _UNREADABLE:
            raise InputError(
                f"{path} is missing or damaged. A run of a config with a `problem` writes it; run config.yaml again"
            ) from None

    @property
    def config(self) -> SavedConfig:
        return self.manifest.config

    @property
    def task(self) -> Study:
        return "recovery" if self.manifest.problem else self.manifest.data[0].task

    @property
    def problem(self) -> ProblemFacts:
        """What is known of a run's recovery problem."""
        if self.manifest.problem is None:
            raise InputError(f"{self.folder} holds a run on a table, which has no recovery problem")
        return self.manifest.problem

    @property
    def title(self) -> str:
        return self.config.title or self.config.name

    @property
    def entries(self) -> list[Entry]:
        return self.manifest.entries

    @cached_property
    def scenarios(self) -> list["ScenarioResults"]:
        """Each table under each split."""
        groups = groupby(self.entries, lambda entry: (entry.data, entry.split))
        return [ScenarioResults(self, number, list(entries)) for number, (_, entries) in enumerate(groups, 1)]

    @cached_property
    def models(self) -> list["ModelResults"]:
        """Each model in each scenario."""
        return [model for scenario in self.scenarios for model in scenario.models]

    def having(self, table: str) -> list["ModelResults"]:
        """The models that have rows in this table."""
        return [model for model in self.models if len(model.rows(table))]

    @property
    def has_covariates(self) -> bool:
        return any(data.covariates_of_people for data in self.manifest.data)

    @property
    def is_optimistic(self) -> bool:
        """Whether some model was chosen by the test rows."""
        return any(model.is_optimistic for model in self.models)

    @property
    def lead_metric(self) -> str:
        """The config's, unless it is undefined throughout, as AUC is on a cohort of one class."""
        metric = self.config.report.metric
        always_defined = "mae" if self.task == "regression" else "accuracy"
        if self.summary[metric].isna().all() and self.summary[always_defined].notna().any():
            return always_defined
        return metric


class ScenarioResults:
    """The models of a run on one table and split, or on the instances of its recovery problem."""

    def __init__(self, results: Results, number: int, entries: list[Entry]) -> None:
        self.results = results
        self.number = number
        self.models = [ModelResults(results.config.models[entry.row].name, self, entry) for entry in entries]
        # These are the same for all its entries.
        first = entries[0]
        self.data_name = first.data
        self.split_name = first.split
        self.by = first.by
        self.level = first.level
        self.shuffled = first.shuffled
        self.repeats = first.repeats
        self.splits_hash = first.splits
        self.one_recording_each = first.one_recording_each

    @property
    def name(self) -> str:
        """What tells it from the other scenarios of the run."""
        if len(self.results.config.data) == 1:
            return self.split_name
        if len(self.results.config.split) <= 1:
            return self.data_name
        return f"{self.data_name}, {self.split_name}"

    @property
    def suffix(self) -> str:
        """Its name in brackets, where the run has several."""
        return f" ({self.name})" if len(self.results.scenarios) > 1 else ""

    def file_stem(self, name: str) -> str:
        """The name with its number, where the run has several."""
        return f"{name}_{self.number}" if len(self.results.scenarios) > 1 else name

    @property
    def data(self) -> DataFacts:
        return next(facts for facts in self.results.manifest.data if facts.name == self.data_name)

    @property
    def problem(self) -> ProblemFacts:
        """Its own case of the run's problem."""
        return [self.results.problem, *self.results.manifest.further_cases][self.number - 1]

    @property
    def levels(self) -> list[str]:
        """Those whose scores differ, first that of the split."""
        if self.level == "person" and not self.one_recording_each:
            return ["person", "recording"]
        return [self.level]

    def unit(self, level: str | None = None) -> str:
        """What a case is, by default at the level of the split."""
        if self.level != "instance" and not self.data.people:
            return "row"
        return level or self.level

    @property
    def mixes_people(self) -> bool:
        """Whether the same people were on both sides of the split, so that no interval is honest."""
        return self.level == "recording" and bool(self.data.people) and self.data.cohort is None

    @property
    def headline(self) -> "ModelResults | None":
        return headline_of(self.models)

    @property
    def baselines(self) -> list["ModelResults"]:
        """The models that learn from no column at all."""
        return [model for model in self.with_inputs("features") if model.facts.is_baseline]

    def with_inputs(self, inputs: Inputs) -> list["ModelResults"]:
        return [model for model in self.models if model.config.inputs == inputs]


@dataclass(frozen=True, eq=False)
class ModelResults:
    """One model in one scenario. Where a table has two levels, the default is that of the scenario's split."""

    name: str
    """The config's, unless a table has given it a shorter or a longer one."""
    scenario: ScenarioResults
    entry: Entry

    @property
    def full_name(self) -> str:
        """Its name in the CSV files, which tells it from the same model in other scenarios."""
        return self.entry.model

    @property
    def results(self) -> Results:
        return self.scenario.results

    @property
    def config(self) -> SavedModelConfig:
        return self.results.config.models[self.entry.row]

    @property
    def facts(self) -> ModelFacts:
        return self.results.manifest.models[self.entry.row]

    @property
    def is_optimistic(self) -> bool:
        """Whether the test rows chose its iteration or its settings."""
        return self.config.stop_on_test or self.facts.reads_test_rows

    def rows(self, table: str, level: str | None = None) -> pd.DataFrame:
        """Its part of a CSV file. It is empty if the run wrote no such file."""
        if not self.results.has(table):
            return pd.DataFrame()
        return self.results._rows(table, self.full_name, level or self.scenario.level)

    def summary(self, level: str | None = None) -> pd.Series:
        """Its row of the summary."""
        return self.rows("summary", level).iloc[0]

    def score(self, metric: str, level: str | None = None) -> float:
        """The mean over the repeats. It is NaN where the metric is undefined or was not measured."""
        return float(self.summary(level).get(metric, np.nan))

    def interval(self, metric: str, level: str | None = None) -> tuple[float, float]:
        """The ends of the score's 95% interval, which are NaN where it has none."""
        return self.score(f"{metric}_low", level), self.score(f"{metric}_high", level)


def headline_of(models: list[ModelResults]) -> ModelResults | None:
    """Of some models of one scenario, the one that the report speaks of. No score has a part in the choice."""
    position = headline([(model.config.model, model.config.inputs, model.facts.is_baseline) for model in models])
    return None if position is None else models[position]


def folders_in(parent: Path) -> list[Path]:
    """The result folders directly inside a folder."""
    return sorted(folder for folder in parent.glob("[!.]*") if is_result(folder))


def write_estimates(folder: Path, by_model: dict[str, Estimates]) -> None:
    stored = []
    for model, estimates in by_model.items():
        numbers = [[one.value, one.low, one.high, one.fewest_people] for one in estimates.values()]
        influences = np.array([one.influence for one in estimates.values()])
        # Only their correlations are used, so a few digits of each metric's own scale are enough.
        scales = np.abs(influences).max(axis=1, keepdims=True)
        shapes = (influences / np.where(scales > 0, scales, 1)).astype(np.float16)
        of_model = {
            "model": model,
            "metrics": list(estimates),
            "numbers": numbers,
            "influences": shapes,
            "from_people": {metric: one.from_people for metric, one in estimates.items() if one.from_people < 1},
            "nesting": {metric: one.nesting for metric, one in estimates.items() if one.nesting},
        }
        stored.append(of_model)
    archive.write(folder / ESTIMATES, stored, durable=False)


def _signals_file(case: int) -> str:
    return SIGNALS if case == 1 else f"signals_{case}.npz"


def write_signals(folder: Path, case: int, signals: Signals) -> None:
    """As plain arrays, which `numpy.load` opens without pdx."""
    arrays: dict[str, Array] = {
        "observed": signals.observed,
        "models": np.array(list(signals.recovered)),
        "recovered": np.stack(list(signals.recovered.values())),
    }
    if signals.truth is not None:
        arrays["truth"] = signals.truth
    np.savez(folder / _signals_file(case), allow_pickle=False, **arrays)
