"""Read a YAML file into a validated struct. A mistake is reported with its file, line, key and likely fix."""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect

from grader.errors import FairmarkError, suggest
from grader.text import decode

MAX_BYTES = 1 << 20
MAX_NODES = 100_000  # aliases can make a small file unfold into a huge one
T = TypeVar("T")


class _Mistake(Exception):
    def __init__(self, node: yaml.Node, key: str, problem: str) -> None:
        super().__init__(f"line {node.start_mark.line + 1}: {key + ': ' if key else ''}{problem}")


class _YamlReader:
    """Turns nodes into plain values, led by the wanted type: `id: no` stays a word, `1.10` stays whole."""

    def __init__(self) -> None:
        self.nodes: dict[str, yaml.Node] = {}
        self.kinds: dict[str, inspect.Type] = {}

    def value(self, node: yaml.Node, kind: inspect.Type, key: str) -> Any:
        if len(self.nodes) > MAX_NODES or key.count(".") + key.count("[") > 20:
            raise _Mistake(node, "", f"more than {MAX_NODES:,} values, or nested more than 20 deep")
        self.nodes[key], self.kinds[key] = node, kind
        if isinstance(kind, inspect.Metadata):
            kind = kind.type
        if isinstance(kind, inspect.UnionType):
            kind = next((k for k in kind.types if not isinstance(k, inspect.NoneType)), kind)
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, kind, key)
        item = getattr(kind, "item_type", None)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(n, item or inspect.AnyType(), f"{key}[{i}]") for i, n in enumerate(node.value)]
        if node.tag.endswith(":null"):
            if isinstance(kind, inspect.DecimalType):  # or a blank `marks:` would pass for 0
                raise _Mistake(node, key, "there is no value. Write a number, or remove the line.")
            return None
        if item:  # `files: toy.py` can only mean a list of one
            return [self.value(node, item, f"{key}[0]")]
        if isinstance(kind, inspect.BoolType):
            return yaml.SafeLoader.bool_values.get(node.value.lower(), node.value)
        return node.value.lower() if isinstance(kind, inspect.LiteralType) else node.value

    def mapping(self, node: yaml.MappingNode, kind: inspect.Type, key: str) -> dict[str, Any]:
        fields = (
            {f.encode_name: f.type for f in kind.fields} if isinstance(kind, inspect.StructType) else None
        )
        found: dict[str, Any] = {}
        for name_node, child in node.value:
            name = str(name_node.value)
            if fields is not None:
                name = re.sub("[ -]", "_", name.lower())
                if name not in fields:
                    raise _Mistake(
                        name_node, key, f"unknown key {name_node.value!r}. {suggest(name, fields)}"
                    )
            if name in found:
                raise _Mistake(name_node, key, f"{name!r} is given twice. Keep one.")
            wanted = fields[name] if fields else getattr(kind, "value_type", inspect.AnyType())
            found[name] = self.value(child, wanted, f"{key}.{name}".lstrip("."))
            if found[name] is None and isinstance(kind, inspect.DictType):  # there is no default for it
                raise _Mistake(name_node, key, f"{name!r} has no value. Give it one, or remove the line.")
        return {name: value for name, value in found.items() if value is not None}

    def explain(self, error: msgspec.ValidationError) -> _Mistake:
        problem, _, where = str(error).partition(" - at `$")
        key = where.rstrip("`").lstrip(".")
        node, kind = self.nodes.get(key, self.nodes[""]), self.kinds.get(key)
        if missing := re.fullmatch("Object missing required field `(.*)`", problem):
            return _Mistake(node, key, f"{missing[1]!r} is missing. Add a line `{missing[1]}: ...`.")
        if isinstance(node, yaml.ScalarNode) and kind:
            return _Mistake(node, key, f"{node.value!r} will not do. {_wanted(kind, node.value) or problem}")
        problem = problem.replace("`array`", "a list").replace("`object`", "`key: value` lines")
        return _Mistake(node, key, problem)


def _wanted(kind: inspect.Type, given: str) -> str:
    match kind:
        case inspect.Metadata(extra_json_schema={"description": description}):
            return f"Use {description}."
        case inspect.LiteralType(values=values):
            return suggest(given, map(str, values))
        case inspect.BoolType():
            return "Write true or false."
        case inspect.DecimalType() | inspect.FloatType() | inspect.IntType() if re.search(r"[^\d.-]", given):
            return "Write a plain number, with no unit and a point for decimals."
    return ""


def read_settings(path: Path, kind: type[T]) -> T:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FairmarkError(f"{path} is larger than {MAX_BYTES >> 20} MB, the limit for settings.")
        text = decode(path.read_bytes()).replace("\xa0", " ")  # as text pasted from a web page has it
        root = yaml.compose(text, yaml.SafeLoader)
        if root is None:
            raise FairmarkError(f"{path} is empty.")
        reader = _YamlReader()
        values = reader.value(root, inspect.type_info(kind), "")
        try:
            return msgspec.convert(values, kind, strict=False)
        except msgspec.ValidationError as error:
            raise reader.explain(error) from None
    except OSError as error:
        raise FairmarkError(f"{path}: {error.strerror}.") from None
    except _Mistake as mistake:
        raise FairmarkError(f"{path}, {mistake}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "Indent with spaces, not tabs, and put quotes around text that holds a colon."
        if "'`'" in str(error.problem):
            fix = "Remove any ``` lines, and put quotes around text that begins with a backtick."
        raise FairmarkError(f"{path}, line {line}: {error.problem}. {fix}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise FairmarkError(f"{path} is not YAML: {error}") from None
