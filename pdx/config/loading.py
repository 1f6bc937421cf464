"""Finding a config, applying `--set`, and turning any fault into one message with its place."""

from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from pdx import models
from pdx.config import paths, reading, rows
from pdx.config.schema import MOST_ROWS, Config, Row
from pdx.errors import InputError, listing, unknown
from pdx.models.base import ROW_KEYS
from pdx.resources import shipped_configs
from pdx.spec import located

_TOP_KEYS = [*Config.model_fields, "defaults"]
_SHORTHANDS = {"data": "path", "models": "model", "rows": "model"}


def load(config: str | Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """A config file, or a shipped config by name."""
    path, shipped = Path(config), shipped_configs()
    if not path.is_file():
        if str(config) not in shipped:
            raise InputError(f"{config}: there is no such config file. The shipped configs are: {listing(shipped)}")
        path = shipped[str(config)]
    with path.open("rb") as file:
        given = reading.parse(file.read(reading.MOST_BYTES + 1), str(config))
    if not isinstance(given, dict):
        raise InputError(f"{config}: a config is a block of keys, with at least `data` and `models`")
    built = build({"name": path.stem} | given, overrides, source=str(config), folder=path.parent)
    return _marked_as_changed(built, overrides or {})


def _marked_as_changed(config: Config, overrides: Mapping[str, Any]) -> Config:
    """A variant must not pass for the experiment that the config's own words describe."""
    changes = listing(f"{key}={value}" for key, value in overrides.items() if key not in ("title", "name"))
    if not changes:
        return config
    assumptions = config.report.assumptions
    caveat = [f"This run changed {changes}, which overrides whatever the points below say."] * bool(assumptions)
    report = config.report.model_copy(update={"assumptions": [*caveat, *assumptions]})
    return config.model_copy(update={"title": f"{config.title or config.name} (changed: {changes})", "report": report})


def build(
    given: Mapping[str, Any],
    overrides: Mapping[str, Any] | None = None,
    *,
    source: str = "config",
    folder: Path = Path(),
) -> Config:
    """`overrides` maps a dotted key of the config, or a key of its models, to a value."""
    with located(source):
        raw, for_rows = deepcopy(dict(given)), {}
        for key in raw:
            if key not in _TOP_KEYS:
                raise unknown("key", key, _TOP_KEYS)
        for key, value in (overrides or {}).items():
            if key.partition(".")[0] in _TOP_KEYS:
                _assign(raw, key, value)
            else:
                for_rows[key] = value
        defaults = raw.pop("defaults", {})
        if not isinstance(defaults, dict) or "rows" in defaults:
            raise InputError("defaults: give a block of model keys that every row inherits")
        flat = list(islice(rows.flatten(raw.get("models"), defaults), MOST_ROWS + 1))
        locate = partial(paths.absolute, folder=folder)
        raw["models"] = [_build_row(paths.in_model(row, locate), defaults) for row in _swept(flat, for_rows)]
        if any(row.sweep and for_rows.keys() & row.sweep.values.keys() for row in raw["models"]):
            # Claims and curves name rows, which a sweep renames.
            raw |= {"claims": []}
            _assign(raw, "report.curves", [])
        if "data" in raw:
            raw["data"] = [paths.in_table(table, locate) for table in _as_list(raw["data"])]
        if "split" in raw:
            raw["split"] = _as_list(raw["split"])
        return Config.model_validate(raw)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _build_row(row: dict[str, Any], defaults: dict[str, Any]) -> Row:
    own = {key: row[key] for key in ROW_KEYS if key in row}
    try:
        with located(f"models[{row['name']!r:.80}]"):
            if "model" not in row:
                raise InputError("give it a `model`, such as `model: elm`, or `rows`. `pdx list` names the models")
            return Row.model_validate(own | {"recipe": models.build({k: v for k, v in row.items() if k not in own})})
    except InputError as error:
        if not any(f"unknown key {key!r}" in str(error) for key in defaults):
            raise
        raise InputError(f"{error}. It comes from `defaults`; if other rows need it, set it to null here") from None


def _assign(tree: Any, dotted: str, value: Any) -> None:
    key, _, rest = dotted.partition(".")
    if isinstance(tree, list) and not key.isdecimal():
        for position in range(len(tree)):
            _assign(tree, f"{position}.{dotted}", value)
        return
    at: Any = int(key) if isinstance(tree, list) else key
    if not isinstance(tree, dict) and not (isinstance(tree, list) and at < len(tree)):
        raise InputError(f"--set {dotted}: there is no such place in the config. Lists count from 0")
    if rest:
        below = tree[at] if isinstance(tree, list) else tree.get(at, {})
        # Copied, as a YAML alias may share it with another place.
        tree[at] = _in_full(key, deepcopy(below))
        _assign(tree[at], rest, value)
    else:
        tree[at] = value


def _in_full(key: str, value: Any) -> Any:
    """A table or a model that is given by its name alone, as a block of keys."""
    if key not in _SHORTHANDS:
        return value
    if isinstance(value, list):
        return [_in_full(key, member) for member in value]
    return {_SHORTHANDS[key]: value} if isinstance(value, str) else value


def _swept(flat: list[rows.Settings], overrides: dict[str, Any]) -> list[rows.Settings]:
    """The rows with their sweeps written out, and each override set in those whose model has its key."""
    waiting = [(row, _override(row, overrides)) for row in flat]
    # Which keys a row has is known only after a sweep over models, solvers or kernels.
    swept = list(islice(((one, rest) for row, rest in waiting for one in rows.sweep(row)), MOST_ROWS + 1))
    if len(swept) > MOST_ROWS:
        raise InputError(f"models: a config may have at most {MOST_ROWS:,} rows. Split it")
    for dotted in set(overrides).intersection(*[_override(row, rest) for row, rest in swept]):
        valid = dict.fromkeys([*_TOP_KEYS, *(str(key) for row, _ in swept for key in [*row, *models.keys_of(row)])])
        raise unknown("key for --set:", dotted.partition(".")[0], valid)
    return [row for row, _ in swept]


def _override(row: rows.Settings, overrides: dict[str, Any]) -> dict[str, Any]:
    """Set the keys that the row has, and return the others."""
    rest = {}
    for dotted, value in overrides.items():
        key = dotted.partition(".")[0]
        if key not in [*row, *models.keys_of(row)]:
            rest[dotted] = value
            continue
        _assign(row, dotted, value)
        if row[key] is None:
            del row[key]
    return rest
