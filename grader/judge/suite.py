"""An assignment's tests, set out in a folder: the public ones at its top, and the hidden ones in hidden/."""

import os
import re
import sys
from collections.abc import Collection, Container, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from grader.course.assignment import Assignment
from grader.course.test_files import DOCSTRINGS, is_test
from grader.errors import FairmarkError
from grader.files import Files
from grader.intake.file_names import is_python, module_name

HIDDEN = "hidden/"  # how a hidden test's id starts
EXPERIMENT = f"{HIDDEN}experiment.py"


class BrokenTests(FairmarkError):
    """The tests cannot be run, so nobody can be graded."""

    def __init__(self, message: str, paths: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.paths = paths  # the test files that could not be imported


def suite_files(assignment: Assignment) -> Files:
    hidden = {HIDDEN + path: data for path, data in assignment.hidden.items()}
    return assignment.provided | assignment.public | hidden


def paths_of_tests(assignment: Assignment) -> list[str]:
    """The files to collect, the public ones first."""
    public = [path for path, data in assignment.public.items() if is_test(path, data)]
    return public + [HIDDEN + path for path, data in assignment.hidden.items() if is_test(path, data)]


def file_of(test_id: str, files: Container[str]) -> str:
    path = test_id.partition("::")[0]
    return path + DOCSTRINGS if path + DOCSTRINGS in files else path


def as_written(assignment: Assignment, path: str) -> str:
    """A file of the suite, by the path that the instructor knows."""
    if path.startswith(HIDDEN):
        return f"tests_hidden/{assignment.name}/{path.removeprefix(HIDDEN)}"
    return f"reference/{assignment.name}/{path}"


class Suite:
    def __init__(self, assignment: Assignment, folder: Path, stateful: Collection[str] = ()) -> None:
        """`stateful` are provided modules of which the tests get the sandbox's copy."""
        self.assignment, self.folder, self.stateful = assignment, folder, set(stateful)
        self.files = suite_files(assignment)
        self.prefix = f"{folder}{os.sep}"
        self.wanted = {module_name(path): path for path in assignment.spec.files if is_python(path)}
        self.provided = {module_name(path) for path in assignment.provided if path.endswith(".py")}
        self.provided -= self.stateful
        code = (
            data.decode(errors="replace")
            for path, data in self.files.items()
            if path not in assignment.provided and (path.endswith(".py") or is_test(path, data))
        )
        self.text = "\n".join(code)  # all of the tests' own code
        self.words = set(re.findall(r"\w+", self.text))
        self.reads_logs = bool({"caplog", "assertLogs", "assertNoLogs", "logging"} & self.words)

    @cached_property
    def import_paths(self) -> list[str]:
        """Tests can import their neighbours, the public tests and the provided modules."""
        folders = [PurePosixPath(path).parent for path in paths_of_tests(self.assignment)]
        loose = [folder for folder in folders if f"{folder}/__init__.py" not in self.files]
        return list(dict.fromkeys(str(self.folder / each) for each in (HIDDEN, ".", *map(str, loose))))

    def is_test_code(self, filename: str) -> bool:
        """Whether a frame with this file name is the course's own."""
        is_tooling = filename.startswith(f"{self.prefix}.")  # in a handout, .venv and .precheck
        return filename.startswith((self.prefix, "<doctest ")) and not is_tooling

    def is_own_module(self, name: str) -> bool:
        """Whether the module is the tests' own or a provided one, and not a library's."""
        module = sys.modules.get(name)
        if module is None or name == "__main__" or type(module).__name__ == "StudentModule":
            return True
        return self.is_test_code(str(getattr(module, "__file__", "")))

    def is_secret_module(self, name: str) -> bool:
        """Whether the sandbox has no such module, or must not be led to the same classes in it."""
        is_framework = name.partition(".")[0] in ("unittest", "_pytest", "pytest", "doctest", "bdb", "grader")
        return is_framework or (self.is_own_module(name) and name not in self.provided)
