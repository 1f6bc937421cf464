"""How results are shown: a column's name and unit, a model's cell in it, and the models of a figure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan, nan

import numpy as np
import pandas as pd

from pdx.analyses.base import RECOVERY
from pdx.render.blocks import UNDEFINED, Direction, amount, percent
from pdx.render.plots import MOST_SERIES, Look, look
from pdx.statistics.metrics import METRICS
from pdx.statistics.metrics.base import PERCENT
from pdx.statistics.significance import Difference
from pdx.store.results import ModelResults, Results, ScenarioResults, headline_of

DECIMALS = 5
"""Of the curves in a CSV file."""
TIME = "seconds"
BATCHED_TIME = "batched_seconds"
BATCHED_NOTE = (
    "A batched time is one fit's share of several that were solved together, which is quicker than one at a time. "
    "Compare times only within a column."
)
CHOSEN_ON_TEST = "Models whose iteration or settings were chosen by the test rows are optimistic: no fair estimate."

_CASES_FOR_A_DECIMAL = 1000
"""With fewer cases, a decimal in an interval's ends is only noise."""
_NARROW = 0.04
"""Whole percents would hide most of an interval that is narrower than this."""
_RECOVERY_FORMATS = {"snr": "z.2f", "psnr": "z.2f", "objective": ".6g", "residual": ".3g", "distance": ".3g"}
_NO_WIDTH = 1e-12
_CHANCE = {"auc": 0.5, "adjusted_auc": 0.5, "paired_auc": 0.5, "mcc": 0.0, "r2": 0.0, "pearson": 0.0, "spearman": 0.0}


@dataclass(frozen=True)
class ResultColumn:
    label: str
    unit: str = ""
    scale: float = 1
    """From the stored value to the one that is shown."""
    is_cost: bool = False
    is_at_most_one: bool = False
    """As a correlation is. Near zero, its further digits would say nothing."""

    @property
    def is_percent(self) -> bool:
        return self.unit == PERCENT

    @property
    def in_sentence(self) -> str:
        """The label in the middle of a sentence, where only an abbreviation keeps its capitals."""
        first_word = self.label.split()[0]
        return self.label if first_word.isupper() else self.label[0].lower() + self.label[1:]

    @property
    def heading(self) -> str:
        """For a table whose note says that figures are in percent."""
        return self.label if self.is_percent else self.axis_label

    @property
    def axis_label(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def in_units(self) -> str:
        """Words to follow a title."""
        if self.is_percent:
            return ", in percent"
        return f", in {self.unit}" if self.unit else ""

    def text(self, value: float, decimals: int = 1) -> str:
        if self.is_percent:
            return percent(value, decimals)
        if self.is_at_most_one and abs(value) < 1:
            return f"{value:z.3f}"
        return amount(self.scale * value)

    def with_spread_of(self, values: pd.Series) -> str:
        return self.with_spread(values.mean(), values.std())

    def with_spread(self, mean: float, sd: float) -> str:
        return self.text(mean) if isnan(sd) else f"{self.text(mean)} ± {self.text(sd)}"

    def with_interval(self, mean: float, low: float, high: float, decimals: int = 1) -> str:
        if not high - low > _NO_WIDTH:
            return self.text(mean)
        return f"{self.text(mean)} [{self.text(low, decimals)}, {self.text(high, decimals)}]"


_OF_FITS = {
    "iterations": ResultColumn("Iterations", is_cost=True),
    "gradients": ResultColumn("Gradients", is_cost=True),
    "products": ResultColumn("Products", is_cost=True),
    "proximal_steps": ResultColumn("Proximal steps", is_cost=True),
    "seconds": ResultColumn("Time", "ms", 1000, is_cost=True),
    "batched_seconds": ResultColumn("Batched time", "ms", 1000, is_cost=True),
    "train_accuracy": ResultColumn("Training accuracy", PERCENT, 100),
    "optimistic_accuracy": ResultColumn("Optimistic accuracy", PERCENT, 100),
}


def column(name: str) -> ResultColumn:
    if name not in METRICS:
        return _OF_FITS[name]
    metric = METRICS[name]
    return ResultColumn(
        metric.label, metric.unit, 100 if metric.unit == PERCENT else 1, is_at_most_one=metric.high == 1
    )


def directions(names: Sequence[str], first: int = 1, step: int = 1) -> dict[int, Direction]:
    """Which way is better in each of these columns, by position in a table. Only test metrics and costs are ranked."""
    found: dict[int, Direction] = {}
    for number, name in enumerate(names):
        if name in METRICS and METRICS[name].can_rank:
            found[first + step * number] = "higher" if METRICS[name].higher_is_better else "lower"
        elif column(name).is_cost:
            found[first + step * number] = "lower"
    return found


def setting_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def recovery_text(metric: str, value: float) -> str:
    """Solvers of one problem end close together, so decibels and the objective need more digits than other scores."""
    if metric in _RECOVERY_FORMATS and not isnan(value):
        return format(value, _RECOVERY_FORMATS[metric])
    return column(metric).text(value)


def cell(model: ModelResults, name: str, level: str | None = None) -> str:
    """A model's figure in one column, with its interval or its spread."""
    summary = model.summary(level)
    shown = column(name)
    if summary["unscored"]:
        return "diverged"
    if name in (TIME, BATCHED_TIME):
        return _time_cell(model) if name == time_column(model) else UNDEFINED
    if f"{name}_sd" not in summary:
        of_fits = model.rows("fits")[name]
        return shown.text(of_fits.median()) if shown.is_cost else shown.with_spread_of(of_fits)

    mean = summary[name]
    low, high = model.interval(name, level)
    if model.results.task == RECOVERY:
        mean_text, low_text, high_text = (recovery_text(name, value) for value in (mean, low, high))
        return mean_text if low_text == high_text else f"{mean_text} [{low_text}, {high_text}]"
    if isnan(low):
        return shown.with_spread(mean, _spread(model, name, level))
    data = model.scenario.data
    has_decimal = high - low < _NARROW or sum(data.people or data.rows) >= _CASES_FOR_A_DECIMAL
    return shown.with_interval(mean, low, high, 1 if has_decimal else 0)


def difference_text(metric: str, difference: Difference) -> str:
    widest = METRICS[metric].high - METRICS[metric].low
    low, high = np.clip([difference.low, difference.high], -widest, widest)
    return column(metric).with_interval(difference.mean, low, high)


def score_in_words(row: Mapping[str, float], metric: str, words: str = "") -> str:
    """Such as `85% (78 to 90)`, from a row with the metric and its limits."""
    shown = column(metric)
    if np.isnan(row[metric]):
        return "undefined"
    value = shown.text(row[metric]) + ("%" if shown.is_percent else "")
    low = row[f"{metric}_low"]
    high = row[f"{metric}_high"]
    if not high > low:
        return value
    # A decimal is kept where rounding would move a limit onto chance, or near an end of the range.
    decimals = 1 if any(round(100 * limit) in (50, 99, 100) or 0 < limit < 0.05 for limit in (low, high)) else 0
    return f"{value} ({words}{shown.text(low, decimals)} to {shown.text(high, decimals)})"


def chance_of(scenario: ScenarioResults, metric: str, level: str | None = None) -> float | None:
    """The best score to expect without looking at the features, where the metric and the classes' sizes fix one."""
    if metric not in ("accuracy", "balanced_accuracy"):
        return _CHANCE.get(metric)
    tested = scenario.data.cohort or scenario.data
    sizes = tested.people if tested.people and (level or scenario.level) == "person" else tested.rows
    return max(sizes) / sum(sizes) if metric == "accuracy" else 1 / len(sizes)


def score_with_range(model: ModelResults, metric: str, level: str | None = None) -> tuple[float, float, float]:
    """For a figure: the mean with its 95% interval where there is one, and otherwise with ± sd."""
    mean = model.score(metric, level)
    low, high = model.interval(metric, level)
    if not isnan(low):
        return mean, low, high
    sd = _spread(model, metric, level)
    return mean, mean - sd, mean + sd


def _spread(model: ModelResults, metric: str, level: str | None) -> float:
    """The sd over repeats, where no interval could be meant. In place of one that is missing, it would pass for it."""
    has_no_intervals = model.scenario.mixes_people or model.scenario.shuffled
    return model.score(f"{metric}_sd", level) if has_no_intervals else nan


def meaning_of_ranges(has_interval: list[bool], intervals: str) -> str:
    if all(has_interval):
        return intervals
    if any(has_interval):
        return f"{intervals} where people are kept apart, and ± sd over repeats elsewhere"
    return "± sd over repeats"


def time_column(model: ModelResults) -> str:
    return BATCHED_TIME if model.rows("fits")["batched"].eq(1).any() else TIME


def _time_cell(model: ModelResults) -> str:
    fits = model.rows("fits")
    if time_column(model) == BATCHED_TIME:
        fits = fits[fits["batched"] == 1]  # the last fit may have been left to run alone
    return column(TIME).text(fits[TIME].median())


def with_time_columns(names: Iterable[str], models: list[ModelResults]) -> list[str]:
    """The columns, with `seconds` replaced by each kind of time that these models have. A digest has none."""
    kinds = {time_column(model) for model in models if TIME in model.rows("fits")}
    columns = []
    for name in names:
        columns += [kind for kind in (TIME, BATCHED_TIME) if kind in kinds] if name == TIME else [name]
    return columns


def look_of(model: ModelResults) -> Look:
    """Its colour and line in every figure of the run. The headline model has the first."""
    headline = model.scenario.headline
    if headline is None or model.entry.row > headline.entry.row:
        return look(model.entry.row)
    return look(0 if model.entry.row == headline.entry.row else model.entry.row + 1)


@dataclass(frozen=True)
class Drawn:
    """The models of one scenario that a figure has room for."""

    scenario: ScenarioResults
    models: list[ModelResults]

    @property
    def featured(self) -> ModelResults:
        """The model to draw where there is room for one: the headline model, or else the first."""
        return headline_of(self.models) or self.models[0]

    @property
    def featured_first(self) -> list[ModelResults]:
        return sorted(self.models, key=lambda model: model is not self.featured)

    @property
    def caption_end(self) -> str:
        which = f", for the first {MOST_SERIES} models" if len(self.scenario.models) > MOST_SERIES else ""
        return f"{self.scenario.suffix}{which}."


def drawn_from(results: Results, table: str) -> Iterator[Drawn]:
    """For each scenario in which some models have rows in this table."""
    for scenario in results.scenarios:
        models = [model for model in scenario.models[:MOST_SERIES] if len(model.rows(table))]
        if models:
            yield Drawn(scenario, models)
