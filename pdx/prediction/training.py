"""Training the one model of a model file."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from pdx.config import ModelConfig
from pdx.core.arrays import Array, derive
from pdx.core.spec import Settings, located
from pdx.data import DataSpec, Frames, hashed_pairs, load
from pdx.errors import InputError
from pdx.models import trainer
from pdx.models.base import Model
from pdx.models.pretrained import Pretrained
from pdx.models.sample import Sample
from pdx.models.sklearn.saving import storable
from pdx.models.stored import to_tree
from pdx.models.training import preprocessing
from pdx.models.training.fusion import Fused
from pdx.models.training.pipeline import Pipeline
from pdx.models.training.preprocessing import Select
from pdx.prediction import privacy
from pdx.store.model_file import TrainedModel, TrainingRecord, table_hash
from pdx.studies.loaded import census_of


def check_savable(model: ModelConfig) -> None:
    recipe = model.table_model
    if isinstance(recipe, Pretrained):
        raise InputError(f"{model.name} is already trained. Give --model the name of a model, such as `auto`")
    if model.inputs != "features" or recipe.model == "covariates":
        raise InputError(
            f"a model file scores the features alone, and {model.name} learns from other columns. "
            "Choose another model, and make those columns features with --keep"
        )
    if model.stop_on_test or model.targets:
        key = "stop_on_test" if model.stop_on_test else f"{model.error}s"
        raise InputError(f"with `{key}`, {model.name} is stopped by a rule that only a run can apply. Remove that key")
    if recipe.plugin_references():
        raise InputError("a model file holds plain arrays, so it cannot hold your own code. Use a built-in function")


def train(recipe: Model, spec: DataSpec, frames: Frames, seed: int, keep_training_rows: bool) -> TrainedModel:
    """The very model that a run trains for an outside cohort, so it has that fit's seed and its one BLAS thread."""
    if recipe.is_baseline:
        recipe = recipe.model_copy(update={"threshold": None})  # it has no scores to cut
    dataset = load(spec, frames)
    sample = Sample.of(dataset)
    with located(spec.path), threadpool_limits(1):
        recipe.check_target(sample.target)
        fit = trainer.fit(recipe.for_scores_only(), sample, derive(seed, "fit", 0, 0)).usable()

    # What cannot be saved is refused before the decision, which may need five further fits.
    pipeline, holds_rows = _storable(fit.pipeline, sample.X, recipe.settings() | fit.chosen)
    to_tree(pipeline)
    if holds_rows and not keep_training_rows:
        raise privacy.refusal(recipe)
    with located(spec.path), threadpool_limits(1):
        fit = trainer.decided(recipe, fit, sample)
    pipeline = replace(pipeline, decision=fit.pipeline.decision)

    used = np.arange(len(dataset.features))
    if fit.selected is not None and not sample.has_parts:
        used = fit.selected
        pipeline = _on_selected_columns(pipeline, used, sample, fit.chosen.get("scale", recipe.scale))
    notices = [f"{notice[0].upper()}{notice[1:]}." for notice in fit.notices]
    record = TrainingRecord(
        census=census_of(dataset), table_sha256=table_hash(sample.X[:, used]), holds_rows=holds_rows
    )
    schema = privacy.blurred(dataset.schema.needing_only(used.tolist()))
    return TrainedModel(
        schema=replace(schema, row_pairs=hashed_pairs(dataset.X[:, used], dataset.groups)),
        pipeline=pipeline,
        settings={key: _plain(value) for key, value in (recipe.settings() | fit.chosen).items()},
        labels=dataset.target.names,
        notes=(*dataset.notes, *notices),
        training=record,
    )


def _storable(pipeline: Pipeline, X: Array, settings: Settings) -> tuple[Pipeline, bool]:
    """The pipeline as a file can hold it, and whether it holds any of the training rows X."""
    fused = pipeline.learner
    if not isinstance(fused, Fused):
        pipeline = replace(pipeline, learner=storable(pipeline.learner, pipeline.transform(X)))
        return pipeline, privacy.holds_rows(settings, pipeline, X)
    parts = [_storable(member.pipeline, X[member.rows_of(X)], settings) for member in fused.members]
    members = [replace(member, pipeline=own) for member, (own, _) in zip(fused.members, parts, strict=True)]
    return replace(pipeline, learner=replace(fused, members=tuple(members))), any(holds for _, holds in parts)


def _on_selected_columns(pipeline: Pipeline, selected: Array, sample: Sample, scale: preprocessing.Scaling) -> Pipeline:
    """The same model as a function of these columns alone. Each step before the selection treats columns apart."""
    position, select = next((at, step) for at, step in enumerate(pipeline.steps) if isinstance(step, Select))
    sources = preprocessing.source_columns(pipeline.steps[:position], sample.X.shape[1])
    remaining = np.flatnonzero(np.isin(sources, selected))
    text_columns = tuple(np.flatnonzero(np.isin(selected, sample.text_columns)).tolist())
    steps, _ = preprocessing.learn_steps(sample.X[:, selected], text_columns, scale)
    # A text column may have only some of its indicators selected.
    steps.append(Select(remaining.searchsorted(select.columns)))
    return replace(pipeline, steps=(*steps, *pipeline.steps[position + 1 :]))


def _plain(setting: object) -> object:
    """Settings are saved for the record, so an object among them is saved by the name of its class."""
    if isinstance(setting, dict):
        return {str(key): _plain(value) for key, value in setting.items()}
    if isinstance(setting, list | tuple):
        return [_plain(value) for value in setting]
    if isinstance(setting, str | int | float | np.generic | None):
        return setting
    return type(setting).__name__
