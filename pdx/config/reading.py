"""YAML as people expect it: `1e-3` is a number, `70:30` and `no` are text, and a key may not repeat."""

import re
from math import isfinite
from typing import Any, ClassVar

import yaml

from pdx.errors import InputError

MOST_BYTES = 2**20
MOST_VALUES = 100_000
DEEPEST = 20
_CHARACTERS_A_VALUE = 20
"""Long text counts as several values, since aliases multiply it too."""

_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "float": r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{pattern})$")) for tag, pattern in _SCALARS.items()]
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise _fault(f"the key {key.value!r} is given twice. Remove one", key)
                seen.add(key.value)
        return node

    def number(self, node: Any) -> int | float:
        """Without a decimal point a whole number is an integer, so that `iterations: 1e4` works."""
        if not isfinite(value := float(node.value)):
            raise _fault(f"the number {node.value:.30} is too large", node)
        return int(value) if "." not in node.value and value.is_integer() and abs(value) < 2**53 else value


class _Dumper(yaml.SafeDumper):
    """Quotes exactly the text that the loader would take for something else."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [("tag:yaml.org,2002:int", re.compile(r"-?[0-9]+$")), *_Loader.yaml_implicit_resolvers[None]]
    }

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, value: str) -> yaml.ScalarNode:
        """PyYAML writes some line breaks in a way that it reads back as spaces, unless they are escaped."""
        return self.represent_scalar("tag:yaml.org,2002:str", value, None if value.isprintable() else '"')


_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.number)
_Dumper.add_representer(str, _Dumper.text)


def parse(text: str | bytes, source: str) -> Any:
    if len(text) > MOST_BYTES:
        raise InputError(f"{source}: a config may be at most {MOST_BYTES // 2**20} MiB. Is this a config?")
    try:
        _check_size(text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f", line {mark.line + 1}" if mark else ""
        reason = ", ".join(filter(None, [error.context, error.problem]))
        hint = ". Indent with spaces, not tabs" * ("'\\t'" in reason)
        raise InputError(f"{source}{place}: {reason}{hint}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{source}: {str(error).splitlines()[0]}. Save the config as UTF-8 text") from None
    except (ValueError, OverflowError):  # PyYAML's scanner lets these through
        raise InputError(f"{source}: a \\U escape names no character. Put the text in single quotes") from None


def dump(config: dict[str, Any]) -> str:
    return yaml.dump(config, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def _check_size(text: str | bytes) -> None:
    """Count values and levels as aliases would expand them, before anything is built."""
    total, named = 0, {}
    open_nodes: list[list[Any]] = [[None, 0, 0]]  # the anchor, the total before it, its children's depth
    for event in yaml.parse(text, _Loader):
        size, depth = 1 + len(getattr(event, "value", "")) // _CHARACTERS_A_VALUE, 0
        if tag := getattr(event, "tag", None):
            raise _fault(f"tags such as {tag!r} have no meaning here. Remove it", event)
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([event.anchor, total, 0])
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, below = open_nodes.pop()
            named[anchor] = (total - before, depth := below + 1)
        elif isinstance(event, yaml.AliasEvent):
            if any(event.anchor == node[0] for node in open_nodes):
                raise _fault(f"the alias *{event.anchor} refers to itself. Write the values out", event)
            size, depth = named.get(event.anchor, (1, 0))
        elif isinstance(event, yaml.ScalarEvent):
            named[event.anchor] = (size, 0)
        total += size
        open_nodes[-1][2] = max(open_nodes[-1][2], depth)
        if total > MOST_VALUES or len(open_nodes) + depth > DEEPEST:
            raise _fault(
                f"a config may have at most {MOST_VALUES:,} values and {DEEPEST} levels, counting what its "
                "aliases stand for. Split it into smaller configs",
                event,
            )


def _fault(problem: str, where: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)
