"""The part of Fairmark that travels with a handout or an autograder. `grader.client` has the list."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from importlib.metadata import version
from pathlib import Path

from grader import client
from grader.files import Files

PACKAGE = Path(__file__).parents[1]
_PYTEST = "pytest~={}.{}.0".format(*version("pytest").split("."))  # a newer one may judge differently
LIBRARIES = (*client.LIBRARIES, _PYTEST)


def _read(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


def template(name: str) -> bytes:
    """One of our own files. A wheel has ci/ inside the package; a checkout has it at the top."""
    places = (PACKAGE / "release" / "templates", PACKAGE.parent)
    return _read(next(place / name for place in places if (place / name).is_file()))


def lines(texts: Iterable[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def pins(packages: Mapping[str, str]) -> list[str]:
    """Less a local label, as in 2.5.0+cpu, which PyPI does not have."""
    return [f"{name}=={version.partition('+')[0]}" for name, version in packages.items()]


def modules(*more: str) -> Files:
    """The source of what ships, and of the files that match these further patterns."""

    def matches(path: str, patterns: Iterable[str]) -> bool:
        return any(fnmatchcase(path, pattern) for pattern in patterns)

    paths = (path.relative_to(PACKAGE).as_posix() for path in sorted(PACKAGE.rglob("*.py")))
    return {
        f"grader/{path}": _read(PACKAGE / path)
        for path in paths
        if matches(path, more) or (matches(path, client.SHIPPED) and not matches(path, client.STAFF_ONLY))
    }
