"""Finding a config, applying `--set`, and turning any fault into one message with its place."""

from collections.abc import Mapping
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import Any

from pdx import models, plugins
from pdx.config import reading, rows
from pdx.config.schema import MOST_ROWS, PLUGGABLE, Config, Row
from pdx.errors import InputError, listing, unknown
from pdx.resources import TABLES, shipped_configs
from pdx.spec import located

_TOP_KEYS = [*Config.model_fields, "defaults"]
_ROW_KEYS = ("name", "published", "sweep")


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
    return build({"name": path.stem} | given, overrides, source=str(config), folder=path.parent)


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
        _override_rows(flat, for_rows)
        swept = list(islice((one for row in flat for one in rows.sweep(row)), MOST_ROWS + 1))
        if len(swept) > MOST_ROWS:
            raise InputError(f"models: a config may have at most {MOST_ROWS:,} rows. Split it")
        raw["models"] = [_build_row(row, folder) for row in swept]
        if "data" in raw:
            raw["data"] = [_locate_table(table, folder) for table in _as_list(raw["data"])]
        if "split" in raw:
            raw["split"] = _as_list(raw["split"])
        return Config.model_validate(raw)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _build_row(row: dict[str, Any], folder: Path) -> Row:
    own = {key: row[key] for key in _ROW_KEYS if key in row}
    settings = _locate_code({key: value for key, value in row.items() if key not in own}, folder)
    with located(f"models[{row['name']!r}]"):
        return Row.model_validate(own | {"recipe": models.build(settings)})


def _locate(path: str, folder: Path) -> str:
    return str((folder / Path(path).expanduser()).absolute())


def _locate_code(value: Any, folder: Path, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _locate_code(inner, folder, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_locate_code(inner, folder, key) for inner in value]
    return _locate(value, folder) if key in PLUGGABLE and plugins.is_reference(value) else value


def _locate_table(table: Any, folder: Path) -> Any:
    table = {"path": table} if isinstance(table, str) else table
    if not isinstance(table, dict):
        return table
    files = [key for key in ("path", "test") if isinstance(table.get(key), str) and table[key] not in TABLES]
    return table | {key: _locate(table[key], folder) for key in files}


def _assign(tree: Any, dotted: str, value: Any) -> None:
    key, _, rest = dotted.partition(".")
    if isinstance(tree, list) and not key.isdecimal():
        for member in tree:
            _assign(member, dotted, value)
        return
    at: Any = int(key) if isinstance(tree, list) else key
    if not isinstance(tree, dict) and not (isinstance(tree, list) and at < len(tree)):
        raise InputError(f"--set {dotted}: there is no such place in the config. Lists count from 0")
    if rest:
        below = tree[at] if isinstance(tree, list) else tree.get(at, {})
        # Copied, as a YAML alias may share it with another place.
        tree[at] = {"path": below} if key == "data" and isinstance(below, str) else deepcopy(below)
        _assign(tree[at], rest, value)
    else:
        tree[at] = value


def _override_rows(flat: list[dict[str, Any]], overrides: dict[str, Any]) -> None:
    """Set a key in each row whose model has it."""
    for dotted, value in overrides.items():
        key = dotted.partition(".")[0]
        known = [(row, [*row, *models.keys_of(row)]) for row in flat]
        if not any(key in keys for _, keys in known):
            raise unknown("key for --set:", key, dict.fromkeys([*_TOP_KEYS, *(k for _, keys in known for k in keys)]))
        for row, keys in known:
            if key in keys:
                _assign(row, dotted, value)
                if row[key] is None and key != "name":
                    del row[key]
