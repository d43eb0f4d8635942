"""The public tests under a student's own `pytest`, for editors' test buttons and debuggers."""

import os
import shutil
import sys
import tempfile
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from grader.course.assignment import Assignment
from grader.intake.submission import Work
from grader.judge.loaded_work import LoadedWork, Reading
from grader.judge.plans import plan
from grader.judge.plugin import WirePlugin, seed_for
from grader.judge.results import Outcome, TestInfo
from grader.judge.suite import Suite
from grader.python.guest.direct import DirectPlugin
from grader.python.guest.loader import Loader
from grader.python.guest.plugin_base import DOCSTRINGS
from grader.python.runtime import local_runtime
from grader.python.session import Session, ipython_sources


def _is_debugging(config: pytest.Config, work: Work) -> bool:
    code = [data for path, data in work.files.items() if path.endswith((".py", ".ipynb"))]
    has_breakpoint = any(b"breakpoint()" in data or b"set_trace()" in data for data in code)
    return (
        has_breakpoint or "pydevd" in sys.modules or bool(config.getoption("trace", False) or sys.gettrace())
    )


class OwnRun:
    """Feeds the plugin whichever tests the student has chosen. Prerequisites are not enforced."""

    def __init__(self, plugin: WirePlugin, work: LoadedWork, tests: list[TestInfo]) -> None:
        self.work = work
        self.plugin, self.tests = plugin, {test.id: test for test in tests}

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, Any]:
        root = os.path.realpath(tempfile.mkdtemp(prefix="fairmark-"))
        session.config.add_cleanup(partial(shutil.rmtree, root, ignore_errors=True))
        self.plugin.attach(self.work, root, is_contained=False)
        self.plugin.connection.guard.is_on = False  # it guards a worker's files, and these are the student's
        self.plugin.begin_collecting(is_hidden=False)
        done = yield
        self.plugin.end_collecting("the test files")
        return done

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        path = Path(os.path.relpath(item.path, self.plugin.suite.folder)).as_posix().removesuffix(DOCSTRINGS)
        test_id = f"{path}::{item.nodeid.partition('::')[2]}"
        seconds = self.plugin.work.spec.limits.cpu_seconds
        test = self.tests.get(test_id) or TestInfo(test_id, "", "", 0, False, "", cpu_seconds=seconds)
        self.is_planned = test_id in self.tests
        self.plugin.prepare(test, 0, is_reference=not self.is_planned)  # a student may write tests too
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        plugin = self.plugin
        if call.when == "teardown" or report.skipped or not (report.failed or plugin.connection.talk.stopped):
            return report
        was_busy = plugin.connection.is_busy
        result = plugin.result()
        plugin.connection.is_busy = was_busy  # there may be more subtests, and fixtures to tear down
        if result.output:
            report.sections.append(("Printed", result.output))
        if result.outcome is not Outcome.PASSED:
            hint = plugin.current.test.hint if result.hint_applies else ""
            notes = (f"{note.text} {note.detail}" for note in result.notes)
            parts = (result.message, result.traceback, *result.calls, *notes, hint and f"Hint: {hint}")
            report.outcome, report.longrepr = "failed", "\n".join(filter(None, parts))
        return report


def _load_here(work: LoadedWork, folder: Path) -> Loader:
    """No limits and no wire, so that a debugger can step into the student's code."""
    setup = work.setup
    for module, (path, cells, is_notebook) in setup.sources.items():
        if len(cells) == 1:  # breakpoints are set by full path
            place = folder / setup.folder / cells[0][0]
            setup.sources[module] = path, [(str(place), cells[0][1], False)], is_notebook
    loader = Loader(vars(setup) | {"site": [], "ipython": ipython_sources()})
    loader.install()
    loader.load()
    return loader


def configure(config: pytest.Config, assignment: Assignment, work: Work, folder: Path | None = None) -> None:
    """`folder` is the handout's; by default, pytest's root."""
    folder = (folder or config.rootpath).resolve()
    start = partial(Session, local_runtime(assignment.spec.packages))
    loaded, tests = LoadedWork(assignment, work, start, True, Reading.AS_WRITTEN), plan(assignment)
    config.add_cleanup(loaded.close)
    suite = Suite(assignment, folder, {name for test in tests for name in test.stateful})
    is_beside = _is_debugging(config, work) or any(test.in_sandbox for test in tests)
    if is_beside and "student.run(" not in suite.text:
        seeds = {test.id: seed_for(test, 0) for test in tests}
        config.pluginmanager.register(DirectPlugin(_load_here(loaded, folder), folder, seeds))
        return
    plugin = WirePlugin(suite)
    plugin.install()
    config.pluginmanager.register(plugin)
    config.pluginmanager.register(OwnRun(plugin, loaded, tests))
