"""The part of Fairmark that travels with a handout or an autograder, and what it needs from PyPI."""

import ast
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path

from grader.files import Files

PACKAGE = Path(__file__).parents[1]
LIBRARIES = (
    "charset-normalizer>=3.4",
    "junit-xml==1.9",
    "msgspec>=0.19",
    "nbformat>=5.10",
    "packaging>=24",
    "psutil>=6",
    "pytest~={}.{}.0".format(*version("pytest").split(".")),  # the judge reaches into it, so no newer one
    "pyyaml>=6",
)
_DOCKER_ONLY = {"grader.sandbox.container", "grader.sandbox.engine", "grader.python.image"}


def template(name: str) -> bytes:
    """One of our own files. A wheel has ci/ inside the package; a checkout has it at the top."""
    places = (PACKAGE / "release" / "templates", PACKAGE.parent)
    path = next(place / name for place in places if (place / name).is_file())
    return path.read_bytes().replace(b"\r\n", b"\n")


def requirements(packages: Mapping[str, str]) -> bytes:
    """Our libraries, and the assignment's packages at the versions that grading has."""
    pins = (f"{name}=={version}" for name, version in packages.items())
    return "".join(f"{line}\n" for line in (*LIBRARIES, *pins)).encode()


def imported(source: bytes) -> Iterable[str]:
    """Dotted names, from every absolute import."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@cache
def modules(entry: str) -> Files:
    """The source of a module of ours, of those that it imports, and of the guest."""
    found: Files = {}
    todo = [entry, *(f"grader.python.guest.{path.stem}" for path in PACKAGE.glob("python/guest/[!_]*.py"))]
    while todo:
        name = todo.pop()
        if name.partition(".")[0] != "grader" or name in _DOCKER_ONLY:
            continue
        todo.append(name.rpartition(".")[0])
        for path in (name.replace(".", "/") + ending for ending in (".py", "/__init__.py")):
            if path not in found and (PACKAGE.parent / path).is_file():
                found[path] = (PACKAGE.parent / path).read_bytes().replace(b"\r\n", b"\n")
                todo += imported(found[path])
    return found
