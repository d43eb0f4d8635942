"""Taking some of the tests out of a file, so that it can have a public half and a hidden half."""

import ast
import re

from grader.course.python_code import Function, Import, first_line, last_line, parse
from grader.importing.decorators import tests_in
from grader.importing.editing import TextEdit, edited, removal
from grader.importing.names import bound_by

_FOUND_BY_NAME = re.compile(r"test|(?i:set_?up|tear_?down|__|pytest|load_tests)")  # by pytest or unittest


def _is_unused(statement: ast.stmt, code: str) -> bool:
    """Whether it defines something, and nothing else in the file names that."""
    if isinstance(statement, ast.ClassDef):
        names = [statement.name]
        has_tests = any(getattr(each, "name", "").startswith("test") for each in statement.body)
        inherits = any(f"class {ast.unparse(base)}" in code for base in statement.bases)
        if has_tests or inherits:
            return False
    elif isinstance(statement, Function):
        names = [statement.name]
        if _FOUND_BY_NAME.match(statement.name) or "autouse" in ast.unparse(statement):
            return False
    elif isinstance(statement, Import):
        names = [bound_by(alias) for alias in statement.names]
        if "*" in names or "__future__" in ast.unparse(statement):
            return False
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = [target.id for target in targets if isinstance(target, ast.Name)]
        if not names or re.match("pytest|maxDiff|longMessage|__", names[0]):
            return False
    else:
        return False
    own = ast.unparse(statement)
    return all(
        len(re.findall(rf"\b{name}\b", code)) <= len(re.findall(rf"\b{name}\b", own)) for name in names
    )


def without_tests(code: str, names: set[str], where: str) -> str:
    """Less these tests, and whatever only they used."""
    while True:
        tree, lines = parse(code, where), code.split("\n")
        plain = ast.unparse(tree)
        classes = [each for each in tree.body if isinstance(each, ast.ClassDef)]
        gone: list[ast.stmt] = [function for name, function in tests_in(tree) if name in names]
        if not gone:
            gone = [each for each in tree.body if _is_unused(each, plain)]
        if not gone:
            members = [each for c in classes if "Test" in ast.unparse(c) for each in c.body]
            gone = [each for each in members if _is_unused(each, plain)]
        if not gone:
            return code
        emptied = [each for each in classes if all(statement in gone for statement in each.body)]
        edits = [removal(each, lines) for each in gone if not any(each in c.body for c in emptied)]
        edits += [TextEdit(first_line(each.body[0]), last_line(each), "pass") for each in emptied]
        code = edited(code, edits)
