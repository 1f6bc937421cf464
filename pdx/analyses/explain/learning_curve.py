"""The score against the number of training people, and how many people a narrower interval needs."""

from collections.abc import Iterator
from dataclasses import replace
from math import floor, isfinite, log10
from typing import TypedDict

import numpy as np
import pandas as pd

from pdx.analyses.base import Analysis, Evaluation, Fold, Section, analysis
from pdx.analyses.explain.importance import taken_by_repeat
from pdx.analyses.formatting import Drawn, ResultColumn, chance_of, column, drawn_from, look_of
from pdx.core.arrays import Array, renumber, stream
from pdx.core.targets import Classes
from pdx.errors import InputError
from pdx.models import trainer
from pdx.models.sample import Sample
from pdx.render.blocks import UNDEFINED, Block, Figure, Table
from pdx.render.plots import CHANCE_LINE, Canvas, Look, legend
from pdx.statistics.cases import Cases
from pdx.statistics.metrics import METRICS
from pdx.statistics.sample_size import growth_for_auc, growth_for_mean, nested_parts
from pdx.store.results import ModelResults, Results

SHARES = (0.2, 0.35, 0.5, 0.75)
"""Of the training people."""
REPEATS = 3
"""Only these first repeats are trained again. The curve ends with the run's own score, from all of them."""
AUC_MARGINS = (0.1, 0.05, 0.025)
RELATIVE_MARGINS = (0.2, 0.1, 0.05)
"""Half the widths for which the people are counted: of the AUC itself, and as shares of the MAE."""
_FEWEST_OF_A_CLASS = 2
_FEWEST_FOR_A_NUMBER = 4


class CurvePoint(TypedDict):
    people: int
    scores: Array | None
    """Of the fold's test rows, after training on that many."""


@analysis
class LearningCurve(Analysis):
    """The held-out score after training on fewer people, and how many people a narrower interval needs."""

    name = "learning_curve"
    section = Section.TRAINING
    position = 25
    optional = True
    has_own_files = True
    in_terminal = True

    def take(self, fold: Fold) -> list[CurvePoint] | None:
        if fold.model.recipe.is_baseline or fold.model.is_optimistic or np.isnan(fold.scores).any():
            return None
        train = fold.train
        parts = nested_parts(train.target, train.groups, SHARES, stream(fold.seed, "learning curve"))
        points = []
        for rows in parts:
            scores = _scores_after_training_on(train[rows], fold) if fold.repeat < REPEATS else None
            points.append(_point(train[rows], scores, fold))
        return [*points, _point(train, fold.scores, fold)]

    def table(self, evaluation: Evaluation) -> pd.DataFrame | None:
        by_repeat = taken_by_repeat(evaluation, self.name)
        metric = METRICS[evaluation.dataset.target.lead_metric]
        rows = []
        for position, share in enumerate([*SHARES, 1.0]):
            repeats = []
            sizes = []
            for repeat, folds in by_repeat.items():
                points = [fold[position] for fold in folds]
                if all(point["scores"] is not None for point in points):
                    repeats.append(_cases(evaluation, repeat, np.concatenate([point["scores"] for point in points])))
                    sizes += [point["people"] for point in points]
            if not repeats:
                continue
            estimate = evaluation.uncertainty(repeats).measured(metric)
            has_interval = not evaluation.mixes_people
            row = {
                "share": share,
                "people": np.mean(sizes),
                "metric": metric.name,
                "score": estimate.value,
                "low": estimate.low if has_interval else np.nan,
                "high": estimate.high if has_interval else np.nan,
            }
            rows.append(row)
        return pd.DataFrame(rows).dropna(subset="score") if rows else None

    def blocks(self, results: Results) -> Iterator[Block]:
        for drawn in drawn_from(results, self.name):
            models = drawn.featured_first
            first_curve = drawn.featured.rows(self.name)
            shown = column(first_curve["metric"].iloc[0])
            unit = "people" if drawn.scenario.level == "person" else "rows"
            yield _curve_table(models, shown, unit)
            yield _figure(drawn, shown, unit)
            if first_curve["low"].notna().any():
                yield _people_table(models, shown)


def _point(train: Sample, scores: Array | None, fold: Fold) -> CurvePoint:
    size = len(np.unique(train.people)) if fold.level == "person" else len(train)
    return {"people": size, "scores": scores}


def _scores_after_training_on(train: Sample, fold: Fold) -> Array | None:
    """The whole recipe is run again, with its scaling, selection and tuning. None if the people are too few for it."""
    if not len(train):
        return None
    if isinstance(train.target, Classes):
        has_class = train.target.counts_by(renumber(train.groups)) > 0
        if has_class.sum(axis=0).min() < _FEWEST_OF_A_CLASS:
            return None
    elif len(np.unique(train.groups)) < _FEWEST_FOR_A_NUMBER:
        return None
    recipe = fold.model.table_model.for_scores_only()
    try:
        scores = trainer.fit(recipe, train, fold.seed).usable().pipeline.scores(fold.test.X)
    except InputError:
        return None
    return scores if np.isfinite(scores).all() else None


def _cases(evaluation: Evaluation, repeat: int, scores: Array) -> Cases:
    """A repeat's cases at the main level, with other scores for their recordings."""
    real = evaluation.cases["recording"][repeat]
    recordings = replace(real, scores=scores, predicted=real.target.best_guess(scores), probabilities=None)
    return recordings.as_people() if evaluation.level == "person" else recordings


def _curve_table(models: list[ModelResults], shown: ResultColumn, unit: str) -> Table:
    sizes = pd.concat([model.rows("learning_curve") for model in models]).groupby("share")["people"].mean()
    rows = []
    for model in models:
        scores = model.rows("learning_curve").set_index("share")["score"].reindex(sizes.index)
        rows.append([model.full_name, *(shown.text(score) for score in scores)])
    note = (
        f"Each model was trained again on a part of each fold's training {unit}, and tested on the same test folds. "
        "The last column is the run's own score."
    )
    title = f"Learning curve: {shown.in_sentence} by the number of training {unit}{shown.in_units}"
    return Table(title, ["Model", *(f"{size:,.0f}" for size in sizes)], rows, [note])


def _figure(drawn: Drawn, shown: ResultColumn, unit: str) -> Figure:
    caption = f"The held-out {shown.in_sentence} against the number of training {unit}{drawn.caption_end}"
    if drawn.featured.rows("learning_curve")["low"].notna().any():
        caption += f" The band is the 95% interval of {drawn.featured.full_name}."
    curves = {model.full_name: model.rows("learning_curve") for model in drawn.featured_first}
    looks = [look_of(model) for model in drawn.featured_first]
    chance = chance_of(drawn.scenario, drawn.featured.rows("learning_curve")["metric"].iloc[0])
    data = {"curves": curves, "looks": looks, "chance": chance, "x": f"Training {unit}", "shown": shown}
    return Figure(drawn.scenario.file_stem("learning_curve"), caption, _draw, data)


def _draw(
    canvas: Canvas,
    curves: dict[str, pd.DataFrame],
    looks: list[Look],
    chance: float | None,
    x: str,
    shown: ResultColumn,
) -> None:
    """A dot at each size that was tried. The first curve has its interval as a band."""
    canvas.set_size_inches(5, 3)
    axes = canvas.subplots()
    lines = []
    for curve, look in zip(curves.values(), looks, strict=True):
        lines += axes.plot(curve["people"], shown.scale * curve["score"], marker="o", markersize=4, **look)
    first = next(iter(curves.values()))
    lows, highs = shown.scale * first[["low", "high"]].to_numpy().T
    axes.fill_between(first["people"], lows, highs, color=lines[0].get_color(), alpha=0.15, linewidth=0)
    axes.set(xlabel=x, ylabel=shown.axis_label)
    axes.set_xlim(left=0)
    names = list(curves)
    if chance is not None:
        lines.append(axes.axhline(shown.scale * chance, **CHANCE_LINE))
        names.append("chance")
    legend(canvas, lines, names)


def _people_table(models: list[ModelResults], shown: ResultColumn) -> Table:
    facts = models[0].scenario.data
    census = facts.cohort or facts
    class_sizes = census.people or census.rows
    now = census.distinct_people or sum(class_sizes)
    rows = []
    for model in models:
        whole = model.rows("learning_curve").iloc[-1]
        width = whole["high"] - whole["low"]
        if whole["metric"] == "auc":
            growths = [growth_for_auc(whole["score"], width, 2 * margin, class_sizes) for margin in AUC_MARGINS]
        else:
            growths = [growth_for_mean(width, 2 * margin * whole["score"]) for margin in RELATIVE_MARGINS]
        rows.append([model.full_name, f"±{shown.text(width / 2)}", *(_roughly(now * growth) for growth in growths)])

    if shown.is_percent:
        headings = [f"±{100 * margin:g} points" for margin in AUC_MARGINS]
    else:
        headings = [f"±{margin:.0%}" for margin in RELATIVE_MARGINS]
    unit = "people" if census.people else "rows"
    whose = "outside cohort" if facts.cohort else "whole study"
    note = (
        f"The size of the {whose} at which the 95% interval would be this wide. It is a rough guide, which assumes "
        f"{unit} like these, the same split and the same {shown.in_sentence}."
    )
    if not shown.is_percent:
        note += f" The percentages are shares of the {shown.in_sentence}."
    title = f"About how many {unit} a narrower interval of the {shown.in_sentence} needs"
    return Table(title, ["Model", f"With {now:,}", *headings], rows, [note])


def _roughly(count: float) -> str:
    """Two significant digits."""
    if not isfinite(count) or count < 1:
        return UNDEFINED
    digits = min(0, 1 - floor(log10(count)))
    return f"{round(count, digits):,.0f}"
