"""Functions from a user's own Python file, which a config names as `file.py:function`."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from inspect import isfunction
from pathlib import Path
from types import ModuleType
from typing import Any

from pdx.errors import InputError, unknown

_pinned: ContextVar[dict[str, bytes]] = ContextVar("pinned")
_loaded: set[str] = set()
_HINTS = {
    "'Schedule'": "A schedule is called with the iteration, as in tau(k)",
    "'float' object is not callable": "An argument is a schedule only if its default is in quotes",
    "'int' object is not callable": "An argument is a schedule only if its default is in quotes",
    "'Problem' object has no attribute": "It has gradient, prox, project, loss and L",
}


def is_reference(name: object) -> bool:
    return isinstance(name, str) and ".py:" in name


def file_of(reference: str) -> str:
    return reference.rpartition(":")[0]


def source_of(file: str) -> bytes:
    try:
        return _pinned.get({}).get(file) or Path(file).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error


@contextmanager
def pinned(sources: dict[str, bytes]) -> Iterator[None]:
    """Use these sources in place of the files, which a worker may lack and the user may edit mid-run."""
    token = _pinned.set(sources)
    try:
        yield
    finally:
        _pinned.reset(token)


@contextmanager
def blaming_own_code() -> Iterator[None]:
    """Turn an error that passed through a user's file into a message with her line number."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        hers = [place for place in places if place[0] in _loaded]
        if not hers:
            raise
        file, line = hers[-1]
        reason = error.msg if isinstance(error, SyntaxError) else error
        hint = next((f". {hint}" for sign, hint in _HINTS.items() if sign in str(reason)), "")
        raise InputError(f"{file}, line {line}: {type(error).__name__}: {reason}{hint}") from error


def place_of(function: Callable[..., Any]) -> str:
    return f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"


def load(reference: str) -> Callable[..., Any]:
    file, _, name = reference.rpartition(":")
    module = _run(file, source_of(file))
    functions = {key: value for key, value in vars(module).items() if isfunction(value)}
    if name not in functions:
        own = [key for key, value in functions.items() if value.__module__ == module.__name__]
        raise unknown(f"function in {file}:", name, own)
    return functions[name]


@lru_cache(maxsize=64)
def _run(file: str, source: bytes) -> ModuleType:
    module = ModuleType(f"pdx_plugin_{Path(file).stem}")
    module.__file__ = file
    sys.modules[module.__name__] = module
    _loaded.add(file)
    with blaming_own_code():
        exec(compile(source, file, "exec"), vars(module))
    return module
