"""The base of every block of a config."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from pdx.errors import unknown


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
