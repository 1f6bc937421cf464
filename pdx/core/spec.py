"""The base of every block of a config."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from pdx.errors import InputError, UnknownName, unknown

Settings = dict[str, Any]
"""The keys of a block of a config, with their values."""

_EXPECTED = {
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
"""What a value must be, by the type of pydantic's error, in place of pydantic's own words."""
_UNION_MEMBER = re.compile(r"[\[-]|^(int|float|str|bool|Range)$")
"""Finds the names that pydantic gives to the members of a union, such as `int` and `list[str]`."""
_Fault = Mapping[str, Any]
"""One entry of a pydantic ValidationError."""


class Spec(BaseModel):
    """Immutable, validated settings. A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(
        frozen=True,
        strict=True,
        extra="forbid",
        allow_inf_nan=False,
        serialize_by_alias=True,
        defer_build=True,
    )

    @classmethod
    def keys_allowed(cls) -> list[str]:
        """The keys as a config spells them."""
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
        message = f"{place}: {_explain(error)}"
        cause = error.errors()[0].get("ctx", {}).get("error")
        raise UnknownName(message, cause.name) if isinstance(cause, UnknownName) else InputError(message) from None
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__


def _explain(error: ValidationError) -> str:
    """The first fault, as `key: what is wrong`. A key that takes several kinds of value lists them all."""
    faults = error.errors()
    first_keys = _keys(faults[0])
    # Each member of a union reports a fault of its own, at the same key or below it.
    related = [fault for fault in faults if _keys(fault)[: len(first_keys)] == first_keys]
    chosen = max(related, key=_helpfulness)
    keys = _keys(chosen)

    if chosen["type"] == "value_error":
        reason = str(chosen["ctx"]["error"])
    elif chosen["type"] == "missing":
        reason = "this key is required"
    else:
        expectations = [_expected(fault) for fault in related if _keys(fault) == keys]
        alternatives = ", or ".join(dict.fromkeys(expectations))
        reason = f"must be {alternatives}, not {chosen['input']!r:.60}"

    path = ".".join(keys)
    return f"{path}: {reason}" if path else reason


def _helpfulness(fault: _Fault) -> tuple[bool, int]:
    """A message from one of our own validators says most, and after that the fault at the deepest key."""
    return fault["type"] == "value_error", len(_keys(fault))


def _expected(fault: _Fault) -> str:
    if fault["type"] in _EXPECTED:
        return _EXPECTED[fault["type"]].format(**fault.get("ctx", {}))
    return fault["msg"].removeprefix("Input should be ").replace("a valid ", "a ")


def _keys(fault: _Fault) -> list[str]:
    """The config's keys that lead to the fault."""
    parts = [str(part) for part in fault["loc"]]
    return [part for part in parts if not _UNION_MEMBER.search(part)]
