"""Reading the Python in a course's own files and cells."""

import ast
import re
from collections.abc import Iterator

from grader.errors import FairmarkError

Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom


def parse_python(text: str, is_cell: bool) -> ast.Module:
    """Raises SyntaxError. A notebook's cell may use IPython's syntax, such as `files = !ls`."""
    try:
        return ast.parse(text)
    except SyntaxError:
        if not is_cell:
            raise
    from IPython.core.inputtransformer2 import TransformerManager

    text = re.sub(r"\A(\s*)%%", r"\1#", text)  # the body of `%%time` is read as if it stood alone
    lines = [f"{line}\n" for line in text.split("\n")]
    return ast.parse("".join(TransformerManager().do_token_transforms(lines)))  # type: ignore[no-untyped-call]


def parse(code: str, where: str, is_cell: bool = False) -> ast.Module:
    """Raises a FairmarkError that gives the place and the line."""
    try:
        return parse_python(code, is_cell)
    except (SyntaxError, ValueError, RuntimeError, MemoryError) as error:
        line, problem = getattr(error, "lineno", 1) or 1, getattr(error, "msg", "it cannot be read")
        raise FairmarkError(f"{where}, line {line}: this is not Python ({problem}).") from None


def indent_of(line: str) -> str:
    return line.removesuffix(line.lstrip())


def first_line(statement: ast.stmt | ast.expr) -> int:
    """That of its first decorator, if it has one."""
    return min(each.lineno for each in [statement, *getattr(statement, "decorator_list", ())])


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def imports_in(tree: ast.AST) -> Iterator[str]:
    """The dotted name of each module that the code may import. A relative one starts with its dots."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield module
            yield from (f"{module}{'.' if node.module else ''}{alias.name}" for alias in node.names)


def top_level_imports(*trees: ast.AST) -> set[str]:
    """`numpy` for `import numpy.linalg`. Relative imports are left out."""
    return {name.partition(".")[0] for tree in trees for name in imports_in(tree)} - {""}
