"""The models that a config may name."""

from typing import Any

from pdx.errors import unknown
from pdx.models import scikit
from pdx.models.auto import Auto
from pdx.models.base import PLUGGABLE, Model
from pdx.models.elm import ELM
from pdx.models.ga_wavelet import GAWaveletELM
from pdx.models.kernel_elm import KernelELM
from pdx.models.kernels import KERNELS
from pdx.models.rivals import PNN, AnfisLH, Majority, RBFNetwork
from pdx.optim.schemes import SCHEMES

MODELS: dict[str, type[Model]] = {
    "auto": Auto,
    "elm": ELM,
    "kernel_elm": KernelELM,
    "ga_wavelet_elm": GAWaveletELM,
    "anfis_lh": AnfisLH,
    "rbf_network": RBFNetwork,
    "pnn": PNN,
    "majority": Majority,
}
NAMING = {"model", *PLUGGABLE}
"""Keys whose values are names. A sweep over one gives rivals, not points on a curve."""


def build(settings: dict[str, Any]) -> Model:
    name = settings.get("model")
    if not isinstance(name, str) or not (name in MODELS or scikit.is_classifier(name)):
        raise unknown("model", name, [*MODELS, *scikit.SHORT_NAMES, "or a scikit-learn classifier's class name"])
    model = MODELS.get(name, scikit.ScikitLearn).model_validate(settings)
    for extreme in model.tune.extremes() if model.tune else ():
        model.varied(extreme)
    if isinstance(model, ELM) and model.solver != "exact" and not (model.tune and "solver" in model.tune.space):
        # Written out, a scheme's defaults reach the saved config and the table of parameters.
        plain = {key: v for key, v in SCHEMES.defaults(model.solver).items() if isinstance(v, str | int | float)}
        return ELM.model_validate(plain | settings)
    return model


def keys_of(settings: dict[str, Any]) -> list[str]:
    """The keys that a row with this model, and its built-in solver or kernel, may have."""
    kind = MODELS.get(str(settings.get("model")), scikit.ScikitLearn)
    registry, name = (SCHEMES, settings.get("solver")) if kind is ELM else (KERNELS, settings.get("kernel", "gaussian"))
    own = registry.defaults(str(name)) if kind in (ELM, KernelELM) and name in list(registry) else {}
    return [*kind.keys_allowed(), *own]
