"""Test scores for each sex, site, age band and so on."""

from collections import defaultdict
from collections.abc import Iterator
from textwrap import fill

import numpy as np
import pandas as pd

from pdx.analyses.base import Analysis, Evaluation, Section, analysis
from pdx.analyses.formatting import column, look_of
from pdx.core.arrays import Array
from pdx.core.pooling import Pooling
from pdx.core.targets import Classes
from pdx.render.blocks import Block, Figure, Table
from pdx.render.plots import GREY, Canvas, mark_chance, side_by_side
from pdx.statistics.cases import Cases
from pdx.statistics.metrics import Metric, measure, metrics_for
from pdx.statistics.subgroups import Grouping
from pdx.store.manifest import DataFacts
from pdx.store.results import ModelResults, Results

_OF_TWO_CLASSES = ("auc", "sensitivity", "specificity")
_OF_MORE_CLASSES = ("auc", "accuracy")
_OF_A_CONTINUOUS_LABEL = ("mae", "rmse", "spearman")
_MOST_LETTERS = 48


@analysis
class Subgroups(Analysis):
    """Test scores for each sex, site, device and age band, and for the groups of any other covariate."""

    name = "subgroups"
    section = Section.FIGURES
    position = 40
    has_own_files = True
    in_terminal = True

    def table(self, evaluation: Evaluation) -> pd.DataFrame | None:
        covariates = evaluation.dataset.covariates.of_people()
        if not covariates.count or not evaluation.scored(evaluation.level):
            return None

        rows = []
        for position, covariate in enumerate(covariates.names):
            grouping = Grouping.of(covariates, position, evaluation.dataset.people)
            groups = _members(evaluation, grouping, position)
            if len(groups) == 1:
                continue  # everyone is in one group, as where an outside cohort lacks the covariate
            metrics = group_metrics(evaluation, splits_cases=_splits_cases(evaluation, position))
            for group, members in groups.items():
                rows.append({"covariate": covariate, "group": group, **group_scores(evaluation, members, metrics)})
        if not rows:
            return None
        # A metric that no group could be given is undefined, and not absent.
        names = [metric.name + end for metric in group_metrics(evaluation, False) for end in ("", "_low", "_high")]
        table = pd.DataFrame(rows)
        return table.reindex(columns=list(dict.fromkeys([*table.columns, *names])))

    def blocks(self, results: Results) -> Iterator[Block]:
        for scenario in results.scenarios:
            model = scenario.headline
            if model and not scenario.shuffled and len(model.rows(self.name)):
                groups = model.rows(self.name)
                names = (groups["covariate"] + ": " + groups["group"]).tolist()
                yield group_table(model, groups, names, "group")
                yield from group_figure(model, groups, names, "group", self.name)


def _splits_cases(evaluation: Evaluation, position: int) -> bool:
    """Whether some case has recordings in two groups, as when someone was recorded on two devices."""
    dataset = evaluation.dataset
    cases = Pooling.of(dataset.target, dataset.people).case_of_row
    covariates = dataset.covariates.of_people()
    return (
        evaluation.level == "person" and bool(covariates.levels[position]) and covariates.varies_within(position, cases)
    )


def _members(evaluation: Evaluation, grouping: Grouping, position: int) -> dict[str, list[Cases]]:
    """Each group's cases in each repeat. A case that is split has a part in each group, from its recordings there."""
    splits_cases = _splits_cases(evaluation, position)
    covariates = evaluation.dataset.covariates.of_people()
    members = defaultdict(list)
    for cases in evaluation.scored("recording" if splits_cases else evaluation.level):
        tested = cases.covariates.of_people()
        codes = grouping.codes(tested.values[:, tested.names.index(covariates.names[position])])
        for code in np.unique(codes):
            own = cases[codes == code]
            members[code].append(own.as_people() if splits_cases else own)
    return {grouping.names[code]: members[code] for code in sorted(members)}


def group_metrics(evaluation: Evaluation, splits_cases: bool) -> list[Metric]:
    """The usual ones and the report's columns. A group is too small and too alike to adjust inside it."""
    target = evaluation.dataset.target
    possible = metrics_for(target.task, probabilities=True, prevalence=evaluation.report.prevalence, states=True)
    if splits_cases and evaluation.model.table_model.threshold is not None:  # its rule decided whole cases only
        possible = {name: metric for name, metric in possible.items() if metric.takes == "cases"}
    names = dict.fromkeys([*target.usual_metrics, *evaluation.report.columns])
    return [possible[name] for name in names if name in possible]


def group_scores(evaluation: Evaluation, members: list[Cases], metrics: list[Metric]) -> dict[str, float]:
    """One group's size, and its metrics with their intervals. `members` are its cases in each repeat."""
    people = np.concatenate([cases.people for cases in members])
    scores: dict[str, float] = {"people": len(np.unique(people))}
    target = members[0].target
    if isinstance(target, Classes) and target.count == 2:
        is_positive = np.concatenate([cases.target.values for cases in members]) == 1
        scores["positives"] = len(np.unique(people[is_positive]))

    measured = measure(members, metrics)
    uncertainty = evaluation.uncertainty(members)
    for metric in metrics:
        defined = measured[metric.name][~np.isnan(measured[metric.name])]
        value = float(defined.mean()) if len(defined) else np.nan
        low = high = np.nan
        if len(defined) and not evaluation.mixes_people:
            estimate = uncertainty.estimate(metric, value)
            low, high = estimate.low, estimate.high
        scores |= {metric.name: value, f"{metric.name}_low": low, f"{metric.name}_high": high}
    return scores


def shown_metrics(data: DataFacts) -> tuple[str, ...]:
    classes = len(data.classes)
    if not classes:
        return _OF_A_CONTINUOUS_LABEL
    return _OF_TWO_CLASSES if classes == 2 else _OF_MORE_CLASSES


def _metrics_shown(model: ModelResults, groups: pd.DataFrame) -> list[str]:
    """The report's own metric comes first, since the opening speaks of it."""
    names = dict.fromkeys([model.results.lead_metric, *shown_metrics(model.scenario.data)])
    return [name for name in names if name in groups]


def group_table(model: ModelResults, groups: pd.DataFrame, names: list[str], noun: str, *notes: str) -> Table:
    """`noun` says what a group is, such as "site"."""
    scenario = model.scenario
    data = scenario.data
    metrics = _metrics_shown(model, groups)
    has_two_classes = len(data.classes) == 2
    rows = []
    for group_name, group in zip(names, groups.to_dict("records"), strict=True):
        size = f"{group['people']:,}"
        if has_two_classes:
            size += f" ({group['positives']:,.0f})"
        cells = [
            column(name).with_interval(group[name], group[f"{name}_low"], group[f"{name}_high"], 0) for name in metrics
        ]
        rows.append([group_name, size, *cells])

    units = "In percent [95% interval]" if data.classes else "With 95% intervals"
    if scenario.mixes_people:
        units = "There are no intervals, since the same people are on both sides of the split"
        if data.classes:
            units = f"In percent. {units}"
    note = f"{units}. Each {noun} is scored with the same fits as everyone, and a dash is undefined."
    if has_two_classes:
        note += f" Beside a group's size is how many are of class {data.classes[1]}."
    title = f"Test scores of {model.name} by {noun}, per {scenario.unit()}"
    headings = [noun.capitalize(), "People" if data.people else "Rows", *(column(name).heading for name in metrics)]
    return Table(title + scenario.suffix, headings, rows, [note, *notes])


def group_figure(
    model: ModelResults, groups: pd.DataFrame, names: list[str], noun: str, stem: str, together: str = "All"
) -> Iterator[Figure]:
    """`together` names the first row, which has the run's own score."""
    scenario = model.scenario
    panels = {}
    for name in _metrics_shown(model, groups):
        if groups[name].notna().any():
            everyone = [model.score(name), *model.interval(name)]
            panels[name] = np.vstack([everyone, groups[[name, f"{name}_low", f"{name}_high"]]]).T
    if not panels:
        return

    bars = "" if scenario.mixes_people else " Bars are 95% intervals."
    caption = (
        f"Test scores of {model.name} in each {noun}, per {scenario.unit()}{scenario.suffix}.{bars} "
        "The dotted line is the score of all together."
    )
    data = {"names": [together, *names], "colour": look_of(model)["color"], "panels": panels}
    yield Figure(scenario.file_stem(stem), caption, draw_forest, data)


def draw_forest(canvas: Canvas, names: list[str], colour: str, panels: dict[str, Array]) -> None:
    """A dot and an interval in each row. A metric's panel holds the values, lows and highs, first those of everyone."""
    canvas.set_size_inches(2.6 + 1.6 * len(panels), 0.8 + 0.24 * len(names))
    rows = np.arange(len(names))
    all_axes = side_by_side(canvas, len(panels), sharey=True)
    for axes, (metric, points) in zip(all_axes, panels.items(), strict=True):
        values, lows, highs = column(metric).scale * points
        if np.isfinite(values[0]):
            axes.axvline(values[0], color=GREY, linestyle=":", linewidth=1)
        axes.hlines(rows, lows, highs, color=colour, alpha=0.55, linewidth=2)
        axes.scatter(values, rows, color=colour, s=20, zorder=3)
        if metric in ("auc", "paired_auc"):
            mark_chance(axes, 50)
        axes.set(xlabel=fill(column(metric).axis_label, 24), ylim=(len(names) - 0.5, -0.5))
        axes.locator_params(axis="x", nbins=4)
        axes.tick_params(left=False)
    all_axes[0].set_yticks(rows, [_shortened(name) for name in names])


def _shortened(name: str) -> str:
    """Without its middle, since the start names the covariate and the end the group."""
    if len(name) <= _MOST_LETTERS:
        return name
    return f"{name[: _MOST_LETTERS // 2]}…{name[-_MOST_LETTERS // 2 :]}"
