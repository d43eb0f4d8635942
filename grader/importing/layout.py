"""What is what in a folder: the tests, the solution, its stubs, and the code around them."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from grader.course.python_code import imports_in, parse
from grader.errors import FairmarkError
from grader.importing.beside import paths_in
from grader.importing.decorators import tests_in
from grader.intake.sources import source_text

_SOLUTION_FOLDERS = ("solution", "solutions", "sol", "soln", "reference", "answer", "answers", "model")
_STUB_FOLDERS = ("starter", "starter_code", "skeleton", "template", "stub", "stubs", "handout", "student")
_SOLUTION_FILE = re.compile(r"(?:solution_(\w+)|(\w+)_(?:solutions?|soln?))\.py")
_RUNNERS = ("run_tests.py", "setup.py")


@dataclass
class ImportedFiles:
    """The paths that are keys are those in the assignment. All the others are those in the folder."""

    folder: Path
    paths: list[str]
    tests: list[str] = field(default_factory=list)
    modules: dict[str, str] = field(default_factory=dict)  # each that a test could import
    apart: set[str] = field(default_factory=set)  # the modules that the folder keeps apart as solutions
    stubs: dict[str, str] = field(default_factory=dict)
    is_track: bool = False  # an exercise, with its solution in .meta/

    def text(self, path: str) -> str:
        """It will be saved as UTF-8, whatever its `coding` line says."""
        text = source_text((self.folder / path).read_bytes())
        return re.sub(r"\A((?:.*\n)?#.{0,40}coding[:=] *)[\w.-]+", r"\1utf-8", text)

    def imported_by(self, paths: Iterable[str]) -> set[str]:
        """The modules that these files import or name. A package comes whole."""
        tops = set()
        for path in paths:
            code = self.text(path)
            if path.endswith(".py"):
                tops |= {name.lstrip(".").partition(".")[0] for name in imports_in(parse(code, path))}
            tops |= set(re.findall(r"(?m)^\s*+>>> (?:from|import) (\w+)", code))
            tops |= set(re.findall(r"""(?:import_module|__import__|patch|run_module)\(["'](\w+)""", code))
            tops |= set(re.findall(r"""(?<!\w)(\w++)\.py["' ]""", code))
        return {each for each in self.modules if each.partition("/")[0].removesuffix(".py") in tops}


def is_among_tests(path: str) -> bool:
    return any("test" in part.lower() for part in PurePosixPath(path).parts[:-1])


def _is_test(layout: ImportedFiles, path: str) -> bool:
    file = PurePosixPath(path.lower())
    if "test" not in path.lower() or file.name == "conftest.py":
        return False
    if file.suffix in (".txt", ".rst", ".md", ".doctest"):
        return bool(re.search(r"(?m)^ *+>>> ", layout.text(path)))
    if file.suffix != ".py" or file.name in _RUNNERS:
        return False
    code = layout.text(path)
    inherits_tests = file.name.startswith("test_") and re.search(r"(?m)^(class Test|def load_tests)", code)
    return any(tests_in(parse(code, path))) or bool(inherits_tests)


def _track_solutions(layout: ImportedFiles) -> dict[str, str]:
    """By stub. A track's config.json lists both; without one, the stub is what the tests import."""
    examples = [p for p in (".meta/example.py", ".meta/exemplar.py") if (layout.folder / p).is_file()]
    with suppress(OSError, ValueError, LookupError, TypeError):
        files = json.loads(layout.text(".meta/config.json"))["files"]
        pairs = dict(zip(files["solution"], files.get("example") or files["exemplar"], strict=True))
        if all(stub in layout.paths and (layout.folder / path).is_file() for stub, path in pairs.items()):
            return pairs
    if not examples:
        return {}
    imported = sorted(layout.imported_by(layout.tests))
    named = [re.sub("^test_|_test(?=.py)", "", path) for path in layout.tests]
    stubs = [name for name in named if name in imported] or imported or named
    return {stubs[0]: examples[0]}


def _solutions_apart(layout: ImportedFiles) -> dict[str, str]:
    found = {}
    for path in (path for path in layout.paths if path.endswith(".py") and path not in layout.tests):
        top, _, rest = path.partition("/")
        if rest and top.lower() in _SOLUTION_FOLDERS and not is_among_tests(path):
            found[rest] = path
        elif named := _SOLUTION_FILE.fullmatch(path):
            found[f"{named[1] or named[2]}.py"] = path
    imported = layout.imported_by(layout.tests)
    if "solution.py" in layout.paths and len(imported) == 1 and "solution.py" not in imported:
        found[imported.pop()] = "solution.py"
    return found


def read_layout(folder: Path) -> ImportedFiles:
    paths = paths_in(folder)
    is_all_in_src = all(path.startswith("src/") for path in paths if path.endswith(".py"))
    if paths and is_all_in_src and (folder / "src").is_dir():
        return read_layout(folder / "src")
    layout = ImportedFiles(folder, paths)
    layout.tests = [path for path in paths if _is_test(layout, path)]
    copies = [path for path in layout.tests if path.partition("/")[0].lower() in _STUB_FOLDERS]
    if len(copies) < len(layout.tests):
        layout.tests = [path for path in layout.tests if path not in copies]
    code = [p for p in paths if p.endswith(".py") and p not in layout.tests and not is_among_tests(p)]
    code = [path for path in code if path not in (*_RUNNERS, "conftest.py")]
    layout.modules = {path: path for path in code} | {path.removeprefix("src/"): path for path in code}
    track = _track_solutions(layout) if layout.tests else {}
    layout.is_track = bool(track)
    for name, path in (track or _solutions_apart(layout)).items():
        stubs = [each for each in (name, *(f"{top}/{name}" for top in _STUB_FOLDERS)) if each in paths]
        if stubs:
            layout.stubs[name] = stubs[-1]
        layout.modules[name] = path
        layout.apart.add(name)
    if not layout.modules:
        raise FairmarkError(
            f"{folder} holds no solution: there is no Python file but the tests, and no source notebook."
        )
    return layout
