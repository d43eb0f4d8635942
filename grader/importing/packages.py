"""The packages that an assignment needs: those that its code imports, and those that its source lists."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from packaging.utils import canonicalize_name

from grader.course.python_code import top_level_imports
from grader.errors import FairmarkError
from grader.importing.cell_code import trees_of
from grader.importing.draft import Draft
from grader.python.guest.imports import TOOLS
from grader.python.runtime import installed_packages
from grader.text import decode

# Grading has no use for these.
_AROUND_THE_WORK = re.compile(
    r"otter(-grader)?|nb(grader|convert|format)|gradescope-utils|nose|pytest.*|i?python|pip|jupyter.*|ipy.*|notebook"
    r"|google|setuptools|wheel|subprocess32|grader|fairmark"
)
_ON_PYPI = {"sklearn": "scikit-learn", "skimage": "scikit-image", "PIL": "pillow", "cv2": "opencv-python"}
_ON_PYPI |= {"yaml": "pyyaml", "bs4": "beautifulsoup4", "dateutil": "python-dateutil"}


def requirements_in(folder: Path, names: Iterable[str]) -> list[str]:
    """The lines of requirements.txt files, and the dependencies in conda's environment files."""
    found: list[str] = []
    for path in (folder / name for name in names if (folder / name).is_file()):
        text = decode(path.read_bytes())
        if path.suffix in (".yml", ".yaml"):
            dependencies = re.split(r"(?m)^\w", text.partition("dependencies:")[2])[0]
            found += re.findall(r"(?m)^ *+- *+(\w.*)", dependencies)
        else:
            found += re.findall(r"(?m)^\w.*", text)
    return found


def _code(draft: Draft) -> Iterator[tuple[str, str]]:
    """Each piece of Python, with where it is."""
    for notebook in draft.notebooks:
        yield from ((f"{notebook.module}.ipynb", code) for code in notebook.cells)
        yield from ((test.where, test.code) for test in notebook.tests)
    for files in (draft.solution, draft.provided, draft.public, draft.hidden, draft.unreleased):
        yield from ((path, decode(data)) for path, data in files.items() if path.endswith(".py"))


def find_packages(draft: Draft) -> None:
    """The sandbox gets its packages from this Python, so each must be installed."""
    installed = installed_packages()
    paths = [*draft.solution, *draft.provided, *draft.public, *draft.hidden, *draft.unreleased]
    own = {part.partition(".")[0] for path in paths for part in PurePosixPath(path).parts}
    found: set[str] = set()
    missing: dict[str, str] = {}
    for where, code in _code(draft):
        trees = trees_of([code])
        attempts = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Try))
        optional = top_level_imports(*attempts)
        names = top_level_imports(*trees) - own - sys.stdlib_module_names
        if re.search(r"\.(plot|hist|boxplot)\b", code):  # pandas imports it only then
            names.add("matplotlib")
        for name in sorted(name for name in names if not _AROUND_THE_WORK.fullmatch(name.lower())):
            if name in installed:
                found.add(canonicalize_name(installed[name][0]))
            elif name in TOOLS:
                draft.notes.append(f"{name} is not installed here, so in grading it does nothing.")
            elif name not in optional:
                missing.setdefault(name, where)
    if missing:
        name, where = next(iter(missing.items()))
        wanted = " ".join(_ON_PYPI.get(each, each) for each in missing)
        raise FairmarkError(
            f"{where} imports {name}, which is neither beside it nor installed. "
            f"If it is a package: pip install {wanted}"
        )
    present = {canonicalize_name(name) for names in installed.values() for name in names}
    for line in draft.requirements:
        name = canonicalize_name(re.split(r"[^\w.-]", line)[0])
        if not _AROUND_THE_WORK.fullmatch(name):
            if name in present:
                found.add(name)
            else:
                draft.lost.append(
                    f"The requirement {name}: it is not installed, and the reference does not need it."
                )
    draft.packages = sorted(found)
