"""An assignment's tests: collected once in each process, and then run for one submission after another.

pytest has no public way to run a collected test twice, so this is the one module that reaches into it.
"""

import io
import os
import random
import shutil
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from copy import deepcopy
from dataclasses import is_dataclass
from multiprocessing.util import Finalize
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.assertion import util as assertion
from _pytest.config import _prepareconfig
from _pytest.outcomes import OutcomeException

from grader.course.assignment import Assignment, is_test_file
from grader.errors import FairmarkError
from grader.files import write_folder
from grader.judge.digests import EXPERIMENT, with_digests
from grader.judge.fixtures import Fixtures
from grader.judge.markers import Found, describe
from grader.judge.showing import comparison

HIDDEN = "hidden/"  # how a hidden test's id starts
_PUBLIC = "public/"
# `unittest` and `subtests` report a failure without raising it, which would read as a pass.
_UNWANTED_PLUGINS = (
    *("unittest", "subtests", "cacheprovider", "stepwise", "tmpdir", "doctest", "junitxml", "pastebin"),
    *("debugging", "faulthandler", "logging", "legacypath", "setuponly", "setupplan", "warnings"),
    *("unraisableexception", "threadexception", "terminal"),
)
_lock = threading.RLock()  # a suite borrows the process's modules, path and random state
_suites: dict[tuple[str, bool], "Suite"] = {}


class BrokenTests(FairmarkError):
    """The tests cannot be run, so nobody can be graded."""


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class Suite:
    def __init__(self, assignment: Assignment, experiments: bool) -> None:
        self.name = assignment.name
        self.folder = Path(tempfile.mkdtemp(prefix="fairmark-tests-")).resolve()
        Finalize(
            None, shutil.rmtree, (self.folder, True), exitpriority=0
        )  # unlike atexit, this runs in workers
        public = {_PUBLIC + path: data for path, data in (assignment.provided | assignment.public).items()}
        hidden = {HIDDEN + path: data for path, data in assignment.hidden.items()}
        write_folder(self.folder, {"pytest.ini": b"", **public, **hidden})
        dotted = [path.removesuffix(".py").split("/") for path in (*public, *hidden) if path.endswith(".py")]
        self.names = {".".join(p[i:j]) for p in dotted for i in (0, 1) for j in range(i + 1, len(p) + 1)}
        self.modules: dict[str, ModuleType] = {}
        self.fixtures = Fixtures(self.folder / _PUBLIC / "data")
        self.in_use: set[pytest.FixtureDef[Any]] = set()
        self.problems: list[str] = []
        paths = [_PUBLIC + path for path in assignment.public] + [
            path for path in hidden if is_test_file(path)
        ]
        if experiments:
            paths = [HIDDEN + EXPERIMENT]
        with self.active():
            found = self._collect(paths)
        self.items = {each.id: each.item for each in found}
        self.tests = describe(found, assignment.spec)
        if assignment.solution or assignment.hidden:  # a student's copy stores nothing
            self.tests = with_digests(self.tests, assignment, assignment.public | hidden)
        self.arguments = {
            id: dict(i.callspec.params) for id, i in self.items.items() if hasattr(i, "callspec")
        }

    def as_written(self, text: str) -> str:
        """With paths as the instructor knows them."""
        for ours, theirs in ((_PUBLIC, "reference"), (HIDDEN, "tests_hidden")):
            text = text.replace(f"{self.folder / ours}{os.sep}", f"{theirs}/{self.name}/")
        return text

    @contextmanager
    def active(self) -> Iterator[None]:
        """Two assignments may each have an oracle.py, so a suite's modules are importable only meanwhile."""
        with _lock, warnings.catch_warnings(), redirect_stdout(_Discard()):
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", pytest.PytestReturnNotNoneWarning)  # `return` in place of `assert`
            before = sys.path[:], sys.meta_path[:], assertion._reprcompare, random.getstate()
            displaced = {name: sys.modules.pop(name) for name in self.names & sys.modules.keys()}
            sys.modules.update(self.modules)
            sys.path[:0] = [str(self.folder / HIDDEN), str(self.folder / _PUBLIC)]
            assertion._reprcompare = comparison
            try:
                yield
            finally:
                if hasattr(self, "session"):
                    with suppress(Exception, BaseExceptionGroup, OutcomeException):
                        self.session._setupstate.teardown_exact(None)
                    self.session._setupstate.stack.clear()
                    self._forget(self.in_use)
                self.modules = {name: sys.modules.pop(name) for name in self.names & sys.modules.keys()}
                sys.modules.update(displaced)
                sys.path[:], sys.meta_path[:], assertion._reprcompare, state = before
                random.setstate(state)

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        self._note_problem(node.path, call.excinfo.value)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.problems.append(f"{self.as_written(str(self.folder / report.nodeid))} skips itself.")

    def _note_problem(self, path: Path, error: BaseException) -> None:
        error = error.__cause__ or error
        text = f"{path}: {type(error).__name__}: {error}"
        if isinstance(error, ModuleNotFoundError):
            text += ". A test reaches the student's code through student.load(...), and not by importing it"
        self.problems.append(self.as_written(text.rstrip(".") + "."))

    def _collect(self, paths: list[str]) -> list[Found]:
        if not paths:
            return []
        random.seed(0)
        arguments = [
            *(f"-pno:{name}" for name in _UNWANTED_PLUGINS),
            *("--disable-plugin-autoload", "--import-mode=importlib", "--capture=no"),
            *(
                "-c",
                str(self.folder / "pytest.ini"),
                f"--rootdir={self.folder}",
                f"--confcutdir={self.folder}",
            ),
            *(str(self.folder / path) for path in paths),
        ]
        personal = {
            name: os.environ.pop(name) for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS") if name in os.environ
        }
        try:
            config = _prepareconfig(arguments, [self.fixtures, self])
            config.option.tbstyle = "short"
            config._do_configure()
            session = pytest.Session.from_config(config)
            config.hook.pytest_sessionstart(session=session)
            self.session = session
            items = session.perform_collect()
        except Exception as error:
            self._note_problem(getattr(error, "path", self.folder / paths[-1]), error)
        finally:
            os.environ.update(personal)
        if self.problems:
            raise BrokenTests("\n".join(self.problems))
        return [
            Found(item, item.nodeid.removeprefix(_PUBLIC), self.as_written(str(item.path)), hidden)
            for hidden in (False, True)
            for item in items
            if isinstance(item, pytest.Function) and item.nodeid.startswith(HIDDEN) == hidden
        ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        self.in_use.add(fixturedef)

    def _forget(self, fixtures: set[pytest.FixtureDef[Any]]) -> None:
        """An exit or a runaway cuts pytest's tidying short, and what is left would reach the next student."""
        for fixture in fixtures:
            fixture.cached_result = None
            fixture._finalizers.clear()
        self.in_use = self.in_use - fixtures

    def run(self, test_id: str) -> None:
        """Returns if the test passes."""
        item, state = self.items[test_id], self.session._setupstate
        for name, value in self.arguments.get(test_id, {}).items():
            if isinstance(value, list | dict | set | tuple) or is_dataclass(value):  # the test may change it
                with suppress(TypeError):
                    item.callspec.params[name] = deepcopy(value)
        state.teardown_exact(item)
        item._initrequest()
        try:
            item.ihook.pytest_runtest_setup(item=item)
            item.runtest()
        finally:
            try:
                state.teardown_exact(item.parent)  # type: ignore[arg-type]
            finally:
                self._forget({fixture for fixture in self.in_use if fixture.scope == "function"})


def suite_for(assignment: Assignment, experiments: bool = False) -> Suite:
    key = assignment.digest, experiments
    with _lock:
        suite = _suites.pop(key, None)
        _suites[key] = suite = suite if suite and suite.folder.exists() else Suite(assignment, experiments)
        if len(_suites) > 16:
            del _suites[next(iter(_suites))]
        return suite
