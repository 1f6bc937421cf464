"""From --measures and --encoder to the settings of an extraction, with the weights and the code that they need."""

import fnmatch
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from pdx.audio.measures import own
from pdx.audio.measures.base import MEASURE_SETS, find_set
from pdx.core import registry
from pdx.core.extraction import CONDITIONS, EMBEDDING, SPEECH_TASK_COLUMN, VERSION, Extraction
from pdx.core.spec import located
from pdx.data.roles.people import id_key
from pdx.data.spec import task_and_set
from pdx.errors import InputError, listing, unknown

DEFAULT_SET = "vowel"


def settings_from(
    given: Extraction | Mapping[str, object] | None,
    measures: Sequence[str] = (),
    encoder: str | None = None,
    tasks: Sequence[str] = (),
) -> Extraction:
    """The defaults with a user's changes, or stored settings. Refused unless this pdx measures in that way.

    `tasks` are the speech tasks that the recordings have.
    """
    if isinstance(given, Extraction):
        settings = given
    else:
        changes = dict(given or {})
        named = changes.pop("measures", [])
        measures = [*measures, *map(str, named if isinstance(named, list | tuple) else [named])]
        with located("settings"):
            settings = Extraction.model_validate(changes | _chosen_sets(measures, tasks))
    if settings.version != VERSION:
        raise InputError(
            f"the settings are for version {settings.version} of the voice measures, and this pdx has version "
            f"{VERSION}, whose values differ. Measure the training recordings again, and fit the model again"
        )
    if isinstance(given, Extraction):
        _check_same_sets(settings, measures)
    return _with_weights_and_code(settings, measures, encoder, is_stored=isinstance(given, Extraction))


def named_tasks(measures: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(task for task, _ in map(task_and_set, measures) if task))


def _chosen_sets(measures: Sequence[str], tasks: Sequence[str]) -> dict[str, object]:
    """A task gets its own sets and those that are for all. Without any, it gets the default."""
    by_task: dict[str, list[str]] = defaultdict(list)
    columns = {}
    for task, chosen in map(task_and_set, measures):
        name = _name_of(chosen)
        columns[name] = [f"{name}_*"] if registry.is_reference(chosen) else list(find_set(name).columns)
        by_task[id_key(task)].append(name)
    for task in named_tasks(measures):
        if id_key(task) not in map(id_key, tasks):
            raise unknown("speech task in --measures:", task, tasks)

    sets_of = {task: sorted({*by_task[id_key(task)], *by_task[""]}) or [DEFAULT_SET] for task in tasks}
    if not columns or [DEFAULT_SET] in sets_of.values():
        columns[DEFAULT_SET] = list(find_set(DEFAULT_SET).columns)
    in_order = sorted(columns, key=lambda name: (name != DEFAULT_SET, name))
    return {
        "measures": {name: columns[name] for name in in_order},
        "speech_tasks": sets_of if named_tasks(measures) else {},
    }


def _name_of(chosen: str) -> str:
    """A function's columns begin with its name, which must therefore begin none of pdx's own."""
    if not registry.is_reference(chosen):
        return chosen.lower()
    name = registry.short_name(chosen)
    find_set(DEFAULT_SET)
    taken = [*CONDITIONS, SPEECH_TASK_COLUMN, *(column for one in MEASURE_SETS.values() for column in one.columns)]
    clashes = name.lower() in MEASURE_SETS or fnmatch.filter(taken, f"{name.lower()}_*") or name.startswith("embedding")
    return f"own_{name}" if clashes else name


def _check_same_sets(stored: Extraction, measures: Sequence[str]) -> None:
    for _, chosen in map(task_and_set, measures):
        if _name_of(chosen) not in stored.measures:
            raise InputError(f"--measures {chosen}: training measured only {listing(stored.measures)}. Remove it")


def _with_weights_and_code(
    settings: Extraction, measures: Sequence[str], encoder: str | None, *, is_stored: bool
) -> Extraction:
    sources: dict[str, str] = {}
    fingerprints = {}
    for _, chosen in map(task_and_set, measures):
        if registry.is_reference(chosen):
            name = _name_of(chosen)
            file = Path(registry.file_of(chosen)).absolute()
            reference = f"{file}:{registry.short_name(chosen)}"
            if sources.setdefault(name, reference) != reference:
                raise InputError(f"--measures has two functions called {name}. Rename one")
            fingerprints[name] = own.code_of(reference).fingerprint
            with own.loaded(reference):
                pass  # a fault in the file is told once, and not for every recording

    hub_name = settings.encoder
    if EMBEDDING in settings.measures:
        from pdx.audio.encoder import DEFAULT_ENCODER, locate

        place = encoder or hub_name or DEFAULT_ENCODER
        path, fingerprints[EMBEDDING] = locate(place)
        sources[EMBEDDING] = str(path)
        hub_name = None if Path(place).is_dir() else place
    elif encoder:
        raise InputError("--encoder is for the set of measures `embedding`. Add --measures embedding")

    if not is_stored:
        return settings.model_copy(update={"fingerprints": fingerprints, "encoder": hub_name}).with_sources(sources)
    for name, wanted in settings.fingerprints.items():
        if name == EMBEDDING and fingerprints.get(name) != wanted:
            raise InputError(
                f"the training recordings were measured with other weights ({wanted}) than those of {place} "
                f"({fingerprints.get(name)}), so the embeddings would differ. Give the same ones with --encoder"
            )
        if name not in fingerprints:
            raise InputError(
                f"training measured {name}, a function of your own. Give it with --measures FILE.py:FUNCTION"
            )
        if name != EMBEDDING and not own.is_unchanged(sources[name], wanted):
            raise InputError(
                f"{sources[name]}, or a file that it imports, has changed since training, so its measures may differ. "
                "Restore it, or fit again"
            )
    return settings.with_sources(sources)
