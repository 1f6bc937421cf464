"""The one loop that runs every scheme, on one problem or on a batch."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from inspect import isgeneratorfunction
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np

from pdx import plugins
from pdx.arrays import Array
from pdx.errors import InputError
from pdx.optim import lockstep
from pdx.optim.formula import Schedule
from pdx.optim.monitor import Block, Job, Monitor, Stop
from pdx.optim.problem import Problem
from pdx.optim.schemes import SCHEMES, Iterates, Scheme
from pdx.optim.solution import Solution
from pdx.registry import REQUIRED

BATCH_BYTES = 8 * 2**20
"""A batch's matrices should stay in the processor's cache."""
MOST_USES = 100_000
"""How often a user's scheme may use the problem between two iterates, before it counts as stuck."""


def batch_size(weights: int) -> int:
    return max(1, BATCH_BYTES // (8 * weights**2))


def schedule_names(name: str) -> list[str]:
    """A scheme's parameters that are functions of k: those whose default is text, or that have none."""
    return [key for key, default in SCHEMES.defaults(name).items() if default is REQUIRED or isinstance(default, str)]


def arguments_for(name: str, parameters: Mapping[str, Any], problem: Problem) -> dict[str, Any]:
    arguments = SCHEMES.arguments(name, parameters)
    return arguments | {key: Schedule(arguments[key], problem.L) for key in schedule_names(name)}


def solve(name: str, parameters: Mapping[str, Any], jobs: Sequence[Job], stop: Stop) -> list[Solution]:
    """Run a scheme on jobs of one size, penalty and constraint. No result depends on the batching."""
    # A trace compares times, which a batch would flatter for some schemes and not for others.
    size = 1 if stop.gaps else batch_size(len(jobs[0].start))
    solutions = []
    with np.errstate(all="ignore"), plugins.blaming_own_code():  # overflow is reported as divergence
        for first in range(0, len(jobs), size):
            together = jobs[first : first + size]
            try:
                solutions += _solve_together(name, parameters, together, stop)
            except lockstep.Unbatchable:
                solutions += [_solve_together(name, parameters, [job], stop)[0] for job in together]
    return solutions


def _solve_together(name: str, parameters: Mapping[str, Any], jobs: Sequence[Job], stop: Stop) -> list[Solution]:
    scheme, alone = SCHEMES[name], len(jobs) == 1
    problem = jobs[0].problem if alone else Problem.batch([job.problem for job in jobs])
    start = jobs[0].start.copy() if alone else np.stack([job.start for job in jobs])
    arguments = arguments_for(name, parameters, problem)
    if getattr(scheme, "batched", False):
        iterates = scheme(problem, start, **arguments)
    elif alone:
        iterates = (w.astype(float) for w in _checked(scheme, problem, start, **arguments))  # she may update in place
    else:
        iterates = lockstep.iterates(partial(_checked, scheme), problem, start, arguments)

    monitors = [Monitor(job, stop) for job in jobs]
    limited = islice(iterates, max(stop.iterations, stop.keep))
    for iteration, gradients, seconds, weights in _blocks(limited, problem, monitors[0].needs_every_iterate):
        by_problem = weights.reshape(len(weights), len(jobs), -1).swapaxes(0, 1)
        for monitor, own in zip(monitors, by_problem, strict=True):
            monitor.watch(Block(iteration, gradients, seconds / len(jobs), np.ascontiguousarray(own)))
        if iteration[-1] >= stop.keep and all(monitor.status for monitor in monitors):
            break
    return [monitor.solution() for monitor in monitors]


def _blocks(iterates: Iterates, problem: Problem, whole: bool) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Runs of iterations with their running costs, or just the last of each run. Checks are not timed."""
    done, spent, length, problem.gradients = 0, 0.0, 32 if whole else 512, 0
    while True:
        began = perf_counter()
        steps = [(problem.gradients, perf_counter(), w) for w in islice(iterates, length)]
        if not steps:
            return
        done += len(steps)
        gradients, clock, weights = map(np.array, zip(*(steps if whole else steps[-1:]), strict=True))
        seconds = spent + clock - began
        yield np.arange(done - len(weights), done) + 1, gradients, seconds, weights
        spent, length = seconds[-1], min(2 * length, 512)


def _checked(scheme: Scheme, problem: Any, start: Any, /, **arguments: Any) -> Iterates:
    """A user's iterates. Her mistakes are raised inside her generator, so that the message gets her line."""
    if not isgeneratorfunction(scheme):
        raise InputError(f"{plugins.place_of(scheme)}: {scheme.__name__} must `yield` each new iterate")
    uses = 0

    class Watched:
        __slots__ = ()

        def __getattribute__(self, name: str) -> Any:
            nonlocal uses
            if (uses := uses + 1) > MOST_USES:
                raise RuntimeError(f"no new iterate after {MOST_USES:,} uses of the problem. Is `yield` in the loop?")
            return getattr(problem, name)

    steps = scheme(Watched(), start, **arguments)
    for w in steps:
        if not isinstance(w, lockstep.Lanes) and getattr(w, "shape", None) != start.shape:
            steps.throw(TypeError(f"a scheme must yield one vector like w, not {type(w).__name__} {w!r:.40}"))
        uses = 0
        yield w
