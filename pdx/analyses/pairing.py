"""Paired comparisons: one model minus another on the same splits, and the reference that the others are set against."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import comb

import numpy as np
import pandas as pd

from pdx.analyses.base import RECOVERY
from pdx.errors import InputError, unknown
from pdx.render.blocks import counted
from pdx.statistics.intervals import Estimate
from pdx.statistics.significance import Difference, corrected_difference, paired_difference
from pdx.store.results import ModelResults, Results

_UNKNOWN = Difference(np.nan, np.nan, np.nan, np.nan)


def method(results: Results, *, by_recording: bool) -> str:
    """How this folder's models are compared, up to the words that count the comparisons."""
    if results.task == RECOVERY:
        return "Intervals (95%) and p-values are from a paired t-test over the instances, with Bonferroni's correction"
    if results.estimates is None:
        return (
            "This folder is from an earlier release, and holds only enough for the corrected resampled t-test over "
            "folds, whose intervals are too narrow; run its config.yaml again for the paired test. They have "
            "Bonferroni's correction"
        )
    caveat = "Under a split by recording they speak of new recordings of these same people. " if by_recording else ""
    return (
        "Intervals (95%) and p-values allow for how alike the models' errors are on the same people, and for the "
        f"overlap of training and test. {caveat}They have Bonferroni's correction"
    )


def compared_score(model: ModelResults, metric: str) -> float:
    """The score that its differences are taken from."""
    if model.results.estimates is None and model.results.task != RECOVERY:
        return float(_of_folds(model, metric).mean())
    return model.score(metric)


def lead_over(own: ModelResults, rival: ModelResults, metric: str, comparisons: int = 1) -> Difference:
    if own.score("unscored") or rival.score("unscored"):
        return _UNKNOWN
    if own.results.estimates is None or rival.results.estimates is None:
        return difference_over_folds(own, _of_folds(own, metric) - _of_folds(rival, metric), comparisons)
    first = _estimate(own, metric)
    second = _estimate(rival, metric)
    return paired_difference(first, second, comparisons) if first and second else _UNKNOWN


def lead_over_figure(model: ModelResults, figure: float, metric: str) -> Difference:
    if model.score("unscored"):
        return _UNKNOWN
    if model.results.estimates is None:
        return difference_over_folds(model, _of_folds(model, metric) - figure, 1)
    own = _estimate(model, metric)
    return paired_difference(own, Estimate.certain(figure, len(own.influence))) if own else _UNKNOWN


def difference_over_folds(model: ModelResults, differences: pd.Series, comparisons: int) -> Difference:
    """For what belongs to a fit and not to the people tested, such as a solver's cost."""
    test_over_train = 0.0  # the instances of a problem are independent
    if model.results.task != RECOVERY:
        fits = model.rows("fits")
        test_over_train = fits["test_rows"].mean() / fits["train_rows"].mean()
    return corrected_difference(differences.to_numpy(float), test_over_train, comparisons)


def _estimate(model: ModelResults, metric: str) -> Estimate | None:
    """None where the model never gave scores."""
    return (model.results.estimates or {}).get(model.full_name, {}).get(metric)


def _of_folds(model: ModelResults, metric: str) -> pd.Series:
    """By repeat and fold, so that folds are paired by their keys."""
    fits = model.rows("fits").set_index(["repeat", "fold"])
    if metric not in fits:
        raise InputError(f"{model.results.folder} holds no {metric} for each fold. Run its config.yaml again")
    return fits[metric]


def models_of(runs: Sequence[Results]) -> list[ModelResults]:
    """Of several runs, each name starts with that of its folder."""
    if len(runs) == 1:
        return runs[0].models
    return [replace(model, name=f"{run.folder.name}: {model.name}") for run in runs for model in run.models]


def check_is_named(against: str | None, groups: Iterable[list[ModelResults]]) -> None:
    models = [model for group in groups for model in group]
    if against is not None and not called(against, models):
        raise unknown("model for --against:", against, dict.fromkeys(model.name for model in models))


def called(name: str | None, models: list[ModelResults]) -> ModelResults | None:
    return next((model for model in models if name in (model.name, model.config.name)), None)


@dataclass(frozen=True)
class Ranking:
    """Models from the first to the last, each set against the one that the user named, or else against the first."""

    models: list[ModelResults]
    against: str | None

    @property
    def reference(self) -> ModelResults:
        return called(self.against, self.models) or self.models[0]

    @property
    def comparisons(self) -> int:
        """The first is picked by these very figures, so every pair then counts as a comparison."""
        return len(self.models) - 1 if called(self.against, self.models) else comb(len(self.models), 2)

    def comparisons_in_words(self, superlative: str) -> str:
        count = counted(self.comparisons, "comparison")
        if called(self.against, self.models):
            return count
        return f"{count}: every pair, since the reference was picked as the {superlative}"
