"""The work of one task of a recovery study: one solver on one instance of the problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypedDict, cast

import numpy as np

from pdx.analyses.base import Analysis, Fitted
from pdx.config.schema import ModelConfig, Report
from pdx.core import registry
from pdx.core.arrays import Array, derive
from pdx.core.spec import Settings, located
from pdx.errors import InputError
from pdx.models.fit import Training
from pdx.models.solving import ProblemSolver, ball_of
from pdx.models.training.tuning import Tuning
from pdx.optim.costs import log_cost
from pdx.optim.inclusions.operator import OperatorProblem
from pdx.optim.kinds import Case
from pdx.optim.least_squares import LeastSquares
from pdx.optim.penalties import L1
from pdx.optim.problem import Job
from pdx.optim.recovery.base import Instance, LeastSquaresSpec
from pdx.optim.solution import Solution, Status
from pdx.studies.convergence import ConvergenceStudy
from pdx.studies.records import FitRecord, record_of

AnyInstance = Instance | OperatorProblem
_TRIAL_ITERATIONS = 3
_CURVE_COSTS = ("iteration", "products", "proximal_steps", "seconds")


@dataclass(frozen=True)
class Setting:
    """What all the tasks of a recovery study share."""

    problem: Case
    metrics: list[str]
    """Those that can be measured on it."""
    seed: int
    report: Report
    analyses: list[Analysis]
    sources: dict[str, bytes]
    """The user's own Python files."""


@dataclass(frozen=True)
class Solves:
    """One model on some instances."""

    model: ModelConfig
    repeats: list[int]
    keeps_signal: bool
    """Whether the signal that it recovers from the first instance is saved."""


class Solved(TypedDict):
    """What is kept of one solve."""

    fit: FitRecord
    quality: dict[str, float]
    """Of the last iterate. A solver that diverged has none."""
    curve: dict[str, Array] | None
    signal: Array | None


def instance_seed(seed: int, repeat: int) -> int:
    """It leaves out the model's name, so that every solver gets the same instances and the same random start."""
    return derive(seed, "instance", repeat)


def solve_and_score(setting: Setting, solves: Solves) -> list[Solved]:
    """A record of each instance. A model that is tuned is tuned first, once, on other instances."""
    recipe = cast(ProblemSolver, solves.model.recipe)
    chosen: Settings = {}
    with registry.pinned(setting.sources), registry.blaming_own_code(), np.errstate(all="ignore"):
        if recipe.tune:
            chosen = _cheapest_settings(setting, solves.model, recipe, recipe.tune)
            recipe = recipe.varied(chosen)
        return [_solved(setting, solves, recipe, chosen, repeat) for repeat in solves.repeats]


def _cheapest_settings(setting: Setting, model: ModelConfig, recipe: ProblemSolver, tune: Tuning) -> Settings:
    study = ConvergenceStudy.of(model)
    instances = {seed: setting.problem.instance(seed) for seed in tune.instance_seeds(setting.seed)}

    def cost_of(settings: Settings) -> float:
        candidate = recipe.varied(settings)
        jobs = [_job(model, candidate, setting.problem, instance, seed) for seed, instance in instances.items()]
        solutions = [study.solve(candidate.build_solver(), [job])[0] for job in jobs]
        return log_cost(solutions, str(tune.metric))

    return tune.cheapest(cost_of, setting.seed)


def _solved(setting: Setting, solves: Solves, recipe: ProblemSolver, chosen: Settings, repeat: int) -> Solved:
    seed = instance_seed(setting.seed, repeat)
    instance = setting.problem.instance(seed)
    job = _job(solves.model, recipe, setting.problem, instance, seed)
    if any(analysis.name == "quality" for analysis in setting.analyses):
        job = replace(job, observe=instance.quality)
    (solution,) = ConvergenceStudy.of(solves.model).solve(recipe.build_solver(), [job])

    training = Training(chosen=chosen, solutions=[solution], notices=solution.notices, seconds=solution.seconds)
    keeps_signal = solves.keeps_signal and repeat == 0
    return Solved(
        fit=record_of(Fitted(solves.model, setting.report, training), setting.analyses),
        quality=_quality(instance, job, solution),
        curve=_curve(solution, setting.metrics) if job.observe else None,
        signal=instance.recovered_signal(solution.weights) if keeps_signal else None,
    )


def try_out(models: Sequence[ModelConfig], case: Case, first: AnyInstance) -> None:
    """Refuse, before any work, a solver that cannot run on this case."""
    tried = set()
    for model in models:
        recipe = cast(ProblemSolver, model.recipe)
        with located(f"models[{model.name!r:.80}]"), np.errstate(all="ignore"):
            job = _job(model, recipe, case, first, seed=0)
            if model.distances and job.solution is None:
                raise InputError("`distances` needs a known solution, and this problem has none. Use `residuals`")
            solver = recipe.build_solver()
            if isinstance(job.problem, LeastSquares):
                if recipe.lam is None:  # with a λ of its own, it was checked when the config was read
                    solver.check(job.problem.penalty, job.problem.constraint)
            elif (recipe.solver, model.error) not in tried:
                tried.add((recipe.solver, model.error))
                ConvergenceStudy.of(model).solve(replace(solver, iterations=_TRIAL_ITERATIONS), [job])


def _job(model: ModelConfig, recipe: ProblemSolver, case: Case, instance: AnyInstance, seed: int) -> Job:
    if isinstance(instance, OperatorProblem):
        own_counts = replace(instance)
        return Job(own_counts, recipe.starting_point(instance, seed), solution=instance.solution)

    # The instance's operator remembers its norm and its optima, so the solvers share them.
    problem = LeastSquares.of_operator(instance.linear, instance.b, L1(0), ball_of(recipe.constraint, recipe.bound))
    problem.penalty = recipe.penalty_on(cast(LeastSquaresSpec, case), lambda_max=np.abs(problem.moment).max())
    observed = None
    if recipe.start == "observed" and instance.is_image:
        observed = instance.weights_of(instance.observed)
    truth = None
    if model.distances and instance.truth is not None:
        truth = instance.weights_of(instance.truth)
    return Job(problem, recipe.starting_point(problem, seed, observed), solution=truth)


def _quality(instance: AnyInstance, job: Job, solution: Solution) -> dict[str, float]:
    if solution.status is Status.DIVERGED:
        return {}
    return instance.quality(solution.weights) | job.problem.scores(solution.weights)


def _curve(solution: Solution, metrics: list[str]) -> dict[str, Array] | None:
    trace = solution.trace or {}
    traced = [name for name in metrics if name in trace]
    return {name: trace[name] for name in (*_CURVE_COSTS, *traced)} if traced else None
