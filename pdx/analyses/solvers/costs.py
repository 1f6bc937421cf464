"""Scheme against scheme by the cost to a target, only where they solved the same problem on the same instances."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pdx.analyses.formatting import TIME, column
from pdx.analyses.pairing import Ranking, check_is_named, difference_over_folds, models_of
from pdx.analyses.solvers.problems import Race, by_problem, is_exact
from pdx.errors import InputError
from pdx.models.training.tuning import Tuning
from pdx.optim.costs import LEAST_COST, TRACE_COLUMNS, USUAL_ITERATIONS
from pdx.render.blocks import UNDEFINED, Block, Heading, Table, Text, amount, joined, p_value
from pdx.statistics.significance import Difference
from pdx.store.results import ModelResults, Results

MISS_FACTOR = 2
RULE = (
    "A ratio of costs is a geometric mean over the fits, with a 95% interval from a paired t-test on its logarithm, "
    "widened where training rows overlap. A scheme that never reaches the target loses to one that reaches it in most "
    "fits. Otherwise a fit that misses it is charged twice the most that either scheme spent on it."
)
_MOST_NAMED = 10


def fits_at(model: ModelResults, target: float) -> pd.DataFrame:
    """By repeat and fold, what each fit had spent at this target, which is NaN for a miss."""
    fits = model.rows("convergence")
    return fits[np.isclose(fits[model.config.error], target, atol=0)].set_index(["repeat", "fold"]).sort_index()


def costs_to(model: ModelResults, target: float, cost: str) -> pd.Series:
    fits = fits_at(model, target)
    if TRACE_COLUMNS[cost] not in fits:
        why = "is a digest, which keeps no" if cost == TIME else "is from an earlier release, which did not count"
        raise InputError(
            f"{model.results.folder} {why} {column(cost).in_sentence}. Run its config.yaml again, or use gradients"
        )
    return fits[TRACE_COLUMNS[cost]]


def target_in_words(model: ModelResults, target: float) -> str:
    return f"a {model.config.error} of {target:g}"


def median_cost(costs: pd.Series) -> float:
    """A fit that never got there counts as infinitely costly."""
    return float(costs.fillna(np.inf).median())


def share_reached(model: ModelResults, target: float) -> float:
    return float(costs_to(model, target, "iterations").notna().mean())


def shared_targets(models: Sequence[ModelResults]) -> set[float]:
    if len({model.config.error for model in models}) > 1:
        return set()
    return set.intersection(*(set(model.config.targets) for model in models))


def deciding_target(models: Sequence[ModelResults]) -> float | None:
    """Of the targets that all have, the least that someone reaches in most fits, or else the widest."""
    shared = shared_targets(models)
    usually_reached = [target for target in shared if any(share_reached(model, target) > 0.5 for model in models)]
    return min(usually_reached) if usually_reached else max(shared, default=None)


@dataclass(frozen=True)
class CostRatio:
    """The first scheme's cost over the second's."""

    own: ModelResults
    rival: ModelResults
    target: float
    cost: str

    @property
    def is_reached(self) -> bool:
        return share_reached(self.own, self.target) > 0 or share_reached(self.rival, self.target) > 0

    @property
    def spends_none(self) -> ModelResults | None:
        """One that reaches the target for none of this cost, as a scheme with no resolvent takes no proximal step."""
        for one in (self.own, self.rival):
            if costs_to(one, self.target, self.cost).max() == 0:
                return one
        return None

    @cached_property
    def cut_short(self) -> ModelResults | None:
        """One that the default limit stopped, in some fit, before it had spent what the other needed.

        That limit is on iterations, which cost each scheme differently, so such a miss shows nothing.
        """
        for one, other in ((self.own, self.rival), (self.rival, self.own)):
            if not _has_default_limit(one):
                continue
            is_missed = costs_to(one, self.target, self.cost).isna()
            is_at_limit = self._spent(one, "iterations") == USUAL_ITERATIONS
            spent_less = self._spent(one) < costs_to(other, self.target, self.cost)
            if (is_missed & is_at_limit & spent_less).any():
                return one
        return None

    @property
    def outright_loser(self) -> ModelResults | None:
        """The one that never reaches the target, where the other usually does."""
        if self.cut_short:
            return None
        for loser, winner in ((self.own, self.rival), (self.rival, self.own)):
            if share_reached(loser, self.target) == 0 and share_reached(winner, self.target) > 0.5:
                return loser
        return None

    def log_ratio(self, comparisons: int) -> Difference:
        if self.cut_short:
            return Difference(np.nan, np.nan, np.nan, np.nan)
        own = costs_to(self.own, self.target, self.cost)
        rival = costs_to(self.rival, self.target, self.cost)
        spending = pd.concat([own, rival, self._spent(self.own), self._spent(self.rival)], axis="columns")
        charge = MISS_FACTOR * spending.max(axis="columns").fillna(0)
        ratios = own.fillna(charge).clip(lower=LEAST_COST) / rival.fillna(charge).clip(lower=LEAST_COST)
        return difference_over_folds(self.own, np.log(ratios), comparisons)

    def _spent(self, model: ModelResults, cost: str | None = None) -> pd.Series:
        """By each fit in all. Format 1 does not say."""
        fits = fits_at(model, self.target)
        return fits.get(f"last_{TRACE_COLUMNS[cost or self.cost]}", pd.Series(np.nan, fits.index))

    def misses(self) -> list[str]:
        """A phrase for each of the two that misses the target in some fit."""
        phrases = []
        for one in (self.own, self.rival):
            costs = costs_to(one, self.target, self.cost)
            if costs.isna().any():
                phrases.append(f"{one.name} misses it in {costs.isna().sum()} of {len(costs)}")
        if self.cut_short:
            phrases.append(f"the default limit stopped {self.cut_short.name} too soon, so set a budget of `products`")
        return phrases

    def outright_in_words(self, loser: ModelResults) -> str:
        winner = self.rival if loser is self.own else self.own
        shown = column(self.cost)
        unit = shown.unit or shown.in_sentence
        costs = costs_to(winner, self.target, self.cost)
        needed = median_cost(costs)
        spent = self._spent(loser).median()

        text = f"{loser.name} never reaches {target_in_words(loser, self.target)}"
        if (loser.rows("fits")["status"] == "diverged").all():
            text += ", as it diverges"
        elif spent < needed:
            text += f", though it stopped after only {shown.text(spent)} {unit} (give it as many to be sure)"
        elif np.isfinite(spent):
            text += f" in {shown.text(spent)} {unit}"
        reached = f"in {costs.count()} of {len(costs)} fits"
        return f"{text}, and {winner.name} does {reached}, with a median of {shown.text(needed)} {unit}"


def _has_default_limit(model: ModelResults) -> bool:
    settings = model.config.settings
    has_budget = settings.get("products") or settings.get("gradients")
    return settings.get("iterations") == USUAL_ITERATIONS and not has_budget


def ratio_text(log_ratio: Difference) -> str:
    mean, low, high = (amount(np.exp(value)) for value in (log_ratio.mean, log_ratio.low, log_ratio.high))
    return mean if np.isnan(log_ratio.low) else f"{mean} [{low}, {high}]"


def budget_of(model: ModelResults) -> str | None:
    """In words; None for a model that was not tuned by cost."""
    saved = model.config.settings.get("tune")
    if not saved:
        return None
    tune = Tuning.model_validate(saved)
    return tune.budget() if tune.is_by_cost else None


def budget_notes(models: list[ModelResults]) -> list[str]:
    """A note for a table of these models, if any of them was tuned by cost."""
    names_by_budget = defaultdict(list)
    for model in models:
        names_by_budget[budget_of(model)].append(model.name)
    untuned = names_by_budget.pop(None, [])
    if not names_by_budget:
        return []
    budgets = [f"{budget} for {joined(names, _MOST_NAMED)}" for budget, names in names_by_budget.items()]
    kind = "unequal budgets, so these costs are no fair comparison" if len(budgets) > 1 else "an equal budget"
    note = f"Tuning used separate instances, and had {kind}: {'; '.join(budgets)}. Its cost is not counted here."
    if untuned:
        note += f" Not tuned by cost: {joined(untuned, _MOST_NAMED)}."
    return [note]


def cost_comparisons(runs: Sequence[Results], cost: str, against: str | None = None) -> list[Block]:
    """A table for each problem, against the cheapest scheme or against the one named."""
    traced = [model for model in models_of(runs) if model.config.targets]
    # The exact solver's work lies in linear solves, which only the clock counts.
    races = by_problem([model for model in traced if cost == TIME or not is_exact(model)])
    if not races:
        raise InputError(
            f"--metric {cost} compares schemes that have `gaps` or `residuals`, and these results have none"
        )
    check_is_named(against, [race.models for race in races])

    blocks = [cost_table(race, cost, against) for race in races if len(race.models) > 1]
    if not blocks:
        return [Text("No two schemes solved the same problem on the same instances, so no costs can be compared.")]
    return [Heading("Scheme against scheme"), *blocks, Text(RULE)]


def cost_table(race: Race, cost: str, against: str | None) -> Block:
    target = deciding_target(race.models)
    if target is None:
        return Text(f"{race.title}: the schemes share no target. Give them the same `gaps` or `residuals`.")

    medians = {model: median_cost(costs_to(model, target, cost)) for model in race.models}
    ranking = Ranking(sorted(race.models, key=lambda model: (medians[model], -share_reached(model, target))), against)
    shown = column(cost)
    rows = []
    for model in ranking.models:
        costs = costs_to(model, target, cost)
        median = "not reached" if np.isinf(medians[model]) else shown.text(medians[model])
        ratio = _ratio_cells(CostRatio(model, ranking.reference, target, cost), ranking.comparisons)
        rows.append([model.name, f"{costs.count()}/{len(costs)}", median, *ratio])

    note = f"Intervals and p-values have Bonferroni's correction for {ranking.comparisons_in_words('cheapest')}."
    title = f"{shown.axis_label} to {target_in_words(race.models[0], target)}: {race.title}"
    return Table(title, ["Model", "Reached", "Median", "Ratio", "p"], rows, [note, *budget_notes(race.models)])


def _ratio_cells(ratio: CostRatio, comparisons: int) -> list[str]:
    if ratio.own is ratio.rival:
        return ["reference", ""]
    if not ratio.is_reached or ratio.spends_none:
        return [UNDEFINED, ""]
    if ratio.cut_short:
        return ["needs a budget of products", ""]
    if ratio.outright_loser is not None:
        return ["loses" if ratio.outright_loser is ratio.own else "wins", ""]
    log_ratio = ratio.log_ratio(comparisons)
    return [ratio_text(log_ratio), p_value(log_ratio.p)]
