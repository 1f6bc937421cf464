"""Reproduce two Parkinson's voice papers, and score models on people they have never heard."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from pdx.api import evaluate, run
    from pdx.audio.extract import extract
    from pdx.errors import InputError
    from pdx.estimators import (
        AutoELMClassifier,
        AutoELMRegressor,
        ELMClassifier,
        ELMRegressor,
        GAWaveletELMClassifier,
        KernelELMClassifier,
        KernelELMRegressor,
    )
    from pdx.optim.conditions import converges_if
    from pdx.optim.inclusions.own import Inclusion
    from pdx.optim.inclusions.sets import Ball, Box, HalfSpace, Simplex
    from pdx.optim.schemes import batched
    from pdx.prediction import fit, predict
    from pdx.store.results import Results

__all__ = [
    "AutoELMClassifier",
    "AutoELMRegressor",
    "Ball",
    "Box",
    "ELMClassifier",
    "ELMRegressor",
    "GAWaveletELMClassifier",
    "HalfSpace",
    "Inclusion",
    "InputError",
    "KernelELMClassifier",
    "KernelELMRegressor",
    "Results",
    "Simplex",
    "batched",
    "converges_if",
    "evaluate",
    "extract",
    "fit",
    "predict",
    "run",
]
_MODULES = {
    "AutoELMClassifier": "pdx.estimators",
    "AutoELMRegressor": "pdx.estimators",
    "Ball": "pdx.optim.inclusions.sets",
    "Box": "pdx.optim.inclusions.sets",
    "ELMClassifier": "pdx.estimators",
    "ELMRegressor": "pdx.estimators",
    "GAWaveletELMClassifier": "pdx.estimators",
    "HalfSpace": "pdx.optim.inclusions.sets",
    "Inclusion": "pdx.optim.inclusions.own",
    "InputError": "pdx.errors",
    "KernelELMClassifier": "pdx.estimators",
    "KernelELMRegressor": "pdx.estimators",
    "Results": "pdx.store.results",
    "Simplex": "pdx.optim.inclusions.sets",
    "batched": "pdx.optim.schemes",
    "converges_if": "pdx.optim.conditions",
    "evaluate": "pdx.api",
    "extract": "pdx.audio.extract",
    "fit": "pdx.prediction",
    "predict": "pdx.prediction",
    "run": "pdx.api",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `pdx --help` loads no numerical library."""
    if name not in _MODULES:
        raise AttributeError(f"module 'pdx' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    """Let a notebook complete the names that are not imported yet."""
    return sorted({*globals(), *__all__})
