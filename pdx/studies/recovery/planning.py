"""The study of a `problem`: its cases × their instances × solver, checked and cut into tasks."""

from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np

from pdx.analyses.base import RECOVERY, chosen_by
from pdx.config import Config
from pdx.config.solvers import defaults_of
from pdx.core import machine, registry
from pdx.core.spec import located
from pdx.engine.tasks import Task
from pdx.errors import InputError, listing
from pdx.optim import kinds
from pdx.optim.costs import COSTS
from pdx.optim.inclusions.operator import OperatorProblem
from pdx.optim.inclusions.own import OwnInclusion
from pdx.optim.kinds import Case
from pdx.statistics.metrics import metrics_for
from pdx.store.files import file_hash
from pdx.store.manifest import Entry, ProblemFacts
from pdx.store.results import Signals
from pdx.studies.inputs import own_sources
from pdx.studies.prepared import Prepared
from pdx.studies.recovery.solves import AnyInstance, Setting, Solves, instance_seed, solve_and_score, try_out
from pdx.studies.recovery.tables import PlannedCase, write_tables

USUAL_INSTANCES = 5
MOST_SOLVES = 200_000
_NUMBERS_IN_SAVED_SIGNALS = 2**24
_WORKING_VECTORS = 40
"""About how many vectors of weights a solve holds, with its instance, its optimum and a block of iterates."""


def prepare(config: Config) -> Prepared:
    """The first instance of each case is built here, so that a fault in the problem stops the run before any work."""
    sources = own_sources(config)
    need = 0.0
    all_facts = []
    fingerprints = []
    all_given = []
    with registry.pinned(sources), registry.blaming_own_code():
        with located("problem"):
            repeats = _repeats(config)
        for case in config.problem:
            with located("problem"):
                first = case.instance(instance_seed(config.seed, 0))
                what = f"solving for {first.size:,} unknowns"
                need = max(need, machine.require(_WORKING_VECTORS * first.size, what, "Use a smaller one"))
                all_facts.append(_facts(config, case, first))
                fingerprints.append(_fingerprint(config, case, first))
                all_given.append(Signals(*first.given_signals(), recovered={}))
            try_out(config.models, case, first)
    config = _completed(config, all_facts, max(repeats))

    planned = []
    names = kinds.names_of(config.problem)
    for number, (case, name) in enumerate(zip(config.problem, names, strict=True)):
        facts = all_facts[number]
        setting = Setting(case, facts.metrics, config.seed, config.report, chosen_by(config.report, RECOVERY), sources)
        tasks = list(_tasks(config, setting, number, repeats[number], facts.signals_kept))
        entries = _entries(config, name, repeats[number], fingerprints[number])
        planned.append(PlannedCase(setting, entries, tasks, all_given[number]))
    return Prepared(
        config=config,
        sources=sources,
        identity=fingerprints,
        entries=[entry for case in planned for entry in case.entries],
        tasks=[task for case in planned for task in case.tasks],
        memory=need,
        write_tables=partial(write_tables, planned),
        cases=all_facts,
    )


def _entries(config: Config, case_name: str, repeats: int, fingerprint: str) -> list[Entry]:
    instances_hash = sha256(f"{fingerprint} {config.seed} {repeats}".encode()).hexdigest()[:16]
    suffix = f" ({case_name})" if len(config.problem) > 1 else ""
    return [
        Entry(
            model=model.name + suffix,
            row=index,
            data=case_name,
            split="1 instance" if repeats == 1 else f"{repeats:,} instances",
            by="instance",
            shuffled=False,
            level="instance",
            repeats=repeats,
            splits=instances_hash,
        )
        for index, model in enumerate(config.models)
    ]


def _repeats(config: Config) -> list[int]:
    """For each case. Copies of one instance would pass for independent evidence, and tuning on them would see what is
    reported.
    """
    repeats = config.repeats or USUAL_INSTANCES
    are_random = [case.is_random for case in config.problem]
    if not all(are_random) and any(model.recipe.tune for model in config.models):
        raise InputError("it has one instance only, and `tune` needs separate ones. Sweep a list of values instead")
    if not any(are_random) and config.repeats not in (None, 1) and not isinstance(config.problem[0], OwnInclusion):
        raise InputError("nothing in it is random, so all its instances are the same. Remove `repeats`")
    of_cases = [repeats if is_random else 1 for is_random in are_random]
    if sum(of_cases) * len(config.models) > MOST_SOLVES:
        raise InputError(f"a run may have at most {MOST_SOLVES:,} solves. Use fewer repeats or models")
    return of_cases


def _facts(config: Config, case: Case, first: AnyInstance) -> ProblemFacts:
    facts = ProblemFacts(
        kind=case.kind,
        description=case.describe(),
        unknowns=first.size,
        is_image=False,
        has_truth=False,
        metrics=[],
        signals_kept=min(len(config.models), max(1, _NUMBERS_IN_SAVED_SIGNALS // first.size)),
    )
    if isinstance(first, OperatorProblem):
        measured = set(first.quality(first.start))
        facts.has_truth = first.solution is not None
        facts.has_objective = False
        facts.estimated_L = first.lipschitz if first.is_L_estimated else None
    else:
        measured = {*first.quality(np.zeros(first.size)), "objective"}
        if any(model.recipe.settings().get("bound") for model in config.models):
            measured.add("distance_from_c")
        facts.is_image = first.is_image
        facts.has_truth = first.truth is not None
        if first.is_image:
            observed = first.quality(first.weights_of(first.observed))
            facts.observed_quality = {name: value for name, value in observed.items() if np.isfinite(value)}
    facts.metrics = [name for name in metrics_for(RECOVERY) if name in measured]
    return facts


def _completed(config: Config, cases: list[ProblemFacts], repeats: int) -> Config:
    """The config that is run and saved. Completing it again changes nothing."""
    metrics = [name for name in cases[0].metrics if all(name in facts.metrics for facts in cases)]
    lead = next(name for name in ("psnr" if cases[0].is_image else "snr", "objective", "residual") if name in metrics)
    shown = [name for name in metrics if name != "objective" or lead == "objective"]
    counted = "products" if cases[0].has_objective else "gradients"
    defaults = {"columns": [*shown, "iterations", counted, "seconds"], "metric": lead, "show": []}
    report = config.report.with_defaults(defaults)
    for name in [*report.columns, report.metric, *(claim.by for claim in config.claims)]:
        if name not in (*metrics, *COSTS):
            raise InputError(f"{name} cannot be measured on this problem. Use {listing([*metrics, *COSTS])}")
    return config.model_copy(update={"repeats": repeats, "report": report})


def _fingerprint(config: Config, case: Case, first: AnyInstance) -> str:
    """Changes with the problem, wherever its files lie."""
    digest = sha256(case.describe().encode())
    for key, value in case.solver_defaults().items():
        if key not in defaults_of(config.problem):  # no solver's settings hold it
            digest.update(f"{key}={value}".encode())
    for file in case.files():
        digest.update(file_hash(Path(file)).encode())
    for values in first.landmarks():
        # Single precision hides the last bits, which depend on the number of BLAS threads.
        digest.update(np.asarray(values, "<f4").tobytes())
    return digest.hexdigest()


def _tasks(config: Config, setting: Setting, case_number: int, repeats: int, signals_kept: int) -> Iterator[Task]:
    """Instance by instance, so that a worker finds each optimum once. A tuned model is one task, to be tuned once."""
    for repeat in range(repeats):
        for index, model in enumerate(config.models):
            if model.recipe.tune and repeat > 0:
                continue
            own_repeats = list(range(repeats)) if model.recipe.tune else [repeat]
            solves = Solves(model, own_repeats, keeps_signal=index < signals_kept)
            yield Task(f"{case_number}-{index}-{repeat}", solve_and_score, setting, solves, len(own_repeats))
