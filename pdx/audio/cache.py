"""The measurements of earlier runs, kept in the user's cache folder. They are found by content, and hold no name."""

import inspect
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import file_digest, sha256
from importlib.metadata import packages_distributions, version
from itertools import accumulate
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import TypeAdapter

from pdx.audio.measurement import Measurement
from pdx.audio.measures.base import find_set
from pdx.audio.measures.own import code_of, imported_names
from pdx.core.extraction import Extraction
from pdx.core.resources import PACKAGE
from pdx.store.files import replacing

_LIBRARIES = ("av", "numpy", "scipy")
_MEASURING_CODE = ("pdx.audio", "pdx.core.extraction")
"""What the measures import from elsewhere in pdx changes no number."""
MOST_BYTES = 2**30
_SHELVES = 256
_BLOCK_BYTES = 4096
"""What the smallest file takes on a disk."""
_ENTRY = TypeAdapter(Measurement)


def folder() -> Path:
    """Anything in it may be deleted at any time."""
    chosen = os.environ.get("PDX_CACHE")
    return Path(chosen) if chosen else user_cache_path("pdx", appauthor=False)


def key_of(path: Path, settings: Extraction) -> str:
    with path.open("rb") as file:
        content = file_digest(file, "sha256").hexdigest()
    inputs = [content, path.suffix.lower(), settings.model_dump_json(), numerics_of(settings)]
    return sha256(json.dumps(inputs).encode()).hexdigest()


def load(key: str) -> Measurement | None:
    """None if nothing was saved, or if a power cut has damaged it."""
    try:
        return _ENTRY.validate_json(_entry(key).read_bytes())
    except (OSError, ValueError):
        return None


def save(key: str, measurement: Measurement) -> None:
    write(_entry(key), _ENTRY.dump_json(measurement))
    _make_room(_entry(key).parent)


def _make_room(shelf: Path) -> None:
    """Keys spread evenly over the shelves, so a limit on each bounds the cache. The oldest entries go first."""
    with suppress(OSError):
        entries = sorted(((path.stat(), path) for path in shelf.glob("*.json")), key=lambda entry: -entry[0].st_mtime)
        sizes = accumulate(max(facts.st_size, _BLOCK_BYTES) for facts, _ in entries)
        for (_, path), size in zip(entries, sizes, strict=True):
            if size > MOST_BYTES / _SHELVES:
                path.unlink(missing_ok=True)


def _entry(key: str) -> Path:
    return folder() / "measurements" / key[:2] / f"{key}.json"


def write(path: Path, content: bytes) -> None:
    """A file appears whole or not at all, so runs can share the cache. If it is full or read-only, they do without."""
    with suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)  # the measurements are of patients
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, durable=False) as file:
            file.write(content)


def numerics_of(settings: Extraction) -> dict[str, str]:
    """The user's own code is known by its fingerprint, which is among the settings."""
    found = numerics(*(name for name in settings.measures if not settings.is_own(name)))
    for name in filter(settings.is_own, settings.measures):
        found = found | _releases(frozenset(code_of(settings.source_of(name)).libraries))
    return found


@cache
def _releases(modules: frozenset[str]) -> dict[str, str]:
    """Of the libraries that hold these modules."""
    libraries_of = packages_distributions()
    return {library: version(library) for module in sorted(modules) for library in libraries_of.get(module, [])}


@cache
def numerics(*set_names: str) -> dict[str, str]:
    """What these sets' measurements depend on, beside the file and the settings."""
    sets = [find_set(name) for name in set_names]
    sources: dict[Path, str] = {}
    waiting = [PACKAGE / "audio" / "measuring.py", *(Path(inspect.getfile(chosen.measure)) for chosen in sets)]
    while waiting:
        path = waiting.pop()
        if path not in sources:
            sources[path] = path.read_text(encoding="utf-8")
            waiting += _imported_files(sources[path])
    code = sha256("".join(sorted(sources.values())).encode()).hexdigest()
    libraries = [*_LIBRARIES, *(library for chosen in sets for library in chosen.libraries)]
    return {"pdx code": code[:16]} | {library: version(library) for library in libraries}


def _imported_files(source: str) -> Iterator[Path]:
    for module in imported_names(source):
        path = PACKAGE.parent / f"{module.replace('.', '/')}.py"
        if module.startswith(_MEASURING_CODE) and path.is_file():
            yield path
