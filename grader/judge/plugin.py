"""The pytest plugin that puts the wire between a test and the code.

Grading, the pre-check and a student's own `pytest` all use it, and it uses only pytest's public hooks.
Each test gets a clean process of the student's, unless the tests share one of the student's objects: one made
at the top of their file, or by a fixture of wider scope. Then they share its process too, as in plain pytest.
"""

import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from grader.files import digest
from grader.judge import comparisons
from grader.judge.connection import Connection
from grader.judge.conversation import ANY_LIBERTY, Conversation
from grader.judge.handles import StudentModule
from grader.judge.loaded_work import LoadedWork
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.stops import Stop
from grader.judge.student import Student
from grader.judge.student_imports import StudentImports
from grader.judge.suite import Suite
from grader.judge.verdict import conclude, place_of
from grader.python.guest.mirrors import is_handle
from grader.python.guest.notes import describe
from grader.python.guest.plugin_base import BasePlugin

SKIPS_SUBTESTS = "skips_subtests"  # a liberty


def seed_for(test: TestInfo, secret: int) -> int:
    return int(digest(secret if test.hidden else 0, test.id)[:8], 16)


class WirePlugin(BasePlugin):
    def __init__(self, suite: Suite) -> None:
        super().__init__(suite.folder / "data")
        self.suite, self.connection = suite, Connection(suite)
        self.imports = StudentImports(self.connection)
        self.holders: set[object] = set()  # the files and fixtures that hold something of the student's
        self.used_at_top: set[str] = set()
        self.imported_at_top: set[str] = set()
        self.collection_error: BaseException | None = None
        self.next_test: tuple[TestInfo, int, Conversation] | None = None

    def install(self) -> None:
        sys.path[:0] = self.suite.import_paths
        self.connection.surroundings.patch_watch.install()
        self.imports.install()
        self.connection.guard.install()

    def attach(self, work: LoadedWork, root: str, is_contained: bool, user: int | None = None) -> None:
        """From now on the tests meet this submission. `root` is an empty folder for their files."""
        self.connection.work, self.work = work, work
        self.connection.guard.is_on = True
        self.connection.surroundings.folders.move_in(root, is_contained, user)

    # Collecting.

    def begin_collecting(self, is_hidden: bool) -> None:
        """What a test file does at its top counts as loading."""
        self.collection_error, self.connection.is_collecting = None, True
        self.imports.imported = self.imported_at_top
        talk, seconds = Conversation(), self.work.spec.limits.load_seconds
        self.connection.begin(talk, seconds, is_hidden, keeps_process=bool(self.holders))
        self._changes = self.connection.changes

    def end_collecting(self, holder: object) -> bool:
        """Returns whether it took more than functions' names, and so must be done for each submission."""
        connection = self.connection
        self.used_at_top |= connection.talk.used
        if connection.changes != self._changes or connection.holds_state():
            self.holders.add(holder)
        return bool(connection.surroundings.folders.keep() or connection.talk.requests)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[Any] | None:
        """Nothing of the student's is a test, whatever it is called."""
        return [] if is_handle(obj) or type(obj) is StudentModule else None

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo and not self.collection_error:
            error = call.excinfo.value
            is_wrapped = type(error).__module__.startswith("_pytest") and error.__cause__
            self.collection_error = error.__cause__ if is_wrapped else error

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.skipped = report.longrepr[2] if isinstance(report.longrepr, tuple) else "Skipped."

    def explain_collecting(self, error: BaseException) -> str:
        """For the author of a file that cannot be imported with the reference."""
        text = error.message if isinstance(error, Stop) else describe(error)
        text = text.rstrip(".") + place_of(error, self.suite)
        if isinstance(error, ModuleNotFoundError) and f"{error.name}.py" in self.suite.assignment.solution:
            text += f". List {error.name}.py under `provided` or `files`, or move it beside the hidden tests"
        return text

    def result_of_collecting(self, test: TestInfo, error: BaseException) -> TestResult:
        """For a test whose file could not be imported with this code."""
        return conclude(Student(self.connection, self.work, test), error)

    # Running.

    def prepare(self, test: TestInfo, secret: int, is_reference: bool = False) -> None:
        """Say which test pytest is about to run. The reference may take any liberty."""
        talk = Conversation(used=set(self.used_at_top))
        if not is_reference:
            talk.allowed, talk.free_requests = frozenset(test.liberties), 20_000 + 10 * test.requests
        self.next_test = test, seed_for(test, secret), talk

    @pytest.hookimpl(tryfirst=True, specname="pytest_runtest_setup")
    def pytest_begin_test(self, item: pytest.Item) -> None:
        if not self.next_test:  # pytest must still tear down what it no longer needs
            pytest.skip("It has its result already.")
        (test, seed, talk), self.next_test = self.next_test, None
        self.connection.is_collecting, self.imports.imported = False, set(self.imported_at_top)
        self.imports.put_back()
        self.shares_process = bool(self.holders)
        self.connection.begin(talk, test.cpu_seconds, test.hidden, self.shares_process)
        self.begin(Student(self.connection, self.work, test), seed)
        self.connection.surroundings.new_test(bool(item.get_closest_marker("filterwarnings")))

    @pytest.hookimpl(wrapper=True)
    def _outlast_interrupts(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except KeyboardInterrupt as error:
            self.has_broken_fixtures = True
            self.connection.stop_for_interrupt(error)
            raise

    pytest_runtest_setup = pytest_runtest_call = pytest_runtest_teardown = _outlast_interrupts

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, Any, Any]:
        if fixturedef.scope == "function":
            return (yield)
        connection = self.connection
        before = connection.changes, len(connection.links.by_number), len(connection.imported)
        value = yield
        if before != (connection.changes, len(connection.links.by_number), len(connection.imported)):
            self.holders.add(fixturedef)
            self.shares_process = True
        if isinstance(value, pytest.TempPathFactory | pytest.TempdirFactory):
            value.getbasetemp()
        connection.surroundings.folders.keep()
        return value

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        self.holders.discard(fixturedef)

    def compare(self, operator: str, left: object, right: object) -> list[str]:
        if not self.current:
            return super().compare(operator, left, right)
        return comparisons.explain(self.current, operator, left, right)

    def result(self) -> TestResult:
        """Of the test that has just run. The plan holds only tests that the reference does not skip."""
        student, error = self.current, self.error
        if self.skipped_a_subtest:
            student.talk.taken.add(SKIPS_SUBTESTS)
        reason = self.skipped
        if not reason and not student.talk.allowed & {SKIPS_SUBTESTS, ANY_LIBERTY}:
            reason = self.skipped_a_subtest
        if error is None and reason:
            error = Stop(Outcome.FAILED, f"The test cannot pass this code, and skips it. {reason}")
        return conclude(student, error)

    @pytest.fixture
    def tmp_path(self) -> Path:
        """In place of pytest's, whose name would tell the code which test this is."""
        return Path(tempfile.mkdtemp())
