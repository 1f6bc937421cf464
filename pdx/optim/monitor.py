"""When one problem stops, and what is recorded on the way."""

from dataclasses import dataclass

import numpy as np

from pdx.arrays import Array
from pdx.optim.problem import Problem
from pdx.optim.solution import Solution, Status

_EXPLODED = 1e12
"""An objective this many times the starting one ends the run at once."""
_WORSE = 2
"""A final objective this many times the starting one is divergence too, only slower."""


@dataclass(frozen=True)
class Stop:
    iterations: int
    gradients: int | None = None
    tolerance: float | None = None
    """On the KKT residual."""
    patience: int = 50
    """Iterations without a better validation loss."""
    gaps: tuple[float, ...] = ()
    """Relative objective gaps to trace the way to; the smallest ends the run."""
    keep: int = 0
    """Record this many iterates, running on past the stop if need be."""


@dataclass(frozen=True)
class Job:
    problem: Problem
    start: Array
    validation: Problem | None = None
    optimum: Array | None = None

    def gap(self, iterates: Array) -> Array:
        """(F(w) − F*) / F*, at the nearest point of the constraint set."""
        assert self.optimum is not None
        least = self.problem.objective(self.optimum)
        floor = 1e-6 * self.problem.energy  # a perfect fit has F* = 0
        return (self.problem.objective(self.problem.nearest_feasible(iterates)) - least) / max(least, floor)


@dataclass(frozen=True)
class Block:
    """Consecutive iterations of one problem. Checking them together keeps the checks off the hot path."""

    iteration: Array
    gradients: Array
    seconds: Array
    weights: Array


class Monitor:
    def __init__(self, job: Job, stop: Stop) -> None:
        self.job, self.stop = job, stop
        self.status: Status | None = None
        self._ceiling = max(job.problem.objective(job.start), job.problem.energy)
        self._chosen = (job.start, 0, 0, 0.0)
        self._best_loss = np.inf
        self._path: list[Array] = []
        self._trace: list[dict[str, Array]] = []
        self._least_gap = np.inf
        has_rule = bool(stop.tolerance or stop.gaps or job.validation)
        self._ran_out = Status.LIMIT if has_rule else Status.COMPLETED
        self.needs_every_iterate = has_rule or bool(stop.keep or stop.gradients)

    def watch(self, block: Block) -> None:
        if block.iteration[0] <= self.stop.keep:
            self._path.append(block.weights[block.iteration <= self.stop.keep])
        if self.status is not None:
            return
        reasons = {}
        if self.stop.tolerance:
            reasons[Status.CONVERGED] = self.job.problem.residual(block.weights) <= self.stop.tolerance
        if self.stop.gaps:
            gaps = self.job.gap(block.weights)
            reasons[Status.CONVERGED] = gaps <= min(self.stop.gaps)
        if self.job.validation:
            losses = self.job.validation.loss(block.weights)
            improved = losses < np.fmin.accumulate(np.append(self._best_loss, losses[:-1]))
            best = np.maximum.accumulate(np.where(improved, block.iteration, self._chosen[1]))
            reasons[Status.EARLY] = block.iteration - best >= self.stop.patience
        spent = (block.iteration >= self.stop.iterations) | (block.gradients >= (self.stop.gradients or np.inf))
        reasons[self._ran_out] = spent

        met = {status: int(when.argmax()) for status, when in reasons.items() if when.any()}
        self.status = min(met, key=met.__getitem__, default=None)
        last = len(spent) - 1 if self.status is None else met[self.status]
        if self.stop.gaps:
            self._record(block, gaps, last)
        if not self.job.validation:
            self._choose(block, last)
        elif (index := best[last] - block.iteration[0]) >= 0:
            self._best_loss = losses[index]
            self._choose(block, index)
        if not self.job.problem.objective(block.weights[last]) <= _EXPLODED * self._ceiling:
            self.status = Status.DIVERGED

    def _choose(self, block: Block, i: int) -> None:
        self._chosen = (block.weights[i].copy(), int(block.iteration[i]), int(block.gradients[i]), block.seconds[i])

    def _record(self, block: Block, gaps: Array, last: int) -> None:
        """Keep twenty iterations a decade, the last one, and each one that first reaches a target."""
        least = np.fmin.accumulate(np.append(self._least_gap, gaps))
        self._least_gap = least[-1]
        reached = (least[:, None] <= self.stop.gaps).sum(axis=1)
        decade = np.floor(20 * np.log10(np.append(block.iteration[0] - 0.999, block.iteration)))
        kept = (np.diff(reached) > 0) | (np.diff(decade) > 0)
        kept[last] |= self.status is not None
        kept[last + 1 :] = False
        scale = np.linalg.norm(self.job.optimum) or 1  # type: ignore[arg-type]
        self._trace.append(
            {name: getattr(block, name)[kept] for name in ("iteration", "gradients", "seconds")}
            | {"gap": gaps[kept], "distance": np.linalg.norm(block.weights[kept] - self.job.optimum, axis=1) / scale}
        )

    def solution(self) -> Solution:
        weights, iterations, gradients, seconds = self._chosen
        status = self.status or self._ran_out  # the scheme itself chose to end
        if status is Status.DIVERGED or not self.job.problem.objective(weights) <= _WORSE * self._ceiling:
            status, weights = Status.DIVERGED, np.full_like(weights, np.nan)
        path = trace = None
        if self._path:
            path = np.concatenate(self._path)
            path = np.pad(path, [(0, self.stop.keep - len(path)), (0, 0)], mode="edge")
        if self._trace:
            trace = {name: np.concatenate([part[name] for part in self._trace]) for name in self._trace[0]}
        residual = float(self.job.problem.residual(weights))
        return Solution(weights, status, iterations, gradients, float(seconds), residual, path, trace)
