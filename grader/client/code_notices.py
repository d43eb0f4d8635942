"""What works on the student's computer, and would not in grading."""

import ast
import io
import sys
import tokenize
import warnings
from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.client.manifest import Manifest
from grader.course.assignment import Assignment
from grader.intake.matching import Layout
from grader.python.guest.imports import TOOLS
from grader.python.guest.parsing import Broken, parse_blocks
from grader.python.runtime import Runtime, importable

Version = tuple[int, int]


def other_versions(manifest: Manifest, runtime: Runtime) -> Iterator[str]:
    theirs = {"Python": manifest.python, **manifest.packages}
    ours = {"Python": "{}.{}".format(*sys.version_info), **runtime.packages}
    for name, version in theirs.items():
        if ours.get(name, version) != version:
            yield f"Grading has {name} {version} and you have {ours[name]}. Use nothing that only yours has."


def _statements(layout: Layout) -> Iterator[tuple[str, str, ast.stmt]]:
    """Each top-level statement that this Python can read, with the label and the text of its file or cell."""
    for source in layout.sources.values():
        for label, text in source.cells:
            with warnings.catch_warnings(action="ignore"):
                found = list(parse_blocks(text, 1, str))
            yield from ((label, text, each) for each in found if not isinstance(each, Broken))


def _inner_imports(statement: ast.stmt) -> Iterator[tuple[int, str, list[str]]]:
    """The line, the module and what is taken from it. The loader speaks for those at the top level."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Import) and node is not statement:
            yield from ((node.lineno, alias.name, []) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node is not statement and node.module and not node.level:
            yield node.lineno, node.module, [alias.name for alias in node.names]


def absent_imports(assignment: Assignment, layout: Layout) -> Iterator[str]:
    """Imports that grading will refuse, even if no public test gets as far as them."""
    known = {*sys.stdlib_module_names, *assignment.spec.stubs, *TOOLS}
    ours = {PurePosixPath(path).stem.lower() for path in assignment.provided}
    ours |= {part.lower() for module in layout.sources for part in module.split(".")}
    for label, _, statement in _statements(layout):
        for line, module, names in _inner_imports(statement):
            top, last = module.partition(".")[0], module.rpartition(".")[2]
            is_found = top in known or not ours.isdisjoint(name.lower() for name in (last, *names))
            if not is_found and top not in importable(assignment.spec.packages):
                yield f"{label}, line {line}: {top} is not available in grading."


def newer_syntax(layout: Layout, python: str) -> Iterator[str]:
    """Lines that this Python reads and grading's older one cannot, as far as this one can tell."""
    major, minor = map(int, python.split(".")[:2])
    if (major, minor) >= sys.version_info[:2]:
        return
    for label, text, statement in _statements(layout):
        first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        source = "\n".join(text.split("\n")[first - 1 : statement.end_lineno]) + "\n"
        if found := _too_new(source, (major, minor)):
            line, what = found
            where = f"{label}, line {first + line - 1}"
            yield f"{where}: grading has Python {python}, which cannot read this. {what}."


def _too_new(source: str, version: Version) -> tuple[int, str] | None:
    """The line, and what is new in it."""

    def fault(version: Version | None) -> SyntaxError | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(source, feature_version=version)
        except SyntaxError as error:
            return error
        return None

    if fault(None):
        return None
    if error := fault(version):
        return error.lineno or 1, error.msg
    return next(_newer_f_strings(source), None) if version < (3, 12) else None


def _newer_f_strings(source: str) -> Iterator[tuple[int, str]]:
    """`ast` does not know what 3.12 first allowed between an f-string's braces."""
    quotes: list[str] = []  # of each f-string that is open
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        kind, line = tokenize.tok_name[token.type], token.start[0]
        if kind == "FSTRING_END":
            quotes.pop()
        around = quotes[:-1] if kind == "FSTRING_MIDDLE" else quotes  # those whose braces hold this token
        if any(quote in token.string for quote in around):
            yield line, "Between an f-string's braces, use the other kind of quote"
        elif around and "\\" in token.string:
            yield line, "Put the text with the backslash in a variable, outside the f-string"
        elif around and (kind == "COMMENT" or (kind == "NL" and min(map(len, around)) == 1)):
            yield line, "Keep what is between an f-string's braces on one line, with no comment"
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))
