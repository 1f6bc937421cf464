"""The work of one task: train on each fold's training rows, and only then score its test rows."""

from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from pdx.analyses.base import Analysis, Fold
from pdx.config.schema import Inputs, ModelConfig, Report
from pdx.core import registry
from pdx.core.arrays import Array
from pdx.core.pooling import Pooling
from pdx.models import trainer
from pdx.models.fit import Fit, HeldOut
from pdx.models.sample import Sample
from pdx.models.second_stage import with_covariates
from pdx.models.training.pipeline import Decision, Pipeline
from pdx.store.manifest import Level
from pdx.studies.convergence import ConvergenceStudy, stopped_on_test
from pdx.studies.evaluation.resampling import Resampling
from pdx.studies.records import FitRecord, record_of


@dataclass(frozen=True)
class Batch:
    """Some folds of one model."""

    model: ModelConfig
    folds: list[tuple[int, int]]
    """The repeat and the fold of each."""
    report: Report
    analyses: list[Analysis]
    sources: dict[str, bytes]
    """The user's own Python files."""
    level: Level
    with_covariates: bool
    """Also answer from each fit's scores together with the covariates."""
    saved: Pipeline | None = None
    """That of a model file, in place of any training."""


Answers = dict[str, Array]
"""For test rows: `scores`, `predicted` and any `probabilities`, and the last two again with `person_` before them.

A model that fuses speech tasks also gives each row's `weights` in its person's score.
"""


class Tested(TypedDict):
    """What a task gives back. Its answers run through its folds, one after another."""

    fits: list[FitRecord]
    answers: Answers
    with_covariates: Answers
    """Those of the same fits together with the covariates, where the batch asks for them."""


def train_and_test(resampling: Resampling, batch: Batch) -> Tested:
    model = batch.model
    whole = _with_inputs(resampling.sample, model.inputs)
    draws = {repeat: resampling.draw(repeat) for repeat in {repeat for repeat, _ in batch.folds}}
    trains = []
    tests = []
    for repeat, fold in batch.folds:
        target, fold_of_row = draws[repeat]
        sample = replace(whole, target=target)
        is_tested = fold_of_row == fold
        trains.append(sample[resampling.training_rows(target, fold_of_row, repeat, fold)])
        tests.append(sample[is_tested])
    seeds = [resampling.fit_seed(repeat, fold) for repeat, fold in batch.folds]

    records = []
    answers = []
    combined = []
    with registry.pinned(batch.sources), np.errstate(all="ignore"):
        if batch.saved:
            fits = [Fit(batch.saved, held_out=_nobody_held_out)]
        elif model.table_model.reads_test_rows:
            fits = [trainer.fit_by_test(model.table_model, *fold) for fold in zip(trains, tests, seeds, strict=True)]
        else:
            fits = trainer.fit_many(model.table_model, trains, seeds, solve=ConvergenceStudy.of(model).solve)
        for fit, train, test, seed, (repeat, _) in zip(fits, trains, tests, seeds, batch.folds, strict=True):
            if model.stop_on_test:
                fit = stopped_on_test(fit, test)
            finished = Fold(model, batch.report, fit, train, test, _scores(fit, test.X), seed, repeat, batch.level)
            records.append(_record(finished, batch.analyses if model.inputs == "features" else []))
            answers.append(_answers(fit.pipeline.decision, finished.scores, finished))
            if batch.with_covariates:
                combined.append(_answers_with_covariates(finished))
    return Tested(fits=records, answers=joined(answers), with_covariates=joined(combined))


def _nobody_held_out() -> HeldOut:
    raise TypeError("a model file has no training rows to hold out")


def _with_inputs(sample: Sample, inputs: Inputs) -> Sample:
    if inputs in ("features", "both"):
        return sample
    covariates = sample.covariates.of_people() if inputs == "covariates" else sample.covariates.of_recording()
    sample = replace(sample, text_columns=covariates.text_columns, measure_sets=())
    if inputs == "conditions" and sample.speech_tasks:
        # Each task gets its own model, as the voice does, or a fault in one task would be lost among the others.
        return replace(sample, X=np.column_stack([covariates.values, sample.X[:, -1]]))
    return replace(sample, X=covariates.values, speech_tasks=())


def _answers(decision: Decision, scores: Array, fold: Fold) -> Answers:
    pooling = fold.fit.pipeline.weighing(Pooling.of(fold.test.target, fold.test.people), fold.test.X)
    answers = {
        "scores": scores,
        "predicted": decision.predict(scores),
        "person_predicted": decision.predict(scores, pooling),
    }
    if pooling.weights is not None:
        answers["weights"] = pooling.weights
    if hasattr(decision, "probabilities"):
        answers["probabilities"] = decision.probabilities(scores)
        answers["person_probabilities"] = decision.probabilities(scores, pooling)
    return answers


def _answers_with_covariates(fold: Fold) -> Answers:
    if np.isnan(fold.scores).any():
        return _answers(fold.fit.pipeline.decision, fold.scores, fold)
    scores, decision = with_covariates(fold.model.table_model, fold.fit, fold.train, fold.test, fold.scores, fold.seed)
    return _answers(decision, scores, fold)


def joined(answers: list[Answers]) -> Answers:
    """The arrays that every part has, each joined into one."""
    names = [name for name in (answers[0] if answers else {}) if all(name in part for part in answers)]
    return {name: np.concatenate([part[name] for part in answers]) for name in names}


def _scores(fit: Fit, X: Array) -> Array:
    """All of a fold's scores count, or none does."""
    scores = fit.pipeline.scores(X)
    return scores if np.isfinite(scores).all() else np.full_like(scores, np.nan)


def _record(fold: Fold, analyses: list[Analysis]) -> FitRecord:
    record = record_of(fold, analyses)
    record["numbers"] |= {"train_rows": len(fold.train), "test_rows": len(fold.test)}
    if np.isnan(fold.scores).any() and not fold.fit.has_diverged:
        record["notices"].append("the scores were not finite, so nothing was scored")
    return record
