"""A judge process. It forks twice, so that nothing one submission's tests do can reach another's.

this process    has imported pytest
-> its fork     has set one assignment's tests out, and has collected them if it can
   -> its fork  judges one submission, and ends
"""

import gc
import os
import pickle
import random
import re
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from grader.files import write_folder
from grader.intake.submission import Work
from grader.judge.loaded_work import LoadedWork
from grader.judge.plugin import WirePlugin
from grader.judge.runner import Runner
from grader.judge.suite import Suite, suite_files
from grader.judge.tasks import Ended, OpenSuite, send
from grader.python.guest.plugin_base import arguments, id_of
from grader.python.guest.wire import read_frame
from grader.python.launch import prepare
from grader.python.session import Session, ipython_sources

# In a container, /tmp is the one place where the tests' folders can have the same paths.
_TEMPORARY = "/tmp" if os.access("/tmp", os.W_OK) and os.name == "posix" else tempfile.gettempdir()
_ERRORS = os.dup(2)  # for faults of our own: what the tests print goes nowhere


def main() -> None:
    inbox, outbox = os.dup(0), os.dup(1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    sys.argv = ["pytest"]
    # Hypothesis keeps examples there. So each submission has its own, which its code cannot see.
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = "../hypothesis"
    gc.set_threshold(50_000)
    with suppress(EOFError, BrokenPipeError):
        message = read_frame(inbox)
        while message:
            with tempfile.TemporaryFile() as next_message, _new_folder() as folder:
                _in_fork(partial(_serve_suite, message, folder, inbox, outbox, next_message.fileno()))
                next_message.seek(0)
                message = next_message.read()
    os._exit(0)


def _new_folder() -> tempfile.TemporaryDirectory[str]:
    parent = os.path.realpath(_TEMPORARY)
    return tempfile.TemporaryDirectory(prefix="fairmark-", dir=parent, ignore_cleanup_errors=True)


def _in_fork(work: Callable[[], None]) -> int:
    """Returns its exit code. Where there is no `fork`, it runs here, and the worker starts a new process."""
    if not hasattr(os, "fork"):
        work()
        return 0
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    try:
        work()
    except (EOFError, BrokenPipeError):
        pass  # the worker has gone
    except BaseException:
        os.write(_ERRORS, traceback.format_exc().encode())
        os._exit(1)
    os._exit(0)


def _serve_suite(message: bytes, folder: str, inbox: int, outbox: int, next_message: int) -> None:
    """Serve tasks until another suite is asked for, and leave that request for the parent."""
    opening: OpenSuite = pickle.loads(message)
    suite = Suite(opening.assignment, Path(folder, "suite"), opening.stateful)
    write_folder(suite.folder, {**suite_files(opening.assignment), "pytest.ini": b"[pytest]\n"})
    os.chdir(folder)
    server = _SuiteServer(opening, WirePlugin(suite), inbox, outbox)
    unwanted = [] if suite.reads_logs else ["-pno:logging"]
    code = pytest.main([*arguments(suite.folder), *unwanted], [server.plugin, server])
    if not server.has_opened:
        send(outbox, f"pytest gave {code!r}. {server.problem}")
    with open(next_message, "wb", closefd=False) as file:
        file.write(server.next_message)


class _SuiteServer:
    """Takes the place of pytest's own collection and loop."""

    def __init__(self, opening: OpenSuite, plugin: WirePlugin, inbox: int, outbox: int) -> None:
        self.opening, self.plugin, self.inbox, self.outbox = opening, plugin, inbox, outbox
        self.items: dict[str, pytest.Item] | None = None
        self.has_opened, self.problem, self.next_message = False, "", b""

    def pytest_internalerror(self, excrepr: object) -> bool:
        self.problem = str(excrepr)[-2000:]
        if self.has_opened:
            os.write(_ERRORS, self.problem.encode())
        return True

    def pytest_collection(self, session: pytest.Session) -> bool:
        self._warm_up()
        self.plugin.install()
        random.seed(0)
        if self.opening.collects_now:
            paths = [str(self.plugin.suite.folder / path) for path in self.opening.paths]
            with suppress(pytest.UsageError):  # each task will then find its tests missing, and collect them
                self.items = {}
                self.items = {id_of(item): item for item in session.perform_collect(paths)} if paths else {}
            for item in (self.items or {}).values():
                item.location  # noqa: B018  # pytest keeps it, so no fork need work it out
            self.plugin.imported_at_top = self.plugin.imports.imported
        return True

    def _warm_up(self) -> None:
        """Do once what every submission would do."""
        assignment, runtime, *_ = self.opening
        suite = self.plugin.suite
        own = {path.partition("/")[0].removesuffix(".py") for path in (*suite.files, *assignment.solution)}
        own |= {Path(path).stem for path in suite.files}
        for name in dict.fromkeys(re.findall(r"(?m)^[ \t]*(?:import|from) ([A-Za-z_][\w.]*)", suite.text)):
            if name.partition(".")[0] not in own:
                with suppress(Exception):
                    __import__(name.removesuffix(".pyplot"))  # the tests get the sandbox's pyplot
        ipython_sources()
        LoadedWork(assignment, Work(assignment.solution), partial(Session, runtime), runtime.kind == "local")
        with suppress(Exception):  # each task will meet it again, and report it
            prepare(runtime)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        send(self.outbox, "")
        self.has_opened = True
        gc.freeze()  # a collection in a fork would copy every page
        with suppress(EOFError, BrokenPipeError):
            while OpenSuite.__name__.encode() not in (message := read_frame(self.inbox))[:80]:
                if message != pickle.dumps(None):  # which came too late to end a task
                    with _new_folder() as root:
                        code = _in_fork(partial(self._run, session, message, root))
                        send(self.outbox, Ended(code))
            self.next_message = message
        return True

    def _run(self, session: pytest.Session, message: bytes, root: str) -> None:
        runner = Runner(self.plugin, session, self.opening, pickle.loads(message), self.inbox, self.outbox)
        runner.run(root, self.items)
