"""Running `in_sandbox` tests: plain pytest beside the code, in a container that no other test uses."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import msgspec

from grader.course.assignment import Assignment
from grader.course.test_files import is_test
from grader.files import Files
from grader.judge.connection import Connection
from grader.judge.conversation import Conversation
from grader.judge.loaded_work import LoadedWork
from grader.judge.plugin import seed_for
from grader.judge.results import Outcome, TestInfo, safe_text
from grader.judge.stops import Stop, stop_for_file, stop_for_nonsense
from grader.judge.student import Student
from grader.judge.suite import HIDDEN, Suite, file_of
from grader.judge.tasks import Observed
from grader.judge.verdict import MAX_MESSAGE, conclude

PYTEST_SECONDS = 10.0  # on top of a test's own limit, for pytest to start and to collect the file
_Reply = tuple[list[tuple[Any, ...]], list[tuple[str, str, str, str]]]
_OUTCOMES = {"passed": Outcome.PASSED, "error": Outcome.ERROR, "needs_review": Outcome.NEEDS_REVIEW}


def with_pytest(assignment: Assignment) -> Assignment:
    spec = assignment.spec
    changes: dict[str, Any] = {"packages": (*spec.packages, "pytest"), "preload": (*spec.preload, "pytest")}
    return replace(assignment, spec=msgspec.structs.replace(spec, **changes))


def files_for(suite: Suite, path: str) -> Files:
    """The test's file, its conftest.py files, and whatever of the tests' own those mention."""
    provided = suite.assignment.provided
    allowed = {
        other: data
        for other, data in suite.files.items()
        if other not in provided and (path.startswith(HIDDEN) or not other.startswith(HIDDEN))
    }
    always = [str(f / name) for f in PurePosixPath(path).parents for name in ("conftest.py", "__init__.py")]
    chosen = [path, *(other for other in always if other in allowed)]
    for each in chosen:
        if not each.endswith(".py"):
            continue
        words = set(re.findall(r"[\w-]+", allowed[each].decode(errors="replace")))
        for other in allowed:
            parts = PurePosixPath(other.removeprefix(HIDDEN)).with_suffix("").parts
            is_named = parts[-1] in words or (parts[0] in words and not is_test(other, allowed[other]))
            if is_named and other not in chosen:
                chosen.append(other)
    files = {each: allowed[each] for each in chosen}
    # A hidden test names a data file as if it ran beside it.
    beside = {each.removeprefix(HIDDEN): data for each, data in files.items() if not each.endswith(".py")}
    return beside | files


class _Messenger(Connection):
    """It carries the tests in and the results out. The worker's own surroundings are no concern of theirs."""

    def new_process(self, is_hidden: bool) -> None:
        pass

    def effects(self) -> tuple[Any, ...]:
        return ()

    def take_effects(self, effects: tuple[Any, ...]) -> None:
        pass


class InSandbox:
    def __init__(self, suite: Suite, load: Callable[[Assignment], LoadedWork]) -> None:
        self.suite, self.connection = suite, _Messenger(suite)
        self.work = self.connection.work = load(with_pytest(suite.assignment))
        # Modules that were surely not handed in, and that Python has none of. Only their own tests fail.
        surely_missing = self.work.layout.missing.keys() - self.work.layout.doubts.keys()
        self.absent = {
            name: path
            for name, path in suite.wanted.items()
            if path in surely_missing and name not in sys.stdlib_module_names
        }

    def _ask(self, path: str, seeds: dict[str, int], seconds: float) -> _Reply:
        """Raises Stop."""
        self.connection.begin(Conversation(), seconds + PYTEST_SECONDS, False, keeps_process=False)
        files = files_for(self.suite, path)
        words = set(re.findall(r"\w+", b" ".join(files.values()).decode(errors="replace")))
        named = [name for name in self.suite.wanted if name.rpartition(".")[2] in words]
        for name in [name for name in named if name not in self.absent] or named:
            self.connection.use(name)
        reply = self.connection.ask("pytest", tuple(files.items()), path, tuple(seeds.items()))
        try:
            return msgspec.convert(reply, _Reply)  # type: ignore[no-any-return]
        except msgspec.ValidationError:
            raise stop_for_nonsense() from None

    def collect(self, path: str) -> tuple[list[tuple[Any, ...]], str]:
        """The file's tests, or why it has none."""
        try:
            found, problems = self._ask(path, {}, self.work.spec.limits.load_seconds)
        except Exception as error:
            return [], str(error)
        return found, problems[0][2] if problems else ""

    def run(self, tests: list[TestInfo], secret: int) -> list[Observed]:
        """Tests of one file, in one process."""
        path, seeds = file_of(tests[0].id, self.suite.files), {t.id: seed_for(t, secret) for t in tests}
        try:
            _, results = self._ask(path, seeds, sum(test.cpu_seconds for test in tests))
        except Exception as error:
            stop = error if isinstance(error, Stop) else Stop(Outcome.CRASHED, f"pytest failed: {error!r}")
            students = [Student(self.connection, self.work, test) for test in tests]
            return [Observed(conclude(student, stop), stop.fault) for student in students]
        by_id = {result[0]: result[1:] for result in results}
        return [self._observed(test, by_id.get(test.id) or by_id.get("")) for test in tests]

    def _missing_file(self, message: str) -> Stop | None:
        """The stop for a test that failed to import a file which was not handed in."""
        for name, path in self.absent.items():
            if f"No module named {name!r}" in message:
                return stop_for_file(self.work.layout, path)
        return None

    def _observed(self, test: TestInfo, told: tuple[str, str, str] | None) -> Observed:
        kind, message, frames = told or ("needs_review", "With this code, the file has no such test.", "")
        outcome = _OUTCOMES.get(kind, Outcome.FAILED)
        stop = None if outcome is Outcome.PASSED else self._missing_file(message) or Stop(outcome, message)
        result = conclude(Student(self.connection, self.work, test), stop)
        result = msgspec.structs.replace(result, traceback=safe_text(frames, MAX_MESSAGE))
        return Observed(result, skipped=(message or "Skipped.") if kind == "skipped" else "")
