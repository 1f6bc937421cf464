"""The config behind `evaluate` and `fit`, which take one table and a few options in place of a file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pdx.config.loading import build
from pdx.config.schema import Config
from pdx.data.spec import name_of

DEFAULT_MODELS = ("majority", "tuned_logistic", "svm", "extra_trees", "elm", "auto")
DEFAULT_REGRESSORS = ("mean", "tuned_ridge", "svm", "extra_trees", "elm", "auto")
MOST_UNBOUNDED_ROWS = 10_000
BOUNDED = {"svm": "bounded_svm", "extra_trees": "bounded_forest"}
"""On a larger table, these take the place of the default models whose time grows faster than the rows."""
_SHOWN = ("opening", "scores", "roc", "confusion", "calibration", "predicted", "effects", "tripod")
_LONGEST_STEM = 80
"""How much of the table's name goes into the name of the result folder."""


def default_models(task: str, rows: int) -> list[str]:
    """What `evaluate` compares if no model is named."""
    names = DEFAULT_REGRESSORS if task == "regression" else DEFAULT_MODELS
    if rows <= MOST_UNBOUNDED_ROWS:
        return list(names)
    return [BOUNDED.get(name, name) for name in names]


def evaluation_config(
    table: Mapping[str, Any],
    models: Sequence[Any],
    overrides: Mapping[str, Any] | None = None,
    *,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    permutations: int | None = None,
    threshold: str | float | None = None,
    prevalence: float | None = None,
    explain: bool = False,
    learning_curve: bool = False,
) -> Config:
    """Cross-validation by person of `models` on `table`, which holds keys of DataSpec. None means the default."""
    stem = name_of(table["path"])
    safe_stem = re.sub(r"[^\w.-]", "_", stem)[:_LONGEST_STEM]
    shown = list(_SHOWN)
    if explain:
        shown.append("importance")
    if learning_curve:
        shown.append("learning_curve")
    config = {
        "name": f"evaluate_{safe_stem}",
        "title": f"Evaluation on {stem}",
        "data": table_settings(table),
        "models": list(models),
        "report": {"show": shown},
    }
    options = {
        "split.folds": folds,
        "repeats": repeats,
        "seed": seed,
        "permutations": permutations,
        "threshold": threshold,
        "report.prevalence": prevalence,
    }
    return build(config, {**(overrides or {}), **without_none(options)}, source="options")


def without_none(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given."""
    return {key: value for key, value in options.items() if value is not None}


def table_settings(table: Mapping[str, Any]) -> dict[str, Any]:
    """The options as a config file would hold them, with text for paths and lists for tuples."""
    settings = without_none(table)
    for key, value in settings.items():
        if isinstance(value, Path):
            settings[key] = str(value)
        elif isinstance(value, tuple | list):
            settings[key] = [str(item) if isinstance(item, Path) else item for item in value]
    return settings
