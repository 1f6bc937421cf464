"""The multi-layer ELM: autoencoder layers, learnt one after another without the label, and then an ELM."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any, Literal

import numpy as np
from pydantic import Field

from pdx.core import machine
from pdx.core.arrays import Array, stream
from pdx.core.targets import Task
from pdx.models.base import Solve, register
from pdx.models.description import ModelFacts
from pdx.models.elm.elm import ELM
from pdx.models.elm.layers import RandomLayer, least_squares
from pdx.models.fit import Learnt
from pdx.models.sample import Sample
from pdx.models.training import preprocessing
from pdx.models.training.pipeline import Step, with_weights
from pdx.optim.penalties import PENALTIES
from pdx.optim.problem import Job
from pdx.optim.solution import Solution, Status
from pdx.optim.solver import EXACT, Solver

MOST_LAYERS = 20
_NEGLIGIBLE = 1e-9
"""A scheme may leave a trace of a node that the penalty removes. Standardising must not blow that up to a feature."""


@dataclass
class Encoding:
    """One sample's way through the autoencoder layers."""

    X: Array
    """The training rows as the last layer gives them."""
    steps: list[Step] = field(default_factory=list)
    solutions: list[Solution] = field(default_factory=list)
    notices: set[str] = field(default_factory=set)
    seconds: float = 0.0

    def standardise(self) -> None:
        steps, self.X = preprocessing.learn_steps(self.X, (), "standard")
        self.steps += steps


@register("deep_elm")
class DeepELM(ELM):
    """Multi-layer ELM: autoencoder layers under an ELM. The solver trains every layer, and its parameters are keys."""

    title = "a multi-layer extreme learning machine"

    layers: int = Field(2, ge=0, le=MOST_LAYERS)
    """Autoencoder layers under the ELM. With 0, the model is `elm`."""
    encoder_nodes: int = Field(50, ge=1, le=10**4)
    """The nodes of each autoencoder layer."""
    encoder_penalty: Literal["l1", "l2"] = "l1"
    """The penalty on an autoencoder's weights. `constraint` and `validation` apply to the output weights alone."""
    encoder_lambda: float = Field(0.1, gt=0, le=1e100)
    """The λ of that penalty."""
    encoder_solver: Literal["same", "exact"] = "same"
    """Train the autoencoders with `solver`, or exactly, which is the default with `gaps` or `residuals`."""

    @classmethod
    def describe(cls, settings: Mapping[str, Any], task: Task) -> ModelFacts:
        facts = super().describe(settings, task)
        row = cls.defaults() | dict(settings)
        changed = {"layers": str(row["layers"]), "nodes": str(row["nodes"])} | facts.changed
        phrases = list(facts.problem_phrases)
        if row["layers"]:
            trained = "exact" if EXACT in (row["encoder_solver"], row["solver"]) else "each scheme's own"
            penalty = f"{row['encoder_penalty'].upper()} with λ = {row['encoder_lambda']:g}"
            phrases.append(f"after {trained} autoencoders ({row['layers']} × {row['encoder_nodes']}; {penalty})")
        return replace(facts, changed=changed, always_stated={}, problem_phrases=phrases)

    @classmethod
    def solver_shapes_problem(cls, settings: Mapping[str, Any]) -> bool:
        return settings["layers"] > 0 and settings["encoder_solver"] == "same"

    def batch_size(self) -> int:
        return min(super().batch_size(), 8)  # the autoencoders of one fit already make a batch

    def check_size(self, rows: int, features: int, outputs: int) -> float:
        if not self.layers:
            return super().check_size(rows, features, outputs)
        width = self.encoder_nodes
        need = width * (5 * width + 4 * features + 4 * rows + self.layers * width)
        what = f"an autoencoder with {width:,} nodes on {rows:,} rows"
        return machine.require(need, what, "Set fewer `encoder_nodes`") + super().check_size(rows, width, outputs)

    @property
    def is_ridge_regression(self) -> bool:
        return False  # the plain ELM's regression knows nothing of the autoencoders

    def learn_many(self, samples: Sequence[Sample], seeds: Sequence[int], solve: Solve) -> list[Learnt]:
        encodings = [self._encode(sample.X, seed) for sample, seed in zip(samples, seeds, strict=True)]
        encoded = [replace(sample, X=encoding.X) for sample, encoding in zip(samples, encodings, strict=True)]
        fits = super().learn_many(encoded, seeds, solve)
        return [_on_top_of(encoding, fit) for encoding, fit in zip(encodings, fits, strict=True)]

    def autoencoder_layer(self, features: int, seed: int, depth: int) -> RandomLayer:
        """The random layer whose outputs must reconstruct its inputs."""
        draws = stream(seed, f"autoencoder {depth}").random_sample((self.encoder_nodes, features + 1))
        weights = np.sqrt(3 / features) * (2 * draws[:, 1:].T - 1)
        return RandomLayer(np.ascontiguousarray(weights), self.bias_range * draws[:, 0], self.activation)

    def _encoder_solver(self) -> Solver:
        solver = self._solver()
        return replace(solver, name=EXACT, parameters={}) if self.encoder_solver == "exact" else solver

    def _encode(self, X: Array, seed: int) -> Encoding:
        began = perf_counter()
        encoding = Encoding(X)
        for depth in range(self.layers):
            self._add_layer(encoding, seed, depth)
        encoding.seconds = perf_counter() - began
        return encoding

    def _add_layer(self, encoding: Encoding, seed: int, depth: int) -> None:
        """Find the B that minimises ½‖HB − X‖² + penalty(B), a column at a time, and pass on activation(XBᵀ)."""
        X = encoding.X
        hidden = self.autoencoder_layer(X.shape[1], seed, depth)
        penalty = PENALTIES[self.encoder_penalty](self.encoder_lambda)
        problems = least_squares(hidden, X, X, penalty)
        jobs = [Job(problem, self.starting_point(problem, seed)) for problem in problems]
        solutions = self._encoder_solver().solve(jobs)
        encoding.solutions += solutions
        encoding.notices.update(notice for solution in solutions for notice in solution.notices)

        # A solve that diverged has NaN weights. Zeros let the fit go on, to be reported as diverged.
        weights = np.nan_to_num(np.array([solution.weights for solution in solutions]))
        # The size of B depends on λ and on the solver, so each node's input is standardised before its activation.
        inputs = X @ weights
        spread = inputs.std(axis=0)
        is_dead = spread <= _NEGLIGIBLE * X.std(axis=0).max()
        spread[is_dead] = np.inf
        if is_dead.all() and not _has_diverged(encoding):
            encoding.notices.add("every node is zero, so nothing was learnt. Lower `encoder_lambda`")
        encoder = RandomLayer(weights / spread, -inputs.mean(axis=0) / spread, self.activation)
        encoding.steps.append(encoder)
        encoding.X = encoder(X)
        encoding.standardise()


def _has_diverged(encoding: Encoding) -> bool:
    return any(solution.status is Status.DIVERGED for solution in encoding.solutions)


def _with_costs_of(encoding: Encoding, output: Solution) -> Solution:
    """An output needs every autoencoder, so it bears their whole cost. Its trace stays its own."""
    solutions = [*encoding.solutions, output]
    return replace(
        output,
        products=sum(solution.products for solution in solutions),
        proximal_steps=sum(solution.proximal_steps for solution in solutions),
        batched=any(solution.batched for solution in solutions),
    )


def _as_diverged(output: Solution) -> Solution:
    """An output on top of a diverged autoencoder has no weights, and reaches no gap."""
    trace = output.trace
    if trace is not None and output.error:
        trace = trace | {output.error: np.full_like(trace[output.error], np.inf)}
    weights = np.full_like(output.weights, np.nan)
    return replace(output, weights=weights, status=Status.DIVERGED, path=None, trace=trace)


def _on_top_of(encoding: Encoding, fit: Learnt) -> Learnt:
    """The ELM's fit with the autoencoders under it, and with their costs and troubles."""
    notices = [f"in an autoencoder, {notice}" for notice in sorted(encoding.notices)]
    fit = replace(
        fit,
        steps=tuple(encoding.steps),
        notices=[*fit.notices, *notices],
        seconds=encoding.seconds + fit.seconds,
        solutions=[_with_costs_of(encoding, solution) for solution in fit.solutions],
    )
    if not _has_diverged(encoding):
        return fit
    solutions = [_as_diverged(solution) for solution in fit.solutions]
    weights = np.column_stack([solution.weights for solution in solutions])
    return replace(fit, learner=with_weights(fit.learner, weights), solutions=solutions, held_out=None)
