"""Which of an assignment's files are tests, and the doctests in its reference."""

import ast
import json
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import PurePosixPath

from grader.course.spec import AssignmentSpec
from grader.files import Files

DOCSTRINGS = ".doctest"  # ends the name of a file that holds a reference module's docstrings, as JSON


def is_test_file(path: str) -> bool:
    name = PurePosixPath(path).name
    return fnmatch(name, "test_*.py") or fnmatch(name, "*_test.py")


def is_test(path: str, data: bytes) -> bool:
    """Whether pytest is to collect it: a test file, or one of doctests."""
    file = PurePosixPath(path)
    is_text = file.suffix in (".txt", ".rst") and "test" in file.stem.lower()
    return is_test_file(path) or file.suffix == DOCSTRINGS or (is_text and b">>> " in data)


def docstrings_with_examples(module: str, source: bytes) -> Iterator[tuple[str, str, int]]:
    """The dotted name, the text and the line of each."""
    todo: list[tuple[str, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]]
    try:
        todo = [(module, ast.parse(source))]
    except (SyntaxError, ValueError):
        return  # `validate` reports it, when the reference does not load
    for name, node in todo:
        if ">>> " in (text := ast.get_docstring(node, clean=False) or ""):
            yield name, text, node.body[0].lineno
        for child in node.body if isinstance(node, ast.Module | ast.ClassDef) else ():
            if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                todo.append((f"{name}.{child.name}", child))


def doctest_files(spec: AssignmentSpec, solution: Files, has_other_tests: bool) -> tuple[Files, Files]:
    """The public files and the hidden ones. An example within a solution region is hidden.

    A file's docstrings are tests if a question's `tests` names it, or if there is no other test.
    """
    from grader.course.markers import spans
    from grader.course.sources import sources

    named = {pattern.partition("::")[0] for question in spec.questions for pattern in question.tests}
    public: Files = {}
    hidden: Files = {}
    for path in spec.files:
        if not path.endswith(".py") or is_test_file(path) or (has_other_tests and path not in named):
            continue
        module = path.removesuffix(".py").replace("/", ".").removesuffix(".__init__")
        regions = list(spans(sources(path, solution[path])[0].lines, path))
        shown: dict[str, str] = {}
        secret: dict[str, str] = {}
        for name, text, line in docstrings_with_examples(module, solution[path]):
            docstrings = secret if any(begin < line < end for begin, end in regions) else shown
            docstrings[name] = text
        for files, docstrings in ((public, shown), (hidden, secret)):
            if docstrings:
                stored = json.dumps({"module": module, "docstrings": docstrings}, indent=1)
                files[path + DOCSTRINGS] = stored.encode()
    return public, hidden
