"""What a test can count on wherever it runs: outside the sandbox, inside it, or under a debugger.

It lies here, and not in judge/, because it must be able to enter the sandbox.
"""

from __future__ import annotations

import json
import random
import reprlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

MARKERS = {
    "question": "question(id, weight=1, option=''): the question that this test earns marks for",
    "hint": "hint(text): shown when the test does not pass",
    "needs": "needs(name, ...): run only if these earlier tests passed",
    "limits": "limits(cpu_seconds=N): this test's time limit",
}
DOCSTRINGS = ".doctest"  # as in course/test_files.py, which cannot enter the sandbox
# Fairmark has no use for these, and each costs time at start-up or in every test.
UNWANTED_PLUGINS = (
    *("cacheprovider", "stepwise", "junitxml", "pastebin", "faulthandler", "setuponly", "setupplan"),
    *("unraisableexception", "threadexception", "terminal"),
)
_ORDINARY = (Exception, pytest.fail.Exception, pytest.skip.Exception)


def arguments(folder: Path) -> list[str]:
    """For `pytest.main`, so that no settings but the tests' own have a say."""
    return [
        *(f"-pno:{name}" for name in UNWANTED_PLUGINS),
        *("--disable-plugin-autoload", "--import-mode=importlib", "--capture=no"),
        *("-c", str(folder / "pytest.ini"), f"--rootdir={folder}", f"--confcutdir={folder}"),
        *("-W", "error::pytest.PytestReturnNotNoneWarning"),  # `return` in place of `assert`
    ]


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdict = self.maxdeque = 20
        self.maxstring = self.maxother = 200

    def repr_int(self, x: int, level: int) -> str:
        return super().repr_int(x, level) if x.bit_length() < 4096 else f"<an int of {x.bit_length():,} bits>"


def brief(value: object) -> str:
    """A value as short text, at a cost that does not depend on its size."""
    text = _Brief().repr(value)
    return text if len(text) <= 600 else f"{text[:600]}..."


def id_of(item: pytest.Item) -> str:
    return item.nodeid.replace(f"{DOCSTRINGS}::", "::", 1)


def _describe_mark(mark: pytest.Mark) -> tuple[Any, ...]:
    if mark.name not in MARKERS:
        return mark.name, (), ()
    keywords = tuple((name, _plain(value)) for name, value in mark.kwargs.items())
    return mark.name, tuple(map(_plain, mark.args)), keywords


def describe_item(item: pytest.Item) -> tuple[Any, ...]:
    """As plain data: id, function's name, docstring, line, and markers with the one that wins first."""
    marks = [*reversed(item.own_markers), *(item.parent.iter_markers() if item.parent else ())]
    markers = tuple(map(_describe_mark, marks))
    if isinstance(item, pytest.Function):
        name, text = item.originalname, item.function.__doc__ or ""
    else:
        name, text = item.name, f"The examples in {item.name.rpartition('.py.')[2]}."
    return id_of(item), name, str(text), (item.location[1] or 0) + 1, markers


def _plain(value: object) -> object:
    return value if type(value) in (int, float, str) else str(value)


def examples_in(module: Any, docstrings: dict[str, str]) -> list[Any]:
    """Doctests of the reference's docstrings. Their globals are still to be filled: see `fill_globals`."""
    import doctest

    parser = doctest.DocTestParser()
    return [parser.get_doctest(text, {}, name, module, 0) for name, text in docstrings.items()]


def fill_globals(examples: Any, module: Any) -> None:
    """Give the examples those of the student's names that they use."""
    import re

    words = set(re.findall(r"\w+", " ".join(example.source for example in examples.examples)))
    names = [name for name in dir(module) if name in words and not name.startswith("__")]
    examples.globs.update({"__name__": module.__name__} | {name: getattr(module, name) for name in names})


class _Docstrings(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        import doctest

        stored = json.loads(self.path.read_bytes())
        runner = doctest.DebugRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        for examples in examples_in(stored["module"], stored["docstrings"]):
            yield _Examples.from_parent(self, name=examples.name, runner=runner, dtest=examples)  # type: ignore[arg-type]


class _Examples(pytest.DoctestItem):
    def runtest(self) -> None:
        fill_globals(self.dtest, __import__(str(self.dtest.filename), {}, {}, ["__name__"]))
        super().runtest()


class _Explained(Exception):
    """Carries our account of a comparison past pytest's own, whose cost has no bound."""


class BasePlugin:
    """Gives the fixtures, and keeps how the current test went."""

    def __init__(self, data: Path) -> None:
        self.data = data
        self.current: Any = None  # the `student` fixture
        self.current_seed = 0
        self.error: BaseException | None = None  # the first, in any phase or subtest
        self.has_broken_fixtures = False  # an exit has cut short the tidying that pytest does
        self.skipped = self.skipped_a_subtest = ""

    def begin(self, student: Any, seed: int) -> None:
        self.current, self.current_seed = student, seed
        self.error, self.skipped, self.skipped_a_subtest = None, "", ""
        random.seed(seed)

    def pytest_configure(self, config: pytest.Config) -> None:
        for line in MARKERS.values():
            config.addinivalue_line("markers", line)
        if not config.pluginmanager.has_plugin("terminal"):  # its options are read elsewhere too
            vars(config.option).update(tbstyle="no", verbose=0, showlocals=False)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if file_path.name.endswith(DOCSTRINGS):
            return _Docstrings.from_parent(parent, path=file_path)
        return None

    def compare(self, operator: str, left: object, right: object) -> list[str]:
        """The lines that explain a failed comparison."""
        return [f"{brief(left)} {operator} {brief(right)}"]

    @pytest.hookimpl(tryfirst=True)
    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        raise _Explained(self.compare(op, left, right))

    @pytest.hookimpl(wrapper=True, specname="pytest_assertrepr_compare")
    def pytest_take_explanation(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except _Explained as explained:
            return [explained.args[0]]

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_makereport")
    def pytest_note_error(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if call.when != "call" and call.excinfo and not isinstance(call.excinfo.value, _ORDINARY):
            self.has_broken_fixtures = True
        if report.failed and not self.error:
            self.error = call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "It is expected to fail."
            if isinstance(report, pytest.SubtestReport):
                self.skipped_a_subtest = reason
            else:
                self.skipped = reason
        elif report.failed and not self.error:
            self.error = AssertionError(str(report.longrepr))

    @pytest.fixture
    def student(self) -> Any:
        """The submission. `grader.judge.student.Student` has an example of each method.

        def test_area(student):
            assert student.load("geometry").area(2, 3) == 6
        """
        return self.current

    @pytest.fixture
    def seed(self) -> int:
        """A number of this test's own, as in `numpy.random.default_rng(seed)`. A hidden test's is secret."""
        return self.current_seed

    @pytest.fixture
    def rng(self) -> random.Random:
        """A generator seeded with `seed`, as in `items = rng.sample(range(100), 10)`."""
        return random.Random(self.current_seed)

    @pytest.fixture(scope="session")
    def data_dir(self) -> Path:
        """The assignment's data files, as in `(data_dir / "words.txt").read_text()`."""
        return self.data


def explain_doctest(error: BaseException) -> str | None:
    """The words for a doctest's failure, if that is what this is."""
    error = getattr(error, "failures", [error])[0] if type(error).__module__ == "_pytest.doctest" else error
    if type(error).__module__ != "doctest":
        return None
    failure: Any = error
    if hasattr(failure, "exc_info"):
        got = f"{failure.exc_info[0].__name__}: {failure.exc_info[1]}"
    else:
        got = failure.got.rstrip() or "nothing"
    wanted = failure.example.want.rstrip() or "nothing"
    return f">>> {failure.example.source.rstrip()}\nExpected:\n{wanted}\nGot:\n{got}"
