"""Reproduce two Parkinson's voice papers, and score models on people they have never heard."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from pdx.api import evaluate, run
    from pdx.errors import InputError
    from pdx.estimators import AutoELMClassifier, ELMClassifier, GAWaveletELMClassifier, KernelELMClassifier
    from pdx.optim.conditions import converges_if
    from pdx.store.results import Results
    from pdx.trained import fit, predict

__all__ = [
    "AutoELMClassifier",
    "ELMClassifier",
    "GAWaveletELMClassifier",
    "InputError",
    "KernelELMClassifier",
    "Results",
    "converges_if",
    "evaluate",
    "fit",
    "predict",
    "run",
]
_HOMES = {
    "InputError": "errors",
    "Results": "store.results",
    "converges_if": "optim.conditions",
    "evaluate": "api",
    "run": "api",
    "fit": "trained",
    "predict": "trained",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `pdx --help` loads no numerical library."""
    if name not in __all__:
        raise AttributeError(f"module 'pdx' has no attribute {name!r}")
    return getattr(import_module(f"pdx.{_HOMES.get(name, 'estimators')}"), name)
