"""A trained model with its preprocessing, in a versioned archive of plain arrays."""

from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pdx import __version__, plugins
from pdx.data import DataSpec, Feature
from pdx.errors import InputError
from pdx.models.auto import Ensemble
from pdx.models.calibration import Calibration
from pdx.models.fuzzy import Rules
from pdx.models.network import KernelLayer, Network, RandomLayer
from pdx.models.preprocessing import Preprocessor
from pdx.models.rivals import Constant, Parzen
from pdx.spec import located
from pdx.store import archive

FORMAT = 1


@dataclass(frozen=True)
class TrainedModel:
    settings: dict[str, Any]
    """The model's keys, for the record."""
    table: dict[str, Any]
    """How the training table was read."""
    features: tuple[Feature, ...]
    classes: tuple[str, ...]
    preprocessor: Preprocessor
    scorer: Any
    per_recording: Calibration
    per_person: Calibration
    notes: tuple[str, ...]

    def reading(self, path: str, options: dict[str, Any]) -> DataSpec:
        # The pattern belongs to the training table's person column, not to one that is named in its place.
        another = "subject" in options and str(options["subject"]).lower() != str(self.table.get("subject")).lower()
        table = self.table | {"subject_pattern": None} if another else self.table
        with located("options"):
            return DataSpec.model_validate(table | {"path": path} | options)


# The names on the left, and these classes' fields, are the file format.
_PARTS: dict[str, type] = {
    "trained_model": TrainedModel,
    "feature": Feature,
    "preprocessor": Preprocessor,
    "calibration": Calibration,
    "network": Network,
    "random_layer": RandomLayer,
    "kernel_layer": KernelLayer,
    "ensemble": Ensemble,
    "rules": Rules,
    "parzen": Parzen,
    "constant": Constant,
}


def save(model: TrainedModel, path: Path) -> None:
    archive.write(path, {"format": FORMAT, "pdx": __version__, "model": _flatten(model)})


def is_one(path: Path) -> bool:
    with suppress(Exception):
        return archive.read(path).keys() >= {"format", "pdx", "model"}
    return False


def load(path: Path) -> TrainedModel:
    if not path.is_file():
        raise InputError(f"{path}: there is no such model file. `pdx fit DATA --out FILE` makes one")
    try:
        content = archive.read(path)
        if content["format"] > FORMAT:
            raise InputError(f"{path} has format {content['format']}, and this pdx reads up to {FORMAT}. Upgrade pdx")
        model = _rebuild(content["model"])
        # Scoring one empty row shows that the arrays fit together.
        scores = model.scorer.scores(model.preprocessor(np.full((1, len(model.features)), np.nan)))
        model.per_recording.probabilities(scores), model.per_person.probabilities(scores)
    except (InputError, PermissionError):
        raise
    except Exception as error:  # zipfile, NumPy and json each have their own ways to say so
        raise InputError(f"{path} is cut off, damaged or not a pdx model file. Make it again with `pdx fit`") from error
    return model


def _flatten(value: Any) -> Any:
    if is_dataclass(value):
        name = next(name for name, kind in _PARTS.items() if kind is type(value))
        return {"$part": name} | {field.name: _flatten(getattr(value, field.name)) for field in fields(value)}
    return [_flatten(item) for item in value] if isinstance(value, list | tuple) else value


def _rebuild(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_rebuild(item) for item in value)
    if not isinstance(value, dict) or "$part" not in value:
        return value
    if any(plugins.is_reference(value.get(key)) for key in ("kernel", "activation")):
        raise ValueError("a model file may not name code to run")
    return _PARTS[value["$part"]](**{key: _rebuild(item) for key, item in value.items() if key != "$part"})
