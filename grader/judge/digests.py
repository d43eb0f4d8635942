"""What each test's outcome depends on, so that a correction reruns only what it can affect.

A test function depends on itself, on the rest of its file but for the other tests, and on every other file
but for the test files that nothing mentions. Titles, hints, weights, comments and layout are left out.

The gradebook stores these digests, and shows a result only while its test's is unchanged. So Fairmark's own
version is no part of them: marks stand after an upgrade, until the next run works them out again.
"""

import ast
import re
from collections import Counter
from functools import cache
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

import grader
from grader.course.assignment import Assignment, is_test_file
from grader.files import Files, digest, digest_files
from grader.judge.results import TestInfo

EXPERIMENT = "experiment.py"


@cache
def grader_digest() -> str:
    root = Path(grader.__file__).parent
    patterns = ("judge/*.py", "python/**/*.py", "sandbox/*.py", "intake/matching.py", "text.py")
    return digest(
        grader.__version__, [p.read_bytes() for pattern in patterns for p in sorted(root.glob(pattern))]
    )


class _WithoutLabels(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        return ast.Constant(None) if _is_label(node) else self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = [each for each in node.decorator_list if not _is_label(each)]
        if node.name.startswith("test") and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
        return self.generic_visit(node)


def _is_label(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Attribute(attr="mark") | ast.Name("mark"), "question" | "hint")):
            return True
    return False


def _units(source: bytes) -> dict[str, str]:
    """A digest for each top-level test or class that nothing else uses, and under "", for all the rest."""
    tree = _WithoutLabels().visit(ast.parse(source))
    mentions = Counter(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    units: dict[str, list[str]] = {"": []}
    for node in tree.body:
        name = getattr(node, "name", "")
        units.setdefault(name if name.lower().startswith("test") and not mentions[name] else "", []).append(
            ast.unparse(node)
        )
    return {name: digest(parts) for name, parts in units.items()}


def _support(files: Files, readers: Files) -> str:
    code = {path: data for path, data in readers.items() if path.endswith(".py")}

    def is_mentioned(path: str) -> bool:
        stem = re.escape(PurePosixPath(path).stem.encode())
        return any(re.search(rb"(import|from)\b.*\b%b\b" % stem, data) for data in code.values())

    alone = {path for path in files if is_test_file(path) or PurePosixPath(path).name == EXPERIMENT}
    return digest_files(
        {path: data for path, data in files.items() if path not in alone or is_mentioned(path)}
    )


def with_digests(tests: list[TestInfo], assignment: Assignment, files: Files) -> list[TestInfo]:
    """`files` holds the tests and their neighbours, by the paths that the tests' ids start with."""
    spec = assignment.spec
    common = digest(
        (spec.files, spec.packages, spec.preload, spec.stubs, spec.limits.cpu_seconds, spec.limits.memory_mb),
        digest_files(assignment.provided),
    )
    support = {False: _support(assignment.public, assignment.public), True: _support(files, files)}
    units = cache(lambda path: _units(files[path]))
    bonus = {question.id: question.bonus for question in spec.questions}
    done: dict[str, TestInfo] = {}
    for test in tests:
        path, unit, *_ = re.split(r"::|\[", test.id)
        own = (units(path)[""], units(path).get(unit), test.id, test.cpu_seconds, bonus[test.question])
        needed = [done[need].digest for need in test.needs]
        done[test.id] = replace(test, digest=digest(common, support[test.hidden], own, needed))
    return list(done.values())
