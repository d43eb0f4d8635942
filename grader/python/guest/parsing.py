"""Source text to statements, losing only the lines that are not Python."""

from __future__ import annotations

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

MAX_REPAIRS = 200
_WRAPPERS = ("time", "timeit", "capture", "prun", "debug")  # magics whose argument or cell is Python
_CONTINUES = ("else", "elif", "except", "finally")


def walk(node: _ast.AST) -> Iterator[_ast.AST]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        for field in node._fields:
            value = getattr(node, field, None)
            stack.extend(
                v for v in (value if isinstance(value, list) else [value]) if isinstance(v, _ast.AST)
            )


def _without_magic(line: str) -> str | None:
    """The Python in an IPython line, or None if it is not such a line."""
    text = line.lstrip()
    indent = line[: len(line) - len(text)]
    name, _, rest = text.partition(" ")
    if name == "%time" and rest.strip():
        return indent + rest.lstrip()
    asks_for_help = text.rstrip().endswith("?") and " " not in text.rstrip()
    is_assigned = text.partition("=")[2].lstrip()[:1] in ("%", "!") and name.partition("=")[0].isidentifier()
    return indent + "pass" if text[:1] in ("%", "!", "?") or asks_for_help or is_assigned else None


def _block_around(lines: list[str], row: int) -> range:
    """The rows of the top-level statement that holds this row, judged by indentation."""

    def opens(index: int) -> bool:
        line = lines[index]
        follows_decorator = index > 0 and lines[index - 1].startswith("@")
        continues = line.partition(":")[0].partition(" ")[0] in _CONTINUES
        return line[:1] not in " \t#)]}" and not continues and not follows_decorator

    start = next((i for i in range(row, -1, -1) if opens(i)), 0)
    return range(start, next((i for i in range(row + 1, len(lines)) if opens(i)), len(lines)))


def _one_name_each(statement: _ast.stmt) -> list[_ast.stmt]:
    """Split `import a, b`, so that a missing a does not take b with it."""
    if not isinstance(statement, (_ast.Import, _ast.ImportFrom)):
        return [statement]
    return [type(statement)(**{**vars(statement), "names": [name]}) for name in statement.names]


def parse(text: str, label: str, report: Callable[[int, SyntaxError], None]) -> list[_ast.stmt]:
    """The statements of a file or a cell. Each block with a syntax error is reported and left out."""
    lines = text.split("\n")
    first_line = next((line for line in lines if line.strip()), "")
    first = first_line.lstrip()
    if first.startswith("%%") and first[2:].partition(" ")[0] not in _WRAPPERS:
        return []  # a cell in another language
    if ", cell " in label:  # IPython forgives a cell that is indented throughout
        lines = [line.removeprefix(first_line.removesuffix(first)) for line in lines]
    for _ in range(MAX_REPAIRS):
        try:
            tree = compile("\n".join(lines) + "\n", label, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        except SyntaxError as error:
            row = min(max(error.lineno or 1, 1), len(lines)) - 1
            if (python := _without_magic(lines[row])) is not None:
                lines[row] = python
                continue
            report(row + 1, error)
            if error.msg.startswith("expected an indented block") and "on line" in error.msg:
                row = int(error.msg.rpartition(" ")[2]) - 1  # the empty block, and not what follows it
            is_stray = error.msg.startswith("unindent does not match")  # it belongs to no block
            for index in [row] if is_stray else _block_around(lines, row):
                lines[index] = ""
        except (RecursionError, MemoryError):
            report(1, SyntaxError("nested too deeply"))
            break
        else:
            assert isinstance(tree, _ast.Module)
            return [part for statement in tree.body for part in _one_name_each(statement)]
    return []
