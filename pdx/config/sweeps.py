"""Writing out the `models` of a config: groups hand their keys down, and a list of values is a sweep."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from pdx import models
from pdx.config.schema import COMMON_KEYS, CONVERGENCE_KEYS, MOST_MODELS, ModelConfig
from pdx.config.solvers import check_solver
from pdx.core.registry import short_name
from pdx.core.spec import Settings, located
from pdx.errors import InputError, UnknownName
from pdx.models.pretrained import is_model_file
from pdx.models.recipe import Recipe
from pdx.models.sklearn.objects import is_object
from pdx.optim.costs import TARGET_KEYS

ObjectNames = dict[int, str]
"""What each estimator object or model file is called, by its `id`."""
_NEVER_VARIED = {"name", "sweep", "vary", *TARGET_KEYS, "published", "models", *models.NAMING}


def flatten(entries: Any, inherited: Settings, group: str = "") -> Iterator[Settings]:
    """Each model with the keys that its groups hand down. A model that has no name yet has the name ""."""
    if is_object(entries):
        entries = [entries]
    if not isinstance(entries, list) or not entries:
        place = f"models of {group!r}" if group else "models"
        raise InputError(
            f"{place}: give a list with at least one model, such as `[logistic, {{model: elm, nodes: 100}}]`"
        )
    for entry in entries:
        own = _as_block(entry)
        if isinstance(own.get("rows"), list):
            raise InputError("a group lists its members under `models`. Write that in place of `rows`")
        name = _joined(group, own.get("name"))
        # A null takes back what a group handed down.
        settings = {key: value for key, value in (inherited | own).items() if value is not None}
        settings.pop("name", None)
        if "models" in settings:
            members = settings.pop("models")
            yield from flatten(members, settings, name)
        else:
            yield {"name": name} | settings


def name_objects(flat: list[Settings]) -> ObjectNames:
    """Distinct names for the objects and files that models will be called after: SVC, SVC 2, and so on."""
    taken = {model["name"] for model in flat}
    namesakes = []
    for model in flat:
        kind = model.get("model")
        if isinstance(kind, list):
            namesakes.extend(kind)
        elif not model["name"]:
            namesakes.append(kind)
    taken.update(kind for kind in namesakes if isinstance(kind, str) and not is_model_file(kind))

    names: ObjectNames = {}
    for kind in namesakes:
        if (is_object(kind) or is_model_file(kind)) and id(kind) not in names:
            names[id(kind)] = _first_free(models.name_of(kind), taken)
            taken.add(names[id(kind)])
    return names


def sweep(model: Settings, object_names: ObjectNames) -> Iterator[Settings]:
    """A named model for each combination of the values in this model's lists."""
    lists = {key: value for key, value in model.items() if isinstance(value, list) and key not in TARGET_KEYS}
    base = model["name"]
    if not base and lists.keys().isdisjoint(models.NAMING):
        namesake = model.get("solver", model.get("model", "model"))
        base = _label("model", object_names.get(id(namesake), namesake))
    if not lists:
        yield model | {"name": base}
        return

    combinations = prod(len(values) for values in lists.values())
    if not 0 < combinations <= MOST_MODELS:
        raise InputError(f"models[{base!r}]: the lists of values must give from 1 to {MOST_MODELS:,} models")
    for combination in product(*lists.values()):
        values = dict(zip(lists, combination, strict=True))
        shown = {key: object_names.get(id(value), value) for key, value in values.items()}
        labels = [_label(key, value) for key, value in shown.items()]
        name = " ".join([base, *labels]).strip()
        yield model | values | {"name": name, "sweep": {"of": base, "values": shown}}


def vary(model: Settings) -> Iterator[Settings]:
    """A named model for each value under `vary`. It differs from the given model in that one key."""
    if "vary" not in model:
        yield model
        return
    base = {key: value for key, value in model.items() if key != "vary"}
    with located(f"models[{model['name']!r:.80}]"):
        _check_studies(model["vary"])
    for key, values in model["vary"].items():
        for value in values:
            name = f"{base['name']} {_label(key, value)}"
            varied = base | {key: value, "name": name, "sweep": {"of": base["name"], "values": {key: value}}}
            if value is None:
                del varied[key]
            yield varied


def _check_studies(studies: Any) -> None:
    example = "such as `vary: {sigma: [0.9, 0.99], tau: [0.5/L, 1/L]}`"
    if not isinstance(studies, dict) or not studies:
        raise InputError(f"`vary` gives a list of values for each key, {example}")
    for key, values in studies.items():
        if key in _NEVER_VARIED:
            raise InputError(f"`vary` cannot change `{key}`. Give it beside `vary`")
        if not isinstance(values, list) or not 0 < len(values) <= MOST_MODELS:
            raise InputError(f"`vary` needs a list of 1 to {MOST_MODELS:,} values for {key!r:.60}, {example}")


def keys_of(model: Settings) -> list[str]:
    """The keys that a model has, and those that its kind lets it have."""
    return [*model, "vary", *models.keys_of(model), *_convergence_keys(model)]


def validated(model: Settings, defaults: Settings, *, has_problem: bool = False) -> ModelConfig:
    """The checked model for these settings. `defaults` serves only to say where a wrong key came from."""
    try:
        with located(f"models[{model['name']!r:.80}]"):
            if has_problem:
                check_solver(model)
            elif "model" not in model:
                raise InputError("give it a `model`, such as `model: elm`, or a list of `models`. See `pdx list`")
            common_keys = [*COMMON_KEYS, *_convergence_keys(model)]
            for_config = {key: value for key, value in model.items() if key in common_keys}
            for_recipe = {key: value for key, value in model.items() if key not in common_keys}
            if model.get("model") == "covariates":
                for_config.setdefault("inputs", "covariates")
            if model.get("model") == "deep_elm" and any(model.get(key) for key in TARGET_KEYS):
                for_recipe.setdefault("encoder_solver", "exact")  # a race needs the same last problem for all
            return ModelConfig.model_validate(for_config | {"recipe": _recipe(for_recipe)})
    except InputError as error:
        if not isinstance(error, UnknownName) or error.name not in defaults:
            raise
        raise InputError(f"{error}. It comes from `defaults`; if other models need it, set it to null here") from None


def _recipe(settings: Settings) -> Recipe:
    recipe = models.build(settings)
    if is_object(settings.get("model")):
        return recipe
    # Built again with its defaults written out, the model that runs is the very one that the saved config gives.
    return models.build(recipe.settings())


def _convergence_keys(model: Settings) -> tuple[str, ...]:
    return CONVERGENCE_KEYS if models.kind_of(model).has_solver else ()


def _as_block(entry: Any) -> Settings:
    if isinstance(entry, dict):
        return entry
    if isinstance(entry, str) or is_object(entry) or is_model_file(entry):
        return {"model": entry}
    raise InputError(f"models: {entry!r:.60} is neither a model's name nor a block of keys")


def _joined(group: str, name: Any) -> str:
    if name is None or name == "":
        return group
    return f"{group} {name}" if group else str(name)


def _first_free(name: str, taken: set[str]) -> str:
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{name} {number}"
    return candidate


def _label(key: str, value: Any) -> str:
    """How a value shows in a model's name: `nodes=50`, `fista`, or the FUNCTION of FILE.py:FUNCTION."""
    if key in models.NAMING:
        return short_name(str(value))
    return f"{key}={value}"
