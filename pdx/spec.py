"""The base of every block of a config."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from pdx.errors import InputError, unknown

_WISHES = {
    "bool_type": "true or false",
    "dict_type": "a block of keys",
    "int_type": "a whole number",
    "invalid_key": "a name",
    "model_type": "a block of keys",
    "string_too_long": "at most {max_length} characters long",
    "string_too_short": "{min_length} or more characters long",
    "string_type": "text",
    "string_unicode": "UTF-8 text",
    "too_long": "at most {max_length} items long",
    "too_short": "{min_length} or more items long",
}
"""In place of pydantic's words."""


class Spec(BaseModel):
    """Immutable, validated settings. A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(
        frozen=True,
        strict=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    @classmethod
    def keys_allowed(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            allowed = cls.keys_allowed()
            for key in given:
                if key not in allowed:
                    raise unknown("key", key, allowed)
        return given


@contextmanager
def located(place: str) -> Iterator[None]:
    """Give any fault in settings one message that starts with their place."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{place}: {_explain(error)}") from None
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__


def _explain(error: ValidationError) -> str:
    """The first fault, as `key: what is wrong`. A key that takes several kinds of value lists them all."""
    first, *others = error.errors()
    path = _keys(first["loc"])
    alike = [first, *(fault for fault in others if _keys(fault["loc"])[: len(path)] == path)]
    deepest = max(alike, key=lambda fault: (fault["type"] == "value_error", len(_keys(fault["loc"]))))
    if deepest["type"] == "value_error":
        reason = str(deepest["ctx"]["error"])
    elif deepest["type"] == "missing":
        reason = "this key is required"
    else:
        wishes = dict.fromkeys(_wish(fault) for fault in alike if _keys(fault["loc"]) == _keys(deepest["loc"]))
        reason = f"must be {', or '.join(wishes)}, not {deepest['input']!r:.60}"
    return ": ".join(filter(None, [".".join(_keys(deepest["loc"])), reason]))


def _wish(fault: Mapping[str, Any]) -> str:
    if wish := _WISHES.get(fault["type"]):
        return wish.format(**fault.get("ctx", {}))
    return fault["msg"].removeprefix("Input should be ").replace("a valid ", "a ")


def _keys(location: tuple[int | str, ...]) -> list[str]:
    """Without the names that pydantic gives to the members of a union."""
    return [str(part) for part in location if not re.search(r"[\[-]|^(int|float|str|bool|Range)$", str(part))]
