"""Marking the solution in a Python file."""

import ast
import re
from collections.abc import Collection, Iterator
from types import UnionType

from grader.course.markers import spans
from grader.course.python_code import Function, Import, indent_of, parse
from grader.importing.editing import removal
from grader.importing.names import binds, uses_in
from grader.importing.otter_markers import split_lines
from grader.importing.regions import SourceLine, given, marked_code


def has_markers(code: str) -> bool:
    return bool(re.search(r"(?i:# *+begin solution)|\S *+# ?SOLUTION", code))


def with_its_own_markers(code: str, where: str, notes: list[str]) -> str:
    """Fairmark's and nbgrader's stay as they are. Otter's are translated."""
    if not re.search("# ?SOLUTION|NO PROMPT|BEGIN PROMPT", code):
        list(spans(code.split("\n"), where))  # for a mistake to be reported with the file's own path
        return code
    return marked_code(split_lines(code.split("\n"), where), where, notes, is_cell=False)


def _less_docstring(node: ast.Module | ast.ClassDef | Function) -> list[ast.stmt]:
    return node.body if ast.get_docstring(node) is None else node.body[1:]


def _holds(statement: ast.AST, kind: UnionType) -> bool:
    return any(isinstance(node, kind) for node in ast.walk(statement))


def _sets(statement: ast.stmt) -> set[str]:
    """The names that it sets on import. A loop may fill in any that it mentions."""
    if ast.unparse(statement).startswith("if __name__"):
        return set()
    uses = uses_in([statement])
    return {use.name for use in uses} if isinstance(statement, ast.For | ast.While) else binds(uses)


def _answers(block: ast.Module | ast.ClassDef, tested: Collection[str], is_run: bool) -> Iterator[ast.stmt]:
    """Functions, and the other statements that hold code or set what the tests look at.

    If the tests run the file as a program, so is each statement that calls anything.
    """
    code = Function | ast.Lambda | ast.Call if is_run else Function | ast.Lambda
    for statement in _less_docstring(block):
        if isinstance(statement, ast.ClassDef):
            yield from _answers(statement, (), False)
        elif isinstance(statement, Import):
            continue
        elif _holds(statement, code) or _sets(statement).intersection(tested):
            yield statement


def _with_bodies_on_their_own_lines(code: str, where: str) -> str:
    lines = code.split("\n")
    functions = [node for node in ast.walk(parse(code, where)) if isinstance(node, Function)]
    for function in sorted(functions, key=lambda node: -node.lineno):
        first = function.body[0]
        line = lines[first.lineno - 1].encode()
        if head := line[: first.col_offset].rstrip().decode():
            indent = indent_of(lines[function.lineno - 1]) + "    "
            lines[first.lineno - 1] = f"{head}\n{indent}{line[first.col_offset :].decode()}"
    return "\n".join(lines)


def with_bodies_marked(code: str, where: str, tested: Collection[str], is_run: bool, notes: list[str]) -> str:
    """Students keep the signatures and the docstrings. Of a script with no function, only the imports."""
    code = _with_bodies_on_their_own_lines(code, where)
    tree, lines = parse(code, where), code.split("\n")
    if _holds(tree, Function | ast.ClassDef):
        answers = list(_answers(tree, tested, is_run))
    else:
        answers = [each for each in _less_docstring(tree) if not isinstance(each, Import)]
    secret: set[int] = set()
    instead: dict[int, str] = {}  # by line, what students get in place of an assignment
    for statement in answers:
        hidden = _less_docstring(statement) if isinstance(statement, Function) else [statement]
        if hidden:
            first = removal(hidden[0], lines).first  # with the comments above, which may tell how it is done
            while not lines[first - 1].strip():
                first += 1
            secret.update(range(first, removal(statement, lines).last + 1))
        if isinstance(statement, ast.Assign):  # or whatever imports the name would fail
            targets = " = ".join(map(ast.unparse, statement.targets))
            instead[first] = f"{indent_of(lines[statement.lineno - 1])}{targets} = ..."
    split = []
    for number, line in enumerate(lines, 1):
        if number in instead and number - 1 in secret and indent_of(lines[number - 2]):
            split.append(SourceLine("", ""))  # so that the function above keeps a region of its own
        if number in secret:
            split.append(SourceLine(line, instead.get(number)))
        else:
            split.append(given(line, f"{where}, line {number}"))
    return marked_code(split, where, notes, is_cell=False)
