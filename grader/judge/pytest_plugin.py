"""The public tests under plain pytest, for editors' test buttons and debuggers."""

import os
import sys
from collections.abc import Generator
from functools import partial
from pathlib import Path

import pytest

from grader.course.assignment import Assignment
from grader.intake.submission import Work
from grader.judge.fixtures import Fixtures
from grader.judge.loaded_work import LoadedWork, Reading
from grader.judge.markers import Found, read_markers
from grader.judge.results import Outcome
from grader.judge.student import Student
from grader.judge.verdict import conclude
from grader.python.guest.loader import Loader
from grader.python.guest.server import Server
from grader.python.runtime import local_runtime
from grader.python.session import Reply, Session, Setup, ipython_sources


class InProcess:
    """No limits and no fresh process, so that a debugger can step into the student's code."""

    def __init__(self, folder: Path, setup: Setup) -> None:
        for module, (path, cells, is_notebook) in setup.sources.items():
            if len(cells) == 1:  # breakpoints are set by full path
                place = folder / setup.folder / cells[0][0]
                setup.sources[module] = path, [(str(place), cells[0][1], False)], is_notebook
        self.setup = setup
        self.server: Server | None = None

    def load(self) -> Reply:
        return Reply("ok", self.loaded)

    def begin(self, cpu_seconds: float) -> None:
        self.close()
        self.server = Server(Loader(vars(self.setup) | {"site": [], "ipython": ipython_sources()}))
        self.server.loader.install()
        self.loaded = self.server.load()

    def request(self, payload: bytes) -> Reply:
        assert self.server
        return Reply("ok", self.server.answer(payload))

    def close(self) -> None:
        if self.server:
            self.server.loader.importer.uninstall()
            self.server = None


def _is_debugging(config: pytest.Config, work: Work) -> bool:
    code = [data for path, data in work.files.items() if path.endswith((".py", ".ipynb"))]
    has_breakpoint = any(b"breakpoint()" in data or b"set_trace()" in data for data in code)
    return (
        has_breakpoint or "pydevd" in sys.modules or bool(config.getoption("trace", False) or sys.gettrace())
    )


class Live:
    """Prerequisites are not enforced here, since an editor runs one test at a time."""

    def __init__(self, config: pytest.Config, assignment: Assignment, work: Work, folder: Path) -> None:
        self.spec, self.folder = assignment.spec, folder
        self.fixtures = Fixtures(folder / "data")
        self.student: Student | None = None
        runtime = local_runtime(self.spec.packages)
        start = partial(InProcess, folder) if _is_debugging(config, work) else partial(Session, runtime)
        self.answer = LoadedWork(assignment, work, start, True, Reading.AS_WRITTEN)
        config.add_cleanup(self.answer.sandbox.close)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.student = None
        if isinstance(item, pytest.Function) and "student" in item.fixturenames:
            file = Path(os.path.relpath(item.path, self.folder)).as_posix()
            test = read_markers(
                Found(item, f"{file}::{item.nodeid.partition('::')[2]}", file, False), self.spec
            )
            self.student = Student(self.answer, test, test.cpu_seconds)
            self.fixtures.begin(self.student, test, 0)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self.student and (call.when == "call" or call.excinfo):
            student, self.student = self.student, None
            result = conclude(student, call.excinfo.value if call.excinfo else None, self.folder)
            notes = (f"{note.text} {note.detail}" for note in result.notes)
            report.sections += [("Printed", result.output)] * bool(result.output)
            if result.outcome is not Outcome.PASSED:
                hint = student.test.hint and f"Hint: {student.test.hint}"
                parts = (result.message, result.traceback, *result.calls, *notes, hint)
                report.outcome, report.longrepr = "failed", "\n".join(filter(None, parts))
        return report


def configure(config: pytest.Config, assignment: Assignment, work: Work, folder: Path | None = None) -> None:
    """`folder` is the handout's; by default, pytest's root."""
    live = Live(config, assignment, work, folder or config.rootpath)
    config.pluginmanager.register(live)
    config.pluginmanager.register(live.fixtures)
