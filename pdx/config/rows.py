"""Writing out the `models` of a config: groups hand their keys down, and a list of values is a sweep."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from pdx.config.schema import MOST_ROWS
from pdx.errors import InputError
from pdx.models import NAMING

Settings = dict[str, Any]
_LISTS_THAT_ARE_VALUES = {"gaps"}


def flatten(entries: Any, inherited: Settings, group: str = "") -> Iterator[Settings]:
    if not isinstance(entries, list) or not entries:
        raise InputError(
            f"{f'rows of {group!r}' if group else 'models'}: give a list with at least one model, "
            "such as `[logistic, {model: elm, nodes: 100}]`"
        )
    for entry in entries:
        own = {"model": entry} if isinstance(entry, str) else entry
        if not isinstance(own, dict):
            raise InputError(f"models: {entry!r:.60} is neither a model's name nor a block of keys")
        name = " ".join(str(part) for part in (group, own.get("name")) if part not in ("", None))
        # A null takes back what a group handed down.
        settings = {key: value for key, value in (inherited | own).items() if value is not None and key != "name"}
        if "rows" in settings:
            yield from flatten(settings.pop("rows"), settings, name)
        else:
            yield {"name": name} | settings


def sweep(row: Settings) -> Iterator[Settings]:
    lists = {k: v for k, v in row.items() if isinstance(v, list) and k not in _LISTS_THAT_ARE_VALUES}
    base = row["name"] or ("" if lists.keys() & NAMING else _label("model", row.get("solver", row.get("model", "row"))))
    if not lists:
        yield row | {"name": base}
        return
    if not 0 < prod(map(len, lists.values())) <= MOST_ROWS:
        raise InputError(f"models[{base!r}]: the lists of values must give from 1 to {MOST_ROWS:,} rows")
    for combination in product(*lists.values()):
        values = dict(zip(lists, combination, strict=True))
        name = " ".join([base, *(_label(key, value) for key, value in values.items())]).strip()
        yield row | values | {"name": name, "sweep": {"of": base, "values": values}}


def _label(key: str, value: Any) -> str:
    if key in NAMING:
        return str(value).rpartition(":")[2]
    return f"{key}={value}"
