"""A whole run: load the data, plan the tasks, do those that are not yet saved, and publish the result folder."""

import logging
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from pdx import models
from pdx.analyses.base import ANALYSES
from pdx.config import Config, paths, yaml
from pdx.core import machine
from pdx.data import Frames
from pdx.engine import local, provenance, workers
from pdx.engine.tasks import Progress, perform_all
from pdx.errors import InputError, unknown
from pdx.reports import pages
from pdx.store.manifest import Manifest, SavedConfig, write_manifest
from pdx.store.results import Results
from pdx.store.workspace import RESULTS, Workspace, claim, default_folder
from pdx.studies import evaluation, model_files, recovery
from pdx.studies.convergence import check_budgets
from pdx.studies.inputs import inputs_hash
from pdx.studies.loaded import LoadedData
from pdx.studies.recordings import Measurer

_LOG = logging.getLogger("pdx")


def check(config: Config) -> None:
    """Refuse what a config alone cannot know to be wrong."""
    check_budgets(config.models)
    optional = [name for name, analysis in ANALYSES.items() if analysis.optional]
    for name in config.report.show:
        if name not in optional:
            raise InputError(f"{config.name}: report.show: {unknown('part', name, optional)}")
    usual = [name for name, analysis in ANALYSES.items() if analysis.can_be_hidden and not analysis.optional]
    for name in config.report.hide:
        if name not in usual:
            raise InputError(f"{config.name}: report.hide: {unknown('part', name, usual)}")


def load_tables(config: Config, measurer: Measurer, frames: Frames | None = None) -> list[LoadedData]:
    if config.scores_files:
        return [model_files.load_for(config.models, spec, frames, measurer) for spec in config.data]
    return [LoadedData.load(spec, frames, measurer) for spec in config.data]


def run(
    config: Config,
    out: Path | None,
    *,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    say: Callable[[str], None] = _LOG.warning,
    tables: list[LoadedData] | None = None,
) -> Results:
    """Run a config into the folder `out`, or into a default one. Only with `overwrite` does it replace another run.

    `say` is told if the default folder is not the usual one. `tables` are the config's, if they are already read.
    """
    check(config)
    if config.problem:
        study = recovery.prepare(config)
    else:
        tables = tables or load_tables(config, Measurer(jobs, scheduler))
        study = evaluation.prepare(config, tables)
    config = study.config
    jobs = _jobs_that_fit(jobs or local.cores(), study.memory)

    chooses_folder = out is None and not overwrite
    out = out or RESULTS / config.name
    inputs = inputs_hash(config, study.identity, study.sources, out)
    if chooses_folder:
        choice = default_folder(config.name, inputs)
        if choice.note:
            say(choice.note)
        out = choice.folder
        config = config.model_copy(update={"name": out.name})

    task = study.data[0].task if study.data else "regression"
    saved_config = paths.saved(config, out)
    files = tables[0].model_files if tables else {}
    settings = [file.settings for file in files.values()] or saved_config["models"]
    manifest = Manifest(
        config=SavedConfig.model_validate(saved_config),
        data=study.data,
        problem=study.cases[0] if study.cases else None,
        further_cases=study.cases[1:],
        own_code={paths.portable(file, out): sha256(source).hexdigest() for file, source in study.sources.items()},
        versions=provenance.versions(),
        models=[models.describe(model, task) for model in settings],
        model_files=files,
        entries=study.entries,
        notices=[],
        tables={},
        inputs=inputs,
    )
    # Saved work is reused only for the same inputs, and the same code, libraries and splits.
    work_key = sha256(manifest.model_dump_json(include={"versions", "entries"}).encode()).hexdigest()[:12]
    workspace = Workspace(out, inputs, work_key, overwrite=overwrite)
    with claim(workspace), workers.kept():
        perform_all(study.tasks, workspace, jobs=jobs, scheduler=scheduler, progress=progress or _no_progress)
        study.write_tables(workspace, manifest)
        (workspace.draft / "config.yaml").write_text(yaml.dump(saved_config), encoding="utf-8")
        write_manifest(workspace.draft, manifest)
        pages.write(Results(workspace.draft), jobs)
        write_manifest(workspace.draft, manifest, with_hashes=True)  # again, to list the report's files
    return Results(out)


def _jobs_that_fit(wanted: int, numbers_per_job: float) -> int:
    fitting = int(machine.spare_numbers() / numbers_per_job)
    return min(wanted, max(1, fitting))


def _no_progress(done: int, total: int) -> None:
    pass
