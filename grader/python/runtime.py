"""Which Python, with which packages, a student's code gets."""

import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from typing import Literal

from msgspec import Struct

from grader.course.assignment import Assignment
from grader.course.test_files import is_test_file
from grader.errors import FairmarkError

# By top-level module, the packages of this Python that bring it. Finding them is slow.
installed_packages = cache(metadata.packages_distributions)


class Runtime(Struct, frozen=True):
    kind: Literal["docker", "local"]
    image: str
    python: str
    packages: dict[str, str]
    site: tuple[str, ...] = ()  # where the guest finds the packages
    command: tuple[str, ...] = ("python3",)  # starts Python in the image


def _name_if_wanted(requirement: str) -> str:
    if re.fullmatch(r"[\w.-]+", requirement):
        return requirement  # importing the parser would add a tenth to a pre-check
    from packaging.requirements import Requirement

    wanted = Requirement(requirement)
    return wanted.name if not wanted.marker or wanted.marker.evaluate({"extra": ""}) else ""


def distributions(names: Iterable[str]) -> dict[str, metadata.Distribution]:
    """The installed packages of these names, with all that they require."""
    found: dict[str, metadata.Distribution] = {}
    todo = list(names)
    while todo:
        text = todo.pop()
        try:
            distribution = metadata.distribution(name) if (name := _name_if_wanted(text)) else None
        except (metadata.PackageNotFoundError, ValueError):
            raise FairmarkError(
                f"The assignment needs a package that is not here: pip install '{text}'"
            ) from None
        if distribution and (name := re.sub(r"[-_.]+", "-", name).lower()) not in found:
            found[name] = distribution
            todo += (each for each in distribution.requires or () if "extra ==" not in each)
    return dict(sorted(found.items()))


def local_runtime(packages: Iterable[str]) -> Runtime:
    found = distributions(packages)
    site = {str(d.locate_file("")) for d in (*found.values(), metadata.distribution("psutil"))}
    versions = {name: distribution.version for name, distribution in found.items()}
    return Runtime("local", "", platform.python_version(), versions, tuple(sorted(site)))


def docker_runtime(packages: Iterable[str], base: str | None = None) -> Runtime:
    """With the programs of the image `base`, if there is one. Builds an image if need be."""
    from grader.python.image import python_image

    packages = list(packages)
    found = distributions(packages)
    named = [metadata.distribution(name) for name in map(_name_if_wanted, packages) if name]
    if "numpy" in found:  # its BLAS is the likeliest thing to be missing
        named.append(found["numpy"])
    name, inside = python_image(found, base, lambda: _modules(named))
    return Runtime("docker", name, inside.version, inside.packages, inside.site, inside.command)


def runtime_for(assignment: Assignment, kind: Literal["docker", "local"]) -> Runtime:
    """Builds the image if need be. Raises NoEngine or SandboxError."""
    packages = list(assignment.spec.packages)
    if assignment.spec.in_sandbox or any(map(is_test_file, assignment.spec.files)):
        packages.append("pytest")
    if kind == "local":
        return local_runtime(packages)
    from grader.sandbox import engine
    from grader.toolchains import base_image

    engine.check()
    engine.sweep()
    return docker_runtime(packages, base_image(assignment))


def importable(packages: Iterable[str]) -> list[str]:
    """The top-level modules that these packages bring, with those that they require."""
    return _modules(distributions(packages).values())


def _modules(packages: Iterable[metadata.Distribution]) -> list[str]:
    # `files` makes an object of every line, which is slow for a large package.
    lists = (d.read_text("RECORD") or "\n".join(map(str, d.files or ())) for d in packages)
    return sorted({name for paths in lists for name in re.findall(r"(?m)^\w+", paths)})
