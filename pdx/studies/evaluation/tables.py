"""From an evaluation's finished tasks to its CSV files: predictions, fits, the summary and comparisons."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, product
from typing import Any

import numpy as np
import pandas as pd

from pdx.core.arrays import Array
from pdx.statistics.cases import Cases
from pdx.statistics.intervals import Estimate, Nesting
from pdx.statistics.metrics import Metric, measure
from pdx.statistics.significance import paired_difference
from pdx.store import sheets
from pdx.store.manifest import Manifest
from pdx.store.results import Estimates, write_estimates
from pdx.store.workspace import Workspace
from pdx.studies.evaluation.outcome import Outcome, gather
from pdx.studies.evaluation.planning import Plan
from pdx.studies.records import COUNTS, DraftTables, fits_table, numbers_of, summary_row

_ROWS_AT_ONCE = 2**20
_MISSING = -1
"""The code of a missing value in a pandas Categorical."""


def write_tables(plans: list[Plan], workspace: Workspace, manifest: Manifest) -> None:
    datasets = {plan.entry.data: plan.scenario.dataset for plan in plans}
    subjects = {name: pd.Categorical(dataset.subjects) for name, dataset in datasets.items()}
    many_classes = [dataset.target.names for dataset in datasets.values() if dataset.target.outputs > 1]
    score_columns = list(dict.fromkeys(name for names in many_classes for name in names))

    tables = DraftTables(workspace, manifest)
    estimates = {}
    manifest.tables["predictions"] = 0
    with (workspace.draft / "predictions.csv").open("wb") as predictions_file:
        for plan in plans:  # one at a time, so that only one model's predictions are in memory
            model = plan.entry.model
            outcome = gather(plan, [workspace.load(task.key) for task in plan.tasks])
            if not plan.scenario.is_permutation:
                estimates[model] = _estimates(outcome)
                fits = _fits(outcome)
                tables.add("fits", fits, model)
                tables.add("summary", _summary(outcome, fits, estimates[model]), model)
                tables.add("repeats", outcome.evaluation.by_repeat(), model)
                tables.add_notices(model, outcome.records)
                predictions = _predictions(outcome, subjects[plan.entry.data], score_columns)
                manifest.tables["predictions"] += sheets.write(predictions_file, predictions)
            tables.add_analyses(plan.analyses, outcome.evaluation)

    levels = {plan.entry.model: plan.entry.level for plan in plans if not plan.scenario.is_permutation}
    write_estimates(workspace.draft, {model: own[levels[model]] for model, own in estimates.items() if own})
    first = plans[0]
    if any(analysis.name == "comparisons" for analysis in first.analyses):
        tables.add("comparisons", _comparisons(plans, estimates))
    for analysis in first.analyses:
        tables.add(analysis.file_stem, analysis.table_of_data(first.scenario.dataset, first.scenario.data.in_cohort))
    tables.write()


def _predictions(outcome: Outcome, subjects: pd.Categorical, score_columns: list[str]) -> Iterator[pd.DataFrame]:
    """In parts of bounded size. `score_columns` are the classes of every table in the run that has more than two."""
    scenario = outcome.plan.scenario
    classes = scenario.dataset.target.names
    run_has_probabilities = any(metric.needs == "probabilities" for metric in outcome.plan.metrics.values())
    step = max(1, _ROWS_AT_ONCE // len(outcome.repeats[0].rows))
    for first in range(0, len(outcome.repeats), step):
        repeats = outcome.repeats[first : first + step]
        rows = np.concatenate([repeat.rows for repeat in repeats])
        labels = np.concatenate([repeat.recordings.target.values for repeat in repeats])
        scores = np.concatenate([repeat.recordings.scores for repeat in repeats])
        predicted = np.concatenate([repeat.recordings.predicted for repeat in repeats])
        if classes:
            predicted[np.isnan(scores[:, 0])] = _MISSING
        columns = {
            "model": pd.Categorical.from_codes(np.zeros(len(rows), np.int8), [outcome.plan.entry.model]),
            "repeat": np.repeat(first + np.arange(len(repeats)), [len(repeat.rows) for repeat in repeats]),
            "fold": np.concatenate([repeat.recordings.folds for repeat in repeats]),
            "row": scenario.dataset.row_numbers[rows],
            "subject": subjects[scenario.dataset.people[rows]],
            "label": pd.Categorical.from_codes(labels, classes) if classes else labels,
            "score": scores.max(axis=1),
            "predicted": pd.Categorical.from_codes(predicted, classes) if classes else predicted,
        }
        if run_has_probabilities:
            columns["probability"] = np.concatenate([_probability(repeat.recordings) for repeat in repeats])
        if tasks := scenario.dataset.speech_tasks:
            columns["speech_task"] = pd.Categorical.from_codes(tasks.codes[rows], tasks.names)
            columns["weight"] = np.concatenate([repeat.recordings.pooling().shares() for repeat in repeats])
        by_class = dict(zip(classes, scores.T, strict=True)) if len(classes) > 2 else {}
        for name in score_columns:
            columns[f"score_{name}"] = by_class.get(name, np.nan)
        in_file_order = np.lexsort([columns["row"], columns["fold"], columns["repeat"]])
        yield pd.DataFrame(columns).take(in_file_order)


def _probability(cases: Cases) -> Array:
    """Of the positive class or, with more classes, of the predicted one."""
    if cases.probabilities is None:
        return np.full(len(cases), np.nan)
    if cases.classes.count == 2:
        return cases.probabilities[:, 1]
    return cases.probabilities[np.arange(len(cases)), cases.predicted]


def _fits(outcome: Outcome) -> pd.DataFrame:
    first = numbers_of(outcome.records, "train_rows", "test_rows")
    for analysis in outcome.plan.analyses:
        for name in analysis.fit_columns:
            taken = outcome.evaluation.taken[analysis.name]
            first[name] = np.array([values and values.get(name) for values in taken], float)

    level = outcome.plan.scenario.level
    tests = [cases for repeat in outcome.repeats for cases in repeat.cases_by_fold(level)]
    of_one_fold = [one for one in outcome.plan.metrics.values() if one.needs not in ("probabilities", "covariates")]
    return fits_table(outcome.evaluation, outcome.records, first, measure(tests, of_one_fold))


def _estimates(outcome: Outcome) -> dict[str, Estimates]:
    """By level, each metric with its interval. Shuffled diagnoses, and a model that never scored, have none."""
    scenario = outcome.plan.scenario
    # The commonest class scores what the fixed class sizes give, whoever the people are.
    is_certain = outcome.plan.model.shows_chance and scenario.dataset.target.task == "classification"
    by_level: dict[str, Estimates] = {}
    for level, metrics in outcome.evaluation.metrics.items():
        scored = outcome.evaluation.scored(level)
        if scenario.split.shuffle_diagnoses or not scored:
            continue
        means = pd.DataFrame(metrics).mean()
        if is_certain:
            by_level[level] = {name: Estimate.certain(mean, len(scenario.blocks)) for name, mean in means.items()}
        else:
            uncertainty = outcome.evaluation.uncertainty(scored)
            by_level[level] = {}
            for name, metric in outcome.plan.metrics.items():
                estimate = uncertainty.estimate(metric, means[name])
                by_level[level][name] = replace(estimate, nesting=_nesting(outcome, metric))
    return by_level


def _nesting(outcome: Outcome, metric: Metric) -> Nesting | None:
    """`X + covariates` is the `covariates` model with the score of X as one more input.

    That narrows a gain's interval only where the same people choose the input's weight and test it. On a cohort or a
    hold-out the weight is already fixed, and the error of the gain with it.
    """
    evaluation = outcome.evaluation
    tests_everyone = len(outcome.repeats[0].rows) == len(evaluation.dataset.target)
    if not metric.is_smooth or not tests_everyone or evaluation.mixes_people:
        return None
    family = evaluation.dataset.sha256
    if evaluation.model.inputs == "both":
        return Nesting(family, 1 if metric.higher_is_better else -1)
    if evaluation.model.inputs == "covariates" and evaluation.model.table_model.model == "covariates":
        return Nesting(family, 0)
    return None


def _summary(outcome: Outcome, fits: pd.DataFrame, estimates: dict[str, Estimates]) -> pd.DataFrame:
    evaluation = outcome.evaluation
    averaged = [name for analysis in outcome.plan.analyses for name in analysis.fit_columns]
    means_of_fits = fits[[*averaged, *COUNTS]].mean().to_dict()

    rows = []
    for level, metrics in evaluation.metrics.items():
        with_intervals = {} if evaluation.mixes_people else estimates.get(level, {})
        limits = {name: (estimate.low, estimate.high) for name, estimate in with_intervals.items()}
        unscored = sum(not cases.is_scored for cases in evaluation.cases[level])
        rows.append(summary_row(outcome.plan.entry, level, pd.DataFrame(metrics), unscored, limits) | means_of_fits)
    return pd.DataFrame(rows)


def _comparisons(plans: list[Plan], estimates: dict[str, dict[str, Estimates]]) -> pd.DataFrame:
    """`estimates` are by model and level. Without a baseline, the first model is the reference."""
    estimated = [plan for plan in plans if not plan.scenario.is_permutation and estimates[plan.entry.model]]
    rows = []
    for _, of_scenario in groupby(estimated, lambda plan: (plan.entry.data, plan.entry.split)):
        models = {plan.entry.model: plan.model for plan in of_scenario}
        references = [name for name, model in models.items() if model.is_reference] or [next(iter(models))]
        others = [model for model in models if model not in references]
        pairs = list(product(others, references))
        # The covariates alone are set against chance too.
        chance = [model for model in references if models[model].inputs == "features"]
        pairs += product([model for model in references if model not in chance], chance)
        for model, reference in pairs:
            for row in _differences(estimates[model], estimates[reference], max(len(others), 1)):
                rows.append({"model": model, "against": reference, **row})
    return pd.DataFrame(rows)


def _differences(own: dict[str, Estimates], reference: dict[str, Estimates], count: int) -> Iterator[dict[str, Any]]:
    for level, metric in product([level for level in own if level in reference], next(iter(own.values()))):
        difference = paired_difference(own[level][metric], reference[level][metric])
        if not np.isnan(difference.mean):
            yield {
                "level": level,
                "metric": metric,
                "difference": difference.mean,
                "low": difference.low,
                "high": difference.high,
                "p": difference.p,
                "p_corrected": np.minimum(count * difference.p, 1),
            }
