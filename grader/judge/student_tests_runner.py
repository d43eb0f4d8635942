"""Runs in the sandbox, as `python -P -c`: a student's test file, on one version of the code after another.

The versions come on standard input, and are never files. Each trial is a fork that has forgotten the others,
and the source of its own. So the tests can tell a right version from a wrong one only by calling it.
A line of JSON goes out for each trial: how it ended, and why.
"""

import importlib
import json
import os
import random
import shutil
import signal
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any, NoReturn

import pytest

# How a trial can end. Its exit status is the place in this list.
ENDINGS = ("passed", "failed", "no tests", "looked inside", "cannot import", "too slow")
_WAYS_IN = (
    *("gc.get_", "sys.settrace", "sys.setprofile", "sys.monitoring", "ctypes.cdata", "ctypes.string_at"),
    *("subprocess.", "os.system", "os.exec", "os.fork", "os.posix_spawn", "socket.connect", "socket.send"),
)
_WHY = 200  # the file descriptor on which a trial says why it ended


def end(ending: str, why: str = "") -> NoReturn:
    os.write(_WHY, why.encode(errors="replace")[:2000])
    os._exit(ENDINGS.index(ending))


class FromMemory:
    """Imports modules from their source, by path."""

    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        if f"{stem}.py" in self.sources:
            return ModuleSpec(name, self, origin=f"{stem}.py")  # type: ignore[arg-type]
        if any(each.startswith(f"{stem}/") for each in self.sources):
            return ModuleSpec(name, self, origin=f"{stem}/__init__.py", is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        path = module.__spec__.origin
        module.__file__ = os.path.abspath(path)
        exec(compile(self.sources.get(path, ""), f"<{path}>", "exec"), vars(module))


def load(sources: dict[str, str], modules: list[str]) -> set[int]:
    """Import the modules, and forget their source. Returns the ids of their namespaces."""
    sys.meta_path.insert(0, finder := FromMemory(sources))
    try:
        for name in modules:
            importlib.import_module(name)
    except BaseException as error:
        end("cannot import", f"{type(error).__name__}: {error}")
    sys.meta_path.remove(finder)
    sources.clear()
    loaded = (module for module in sys.modules.values() if getattr(module, "__loader__", None) is finder)
    return {id(vars(module)) for module in loaded}


def watch(namespaces: frozenset[int]) -> None:
    """End the trial if anything asks for the loaded code itself. An audit hook cannot be removed."""
    # All that the hook uses is bound here, out of the reach of a test that patches modules.
    leave, status, ways_in = os._exit, ENDINGS.index("looked inside"), _WAYS_IN
    kind, address, text, function, frame = type, id, str, FunctionType, FrameType

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "object.__getattr__":
            owner, name = arguments
            if kind(owner) is function:
                is_looking = name == "__code__" and address(owner.__globals__) in namespaces
            elif kind(owner) is frame:
                is_looking = name == "f_code" and address(owner.f_globals) in namespaces
            else:
                is_looking = name in ("gi_code", "cr_code", "ag_code")
        elif event == "open":
            is_looking = text(arguments[0]).endswith("/mem")
        else:
            is_looking = event.startswith(ways_in)
        if is_looking:
            leave(status)

    sys.addaudithook(hook)


class FirstFailure:
    """Ends the trial before pytest can describe a failure, for which it would look at the code."""

    passed = 0

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            sys.path.insert(0, str(collector.path.parent))
            try:
                importlib.import_module(collector.path.stem)
            except BaseException as error:
                end("failed", f"{collector.path.name} stops with {type(error).__name__}: {error}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        # What a unittest.TestCase raised is kept on the item.
        for raised in (call.excinfo, *(getattr(item, "_excinfo", None) or ())):
            if raised and not raised.errisinstance(pytest.skip.Exception) and raised.typename != "SkipTest":
                end("failed", f"{item.name}: {raised.typename}: {raised.value}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and report.passed:
            self.passed += 1


def run_tests(test_file: str) -> NoReturn:
    sys.path.insert(0, os.getcwd())
    options = ["-c", os.devnull, "--rootdir=.", "--noconftest", "--runxfail", "-s", "-p", "no:cacheprovider"]
    status = pytest.main([*options, test_file], [plugin := FirstFailure()])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        end("failed", "pytest could not run the file")
    end("passed" if plugin.passed else "no tests")


def trial(job: dict[str, Any], why: int) -> NoReturn:
    os.dup2(why, _WHY)
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    namespaces = load(job.pop("versions")[0], job["modules"])
    random.seed(0)  # so that tests with random inputs do the same in every trial
    watch(frozenset(namespaces))
    signal.setitimer(signal.ITIMER_PROF, job["seconds"])
    run_tests(sys.argv[1])


def next_trial(job: dict[str, Any]) -> tuple[str, str]:
    """How it ended, and why. It leaves no new file behind."""
    at_first = set(Path().rglob("*"))
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            trial(job, writing)
        finally:
            os._exit(ENDINGS.index("failed"))
    del job["versions"][0]
    os.close(writing)
    with open(reading, "rb") as pipe:
        why = pipe.read(2000).decode(errors="replace")
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    for path in set(Path().rglob("*")) - at_first:
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()
    return {-signal.SIGPROF: "too slow", **dict(enumerate(ENDINGS))}.get(status, "failed"), why


def main() -> None:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    job = json.loads(sys.stdin.buffer.read())
    while job["versions"]:
        print(json.dumps(next_trial(job)), flush=True)


if __name__ == "__main__":
    main()
