"""Plain pytest beside the student's code, with no wire: for `in_sandbox` tests, and for debuggers."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any, NoReturn

import pytest

from .loader import Loader
from .notes import describe
from .plugin_base import BasePlugin, arguments, describe_item, explain_doctest, id_of


class _ForReview(pytest.fail.Exception):  # type: ignore[name-defined, misc]
    pass


class DirectStudent:
    """The `student` fixture, where the code is in the test's own process."""

    def __init__(self, loader: Loader) -> None:
        self.loader, self.notes = loader, ()

    def load(self, name: str) -> Any:
        return self.loader.module(name.removesuffix(".py").removesuffix(".ipynb").replace("/", "."))

    @property
    def probes(self) -> Any:
        return self.load("probes")

    def review(self, reason: str) -> NoReturn:
        raise _ForReview(reason)

    def show(self, *args: object, **kwargs: object) -> None:
        """Figures and remarks are for reports, and do not leave the sandbox."""

    remark = show

    def __getattr__(self, name: str) -> NoReturn:
        raise _ForReview(f"student.{name} works only in a test that runs outside the sandbox.")


class DirectPlugin(BasePlugin):
    def __init__(self, loader: Loader, folder: Path, seeds: dict[str, int]) -> None:
        super().__init__(folder / "data")
        self.loader, self.seeds = loader, seeds

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.begin(DirectStudent(self.loader), self.seeds.get(id_of(item), 0))


class _Recorder:
    """Runs the tests that have a seed, and keeps what the worker is to be told."""

    def __init__(self, plugin: DirectPlugin) -> None:
        self.plugin = plugin
        self.found: list[tuple[Any, ...]] = []
        self.results: list[tuple[str, str, str, str]] = []  # id, outcome, message, traceback

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self.found = [describe_item(item) for item in items]
        items[:] = [item for item in items if id_of(item) in self.plugin.seeds]

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value
            self.results.append(("", *self._explain(error.__cause__ or error)))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        done = yield
        plugin = self.plugin
        if plugin.error:
            self.results.append((id_of(item), *self._explain(plugin.error)))
        else:
            self.results.append((id_of(item), "skipped" if plugin.skipped else "passed", plugin.skipped, ""))
        return done

    def _explain(self, error: BaseException) -> tuple[str, str, str]:
        if isinstance(error, _ForReview):
            return "needs_review", str(error), ""
        if text := explain_doctest(error):
            return "failed", text, ""
        if isinstance(error, AssertionError | pytest.fail.Exception):
            return "failed", str(error) or "A check failed.", ""
        return "error", describe(error), self.plugin.loader.traceback(error)


def run_in_sandbox(loader: Loader, files: Any, target: str, seeds: Any) -> tuple[Any, ...]:
    """Collect one file, and run these tests of it. Returns the tests that it found, and the results."""
    folder = Path.cwd()
    for path, data in (("pytest.ini", b"[pytest]\n"), *files):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if not (folder / path).exists() or (folder / path).read_bytes() != data:
            (folder / path).write_bytes(data)
    sys.path[:0] = [str((folder / target).parent), str(folder / "hidden"), str(folder)]
    loader.setup["installed"] = None  # the tests may import their neighbours
    os.environ["PYTHONPATH"] = os.pathsep.join(loader.setup["site"])
    plugin = DirectPlugin(loader, folder, dict(seeds))
    recorder = _Recorder(plugin)
    pytest.main([*arguments(folder), target], [plugin, recorder])
    return tuple(recorder.found), tuple(recorder.results)
