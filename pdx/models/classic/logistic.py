"""Logistic regression with an L2 penalty that is tuned by leaving out one person at a time.

The penalty weakens step by step, and each fit starts from the last. One Newton step from a fit tells what the fit
without a person would score them (Pregibon's approximation), so nothing is fitted again for each person.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy.linalg import cho_solve, solve_triangular
from scipy.special import expit

from pdx.core.arrays import Array, renumber
from pdx.core.pooling import Pooling
from pdx.core.targets import Task
from pdx.models.base import Model, register
from pdx.models.description import ModelFacts, span
from pdx.models.fit import Learnt
from pdx.models.sample import Sample
from pdx.models.stored import stored
from pdx.models.training.leave_out import Groups
from pdx.models.training.pipeline import usual_answer

RIDGES = 10.0 ** np.arange(1, -5.1, -0.5)
"""The values of 1/C that are tried, strongest first, in units of the features' total variance."""
TUNING_ROWS = 2000
WIDE = 200
"""With more rows and more features than this, the penalty is tuned on each person's mean row."""
NEWTON_STEPS = 20
NEWTON_TOLERANCE = 0.02
"""While tuning, a fit is near enough once a Newton step gains less than this share of a unit of loss per person."""
EXACT_TOLERANCE = 1e-8
MOST_ITERATIONS = 1000
LARGEST_HESSIAN = 2000
"""Held-out scores are not offered where both sides of the table are longer than this."""
_TINY = 1e-9


@stored("linear", state=["weights", "intercept"])
@dataclass(frozen=True)
class Linear:
    weights: Array
    """Features by outputs."""
    intercept: Array

    def scores(self, X: Array) -> Array:
        return X @ self.weights + self.intercept


@register("tuned_logistic")
class TunedLogistic(Model):
    """Logistic regression with its L2 penalty tuned by person. People count equally, and so do classes."""

    title = "a class-balanced logistic regression, with its L2 penalty tuned by approximate leave-one-person-out loss"
    calibrates_by_default = True

    C: Annotated[float, Field(ge=1e-100, le=1e100)] | Literal["auto"] = "auto"
    """The inverse of the penalty, where a person weighs 1. `auto` is tuned on up to 2,000 training rows."""

    @classmethod
    def describe(cls, settings: Mapping[str, Any], task: Task) -> ModelFacts:
        is_automatic = settings.get("C", "auto") == "auto"
        searched = f"the penalty was searched {span(RIDGES)} times the features' total variance"
        return replace(super().describe(settings, task), searched=[searched] if is_automatic else [])

    def learn(self, sample: Sample, seed: int) -> Learnt:
        if np.ptp(sample.target.values) == 0:  # an inner fold of a very small table
            return Learnt(usual_answer(sample.target))
        rows, columns = sample.X.shape
        start = np.zeros((columns + 1, sample.target.outputs))
        if isinstance(self.C, str):
            ridge = best_ridge(_part_to_tune_on(sample, seed))
            chosen = {"C": 1 / ridge}
            if rows <= TUNING_ROWS and columns <= WIDE:  # a few of Newton's steps save a hundred of L-BFGS
                start = _by_newton(sample, ridge)
        else:
            ridge = 1 / self.C
            chosen = {}
        linear, converged = _minimise(sample, ridge, start)
        notices = [] if converged else ["logistic regression stopped at its iteration limit. Scale the features"]
        held_out = None
        if min(sample.X.shape) <= LARGEST_HESSIAN:
            held_out = partial(_one_step_held_out, sample, linear, ridge)
        return Learnt(linear, chosen=chosen, notices=notices, held_out=held_out)


def small_logistic(sample: Sample, ridge: float) -> Learnt:
    """The same regression at a given penalty, by Newton's method, which is quickest for a few columns."""
    coefficients = _by_newton(sample, ridge)
    linear = Linear(coefficients[1:], coefficients[0])
    return Learnt(linear, held_out=partial(_one_step_held_out, sample, linear, ridge))


def _by_newton(sample: Sample, ridge: float) -> Array:
    """The intercept and then the slopes, for each output."""
    centre = sample.X.mean(axis=0)
    design = np.column_stack([np.ones(len(sample)), sample.X - centre])
    weights = row_weights(sample)
    columns = []
    for truth in sample.target.encoded().T > 0:
        step = _newton(design, truth, weights, ridge, np.zeros(len(sample)), EXACT_TOLERANCE)
        columns.append(step.coefficients)
    coefficients = np.column_stack(columns)
    coefficients[0] -= centre @ coefficients[1:]
    return coefficients


def _one_step_held_out(sample: Sample, linear: Linear, ridge: float) -> Array:
    """Each row's score by about the fit without its person, in which the rest of their class takes their weight.

    If the classes were not balanced again, every held-out score would lean away from its own class.
    """
    design = _design(sample.X)
    groups = Groups(sample.groups)
    weights = row_weights(sample)
    labels = renumber(sample.target.values)
    membership = labels[:, None] == np.unique(labels)
    first_rows = _cases(sample).first_rows
    others_in_class = np.maximum(np.bincount(labels[first_rows]) - 1, 1)
    growth = 1 / others_in_class[labels]
    columns = []
    for signs, scores in zip(sample.target.encoded().T, linear.scores(sample.X).T, strict=True):
        step = _NewtonStep.at(scores, design, signs > 0, weights, ridge)
        basis = step.basis()
        residuals = step.weighted_targets - step.weighted_design @ step.coefficients
        pull_of_class = (basis @ (basis.T @ (membership * residuals[:, None])))[membership]
        # The person's own part of that pull is taken out again.
        rebalanced = residuals + growth * (residuals - pull_of_class)
        inflated = groups.held_out_residuals(basis, np.ones((1, basis.shape[1])), rebalanced[None, :, None])
        held_out_residuals = inflated[0, :, 0] - growth * residuals
        columns.append((step.weighted_targets - held_out_residuals) / step.roots)
    return np.column_stack(columns)


def _part_to_tune_on(sample: Sample, seed: int) -> Sample:
    """A Newton step costs the cube of the table's shorter side, so a large table is made smaller."""
    if min(sample.X.shape) > WIDE:
        cases = _cases(sample)
        sample = Sample(cases.mean(sample.X), sample.target[cases.first_rows], sample.groups[cases.first_rows])
    return sample.at_most(TUNING_ROWS, seed)


def row_weights(sample: Sample) -> Array:
    """How much each row counts. The weights sum to the number of cases, in equal parts for any classes."""
    return sample.target.balanced(_cases(sample).shares())


def _cases(sample: Sample) -> Pooling:
    return Pooling.of(sample.target, sample.groups)


def _loss(scores: Array, signs: Array, weights: Array) -> float:
    return float(np.sum(weights @ np.logaddexp(0, -signs * scores)))


def best_ridge(sample: Sample) -> float:
    """The last penalty before the loss of the held-out people's mean scores rises."""
    cases = _cases(sample)
    signs = sample.target.encoded()
    weights = row_weights(sample)
    ridges = RIDGES * (float(sample.X.var(axis=0).sum()) or 1.0)
    best = ridges[0]
    least_loss = np.inf
    for ridge, scores in zip(ridges, held_out_path(sample, ridges), strict=True):
        loss = _loss(cases.mean_for_rows(scores), signs, weights)
        if not loss < least_loss:
            break
        best = ridge
        least_loss = loss
    return float(best)


def held_out_path(sample: Sample, ridges: Array) -> Iterator[Array]:
    """For each ridge in turn, about what each row would score in the fit without its person."""
    design = _design(sample.X)
    groups = Groups(sample.groups)
    weights = row_weights(sample)
    paths = [_path(design, truth, weights, groups, ridges) for truth in sample.target.encoded().T > 0]
    for columns in zip(*paths, strict=True):
        yield np.column_stack(columns)


def _design(X: Array) -> Array:
    """A column of ones, and then the centred features, in no more columns than there are rows."""
    features = X - X.mean(axis=0)
    rows, columns = X.shape
    if columns > rows:
        # An L2 penalty sees only the rows' inner products, and their Cholesky factor has the same ones.
        products = features @ features.T
        products.flat[:: rows + 1] += _TINY * (products.trace() / rows + _TINY)
        features = np.linalg.cholesky(products)
    return np.column_stack([np.ones(rows), features])


@dataclass(frozen=True)
class _NewtonStep:
    """Newton's method is reweighted least squares, whose held-out scores have a closed form."""

    roots: Array
    """The square root of each row's weight in this step."""
    weighted_design: Array
    weighted_targets: Array
    factor: Array
    coefficients: Array

    @classmethod
    def at(cls, scores: Array, design: Array, truth: Array, weights: Array, ridge: float) -> "_NewtonStep":
        columns = design.shape[1]
        penalties = np.full(columns, ridge)
        penalties[0] = _TINY  # the intercept is free
        probabilities = expit(scores)
        variances = np.maximum(probabilities * (1 - probabilities), _TINY)
        roots = np.sqrt(weights * variances)
        weighted_design = roots[:, None] * design
        weighted_targets = roots * (scores + (truth - probabilities) / variances)
        hessian = weighted_design.T @ weighted_design
        hessian.flat[:: columns + 1] += penalties
        factor = np.linalg.cholesky(hessian)
        coefficients = cho_solve((factor, True), weighted_design.T @ weighted_targets, check_finite=False)
        return cls(roots, weighted_design, weighted_targets, factor, coefficients)

    def basis(self) -> Array:
        """The hat matrix is this times its transpose."""
        return solve_triangular(self.factor, self.weighted_design.T, lower=True, check_finite=False).T

    def held_out(self, groups: Groups) -> Array:
        basis = self.basis()
        held_out = groups.held_out(basis, np.ones((1, basis.shape[1])), self.weighted_targets[:, None])
        return held_out[0, :, 0] / self.roots


def _newton(design: Array, truth: Array, weights: Array, ridge: float, scores: Array, tolerance: float) -> _NewtonStep:
    """The last of the steps that start from these scores."""
    for _ in range(NEWTON_STEPS):
        step = _NewtonStep.at(scores, design, truth, weights, ridge)
        previous = scores
        scores = design @ step.coefficients
        if np.sum((step.roots * (scores - previous)) ** 2) < tolerance * weights.sum():
            break
    return step


def _path(design: Array, truth: Array, weights: Array, groups: Groups, ridges: Array) -> Iterator[Array]:
    scores = np.zeros(len(design))
    for ridge in ridges:
        step = _newton(design, truth, weights, ridge, scores, NEWTON_TOLERANCE)
        scores = design @ step.coefficients
        yield step.held_out(groups)


def _minimise(sample: Sample, ridge: float, start: Array) -> tuple[Linear, bool]:
    """The fit to all the rows, and whether it converged. L-BFGS needs no square matrix, however large the table."""
    from scipy.optimize import minimize

    X = sample.X
    signs = sample.target.encoded()
    weights = row_weights(sample)
    total = weights.sum()
    shape = start.shape

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        intercept = flat.reshape(shape)[0]
        slopes = flat.reshape(shape)[1:]
        scores = X @ slopes + intercept
        loss = _loss(scores, signs, weights) + ridge * np.sum(slopes**2) / 2
        misses = -weights[:, None] * signs * expit(-signs * scores)
        gradient = np.vstack([misses.sum(axis=0), X.T @ misses + ridge * slopes])
        return loss / total, gradient.ravel() / total

    # Under a weak penalty the loss is flat, and a small gradient can still be far from the minimum.
    tolerance = min(1e-5, 1e-3 * ridge / total)
    options = {"maxiter": MOST_ITERATIONS, "gtol": tolerance, "ftol": 1e-15}
    result = minimize(loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    solution = result.x.reshape(shape)
    return Linear(solution[1:], solution[0]), result.nit < MOST_ITERATIONS
