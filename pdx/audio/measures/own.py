"""A user's own function as a set of measures, with the modules that it imports."""

import ast
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from hashlib import sha256
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pdx.audio.measures.base import MeasureSet, find_set
from pdx.audio.sound import USUAL_RATE, Sound
from pdx.core import registry
from pdx.core.extraction import Extraction
from pdx.errors import InputError

LONGEST_SECONDS = 600
_HASH_LENGTH = 16
_FOLDERS_OF_LIBRARIES = {"site-packages", "dist-packages"}
_imported_under: dict[str, str] = {}
"""For each of the user's modules, the fingerprint of the code with which this process last used it."""


class OwnCode(NamedTuple):
    fingerprint: str
    """A hash of the function's file and of the `modules`."""
    modules: set[str]
    """The user's own, which the file imports directly or through one another."""
    libraries: set[str]
    """The other modules that these import, beside Python's and pdx's."""


def sets_of(settings: Extraction) -> list[MeasureSet]:
    """pdx's sets and the user's own."""
    sets = []
    for name, columns in settings.measures.items():
        own = MeasureSet(partial(_measure, name), columns, LONGEST_SECONDS, libraries=())
        sets.append(own if settings.is_own(name) else find_set(name))
    return sets


def _measure(name: str, sound: Sound, settings: Extraction) -> dict[str, float]:
    """It gets the shared band at one rate, so that a file's own sample rate cannot carry the diagnosis."""
    import pandas as pd  # a worker that measures only pdx's sets is spared it

    reference = settings.source_of(name)
    with loaded(reference) as function:
        found = function(sound.signal.copy(), USUAL_RATE)
    if isinstance(found, pd.DataFrame) and len(found) == 1:
        found = found.iloc[0]
    try:
        if not isinstance(found, Mapping | pd.Series):
            found = dict(enumerate(np.atleast_1d(np.squeeze(np.asarray(found, float))).tolist()))
        return {f"{name}_{str(key).removeprefix(f'{name}_')}": float(value) for key, value in found.items()}
    except (TypeError, ValueError):
        raise InputError(
            f"{reference} must return a dict of numbers, or one row of them. Pool any frames first"
        ) from None


@contextmanager
def loaded(reference: str) -> Iterator[Callable[..., Any]]:
    """The function as its files are now. Meanwhile it can import the files beside it, as a script can."""
    file = registry.file_of(reference)
    code = code_of(reference)
    # A notebook and its workers outlive an edit, and Python would go on with the modules that it has.
    edited = {name for name in code.modules if _imported_under.get(name, code.fingerprint) != code.fingerprint}
    for name in [name for name in sys.modules if name.partition(".")[0] in edited]:
        del sys.modules[name]
    _imported_under.update(dict.fromkeys(code.modules, code.fingerprint))
    # The registry runs a file again only if its source differs.
    source = registry.source_of(file) + f"\n# {code.fingerprint}".encode()

    folder = str(Path(file).parent)
    sys.path.insert(0, folder)
    try:
        with registry.pinned({file: source}), registry.blaming_own_code():
            yield registry.load(reference)
    finally:
        sys.path.remove(folder)


def code_of(reference: str) -> OwnCode:
    file = registry.file_of(reference)
    sources = [registry.source_of(file)]
    modules: set[str] = set()
    libraries = set()
    for source in sources:  # the list grows meanwhile
        for name in sorted(_top_level_imports(source) - modules - sys.stdlib_module_names - {"pdx"}):
            files = _own_files(name, Path(file).parent)
            if files:
                modules.add(name)
                sources += [registry.source_of(str(path)) for path in files]
            else:
                libraries.add(name)
    return OwnCode(_hash(sources), modules, libraries)


def is_unchanged(reference: str, fingerprint: str) -> bool:
    """Some stored tables and model files have the fingerprint of the function's file alone."""
    file_alone = _hash([registry.source_of(registry.file_of(reference))])
    return fingerprint in (code_of(reference).fingerprint, file_alone)


def _hash(sources: list[bytes]) -> str:
    lines = [line for source in sources for line in source.splitlines()]  # a checkout may change the line ends
    return sha256(b"\n".join(lines)).hexdigest()[:_HASH_LENGTH]


@cache
def _top_level_imports(source: bytes) -> set[str]:
    try:
        return {name.partition(".")[0] for name in imported_names(source)}
    except (SyntaxError, ValueError):  # it is compiled, or loading it reports the fault with its line
        return set()


def imported_names(source: str | bytes) -> Iterator[str]:
    """Of `from a import b`, both a and a.b, since either may be the module. Relative imports are left out."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield str(node.module)
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _own_files(name: str, folder: Path) -> list[Path]:
    """The file of a module, or all those of a package. An installed library has none."""
    spec = PathFinder.find_spec(name, [str(folder), *sys.path])
    if spec is None:
        return []
    places = [Path(place) for place in spec.submodule_search_locations or [str(spec.origin)]]
    files = []
    for place in places:
        if not _FOLDERS_OF_LIBRARIES.intersection(place.parts):
            files += sorted(place.rglob("*.py"), key=Path.as_posix) if place.is_dir() else [place]
    return files
