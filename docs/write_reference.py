"""Writes reference.md from the code's own fields and registries. `make docs` runs it, and a test holds it current."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

import pdx.papers.analyses  # noqa: F401 (importing registers them)
from pdx.analyses import ANALYSES
from pdx.config.schema import CONVERGENCE_KEYS, Claim, Config, ModelConfig, Paper, Report
from pdx.core.registry import REQUIRED, summary
from pdx.core.spec import Spec
from pdx.data import DataSpec
from pdx.models import MODELS
from pdx.models.base import Model
from pdx.models.elm.activations import ACTIVATIONS
from pdx.models.elm.kernels import KERNELS, grids_of
from pdx.models.sklearn import model
from pdx.models.solving import ProblemSolver
from pdx.models.training.tuning import Range, Tuning
from pdx.optim.conditions import C3
from pdx.optim.kinds import KINDS
from pdx.optim.schemes import SCHEMES
from pdx.statistics.metrics import METRICS
from pdx.statistics.splits import Split

PAGE = Path(__file__).with_name("reference.md")
Homes = dict[str, str]
"""For each definition of a key, a link to the section that gives it."""


def code(value: Any) -> str:
    written = value if isinstance(value, str) else json.dumps(value)
    return f"`{written}`"


def table_line(cells: list[str]) -> str:
    one_line_cells = [" ".join(cell.split()).replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(one_line_cells)} |"


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    rule = ["---" for _ in headings]
    return "\n".join(table_line(cells) for cells in [headings, rule, *rows])


def choices(annotation: Any) -> list[Any]:
    """The fixed values that a type allows."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    found = []
    for inner in get_args(annotation):
        found.extend(choices(inner))
    return found


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    if default in (None, [], {}):
        return ""
    first = default[0] if isinstance(default, list) else default
    # A block of keys has a section of its own.
    return "" if isinstance(first, Spec) else f"default {code(default)}"


def definition(term: str, meaning: str, note: str = "") -> str:
    """One item of a list of definitions."""
    head = f"**{code(term)}** ({note})" if note else f"**{code(term)}**"
    return f"- {head}: {' '.join(meaning.split())}"


def definitions(meanings: dict[str, str]) -> str:
    return "\n".join(definition(term, meaning) for term, meaning in meanings.items())


def key_definition(name: str, field: FieldInfo) -> str:
    meaning = field.description or "As for every model."
    allowed = [code(choice) for choice in choices(field.annotation)]
    is_spelt_out = all(choice in meaning for choice in allowed)
    if field.description and len(allowed) > 1 and not is_spelt_out:
        meaning += f" One of: {', '.join(allowed)}."
    return definition(field.alias or name, meaning, default_of(field))


def keys(kind: type[Spec], without: Collection[str] = ()) -> str:
    return "\n".join(key_definition(name, field) for name, field in kind.model_fields.items() if name not in without)


def section(heading: str, text: str, kind: type[Spec], without: Collection[str], homes: Homes) -> Iterator[str]:
    """A key that an earlier section has defined in the same words is only named, with a link."""
    anchor = re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
    link = f"[{heading}](#{anchor})"
    items = []
    repeated = defaultdict(list)
    for name, field in kind.model_fields.items():
        if name in without:
            continue
        item = key_definition(name, field)
        if item in homes and field.description:
            repeated[homes[item]].append(code(field.alias or name))
        else:
            homes[item] = link
            items.append(item)
    items += [f"- {', '.join(names)}: see {home}." for home, names in repeated.items()]
    yield f"### {heading}"
    yield text
    if items:
        yield "\n".join(items)


def common_keys(kind: type[Model]) -> list[str]:
    """Those of its keys that are the same for every model."""
    return [name for name, field in Model.model_fields.items() if kind.model_fields[name].default == field.default]


def parameters(defaults: dict[str, Any]) -> str:
    written = [key if value in (None, REQUIRED) else f"{key}: {value}" for key, value in defaults.items()]
    return ", ".join(map(code, written))


def scheme_definition(name: str) -> str:
    scheme = SCHEMES[name]
    recurrence = " ".join(scheme.__doc__.partition("\n")[2].split())
    conditions = ["(C3)" if text == C3 else code(text) for text in scheme.conditions]
    head = definition(name, summary(scheme), parameters(SCHEMES.defaults(name)))
    return f"{head}\n  - {recurrence}\n  - Conditions: {'; '.join(conditions)}"


def kernel_definition(name: str) -> str:
    defaults = KERNELS.defaults(name) | dict.fromkeys(grids_of(name), "auto")
    return definition(name, summary(KERNELS[name]), parameters(defaults))


def short_name_row(name: str) -> list[str]:
    short = model.SHORT_NAMES[name]
    classifier = code(short.class_name)
    if short.params:
        classifier += f" with {code(short.params)}"
    regressor = code(short.regressor) if short.regressor else ""
    return [code(name), classifier, regressor]


def config_sections() -> Iterator[str]:
    yield "# Config reference"
    yield (
        "This page lists every key and name that a config may use. [Configs](configs.md) shows how they go "
        "together, and the [glossary](glossary.md) explains the words. `make docs` writes the page from the code."
    )
    yield "## Top level"
    yield "\n".join(
        [
            definition("name", Config.model_fields["name"].description),
            keys(Config, without=["name"]),
            definition("defaults", "Keys that every model inherits."),
        ]
    )
    for key, kind in {"data": DataSpec, "split": Split, "paper": Paper, "claims": Claim, "report": Report}.items():
        yield f"## `{key}`"
        yield keys(kind)


def problem_sections(homes: Homes) -> Iterator[str]:
    yield "## `problem`"
    yield "[Recovery studies](optimisation/recovery-studies.md) shows how to use these."
    for name, kind in KINDS.items():
        yield from section(f"`kind: {name}`", summary(kind), kind, ["kind"], homes)
    text = f"{summary(ProblemSolver)} It may also have `name`, `tune`, and `gaps`, `residuals` or `distances`."
    yield from section("The solvers of a problem", text, ProblemSolver, Model.model_fields, homes)


def model_sections(homes: Homes) -> Iterator[str]:
    yield "## `models`"
    yield "Every model may have these keys."
    yield "\n".join(
        [
            definition("name", ModelConfig.model_fields["name"].description),
            keys(ModelConfig, without=["recipe", "name", *CONVERGENCE_KEYS]),
            definition(
                "vary",
                "Lists by key, each [tried in turn](optimisation/latex-and-plots.md#parameter-studies).",
            ),
            keys(Model),
        ]
    )
    with_solver = [code(name) for name, kind in MODELS.items() if kind.has_solver]
    yield f"A model that has a solver ({', '.join(with_solver)}) may also have these keys."
    yield keys(ModelConfig, without=ModelConfig.model_fields.keys() - CONVERGENCE_KEYS)
    yield "### `tune`"
    yield keys(Tuning)
    yield "A range has these keys."
    yield keys(Range)
    # The plain ELM comes first, since others take their keys from it.
    for name in sorted(MODELS, key=lambda name: name != "elm"):
        kind = MODELS[name]
        yield from section(f"`model: {name}`", summary(kind), kind, common_keys(kind), homes)
    kind = model.ScikitLearn
    yield from section("scikit-learn's classifiers", summary(kind), kind, common_keys(kind), homes)
    yield table(["Short name", "Class", "For a continuous label"], map(short_name_row, model.SHORT_NAMES))


def registry_sections() -> Iterator[str]:
    yield "## Solvers"
    yield (
        "`exact` needs no keys. Below, f is the loss, J_τ the penalty's resolvent, P_C the projection, and T "
        "= J_τ(I − τ∇f)."
    )
    yield "Past iteration `K`, the inertia σ becomes σ / (k²‖w − w₋‖). Without `K` it stays σ to the end."
    yield f"Some schemes have the splitting paper's condition {C3}."
    yield "\n".join(map(scheme_definition, SCHEMES))
    yield "## Kernels"
    yield "d is the distance between two rows. `auto` is tuned with `E`, by leave-one-person-out error."
    yield "\n".join(map(kernel_definition, KERNELS))
    yield "## Activations"
    yield "Each is a function of t = a·x + b."
    yield definitions({name: summary(ACTIVATIONS[name]) for name in ACTIVATIONS})
    yield "## Metrics"
    yield definitions({name: metric.description for name, metric in METRICS.items()})
    yield "## Analyses"
    yield "`report.show` may name these."
    yield definitions({name: analysis.description for name, analysis in ANALYSES.items() if analysis.optional})


def text() -> str:
    homes: Homes = {}
    sections = [*config_sections(), *problem_sections(homes), *model_sections(homes), *registry_sections()]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
