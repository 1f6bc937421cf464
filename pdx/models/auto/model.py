"""`auto`: an ensemble of class-balanced kernel ELMs that learn from people, not from recordings.

A person is the mean of their recordings in a Gaussian kernel's feature space. Every member is linear there,
so each recording has a score of its own, and a person's score is the mean of theirs.
There is a member for each view of the features, each gamma and each ridge.
The kernels are made of random Fourier features, so the fitted model has no centres and holds no row.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpotrf, dtrtri

from pdx.core import machine
from pdx.core.arrays import Array, chunks, mean_by, renumber, stream
from pdx.core.pooling import Pooling
from pdx.core.targets import Target, Task
from pdx.models.auto.feature_weights import VIEWS, Views
from pdx.models.auto.fourier import CHUNK, FourierEnsemble, FourierFeatures
from pdx.models.base import Model, register
from pdx.models.description import ModelFacts, span
from pdx.models.fit import Learnt
from pdx.models.sample import Sample
from pdx.models.training.leave_out import weighted_ridges
from pdx.models.training.preprocessing import Scaling

GAMMAS = np.array([0.1, 0.3, 1, 3])
"""Per mean squared distance between recordings."""
RIDGES: dict[Task, Array] = {
    "classification": np.array([0.03, 0.1, 0.3, 1, 3, 10]),
    # The size of a predicted value matters, so it must be able to shrink to the mean.
    "regression": np.array([0.1, 0.3, 1, 3, 10, 30, 100]),
}
"""For a kernel of unit variance."""
SHARPNESS = 0.1
"""A member's vote is its leave-one-out error to the power −SHARPNESS · people."""
FEWEST_DIRECTIONS = 64
MOST_DIRECTIONS = 256
"""Between these limits, there is a random direction for every two rows, and there are two for each person."""
LARGEST_SYSTEM = 600
"""With more people than this, a kernel has no more features than this."""
MOST_CORRECTED = 2000
PEOPLE_PER_FEATURE = 20
"""Past `MOST_CORRECTED` people, held-out scores are offered only with this many a feature, where flattery is slight."""
MOST_PRECISE_ROWS = 250
"""With more rows, the cosines would be much of the time of training, and are taken in single precision."""
FEATURES_AT_ONCE = 2**23
"""The people's features are made for several gammas together only while they have no more entries than this."""
_TINY = 1e-10


class Member(NamedTuple):
    weights: Array
    """Fourier features by outputs."""
    intercept: Array
    held_out: Array
    """Each person's score by the member that was fitted without them."""
    duals: Array
    """The weight of each person's kernel."""
    novelty: Array
    """The share of each person's features that the other people's do not explain."""


@register("auto")
class Auto(Model):
    """Ensemble of class-balanced Gaussian kernel ELMs on people, weighted by leave-one-person-out error."""

    tasks = frozenset({"classification", "regression"})
    calibrates_by_default = True
    labellings_at_once = 20

    scale: Scaling = "quantile"

    def check_size(self, rows: int, features: int, outputs: int) -> float:
        matrices = 3  # the people's features for one gamma, their basis, and the members' held-out scores
        need = matrices * rows * LARGEST_SYSTEM
        return machine.require(need, f"`auto` on {rows:,} rows", "Use `elm` or `kernel_elm`, whose memory is bounded")

    @classmethod
    def describe(cls, settings: Mapping[str, Any], task: Task) -> ModelFacts:
        searched = (
            f"the members had a kernel coefficient γ {span(GAMMAS)} over the mean squared distance between "
            f"recordings, and a ridge {span(RIDGES[task])}"
        )
        balanced = "class-balanced " if task == "classification" else ""
        title = f"an ensemble of {balanced}Gaussian kernel ELMs on people, weighted by leave-one-person-out error"
        return replace(super().describe(settings, task), title=title, searched=[searched])

    def learn(self, sample: Sample, seed: int) -> Learnt:
        X = sample.X
        people = Pooling.of(sample.target, sample.groups).case_of_row
        target = sample.target.pooled(people)
        targets = target.encoded()
        shares = target.balanced(np.full(len(target), 1 / len(target)))
        views = Views.learn(X, people, target, shares)
        factors = views.factors()
        fourier = _fourier_features(factors, len(X), len(targets), seed)

        ridges = RIDGES[target.task]
        members: list[Member] = []
        for view in factors:
            for part in chunks(len(GAMMAS), len(targets) * len(fourier), FEATURES_AT_ONCE):
                features = _person_features(X, people, view, fourier, GAMMAS[part])
                for own_features in features:
                    members += _members(own_features, targets, shares, ridges)
                del features, own_features  # or they would still be held while the next are made
        held_out = np.array([member.held_out for member in members])
        duals = np.array([member.duals for member in members])
        novelty = np.array([member.novelty for member in members])
        honest_held_out = partial(_as_if_refitted, views, held_out, duals, novelty)

        if target.task == "regression":
            # A flattered member would predict too boldly, which ranks people no worse but misses their values.
            votes = _votes(honest_held_out(), targets, shares)
            votes /= votes.sum()
            centres = np.zeros((len(members), 1))
        else:
            votes, centres = _standardised(_votes(held_out, targets, shares), held_out, shares)
        ensemble = _ensemble(fourier, factors, members, votes, centres)

        has_changing_labels = len(target) > len(np.unique(sample.groups))  # a person's other label would be left in
        is_too_flattered = MOST_CORRECTED < len(target) < PEOPLE_PER_FEATURE * X.shape[1]
        if has_changing_labels or is_too_flattered:
            return Learnt(ensemble)
        return Learnt(ensemble, held_out=partial(_held_out_rows, ensemble, X, people, honest_held_out, votes, centres))


def _as_if_refitted(views: Views, held_out: Array, duals: Array, novelty: Array) -> Array:
    """The members' held-out scores, as they would be if the views too were learnt without each person."""
    _, people, outputs = held_out.shape
    if views.target.task == "classification":
        held_out = held_out + _rebalancing(held_out, views.target, views.shares)
    if people > MOST_CORRECTED:
        return held_out
    by_kernel = duals.reshape(VIEWS, len(GAMMAS), -1, people, outputs)
    flattery = views.flattery(GAMMAS, by_kernel).reshape(held_out.shape)
    return held_out - novelty[:, :, None] * flattery  # the regression adapts to the rest of a change of view


def _rebalancing(held_out: Array, target: Target, shares: Array) -> Array:
    """A refit would give a person's share to the rest of their class, which moves the intercept towards it."""
    labels = renumber(target.values)
    is_alike = labels == np.unique(labels)[:, None]
    by_class = is_alike @ (target.encoded() - held_out) / is_alike.sum(axis=1, keepdims=True)
    return shares[:, None] * by_class[:, labels]


def _held_out_rows(
    ensemble: FourierEnsemble, X: Array, people: Array, by_member: Callable[[], Array], votes: Array, centres: Array
) -> Array:
    """A person's held-out score, plus how their recordings differ from each other, which training never saw."""
    by_person = np.tensordot(votes, by_member() - centres[:, None], axes=1)
    if len(by_person) == len(X):
        return by_person[people]
    scores = ensemble.rough_scores(X)
    return scores + (by_person - mean_by(people, scores))[people]


def _fourier_features(views: Array, rows: int, people: int, seed: int) -> FourierFeatures:
    """The directions depend on the seed and the table's size alone, so they say nothing of any row."""
    columns = views.shape[1]
    count = np.clip(max(rows // 2, 2 * people), FEWEST_DIRECTIONS, MOST_DIRECTIONS)
    directions = stream(seed, "directions").standard_normal((columns, count))
    room = columns if people <= LARGEST_SYSTEM else LARGEST_SYSTEM - count - 1
    weightiest_first = np.argsort(-views.sum(axis=0), kind="stable")
    return FourierFeatures(directions, np.sort(weightiest_first[:room]), is_rough=rows > MOST_PRECISE_ROWS)


def _person_features(X: Array, people: Array, view: Array, fourier: FourierFeatures, gammas: Array) -> Array:
    """For each gamma, the mean of each person's Fourier features in one view."""
    sizes = np.bincount(people)
    means = np.zeros((len(gammas), len(sizes), len(fourier)))
    for rows in chunks(len(X), max(len(fourier), len(view)), CHUNK):
        present, owners = np.unique(people[rows], return_inverse=True)
        column_starts = np.arange(len(owners) + 1)  # a column for each row, with one entry
        averaging = sparse.csc_array((1 / sizes[people[rows]], owners, column_starts))
        for own_means, features in zip(means, fourier(X[rows] * view, gammas, averaging), strict=True):
            own_means[present] += features
    return means


def _members(features: Array, targets: Array, shares: Array, ridges: Array) -> list[Member]:
    """A weighted kernel ELM for each ridge. The people's features are overwritten."""
    mean = shares @ features
    features -= mean
    squared_norms = shares * np.vecdot(features, features)
    variance = squared_norms.sum()
    ridges = ridges * (variance + _TINY) / len(targets)
    regressions = _wide_ridges if 1 < len(features) < features.shape[1] else weighted_ridges
    solutions, held_out = regressions(features, targets, shares, ridges)
    roots = np.sqrt(shares)[:, None]
    mean_target = shares @ targets

    # From here on, the first axis is the ridge.
    intercepts = mean_target - mean @ solutions
    weighted_residuals = roots * (targets - mean_target) - _times_each(features, solutions)
    duals = roots * weighted_residuals / ridges[:, None, None]
    # Leaving a person out inflates their residual by the part of their features that the others cannot explain.
    inflation = np.vecdot(roots * (targets - held_out), weighted_residuals)
    inflation /= np.vecdot(weighted_residuals, weighted_residuals) + _TINY**2
    novelty = np.clip(ridges[:, None] * (inflation - 1 - shares) / (squared_norms + _TINY**2), 0, 1)
    return list(map(Member, solutions, intercepts, held_out, duals, novelty))


def _wide_ridges(A: Array, targets: Array, shares: Array, ridges: Array) -> tuple[Array, Array]:
    """`weighted_ridges` for fewer rows than columns. A few Cholesky factors cost less than its one spectrum."""
    roots = np.sqrt(shares)[:, None]
    A *= roots
    kernel = A @ A.T
    weighted_targets = roots * (targets - shares @ targets)
    system = np.empty_like(kernel)  # fresh memory for each ridge would cost as much as its factor
    duals = []
    held_out = []
    for ridge in ridges:
        system[:] = kernel
        system.flat[:: len(system) + 1] += ridge
        factor, _ = dpotrf(system.T, lower=True, overwrite_a=True)
        inverse_factor, _ = dtrtri(factor, lower=True, overwrite_c=True)
        dual = inverse_factor.T @ (inverse_factor @ weighted_targets)
        # The free intercept adds each row's share to its leverage.
        leverages = 1 - ridge * np.vecdot(inverse_factor.T, inverse_factor.T) + shares
        duals.append(dual)
        held_out.append(targets - ridge * dual / roots / (1 - leverages[:, None]))
    return _times_each(A.T, np.array(duals)), np.array(held_out)


def _times_each(matrix: Array, stack: Array) -> Array:
    """`matrix @ stack`, with one pass over the matrix."""
    return np.tensordot(stack, matrix, axes=(1, 1)).mT


def _votes(held_out: Array, targets: Array, shares: Array) -> Array:
    """Favour a low error, the more so the more people it was measured on."""
    errors = ((held_out - targets) ** 2).mean(axis=2) @ shares + _TINY
    return (errors.min() / errors) ** (SHARPNESS * len(targets))


def _standardised(votes: Array, held_out: Array, shares: Array) -> tuple[Array, Array]:
    """Votes and centres that give each member's held-out scores mean 0 and spread 1, so that fits are comparable."""
    means = shares @ held_out
    variances = ((held_out - means[:, None]) ** 2).mean(axis=2) @ shares
    return votes / (votes.sum() * np.sqrt(variances + _TINY)), means


def _ensemble(
    fourier: FourierFeatures, views: Array, members: list[Member], votes: Array, centres: Array
) -> FourierEnsemble:
    intercept = votes @ (np.array([member.intercept for member in members]) - centres)

    # Members that differ only in their ridge share a kernel, so their weights add up.
    weights = np.zeros((len(views) * len(GAMMAS), *members[0].weights.shape))
    ridges = len(members) // len(weights)
    for position, member in enumerate(members):
        weights[position // ridges] += votes[position] * member.weights

    waves = []
    slopes = []
    heights = []
    for view_weights in np.split(weights, len(views)):
        terms = [fourier.terms(own, gamma) for own, gamma in zip(view_weights, GAMMAS, strict=True)]
        waves.append([own.waves for own in terms])
        slopes.append([own.slopes for own in terms])
        heights.append([own.height for own in terms])
    return FourierEnsemble(
        fourier.directions, views, GAMMAS, np.array(waves), np.array(slopes), np.array(heights), intercept
    )
