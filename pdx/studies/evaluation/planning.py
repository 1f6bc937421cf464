"""The evaluation study: data × split × model, checked and cut into tasks.

A task's content never depends on the number of jobs or on the back end.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha256

from pdx.analyses.base import Analysis, chosen_by
from pdx.config import Config, ModelConfig
from pdx.config.schema import Report
from pdx.core import machine
from pdx.core.arrays import Array
from pdx.core.spec import located
from pdx.core.targets import Classes
from pdx.data import Dataset
from pdx.engine.tasks import Task
from pdx.errors import InputError
from pdx.models.shared_fits import labellings_at_once
from pdx.statistics.metrics import METRICS, Metric, metrics_for
from pdx.store.manifest import Entry
from pdx.studies.convergence import ConvergenceStudy
from pdx.studies.evaluation.folds import Batch, train_and_test
from pdx.studies.evaluation.scenarios import Scenario
from pdx.studies.evaluation.shuffles import Shuffles, train_and_test_shuffles

MOST_FITS = 2_000_000
_CELLS_IN_A_TASK = 2**21
"""What a task may hold in all its training sets together."""
_LABELS_IN_A_TASK = 2**18
"""Of all its shuffles together. Each is scored at many ridges."""
_WORKING_COPIES = 3


@dataclass(frozen=True)
class Plan:
    """One model of the config in one scenario."""

    entry: Entry
    model: ModelConfig
    scenario: Scenario
    report: Report
    analyses: list[Analysis]
    metrics: dict[str, Metric]
    folds: list[tuple[int, int]]
    """The repeat and the fold of each fit."""
    tasks: list[Task]
    memory: float
    """How many numbers one fit holds."""
    is_headline: bool


def plan(config: Config, scenarios: Iterable[Scenario], sources: dict[str, bytes]) -> list[Plan]:
    """Every split is drawn and every size is checked here, before any work."""
    plans: list[Plan] = []
    fits_left = MOST_FITS
    for number, scenario in enumerate(scenarios):
        with located(scenario.dataset.name):
            folds, splits_hash = _checked_folds(scenario, fits_left // len(config.models))
            needs = [_memory_need(model, scenario.dataset) for model in config.models]
        fits_left -= len(folds) * len(config.models)
        task = scenario.dataset.target.task
        analyses = [one for one in chosen_by(config.report, task) if one.on_shuffles == scenario.is_permutation]
        for analysis in analyses:
            analysis.check(scenario.dataset)
        metrics = _metrics(config, scenario)
        models = _models_to_run(config, scenario)
        trainers = {index: _trainer(index, models) for index in models}
        combined = {trainers[index] for index, model in models.items() if model.inputs == "both"}

        tasks: dict[int, list[Task]] = {}
        for index in dict.fromkeys(trainers.values()):
            saved = scenario.data.pipelines.get(models[index].name)
            batch = Batch(models[index], [], config.report, analyses, sources, scenario.level, index in combined, saved)
            tasks[index] = _tasks(f"{number}-{index}", batch, folds, scenario)
        for index, model in models.items():
            entry = _entry(index, model, scenario, splits_hash)
            own_tasks = tasks[trainers[index]]
            plans.append(
                Plan(
                    entry,
                    model,
                    scenario,
                    config.report,
                    analyses,
                    metrics,
                    folds,
                    own_tasks,
                    needs[index],
                    index == config.headline,
                )
            )
    return plans


def _metrics(config: Config, scenario: Scenario) -> dict[str, Metric]:
    metrics = metrics_for(
        scenario.dataset.target.task,
        probabilities=config.has_probabilities,
        covariates=any(model.inputs == "covariates" for model in config.models)
        or scenario.dataset.covariates.of_people().count > 0,
        prevalence=config.report.prevalence,
        states=scenario.dataset.share_with_states > 0,
    )
    if scenario.is_permutation:  # only the report's metric is tested, so the costly others are left out
        return {name: one for name, one in metrics.items() if one.needs is None or name == config.report.metric}
    return metrics


def _models_to_run(config: Config, scenario: Scenario) -> dict[int, ModelConfig]:
    """By their place in the config. Shuffles test the features alone, and need no probabilities."""
    if not scenario.is_permutation:
        return dict(enumerate(config.models))
    models = {index: model for index, model in enumerate(config.models) if model.inputs == "features"}
    if METRICS[config.report.metric].needs != "probabilities":
        for index, model in models.items():
            models[index] = model.model_copy(update={"recipe": model.recipe.model_copy(update={"calibrate": None})})
    return models


def _trainer(index: int, models: dict[int, ModelConfig]) -> int:
    """The model whose fits this one uses. A model with the covariates shares those of the same model without them."""
    if models[index].inputs == "both":
        for other, model in models.items():
            is_plain = model.inputs == "features" and not model.targets and not model.stop_on_test
            if is_plain and model.recipe == models[index].recipe:
                return other
    return index


def _tasks(name: str, batch: Batch, folds: list[tuple[int, int]], scenario: Scenario) -> list[Task]:
    if at_once := _shuffles_at_once(batch, scenario):
        return _shuffle_tasks(name, batch, at_once, len(folds), scenario)
    size = _batch_size(batch.model, scenario.dataset)
    tasks = []
    for first in range(0, len(folds), size):
        part = replace(batch, folds=folds[first : first + size])
        tasks.append(Task(f"{name}-{first}", train_and_test, scenario.resampling, part, len(part.folds)))
    return tasks


def _shuffles_at_once(batch: Batch, scenario: Scenario) -> int:
    """How many shuffles can share their fitting in one task. It is 0 where each fit must be made and seen."""
    model = batch.model
    is_watched = (
        model.targets or model.stop_on_test or any(type(one).take is not Analysis.take for one in batch.analyses)
    )
    if scenario.resampling.kept_folds is None or is_watched or scenario.resampling.sample.has_parts:
        return 0
    target = scenario.dataset.target
    affordable = max(1, _LABELS_IN_A_TASK // (len(target) * target.outputs))
    return min(labellings_at_once(model.table_model), affordable)


def _shuffle_tasks(name: str, batch: Batch, at_once: int, fits: int, scenario: Scenario) -> list[Task]:
    repeats = range(scenario.resampling.repeats)
    tasks = []
    for first in repeats[::at_once]:
        part = Shuffles(batch.model.table_model, repeats[first : first + at_once], batch.sources)
        size = len(part.repeats) * fits // len(repeats)
        tasks.append(Task(f"{name}-{first}", train_and_test_shuffles, scenario.resampling, part, size))
    return tasks


def _entry(index: int, model: ModelConfig, scenario: Scenario, splits_hash: str) -> Entry:
    return Entry(
        model=model.name + scenario.suffix,
        row=index,
        data=scenario.dataset.name,
        split=scenario.split_name,
        by=scenario.split.by,
        shuffled=scenario.split.shuffle_diagnoses,
        level=scenario.level,
        one_recording_each=scenario.one_recording_each,
        repeats=scenario.resampling.repeats,
        splits=splits_hash,
    )


def _batch_size(model: ModelConfig, dataset: Dataset) -> int:
    # Such fits are made one at a time, so a task of several would gain nothing.
    if model.targets or model.recipe.tune or dataset.speech_tasks or dataset.schema.measure_sets:
        return 1
    wanted = model.table_model.batch_size()
    return min(wanted, max(1, _CELLS_IN_A_TASK // dataset.X.size))


def _memory_need(model: ModelConfig, dataset: Dataset) -> float:
    rows = len(dataset.target)
    outputs = dataset.target.outputs
    features = sum(len(feature.levels) or 1 for feature in dataset.features)
    need = machine.require(
        _WORKING_COPIES * rows * features,
        f"a table of {rows:,} rows and {features:,} encoded features",
        "Use --drop on columns that you can spare, first on text with many values",
    )
    need += model.table_model.check_size(rows, features, outputs)
    if model.recipe.has_solver:
        need += ConvergenceStudy.of(model).check_size(model.table_model.unknowns(features), outputs)
    return need


def _checked_folds(scenario: Scenario, most: int) -> tuple[list[tuple[int, int]], str]:
    """Every repeat and fold, and their hash."""
    repeats = scenario.resampling.repeats
    # The measurements are left out, so that runs on the same people can be compared whatever their columns.
    who = scenario.dataset.people_sha256 if scenario.level == "person" else scenario.dataset.rows_sha256
    digest = sha256(who.encode())
    digest.update(scenario.resampling.sample.groups.astype("<i4").tobytes())
    folds: list[tuple[int, int]] = []
    for repeat in range(repeats):
        if repeat == 0 or scenario.resampling.kept_folds is None:
            target, fold_of_row = scenario.resampling.draw(repeat)
            digest.update(target.to_bytes())
            digest.update(fold_of_row.astype("<i4").tobytes())
            count = int(fold_of_row.max()) + 1
        if len(folds) + count * (repeats - repeat) > most:
            raise InputError(f"a run may train at most {MOST_FITS:,} models. Use fewer repeats, folds or permutations")
        if isinstance(target, Classes) and not scenario.split.shuffle_diagnoses and not scenario.data.model_files:
            _check_every_class_trains(target, fold_of_row)
        folds += [(repeat, fold) for fold in range(count)]
    return folds, digest.hexdigest()[:16]


def _check_every_class_trains(target: Classes, fold_of_row: Array) -> None:
    counts = target.counts_by(fold_of_row + 1)  # the rows that only train come first
    tested_counts = counts[1:]
    is_all_in_one_fold = (tested_counts == counts.sum(axis=0)).any(axis=0)
    if is_all_in_one_fold.any():
        raise InputError(
            f"a training set would have no row of class {target.names[is_all_in_one_fold.argmax()]!r}, which has too "
            "few people. Each class needs at least two: add some, or merge classes with --positive or --negative"
        )
