"""Named functions. Config validation, `pdx list` and the contract tests all read these."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from inspect import Parameter, signature
from typing import Any, TypeVar

from pdx import plugins
from pdx.errors import InputError, unknown

F = TypeVar("F", bound=Callable[..., Any])
REQUIRED = Parameter.empty


class Registry:
    """Functions of one kind. Their first `inputs` arguments come from pdx, the rest from the config."""

    def __init__(self, kind: str, inputs: int, *, pluggable: bool = False) -> None:
        self.kind, self.inputs, self.pluggable = kind, inputs, pluggable
        self._functions: dict[str, Callable[..., Any]] = {}

    def add(self, function: F) -> F:
        self._functions[function.__name__] = function
        return function

    def __iter__(self) -> Iterator[str]:
        return iter(self._functions)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if name in self._functions:
            return self._functions[name]
        if self.pluggable and plugins.is_reference(name):
            function = plugins.load(name)
            if len(_parameters(function)) < self.inputs:
                example = next(iter(self._functions.values()))
                inputs = ", ".join(key for key, _ in _parameters(example)[: self.inputs])
                raise InputError(f"{plugins.place_of(function)}: {function.__name__} must take ({inputs}) first")
            return function
        raise unknown(self.kind, name, [*self, *(["FILE.py:FUNCTION"] if self.pluggable else [])])

    def defaults(self, name: str) -> dict[str, Any]:
        """The parameters that a config may set, with their defaults."""
        return dict(_parameters(self[name])[self.inputs :])

    def arguments(self, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
        arguments = self.defaults(name) | dict(given)
        for key, value in arguments.items():
            if value is REQUIRED:
                raise InputError(f"the {self.kind} {name} needs a value for {key!r}")
        return arguments


def summary(documented: object) -> str:
    return (documented.__doc__ or "").strip().partition("\n")[0]


@lru_cache(maxsize=256)
def _parameters(function: Callable[..., Any]) -> list[tuple[str, Any]]:
    parameters = signature(function).parameters.values()
    return [
        (each.name, each.default) for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
